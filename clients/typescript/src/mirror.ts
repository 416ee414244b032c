import { create } from "@bufbuild/protobuf";
import { applyPatch, withOwnCells } from "./cells.js";
import { DeltaDecoder } from "./delta-decoder.js";
import { ThrongError } from "./error.js";
import * as v1 from "./gen/index.js";

export function indexOf({ ids }: v1.AgentColumns, id: bigint): number | undefined {
  let low = 0;
  for (let high = ids.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((ids[middle] as bigint) < id) low = middle + 1;
    else high = middle;
  }
  return ids[low] === id ? low : undefined;
}

/** A copy of a view, the same whether its frames are full or delta. Read it, and change nothing. */
export class Mirror {
  epoch = 0n;
  tick = 0n;
  /** Ticks a second, which only the first frame of a stream has. */
  tickRate = 0;
  /** Every agent in view, by rising id, as a full frame has them. A later frame replaces it. */
  agents: v1.AgentColumns = create(v1.AgentColumnsSchema);
  /** A tile grid has its cells as they were when last in view, and open if they never were. */
  readonly obstacles = new Map<bigint, v1.Obstacle>();

  /**
   * With `left` and `despawned`, how the last frame changed who is in view, also across a
   * reconnect. An id that was despawned and spawned again is in two, so remove before adding.
   */
  entered: readonly bigint[] = [];
  left: readonly bigint[] = [];
  despawned: readonly bigint[] = [];

  readonly #decoder = new DeltaDecoder();
  #inStep = false;

  /** Takes each whole frame of a stream, in order. After an error it needs a first frame. */
  apply(frame: v1.Frame): void {
    const follows = this.#inStep && frame.epoch === this.epoch && frame.eventsAfter === this.tick;
    this.#inStep = false;
    if (!frame.first && !follows) {
      const message = `the frame follows one of tick ${frame.eventsAfter}, which the mirror has not had`;
      throw new ThrongError("FAILED_PRECONDITION", message);
    }
    const agents = frame.deltas
      ? this.#decoder.decode(frame, frame.deltas)
      : (frame.agents ?? create(v1.AgentColumnsSchema));

    if (frame.first) {
      this.tickRate = frame.tickRate;
      this.obstacles.clear();
      this.#compare(agents.ids, frame);
    } else {
      this.entered = frame.entered;
      this.left = frame.left;
      this.despawned = frame.despawned;
    }
    for (const id of frame.removedObstacles) this.obstacles.delete(id);
    for (const obstacle of frame.obstacles) this.obstacles.set(obstacle.id, withOwnCells(obstacle));
    for (const patch of frame.cells) applyPatch(this.obstacles.get(patch.id), patch);
    this.agents = agents;
    this.epoch = frame.epoch;
    this.tick = frame.tick;
    this.#inStep = true;
  }

  /** An agent's index in the columns, or undefined if it is not in view. */
  find(id: bigint): number | undefined {
    return indexOf(this.agents, id);
  }

  /** Where an agent is, or undefined if it is not in view or the view has no positions. */
  position(id: bigint): { x: number; y: number } | undefined {
    const index = this.find(id) ?? -1;
    const [x, y] = [this.agents.x[index], this.agents.y[index]];
    return x === undefined || y === undefined ? undefined : { x, y };
  }

  /** The server of a first frame does not know what this mirror held. */
  #compare(ids: bigint[], frame: v1.Frame): void {
    const before = this.agents.ids;
    // In another history, no agent is the one that it was.
    const gone = new Set(frame.epoch === this.epoch ? frame.despawned : before);
    const survivors = new Set(before.filter((id) => !gone.has(id)));
    const present = new Set(ids);
    this.entered = ids.filter((id) => !survivors.has(id));
    this.left = [...survivors].filter((id) => !present.has(id));
    this.despawned = before.filter((id) => gone.has(id));
  }
}

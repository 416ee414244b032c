import { create } from "@bufbuild/protobuf";
import { ThrongError } from "./error.js";
import * as v1 from "./gen/index.js";

/** For each field of AgentDeltas: its columns, and the field of Delta that scales it. */
const vectors = [
  { name: "position", axes: ["x", "y"], scale: "precision" },
  { name: "velocity", axes: ["vx", "vy"], scale: "velocityPrecision" },
  { name: "movedPosition", axes: ["movedX", "movedY"], scale: "precision" },
  { name: "z", axes: ["z"], scale: "precision" },
  { name: "heading", axes: ["heading"], scale: "headingPrecision" },
] as const;

/** Where an agent's values come from: its index among those kept and among the rows, or -1. */
interface Source {
  kept: number;
  row: number;
}

/** The three steps that the comment on `AgentDeltas` gives. */
export class DeltaDecoder {
  #precision = create(v1.DeltaSchema);
  /** Here the columns of vectors hold whole numbers of steps, which a double keeps exactly. */
  #state = create(v1.AgentColumnsSchema);

  /** Every agent in view after `frame`. */
  decode(frame: v1.Frame, deltas: v1.AgentDeltas): v1.AgentColumns {
    if (deltas.precision) {
      this.#precision = deltas.precision;
      this.#state = create(v1.AgentColumnsSchema);
    }
    const present = vectors.filter(({ name }) => deltas[name]);
    const rows = frame.agents ?? create(v1.AgentColumnsSchema);
    const gone = new Set([...frame.left, ...frame.despawned]);
    if (rows.ids.length > 0 || gone.size > 0) {
      const stepped = present.flatMap(({ axes }) => axes);
      this.#state = mergeRows(this.#state, rows, gone, stepped);
    }

    const state = this.#state;
    const fits =
      state.ids.length === frame.agentCount &&
      present.every(({ name, axes }) => {
        const columns = axes.map((axis) => state[axis]);
        return addSteps(deltas[name] as v1.Steps, columns, frame.agentCount);
      });
    if (!fits) {
      const message = `the frame of tick ${frame.tick} does not fit the mirror's agents`;
      throw new ThrongError("DATA_LOSS", message);
    }
    const agents = { ...state };
    for (const { axes, scale } of present) {
      const precision = this.#precision[scale] ?? 0;
      for (const axis of axes) {
        agents[axis] = state[axis].map((steps) => Math.fround(steps * precision));
      }
    }
    return agents;
  }
}

/** By reflection, so that a new column needs no code here. */
function mergeRows(
  old: v1.AgentColumns,
  rows: v1.AgentColumns,
  gone: Set<bigint>,
  stepped: string[],
): v1.AgentColumns {
  const sources = mergeIds(old.ids, rows.ids, gone);
  const merged = create(v1.AgentColumnsSchema);
  for (const { localName } of v1.AgentColumnsSchema.fields) {
    const before: unknown[] = Reflect.get(old, localName);
    const fresh: unknown[] = Reflect.get(rows, localName);
    if (stepped.includes(localName)) {
      const steps = sources.map(({ kept }) => (kept < 0 ? 0 : before[kept]));
      Reflect.set(merged, localName, steps);
    } else if (before.length > 0 || fresh.length > 0) {
      const values = sources.map(({ kept, row }) => (row < 0 ? before[kept] : fresh[row]));
      Reflect.set(merged, localName, values);
    }
  }
  return merged;
}

function mergeIds(old: bigint[], rows: bigint[], gone: Set<bigint>): Source[] {
  const sources: Source[] = [];
  let row = 0;
  old.forEach((id, kept) => {
    if (gone.has(id)) return;
    while ((rows[row] ?? id) < id) sources.push({ kept: -1, row: row++ });
    sources.push({ kept, row: rows[row] === id ? row++ : -1 });
  });
  while (row < rows.length) sources.push({ kept: -1, row: row++ });
  return sources;
}

/** False if the runs do not fit the agents. */
function addSteps({ runs, changes }: v1.Steps, columns: number[][], agents: number): boolean {
  let agent = 0;
  let change = 0;
  for (const [index, count] of runs.entries()) {
    const end = agent + count;
    if (end > agents) return false;
    for (; index % 2 === 1 && agent < end; agent++) {
      for (const column of columns) {
        column[agent] = (column[agent] ?? 0) + Number(changes[change++]);
      }
    }
    agent = end;
  }
  return change === changes.length;
}

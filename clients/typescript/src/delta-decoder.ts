import { create } from "@bufbuild/protobuf";
import { ThrongError } from "./error.js";
import * as v1 from "./gen/index.js";
import { unpackResiduals } from "./rice.js";

/** For each field of AgentDeltas: its columns, and the field of Delta that scales it. */
const vectors = [
  { name: "position", axes: ["x", "y"], scale: "precision" },
  { name: "velocity", axes: ["vx", "vy"], scale: "velocityPrecision" },
  { name: "movedPosition", axes: ["movedX", "movedY"], scale: "precision" },
  { name: "z", axes: ["z"], scale: "precision" },
  { name: "heading", axes: ["heading"], scale: "headingPrecision" },
] as const;

type Axis = (typeof vectors)[number]["axes"][number];

const longestReach = 16;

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
  /** For each agent, what the comment on `Steps` has. `last` is by the name of a column. */
  #last = new Map<string, number[]>();
  #updated: number[] = [];
  #span: number[] = [];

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
      const sources = mergeIds(this.#state.ids, rows.ids, gone);
      this.#state = mergeRows(this.#state, rows, sources, stepped);
      for (const axis of stepped) this.#last.set(axis, carry(this.#last.get(axis) ?? [], sources));
      this.#updated = carry(this.#updated, sources);
      this.#span = carry(this.#span, sources);
    }

    const state = this.#state;
    const tick = Number(frame.tick);
    const mask = deltas.deferred.flatMap((piece) => [...piece]);
    const sent = [...state.ids.keys()].filter((at) => !(((mask[at >> 3] ?? 0) >> (at & 7)) & 1));
    const fits =
      state.ids.length === frame.agentCount &&
      present.every(({ name, axes }) => this.#addSteps(deltas[name] as v1.Steps, axes, sent, tick));
    for (const agent of sent) {
      this.#span[agent] = tick - (this.#updated[agent] ?? 0);
      this.#updated[agent] = tick;
    }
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

  /** False if the runs do not fit the agents that the frame does not defer. */
  #addSteps(message: v1.Steps, axes: readonly Axis[], sent: number[], tick: number): boolean {
    const { packed } = this.#precision;
    const residuals = packed ? unpackResiduals(message) : message.changes.map(Number);
    if (!residuals) return false;
    const columns = axes.map((axis) => ({
      steps: this.#state[axis],
      last: this.#last.get(axis) ?? [],
    }));
    let at = 0;
    let used = 0;
    // The agents after the last run are unchanged too.
    for (let run = 0; run <= message.runs.length; run++) {
      const changed = run % 2 === 1 && run < message.runs.length;
      const end = at + (message.runs[run] ?? sent.length - at);
      if (end > sent.length) return false;
      for (; at < end; at++) {
        const agent = sent[at] as number;
        const [elapsed, span] = [tick - (this.#updated[agent] ?? 0), this.#span[agent] ?? 0];
        const predicts = packed && changed && elapsed > 0 && elapsed <= longestReach * span;
        for (const { steps, last } of columns) {
          const predicted = predicts ? Math.floor(((last[agent] ?? 0) * elapsed) / span + 0.5) : 0;
          const change = changed ? predicted + (residuals[used++] ?? 0) : 0;
          last[agent] = steps[agent] ? change : 0;
          steps[agent] = (steps[agent] ?? 0) + change;
        }
      }
    }
    return used === residuals.length;
  }
}

function carry(numbers: number[], sources: Source[]): number[] {
  return sources.map(({ kept }) => (kept < 0 ? 0 : (numbers[kept] ?? 0)));
}

/** By reflection, so that a new column needs no code here. */
function mergeRows(
  old: v1.AgentColumns,
  rows: v1.AgentColumns,
  sources: Source[],
  stepped: string[],
): v1.AgentColumns {
  const merged = create(v1.AgentColumnsSchema);
  for (const { localName } of v1.AgentColumnsSchema.fields) {
    const before: unknown[] = Reflect.get(old, localName);
    const fresh: unknown[] = Reflect.get(rows, localName);
    if (stepped.includes(localName)) {
      Reflect.set(merged, localName, carry(before as number[], sources));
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

// Snapshot interpolation: agents are drawn a little in the past, between two frames that have come.

import type * as v1 from "./gen/index.js";
import { indexOf, type Mirror } from "./mirror.js";
import { TickClock } from "./tick-clock.js";

export interface InterpolatorOptions {
  /** How far behind the newest frame to draw. Default: twice the time between frames. */
  delayMs?: number;
  /** A move faster than this, in units a second, is drawn as a teleport too. Default none. */
  teleportSpeed?: number;
  /** The time in milliseconds. Default `performance.now`. */
  now?: () => number;
}

/** A column that the view lacks is 0. */
export interface Pose {
  x: number;
  y: number;
  z: number;
  /** In radians, from -pi to pi. It turns the shorter way. */
  heading: number;
}

interface Snapshot {
  tick: number;
  agents: v1.AgentColumns;
  /** Those that did not walk here from the snapshot before. */
  jumped: ReadonlySet<bigint>;
}

/** Beyond the delay, for a caller who looks back. */
const historyMs = 1000;
/** The drawn time runs this much fast or slow to follow the clock, which the eye does not notice. */
const slew = 0.1;
/** When it is further off than this, as after a pause, it jumps. */
const mostDriftMs = 500;

/** Gives smooth positions at any render time. */
export class Interpolator {
  readonly #options: InterpolatorOptions;
  readonly #now: () => number;
  readonly #clock = new TickClock();
  #snapshots: Snapshot[] = [];
  #epoch = 0n;
  #drawn: { ms: number; tick: number } | undefined;

  constructor(options: InterpolatorOptions = {}) {
    this.#options = options;
    this.#now = options.now ?? (() => performance.now());
  }

  /** Call it after each `mirror.apply(frame)`. */
  add(frame: v1.Frame, mirror: Mirror): void {
    this.#clock.observe(frame, mirror.tickRate, this.#now());
    if (frame.epoch !== this.#epoch) this.#snapshots = [];
    this.#epoch = frame.epoch;
    const tick = Number(frame.tick);
    // A new view brings a second frame of one tick.
    const replaced = this.#snapshots.at(-1)?.tick === tick ? this.#snapshots.pop() : undefined;
    const jumped = new Set([...mirror.entered, ...frame.teleported, ...(replaced?.jumped ?? [])]);
    this.#snapshots.push({ tick, agents: mirror.agents, jumped });
    const oldest = tick - this.#delay() - this.#clock.ticksIn(historyMs);
    while ((this.#snapshots[1]?.tick ?? tick) < oldest) this.#snapshots.shift();
  }

  /**
   * The tick to draw now, with its fraction. It never passes the newest frame. Round it for a
   * query's `tick`, to aim at what the player sees.
   */
  renderTick(): number {
    const ms = this.#now();
    const wanted = this.#clock.tickAt(ms) - this.#delay();
    const last = this.#drawn ?? { ms, tick: wanted };
    const passed = this.#clock.ticksIn(ms - last.ms);
    const drift = wanted - (last.tick + passed);
    const tick =
      Math.abs(drift) > this.#clock.ticksIn(mostDriftMs)
        ? wanted
        : last.tick + passed + Math.max(-slew * passed, Math.min(drift, slew * passed));
    this.#drawn = { ms, tick };
    return Math.max(0, Math.min(tick, this.#snapshots.at(-1)?.tick ?? 0));
  }

  /**
   * Where an agent was at `tick`. One that came into view later waits where it first appeared. It
   * is undefined if the agent has not been in view since.
   */
  pose(id: bigint, tick = this.renderTick()): Pose | undefined {
    const start = Math.max(
      this.#snapshots.findLastIndex((each) => each.tick <= tick),
      0,
    );
    for (let at = start; at < this.#snapshots.length; at++) {
      const before = this.#snapshots[at] as Snapshot;
      const from = poseIn(before, id);
      if (!from) continue;
      const after = this.#snapshots[at + 1];
      const to = after && !after.jumped.has(id) && poseIn(after, id);
      if (!to || tick <= before.tick) return from;
      const ticks = after.tick - before.tick;
      const speed = (Math.hypot(to.x - from.x, to.y - from.y) / ticks) * this.#clock.rate;
      if (speed > (this.#options.teleportSpeed ?? Infinity)) return from;
      return blend(from, to, (tick - before.tick) / ticks);
    }
    return undefined;
  }

  /** In ticks. The median gap passes over the states that a stall has skipped. */
  #delay(): number {
    const { delayMs } = this.#options;
    if (delayMs !== undefined) return this.#clock.ticksIn(delayMs);
    const ticks = this.#snapshots.map(({ tick }) => tick);
    const gaps = ticks.slice(1).map((tick, at) => tick - (ticks[at] as number));
    return 2 * (gaps.sort((a, b) => a - b)[(gaps.length - 1) >> 1] ?? 1);
  }
}

function poseIn({ agents }: Snapshot, id: bigint): Pose | undefined {
  const at = indexOf(agents, id);
  if (at === undefined) return undefined;
  return {
    x: agents.x[at] ?? 0,
    y: agents.y[at] ?? 0,
    z: agents.z[at] ?? 0,
    heading: agents.heading[at] ?? 0,
  };
}

function blend(from: Pose, to: Pose, share: number): Pose {
  const between = (a: number, b: number) => a + (b - a) * share;
  const wrap = (angle: number) => angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
  const heading = wrap(from.heading + wrap(to.heading - from.heading) * share);
  return { x: between(from.x, to.x), y: between(from.y, to.y), z: between(from.z, to.z), heading };
}

// Client-side prediction with server reconciliation. The predictor runs ahead of the frames, at the
// tick that an input sent now will reach. Each frame replaces its starting point, and the inputs
// that the frame does not yet include are played again.

import type * as v1 from "./gen/index.js";
import type { Mirror } from "./mirror.js";
import type { Session } from "./session.js";
import { plus, slide } from "./slide.js";
import { TickClock } from "./tick-clock.js";
import { type Point, wallsNear } from "./walls.js";

/** The agent must have `directControl` and `immediateVelocity`. The rest are as it was spawned. */
export interface PredictorOptions {
  agent: bigint;
  radius: number;
  layer?: number;
  collisionMask?: number;
  /** Sends a held input again this often, for a world whose inputs expire. Default never. */
  repeatMs?: number;
  /** The time in milliseconds. Default `performance.now`. */
  now?: () => number;
}

interface Input {
  /** The tick that it applies to: a forecast, until it is answered. */
  tick: number;
  answered: boolean;
  velocity: Point;
}

/**
 * An input is sent in the first rendered frame after its time, and must arrive within its tick. Of
 * the rest of the tick, this share is left before it, and more after it, since delays only add.
 */
const earlyRoom = 0.4;
/** How fast the estimate of the time between rendered frames follows them. */
const renderGain = 0.05;
const pingEveryMs = 1000;
const pingsKept = 8;
/** Without frames, it goes on for this long and then waits. */
const longestBlindMs = 1000;
/** A correction fades by a factor of e in this time. One of over this many radii is a jump. */
const fadeMs = 100;
const longestFade = 8;

const zero = { x: 0, y: 0 };

function moves(velocity: Point = zero): boolean {
  return velocity.x !== 0 || velocity.y !== 0;
}

/** A prediction that rounds to a delta frame's value is finer than that value. */
function refine(rounded: Point, expected: Point | undefined, precision: number): Point {
  const finer = (value: number, guess = value) =>
    Math.abs(guess - value) <= precision / 2 ? guess : value;
  return { x: finer(rounded.x, expected?.x), y: finer(rounded.y, expected?.y) };
}

/** Steers the player's own agent, and says where it is without waiting for the server. */
export class Predictor {
  /** Set it to the agent's speed scale while the backend slows or roots it. */
  speedScale = 1;
  /** Why the server last refused an input. */
  refusal: unknown;

  readonly #session: Pick<Session, "submit" | "query">;
  readonly #options: PredictorOptions;
  readonly #now: () => number;
  readonly #clock = new TickClock();
  #roundTripsMs: number[] = [];
  #nextPingMs = -Infinity;
  #leadMs = 0;
  /** How far into its tick an input is aimed. */
  #aim = 0;
  #render = { lastMs: 0, periodMs: 1000 / 60 };

  #wanted: Point | undefined;
  /** A press that has not been sent, which counts for one tick even if it is released first. */
  #press: Point | undefined;
  #sentMs = 0;
  #inputs: Input[] = [];
  #obstacles: v1.Obstacle[] = [];
  /** The agent's positions from the tick of the last frame on. Empty while it is out of view. */
  #path: Point[] = [];
  #frameTick = 0;
  #precision = 0;
  /** The last tick whose input has been chosen. */
  #tick = -1;
  #correction = { ms: 0, offset: zero };

  constructor(session: Pick<Session, "submit" | "query">, options: PredictorOptions) {
    if (!(options.radius > 0)) throw new TypeError(`radius is ${options.radius}, not above 0`);
    this.#session = session;
    this.#options = options;
    this.#now = options.now ?? (() => performance.now());
  }

  /** The velocity that the player wants from now on. `update` sends it. */
  steer(velocity: Point): void {
    if (!Number.isFinite(velocity.x + velocity.y)) throw new TypeError("velocity is not finite");
    this.#wanted = { x: velocity.x, y: velocity.y };
    if (moves(velocity) && !moves(this.#inputs.at(-1)?.velocity)) this.#press = this.#wanted;
  }

  /** Forgets the input, for when the agent has been given another intent, such as a destination. */
  release(): void {
    this.#wanted = this.#press = undefined;
    this.#inputs = [];
  }

  /** Call it after each `mirror.apply(frame)`. */
  reconcile(frame: v1.Frame, mirror: Mirror): void {
    const ms = this.#now();
    const before = this.#drawnAt(ms);
    this.#clock.observe(frame, mirror.tickRate, ms);
    // A frame leaves when its step ends, but an input must be there when the step begins.
    const roundTripMs = this.#roundTripsMs.length > 0 ? Math.min(...this.#roundTripsMs) : 0;
    this.#leadMs = roundTripMs + (frame.stats?.stepMs ?? 0);
    this.#aim = earlyRoom * Math.max(1 - this.#clock.ticksIn(this.#render.periodMs), 0);
    const expected = this.#path[Number(frame.tick) - this.#frameTick];
    this.#frameTick = Number(frame.tick);
    this.#tick = Math.min(this.#tick, Math.ceil(this.#tickAt(ms)));
    // A new agent has not had the old one's input.
    if (mirror.entered.includes(this.#options.agent)) this.#inputs = [];
    // An answer comes before the frame that shows its input, so the others are still to come.
    for (const input of this.#inputs) {
      if (!input.answered) input.tick = Math.max(input.tick, this.#frameTick);
    }
    while ((this.#inputs[1]?.tick ?? Infinity) < this.#frameTick) this.#inputs.shift();

    const position = mirror.position(this.#options.agent);
    this.#precision = frame.deltas ? (frame.deltas.precision?.precision ?? this.#precision) : 0;
    this.#path = position ? [refine(position, expected, this.#precision)] : [];
    this.#obstacles = [...mirror.obstacles.values()];
    this.#correction = { ms, offset: zero };
    const after = this.#drawnAt(ms);
    const offset = before && after ? plus(before, after, -1) : zero;
    const teleported = frame.teleported.includes(this.#options.agent);
    if (!teleported && Math.hypot(offset.x, offset.y) < longestFade * this.#options.radius) {
      this.#correction = { ms, offset };
    }
  }

  /**
   * Call it for each rendered frame. It sends the input once a tick, if that has changed, and gives
   * the position to draw: undefined while the agent is not in view.
   */
  update(): Point | undefined {
    if (this.#path.length === 0) return undefined;
    const ms = this.#now();
    const { lastMs, periodMs } = this.#render;
    const gapMs = Math.min(ms - lastMs, 2 * periodMs + 1); // One stall says little of the next frame.
    this.#render = { lastMs: ms, periodMs: periodMs + renderGain * (gapMs - periodMs) };
    if (ms >= this.#nextPingMs) this.#ping(ms);
    const tick = Math.floor(this.#tickAt(ms));
    // While it waits for frames the tick stands still, and a key that is let go must still be sent.
    if (tick > this.#tick || this.#tickAt(ms) === this.#furthestTick()) {
      this.#tick = tick;
      this.#send(Math.floor(this.#tickAt(ms) + this.#aim));
    }
    return this.#drawnAt(ms);
  }

  /** The newest tick that it has predicted, and the agent's position then, with no smoothing. */
  get predicted(): { tick: number; position: Point } | undefined {
    const tick = Math.max(this.#tick + 1, this.#frameTick);
    return this.#path.length > 0 ? { tick, position: this.#positionAt(tick) } : undefined;
  }

  #furthestTick(): number {
    return this.#frameTick + this.#clock.ticksIn(this.#leadMs + longestBlindMs);
  }

  #tickAt(ms: number): number {
    const tick = this.#clock.tickAt(ms + this.#leadMs) - this.#aim;
    return Math.max(this.#frameTick, Math.min(tick, this.#furthestTick()));
  }

  /** An empty query is answered at once, while the answer to an input waits for its tick. */
  #ping(sentMs: number): void {
    this.#nextPingMs = Infinity;
    const done = (answered: boolean) => {
      const learning = answered && this.#roundTripsMs.length < pingsKept;
      this.#nextPingMs = sentMs + (learning ? 0 : pingEveryMs);
      if (answered) this.#roundTripsMs.push(this.#now() - sentMs);
      this.#roundTripsMs = this.#roundTripsMs.slice(-pingsKept);
    };
    this.#session.query([]).then(
      () => done(true),
      () => done(false),
    );
  }

  #send(tick: number): void {
    const velocity = this.#press ?? this.#wanted;
    this.#press = undefined;
    const last = this.#inputs.at(-1)?.velocity;
    const stale = moves(last) && this.#now() - this.#sentMs >= (this.#options.repeatMs ?? Infinity);
    if (!velocity || (velocity.x === last?.x && velocity.y === last.y && !stale)) return;
    this.#sentMs = this.#now();
    const input = { tick, answered: false, velocity };
    this.#inputs.push(input);
    this.#path.length = Math.min(this.#path.length, tick - this.#frameTick + 1);
    const steer = { ids: [this.#options.agent], velocities: [velocity.x, velocity.y] };
    this.#session.submit([{ steer }]).then(
      ({ appliedTick }) => Object.assign(input, { tick: Number(appliedTick), answered: true }),
      (reason) => {
        this.refusal = reason;
        this.#inputs = this.#inputs.filter((each) => each !== input);
      },
    );
  }

  #positionAt(tick: number): Point {
    const { radius, layer = 1, collisionMask = ~0 } = this.#options;
    while (this.#frameTick + this.#path.length <= tick) {
      const from = this.#path.at(-1) as Point;
      const step = this.#frameTick + this.#path.length - 1;
      const velocity = this.#inputs.findLast((input) => input.tick <= step)?.velocity ?? zero;
      const move = plus(zero, velocity, this.speedScale / this.#clock.rate);
      const reach = Math.hypot(move.x, move.y) + 2 * radius;
      const walls = wallsNear(this.#obstacles, { layer, collisionMask }, from, reach);
      this.#path.push(slide(walls, radius, from, move));
    }
    return this.#path[tick - this.#frameTick] as Point;
  }

  #drawnAt(ms: number): Point | undefined {
    if (this.#path.length === 0) return undefined;
    const time = this.#tickAt(ms);
    const tick = Math.floor(time);
    const [from, to] = [this.#positionAt(tick), this.#positionAt(tick + 1)];
    const exact = plus(from, plus(to, from, -1), time - tick);
    return plus(exact, this.#correction.offset, Math.exp((this.#correction.ms - ms) / fadeMs));
  }
}

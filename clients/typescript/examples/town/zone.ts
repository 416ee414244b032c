// The game's rules. They read no position: they hear events, and answer with orders.

import { type Plain, type Session, v1 } from "@throng/client";
import { mobs, playerSpeed, players, radius, sightRadius } from "./rules.js";

export const tickRate = 10;

const mobCount = 60;
const firstPlayer = 1000n;
const mostPlayers = 100;
const square = { x: 44, y: 31.5 };
/** How long a player's agent waits for it to connect, or to come back. */
const graceTicks = BigInt(15 * tickRate);

type Command = Plain<v1.Command>;

export class Zone {
  readonly #session: Session;
  readonly #homes = new Map<bigint, v1.Place>();
  /** Each mob that is after a player. */
  readonly #chasing = new Set<bigint>();
  /** For each player, the tick at which it is given up; undefined while it is connected. */
  readonly #deadlines = new Map<bigint, bigint | undefined>();
  #nextPlayer = firstPlayer;
  #tick = 0n;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Gives each mob a home that can be reached from the square. */
  async populate(): Promise<void> {
    const { results } = await this.#session.query(
      Array.from({ length: mobCount }, (_, seed) => ({
        randomPlace: { near: square, distance: 45, radius, seed: BigInt(seed) },
      })),
    );
    for (const { place } of results)
      if (place) this.#homes.set(BigInt(this.#homes.size + 1), place);
    const body = { radius, team: mobs, layer: mobs, sensor: { radius: 4, layers: players } };
    await this.#session.submit(
      [...this.#homes.keys()].map((id) => ({
        spawn: { id, position: this.#home(id), ...body, wander: this.#wander(id) },
      })),
    );
  }

  /** Spawns a player's agent. Undefined if the town is full. */
  async admit(): Promise<bigint | undefined> {
    if (this.#deadlines.size >= mostPlayers) return undefined;
    const id = this.#nextPlayer++;
    this.#deadlines.set(id, this.#tick + graceTicks);
    const control = { directControl: true, immediateVelocity: true, maxSpeed: playerSpeed };
    // It collides with walls and players, which share a layer. Two mobs could otherwise trap it.
    const side = { team: players, layer: players, collisionMask: players, sightRadius };
    await this.#session.submit([{ spawn: { id, position: square, radius, ...control, ...side } }]);
    return id;
  }

  async run(): Promise<void> {
    for await (const frame of this.#session) {
      this.#tick = frame.tick;
      const commands = [
        ...this.#takeRoll(frame.presence),
        ...frame.events.flatMap((event) => this.#answer(event)),
      ];
      if (commands.length > 0) this.#session.submit(commands).catch(console.error);
    }
  }

  #takeRoll(presence: v1.Presence | undefined): Command[] {
    const deadline = this.#tick + graceTicks;
    for (const [id, old] of presence?.reset ? this.#deadlines : []) {
      this.#deadlines.set(id, old ?? deadline);
    }
    for (const { subject, present } of presence?.changes ?? []) {
      const id = BigInt(subject);
      if (this.#deadlines.has(id)) this.#deadlines.set(id, present ? undefined : deadline);
    }
    const gone = [...this.#deadlines].filter(([, tick]) => tick !== undefined && tick < this.#tick);
    for (const [id] of gone) this.#deadlines.delete(id);
    return gone.map(([id]) => ({ despawn: { id } }));
  }

  #answer({ kind, agent, other }: v1.Event): Command[] {
    if (!this.#homes.has(agent)) {
      // A player has caught the mob that it clicked on.
      return kind === v1.EventKind.IN_RANGE && this.#homes.has(other) ? this.#banish(other) : [];
    }
    if (kind === v1.EventKind.SENSOR_ENTER && !this.#chasing.has(agent)) {
      this.#chasing.add(agent);
      const leash = { leash: 12, leashAnchor: this.#home(agent) };
      const pursue = { agent: other, speed: 3.5, range: 0.3, navigate: true, ...leash };
      return [{ update: { id: agent, pursue } }];
    }
    if (kind === v1.EventKind.LEASHED || kind === v1.EventKind.TARGET_LOST)
      return this.#calm(agent);
    return [];
  }

  #banish(mob: bigint): Command[] {
    const elsewhere = (mob % BigInt(this.#homes.size)) + 1n;
    this.#homes.set(mob, this.#homes.get(elsewhere) as v1.Place);
    return [{ teleport: { id: mob, position: this.#home(mob) } }, ...this.#calm(mob)];
  }

  #calm(mob: bigint): Command[] {
    this.#chasing.delete(mob);
    return [{ update: { id: mob, wander: this.#wander(mob) } }];
  }

  #home(mob: bigint): Plain<v1.Vec2> {
    const { x, y } = this.#homes.get(mob) as v1.Place;
    return { x, y };
  }

  #wander(mob: bigint): Plain<v1.Wander> {
    return { center: this.#home(mob), radius: 5, speed: 1.2, pauseSeconds: 2 };
  }
}

/** @import {RemoteWorld} from "../link/api.js" */
/** @import {QueryResult, Vec2} from "../link/contract.js" */

const MOST_HITS = 256;

/** A raycast that stays, and is asked again as the world moves. */
export class Ray {
  /** @type {QueryResult} */
  result = { hits: [], truncated: false };

  #world;
  #asking = false;
  #outdated = false;

  /**
   * @param {RemoteWorld} world
   * @param {Vec2} from
   * @param {Vec2} to
   */
  constructor(world, from, to) {
    this.#world = world;
    this.from = from;
    this.to = to;
  }

  /**
   * Only one query is out at a time, and the last is of the newest line and state.
   * @param {(point: Vec2) => number | undefined} heightAt
   */
  async cast(heightAt) {
    this.#outdated = true;
    if (this.#asking) return;
    this.#asking = true;
    try {
      while (this.#outdated) {
        this.#outdated = false;
        const direction = { x: this.to.x - this.from.x, y: this.to.y - this.from.y };
        const distance = Math.hypot(direction.x, direction.y);
        if (distance === 0) return;
        const line = { origin: this.from, direction, distance, z: heightAt(this.from) };
        this.result = await this.#world.query({
          raycast: { ...line, include_obstacles: true, max_hits: MOST_HITS },
        });
      }
    } finally {
      this.#asking = false;
    }
  }
}

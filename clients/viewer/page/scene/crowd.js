/** @import {Rectangle, Vec2} from "../link/contract.js" */
/** @import {Column, Columns, Packet} from "../link/packet.js" */
import { clamp } from "./camera.js";
import { matchIds } from "./ids.js";

const NONE = new Float32Array();

/** The agents in view, gliding from where they were drawn to where the newest frame has them. */
export class Crowd {
  /** @type {BigUint64Array} */
  ids = new BigUint64Array();
  /** @type {Columns} Of the newest frame. */
  columns = {};
  /** @type {Column} */
  radius = NONE;
  /** Where to draw them. */
  x = NONE;
  y = NONE;

  #fromX = NONE;
  #fromY = NONE;
  #start = 0;
  #duration = 1;
  #progress = 1;

  get count() {
    return this.ids.length;
  }

  /**
   * @param {Packet} packet
   * @param {number} now
   * @param {number} duration How long the glide takes, in milliseconds.
   */
  take({ frame, ids, columns }, now, duration) {
    this.advance(now);
    const before = matchIds(ids, frame.first ? new BigUint64Array() : this.ids);
    const x = new Float32Array(columns.x ?? NONE);
    const y = new Float32Array(columns.y ?? NONE);
    for (let i = 0; i < before.length; i++) {
      if (before[i] < 0) continue;
      x[i] = this.x[before[i]];
      y[i] = this.y[before[i]];
    }
    this.ids = ids;
    this.columns = columns;
    this.radius = columns.radius ?? NONE;
    [this.x, this.y, this.#fromX, this.#fromY] = [x, y, x.slice(), y.slice()];
    [this.#start, this.#duration, this.#progress] = [now, duration, 0];
  }

  /**
   * @param {number} now
   * @returns {boolean} Whether they may have moved.
   */
  advance(now) {
    if (this.#progress === 1) return false;
    const progress = (this.#progress = clamp((now - this.#start) / this.#duration, 0, 1));
    glide(this.x, this.#fromX, this.columns.x, progress);
    glide(this.y, this.#fromY, this.columns.y, progress);
    return true;
  }

  /**
   * @param {Rectangle} rectangle
   * @returns {BigUint64Array} The ids of those whose centres are in it.
   */
  within({ low, high }) {
    const { x, y } = this;
    return this.ids.filter(
      (_, i) => x[i] >= low.x && x[i] <= high.x && y[i] >= low.y && y[i] <= high.y,
    );
  }

  /**
   * @param {Vec2} point
   * @param {number} reach How far beyond its rim an agent counts as pointed at.
   * @returns {BigUint64Array} One id, or none.
   */
  at(point, reach) {
    let best = -1;
    let least = Infinity;
    for (let i = 0; i < this.count; i++) {
      // By centres, so that an agent can be picked out of a large trigger zone.
      const distance = Math.hypot(this.x[i] - point.x, this.y[i] - point.y);
      if (distance < least && distance <= this.radius[i] + reach) [best, least] = [i, distance];
    }
    return best < 0 ? new BigUint64Array() : this.ids.slice(best, best + 1);
  }

  /** The median of a sample, as the world's measure of length. Nothing if no agent is in view. */
  typicalRadius() {
    return sample(this.radius, 101).sort((a, b) => a - b)[Math.min(this.count, 101) >> 1];
  }
}

/**
 * @template T
 * @param {ArrayLike<T>} values
 * @param {number} most
 * @returns {T[]} Evenly spread.
 */
export function sample(values, most) {
  const length = Math.min(values.length, most);
  return Array.from({ length }, (_, i) => values[Math.floor((i * values.length) / length)]);
}

/** @type {(out: Float32Array, from: Float32Array, to: Column, progress: number) => void} */
function glide(out, from, to, progress) {
  for (let i = 0; i < out.length; i++) out[i] = from[i] + (to[i] - from[i]) * progress;
}

// A world's ground, and the floors that it can be shown by.

/** @import {GroundPiece, Place, Vec2} from "../link/contract.js" */
import { boxOf } from "./outline.js";

/**
 * The heights from `low` to `high`, most of whose ground is at `z`. An end that is missing is open.
 * @typedef {{z: number, low?: number, high?: number}} Floor
 */

// Heights are counted in bins, this many to an agent's height.
const BINS = 4;
// A height with less of the ground than this is a step or a ledge, and no floor.
const LEAST_SHARE = 0.01;

/** @type {(floor: Floor | undefined, z: number) => boolean} No floor stands for all of them. */
export const isOn = (floor, z) => z >= (floor?.low ?? -Infinity) && z <= (floor?.high ?? Infinity);

/** @type {(a: Vec2, b: Vec2, c: Vec2) => number} Twice the triangle's area, with a sign. */
const turn = (a, b, c) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);

/** @param {Place[]} corners */
export const meanHeight = (corners) => corners.reduce((sum, { z }) => sum + z, 0) / corners.length;

/** @type {(numbers: number[], at: number) => Place} */
export const placeAt = (numbers, at) => ({
  x: numbers[at],
  y: numbers[at + 1],
  z: numbers[at + 2],
});

/**
 * Cuts a ramp off where the floor ends.
 * @param {Floor | undefined} floor
 * @param {Place[]} corners Of a convex polygon.
 * @returns {Place[]} None if it is not on the floor.
 */
export function partOn(floor, corners) {
  if (corners.every(({ z }) => isOn(floor, z))) return corners;
  return cut(cut(corners, floor?.low ?? -Infinity, 1), floor?.high ?? Infinity, -1);
}

/** @type {(corners: Place[], z: number, side: number) => Place[]} Side 1 keeps what is above `z`. */
function cut(corners, z, side) {
  return corners.flatMap((a, i) => {
    const b = corners[(i + 1) % corners.length];
    const [keepA, keepB] = [side * (a.z - z) >= 0, side * (b.z - z) >= 0];
    const share = (z - a.z) / (b.z - a.z);
    const crossing = { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share, z };
    return [...(keepA ? [a] : []), ...(keepA === keepB ? [] : [crossing])];
  });
}

/**
 * The heights with the most ground, at least an agent's height apart. Each floor reaches halfway to
 * the next, so every height is on one.
 * @param {Place[][]} triangles
 * @param {number} agentHeight
 * @returns {Floor[]} From the lowest.
 */
function findFloors(triangles, agentHeight) {
  /** @type {Map<number, {area: number, moment: number}>} */
  const bins = new Map();
  let total = 0;
  for (const corners of triangles) {
    const [z, area] = [meanHeight(corners), Math.abs(turn(corners[0], corners[1], corners[2]))];
    const key = Math.round((z * BINS) / agentHeight);
    const bin = bins.get(key) ?? { area: 0, moment: 0 };
    bins.set(key, { area: bin.area + area, moment: bin.moment + area * z });
    total += area;
  }
  /** @type {number[]} */
  const heights = [];
  for (const { area, moment } of [...bins.values()].sort((a, b) => b.area - a.area)) {
    if (heights.length > 0 && area < LEAST_SHARE * total) break;
    const z = moment / area;
    if (heights.every((other) => Math.abs(other - z) >= agentHeight)) heights.push(z);
  }
  heights.sort((a, b) => a - b);
  /** @param {number} i */
  const above = (i) =>
    i >= 0 && i + 1 < heights.length ? (heights[i] + heights[i + 1]) / 2 : undefined;
  return heights.map((z, i) => ({ z, low: above(i - 1), high: above(i) }));
}

export class Ground {
  /**
   * @param {GroundPiece[]} pieces None for a flat world.
   * @param {number} agentHeight
   */
  constructor(pieces = [], agentHeight = 1) {
    /** @type {Place[][]} From the lowest, so that each is painted over those beneath it. */
    this.triangles = pieces.flatMap(({ vertices, triangles }) =>
      Array.from({ length: triangles.length / 3 }, (_, i) =>
        triangles.slice(3 * i, 3 * i + 3).map((vertex) => placeAt(vertices, 3 * vertex)),
      ),
    );
    this.triangles.sort((a, b) => meanHeight(a) - meanHeight(b));
    this.floors = findFloors(this.triangles, agentHeight);
    this.box = boxOf({ points: this.triangles.flat(), radius: 0, closed: false });
  }

  get empty() {
    return this.triangles.length === 0;
  }

  /**
   * @param {Vec2} point
   * @param {Floor | undefined} floor
   * @returns {number | undefined} Of the highest ground there, which is what the page shows.
   */
  heightAt(point, floor) {
    /** @type {number[]} */
    const heights = [];
    for (const [a, b, c] of this.triangles) {
      const whole = turn(a, b, c);
      const [u, v, w] = [
        turn(point, b, c) / whole,
        turn(a, point, c) / whole,
        turn(a, b, point) / whole,
      ];
      const z = u * a.z + v * b.z + w * c.z;
      if (whole !== 0 && u >= 0 && v >= 0 && w >= 0 && isOn(floor, z)) heights.push(z);
    }
    return heights.length > 0 ? Math.max(...heights) : floor?.z;
  }
}

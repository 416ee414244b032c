/** @import {Obstacle, Vec2} from "../link/contract.js" */

/**
 * Any obstacle as a chain of points with a thickness round it.
 * @typedef {{points: Vec2[], radius: number, closed: boolean}} Outline
 */

/**
 * @param {Obstacle} obstacle
 * @returns {Outline} With no points for a shape that the page does not know.
 */
export function outlineOf({ circle, segment, polyline, polygon }) {
  if (circle) return { points: [circle.center], radius: circle.radius, closed: false };
  if (segment) return { points: [segment.a, segment.b], radius: segment.radius, closed: false };
  if (polyline) return { ...polyline, closed: false };
  return { points: polygon?.points ?? [], radius: 0, closed: true };
}

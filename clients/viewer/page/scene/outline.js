/** @import {Obstacle, Rectangle, TileGrid, Vec2} from "../link/contract.js" */

/**
 * Any obstacle as a chain of points with a thickness round it. A tile grid is its rectangle.
 * @typedef {object} Outline
 * @property {Vec2[]} points
 * @property {number} radius
 * @property {boolean} closed
 * @property {{points: Vec2[]}[]} [holes]
 * @property {boolean} [inverted] What is solid lies outside it.
 */

/** @param {TileGrid} grid */
function cornersOf({ origin, cell_size, columns, rows }) {
  const far = { x: origin.x + columns * cell_size.x, y: origin.y + rows * cell_size.y };
  return [origin, { x: far.x, y: origin.y }, far, { x: origin.x, y: far.y }];
}

/**
 * @param {Obstacle} obstacle
 * @returns {Outline} With no points for a shape that the page does not know.
 */
export function outlineOf({ circle, segment, polyline, polygon, bounds, grid }) {
  if (circle) return { points: [circle.center], radius: circle.radius, closed: false };
  if (segment) return { points: [segment.a, segment.b], radius: segment.radius, closed: false };
  if (polyline) return { ...polyline, closed: false };
  if (bounds) return { ...bounds.polygon, radius: 0, closed: true, inverted: true };
  return { points: grid ? cornersOf(grid) : [], ...polygon, radius: 0, closed: true };
}

/**
 * @param {Outline} outline
 * @returns {Rectangle} Round its points and their thickness.
 */
export function boxOf({ points, radius }) {
  const low = { x: Infinity, y: Infinity };
  const high = { x: -Infinity, y: -Infinity };
  for (const { x, y } of points) {
    [low.x, low.y] = [Math.min(low.x, x - radius), Math.min(low.y, y - radius)];
    [high.x, high.y] = [Math.max(high.x, x + radius), Math.max(high.y, y + radius)];
  }
  return { low, high };
}

// Paths in CSS pixels.

/** @import {Vec2} from "../link/contract.js" */
/** @import {Camera} from "../scene/camera.js" */

/** @typedef {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} Context */

/**
 * Starts a path that is a circle.
 * @param {Context} context
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function circle(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * Starts a path through points of the world.
 * @param {Context} context
 * @param {Camera} camera
 * @param {Vec2[]} points
 */
export function chain(context, camera, points) {
  context.beginPath();
  for (const point of points) context.lineTo(...camera.toScreen(point));
}

/**
 * @param {Context} context
 * @param {string} color
 * @param {number} width
 */
export function stroke(context, color, width) {
  context.strokeStyle = color;
  context.lineWidth = width;
  context.stroke();
}

/**
 * @param {Context} context
 * @param {string} color
 */
export function fill(context, color) {
  context.fillStyle = color;
  context.fill();
}

// A crowd that is small enough to show each agent's heading and speed.

/** @import {Scene} from "../scene/scene.js" */
import { circle, fill, stroke } from "./shapes.js";

// In pixels of radius.
const SMALLEST = 1;
const SMALLEST_WITH_A_HEADING = 4;
// How far back a wake reaches, in seconds of travel and at most in radii.
const WAKE_SECONDS = 0.6;
const LONGEST_WAKE = 5;
// In radii a second. A slower agent is only being jostled, and its wake would spin.
const SLOWEST_WAKE = 0.4;
// An agent this many times the typical size may be a trigger zone, with others inside to be seen.
const GIANT = 4;
const ARROW = [
  [0.62, 0],
  [-0.36, 0.44],
  [-0.12, 0],
  [-0.36, -0.44],
];

/** @typedef {{x: number, y: number, radius: number, color: string, selected: boolean}} Body */
/**
 * @typedef {Body & {pace: number, course: number, heading: number | undefined}} Disc Its pace is in
 * radii a second. It moves along its course and faces its heading, both angles on the screen.
 */

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 */
export function paintDiscs(context, scene) {
  const discs = discsOf(scene);
  const giant = Math.max(GIANT * (scene.crowd.typicalRadius() ?? 0) * scene.camera.scale, SMALLEST);
  context.globalAlpha = 0.2;
  for (const disc of discs) if (disc.pace > SLOWEST_WAKE) paintWake(context, disc);
  for (const disc of discs) {
    context.globalAlpha = disc.radius > giant ? 0.45 : 1;
    paintBody(context, disc);
  }
  context.globalAlpha = 1;
}

/**
 * @param {Scene} scene
 * @returns {Disc[]} In pixels.
 */
function discsOf({ camera, crowd, grouping, selected }) {
  const { vx, vy, heading } = crowd.columns;
  return Array.from(crowd.radius, (radius, i) => {
    const speed = vx ? Math.hypot(vx[i], vy[i]) : 0;
    return {
      x: camera.screenX(crowd.x[i]),
      y: camera.screenY(crowd.y[i]),
      radius: Math.max(radius * camera.scale, SMALLEST),
      color: grouping.groups[grouping.groupOf[i]].color,
      selected: selected[i] >= 0,
      pace: speed / radius,
      course: speed && -camera.up * Math.atan2(vy[i], vx[i]),
      heading: heading && -camera.up * heading[i],
    };
  });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Disc} disc
 * @param {number} angle
 * @param {number[][]} points Each is ahead and aside, in radii.
 */
function outline(context, { x, y, radius }, angle, points) {
  const [aheadX, aheadY] = [radius * Math.cos(angle), radius * Math.sin(angle)];
  context.beginPath();
  for (const [ahead, aside] of points) {
    context.lineTo(x + ahead * aheadX - aside * aheadY, y + ahead * aheadY + aside * aheadX);
  }
}

/** @type {(context: CanvasRenderingContext2D, disc: Disc) => void} */
function paintWake(context, disc) {
  const tail = -1 - Math.min(disc.pace * WAKE_SECONDS, LONGEST_WAKE);
  outline(context, disc, disc.course, [
    [0, 0.85],
    [tail, 0],
    [0, -0.85],
  ]);
  fill(context, disc.color);
}

/** @type {(context: CanvasRenderingContext2D, disc: Disc) => void} */
function paintBody(context, disc) {
  // A hair under its size, so that the agents of a packed crowd stay apart to the eye.
  circle(context, disc.x, disc.y, disc.radius * (disc.selected ? 0.85 : 0.92));
  fill(context, disc.color);
  if (disc.selected) stroke(context, "#fff", Math.max(0.3 * disc.radius, 1));
  if (disc.radius < SMALLEST_WITH_A_HEADING || disc.heading === undefined) return;
  outline(context, disc, disc.heading, ARROW);
  fill(context, "#0a0e17b0");
}

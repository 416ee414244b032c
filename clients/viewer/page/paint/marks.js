// What is drawn over the world: events, the ray, routes, and what is being dragged out.

/** @import {Scene} from "../scene/scene.js" */
import { FLASH_MS } from "../scene/flashes.js";
import { findId } from "../scene/ids.js";
import { BEACON_MS } from "../scene/scene.js";
import { chain, circle, fill, stroke } from "./shapes.js";

const RAY = "#fde047";
const ORDER = "#5eead4";
const PURSUIT = "#fb5570";

/** @typedef {(context: CanvasRenderingContext2D, scene: Scene, now: number) => void} Mark */

/** @type {Mark} */
function flashes(context, { camera, flashes }, now) {
  for (const flash of flashes) {
    const age = Math.max(now - flash.born, 0) / FLASH_MS;
    const size = Math.max(flash.radius * camera.scale, 1.5);
    context.globalAlpha = (1 - age) ** 2;
    circle(context, ...camera.toScreen(flash), size * (0.4 + 1.8 * Math.sqrt(age)));
    stroke(context, flash.color, Math.min(size / 2, 2));
  }
}

/** @type {Mark} */
function ray(context, { camera, crowd, ray }) {
  if (!ray) return;
  chain(context, camera, [ray.from, ray.to]);
  stroke(context, `${RAY}24`, 7);
  stroke(context, RAY, 1.5);
  circle(context, ...camera.toScreen(ray.from), 4.5);
  fill(context, RAY);

  const { hits, truncated } = ray.result;
  for (const { agent, obstacle, point, normal } of hits) {
    const [x, y] = camera.toScreen(point);
    circle(context, x, y, 2.5);
    fill(context, RAY);
    if (obstacle) {
      context.moveTo(x, y);
      context.lineTo(x + 16 * normal.x, y - 16 * camera.up * normal.y);
      stroke(context, RAY, 1.5);
    }
    // The answer is of a newer state than the picture, where the agent may not have got there yet.
    const i = agent ? findId(crowd.ids, BigInt(agent)) : -1;
    if (i >= 0 && Math.hypot(crowd.x[i] - point.x, crowd.y[i] - point.y) < 2 * crowd.radius[i]) {
      const radius = crowd.radius[i] * camera.scale;
      circle(context, camera.screenX(crowd.x[i]), camera.screenY(crowd.y[i]), radius + 1);
      stroke(context, RAY, 1.5);
    }
  }
  const count = `${hits.length}${truncated ? "+" : ""} ${hits.length === 1 ? "hit" : "hits"}`;
  const text =
    hits.length === 0 ? "no hit" : `${count}, first at ${hits[0].distance.toPrecision(3)}`;
  label(context, ...camera.toScreen(ray.from), text, RAY);
}

/** @type {Mark} */
function inspected(context, { camera, crowd, selection, route }) {
  const i = selection.length === 1 ? findId(crowd.ids, selection[0]) : -1;
  if (i < 0) return;
  const here = { x: crowd.x[i], y: crowd.y[i] };
  context.setLineDash([2, 6]);
  chain(context, camera, [here, ...route]);
  stroke(context, ORDER, 2);
  context.setLineDash([]);
  for (const stop of route) {
    circle(context, ...camera.toScreen(stop), 4);
    fill(context, ORDER);
  }
  const [x, y] = camera.toScreen(here);
  const radius = crowd.radius[i] * camera.scale;
  circle(context, x, y, radius + 5);
  stroke(context, "#fff", 1.5);
  label(context, x, y - radius, `agent ${selection[0]}`, "#fff");
}

/** @type {Mark} */
function selectedObstacle(context, { camera, obstacles, selectedObstacle }) {
  const shape = obstacles.byId.get(selectedObstacle ?? "");
  if (!shape) return;
  const { points, closed, radius } = shape;
  if (points.length === 1) {
    circle(context, ...camera.toScreen(points[0]), radius * camera.scale);
    return stroke(context, ORDER, 3);
  }
  chain(context, camera, closed ? [...points, points[0]] : points);
  stroke(context, `${ORDER}cc`, Math.max(2 * radius * camera.scale, 3));
}

/** @type {Mark} */
function beacon(context, { camera, beacon }, now) {
  if (!beacon) return;
  const life = 1 - Math.max(now - beacon.born, 0) / BEACON_MS;
  context.globalAlpha = Math.min(2 * life, 1);
  circle(context, ...camera.toScreen(beacon.point), 9 + 26 * life ** 3);
  const color = beacon.hostile ? PURSUIT : ORDER;
  stroke(context, color, 2);
  circle(context, ...camera.toScreen(beacon.point), 3);
  fill(context, color);
}

/** @type {Mark} */
function draft(context, { camera, draft: { box, wall } }) {
  if (box) {
    const [left, bottom] = camera.toScreen(box.low);
    const [right, top] = camera.toScreen(box.high);
    context.beginPath();
    context.rect(left, top, right - left, bottom - top);
    fill(context, `${ORDER}18`);
    stroke(context, ORDER, 1);
  }
  if (!wall) return;
  chain(context, camera, wall.points);
  stroke(context, `${ORDER}99`, Math.max(2 * wall.radius * camera.scale, 2));
}

/**
 * Text on a plate, above a pixel.
 * @param {CanvasRenderingContext2D} context
 * @param {number} x
 * @param {number} y
 * @param {string} text
 * @param {string} color
 */
function label(context, x, y, text, color) {
  const { width } = context.measureText(text);
  context.beginPath();
  context.roundRect(x - width / 2 - 8, y - 34, width + 16, 22, 6);
  fill(context, "#0a0e17e6");
  stroke(context, "#ffffff26", 1);
  context.fillStyle = color;
  context.fillText(text, x - width / 2, y - 19);
}

/** @type {Mark} */
export function paintMarks(context, scene, now) {
  for (const mark of [flashes, selectedObstacle, ray, inspected, beacon, draft]) {
    mark(context, scene, now);
    context.globalAlpha = 1;
  }
}

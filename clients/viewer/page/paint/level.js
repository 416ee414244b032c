// The ground, and over it the areas, the navigation mesh and the links.

/** @import {NavigationMesh, Place} from "../link/contract.js" */
/** @import {Camera} from "../scene/camera.js" */
/** @import {Level} from "../scene/level.js" */
/** @import {Context} from "./picture.js" */
import { isOn, meanHeight, partOn, placeAt } from "../scene/ground.js";
import { addChain } from "./picture.js";
import { circle, fill, stroke } from "./shapes.js";

const CHEAP = "#4ade80";
const DEAR = "#d99a4e";
const LINK = "#c084fc";
const MESH = "#38bdf8";
const GATE = "#fb7a55";
// Lightness of the lowest ground and of the highest, in percent.
const DARKEST = 15;
const LIGHTEST = 31;
const ARROW_PIXELS = 10;

/** @typedef {(context: Context, camera: Camera, level: Level) => void} Layer */

/** @type {(context: Context, camera: Camera, corners: Place[]) => void} */
function addOutline(context, camera, corners) {
  if (corners.length > 0) addChain(context, camera, [...corners, corners[0]]);
}

/** @type {Layer} */
function ground(context, camera, { ground: { triangles, empty }, floor }) {
  if (empty) return;
  const { low, high } = camera.visible();
  const lowest = meanHeight(triangles[0]);
  const rise = meanHeight(triangles[triangles.length - 1]) - lowest || 1;
  for (const corners of triangles) {
    const unseen =
      corners.every(({ x }) => x < low.x) ||
      corners.every(({ x }) => x > high.x) ||
      corners.every(({ y }) => y < low.y) ||
      corners.every(({ y }) => y > high.y);
    if (unseen) continue;
    const lightness = DARKEST + ((LIGHTEST - DARKEST) * (meanHeight(corners) - lowest)) / rise;
    const color = `hsl(190 22% ${lightness.toFixed(0)}%)`;
    context.beginPath();
    addOutline(context, camera, partOn(floor, corners));
    fill(context, color);
    // Without this, a hairline would show between neighbours.
    stroke(context, color, 1);
  }
}

/** @type {Layer} */
function areas(context, camera, { areas, floor }) {
  for (const { polygon, cost, speed_scale, z } of areas) {
    if (z !== undefined && !isOn(floor, z)) continue;
    const color = (cost === 1 ? speed_scale >= 1 : cost < 1) ? CHEAP : DEAR;
    context.beginPath();
    for (const { points } of [polygon, ...polygon.holes])
      addChain(context, camera, [...points, points[0]]);
    context.fillStyle = `${color}33`;
    context.fill("evenodd");
    stroke(context, `${color}99`, 1);
  }
}

/** @type {(mesh: NavigationMesh, list: keyof NavigationMesh, size: number) => number[][]} */
const recordsOf = (mesh, list, size) =>
  Array.from({ length: mesh[list].length / size }, (_, i) =>
    mesh[list].slice(size * i, size * (i + 1)),
  );

/** @type {Layer} */
function mesh(context, camera, { mesh, floor }) {
  if (!mesh) return;
  context.beginPath();
  for (const numbers of recordsOf(mesh, "triangles", 9)) {
    addOutline(
      context,
      camera,
      partOn(
        floor,
        [0, 3, 6].map((at) => placeAt(numbers, at)),
      ),
    );
  }
  stroke(context, "#e4eaf640", 1);

  context.beginPath();
  for (const [left, bottom, right, top] of recordsOf(mesh, "tiles", 4)) {
    const [x, y] = camera.toScreen({ x: left, y: bottom });
    context.rect(x, y, camera.screenX(right) - x, camera.screenY(top) - y);
  }
  stroke(context, `${MESH}55`, 1);

  context.beginPath();
  for (const numbers of recordsOf(mesh, "gates", 7)) {
    const ends = [placeAt(numbers, 0), placeAt(numbers, 3)];
    if (isOn(floor, meanHeight(ends))) addChain(context, camera, ends);
  }
  stroke(context, GATE, 1.5);

  for (const [x, y, z] of recordsOf(mesh, "portals", 3)) {
    if (!isOn(floor, z)) continue;
    circle(context, ...camera.toScreen({ x, y }), 2);
    fill(context, MESH);
  }
}

/** @type {(context: Context, camera: Camera, from: Place, to: Place) => void} */
function arrowhead(context, camera, from, to) {
  const [[fromX, fromY], [x, y]] = [camera.toScreen(from), camera.toScreen(to)];
  const back = Math.atan2(fromY - y, fromX - x);
  context.beginPath();
  context.moveTo(x, y);
  for (const angle of [back - 0.45, back + 0.45]) {
    context.lineTo(x + ARROW_PIXELS * Math.cos(angle), y + ARROW_PIXELS * Math.sin(angle));
  }
  fill(context, LINK);
}

/** @type {Layer} */
export function renderLinks(context, camera, { links, floor }) {
  for (const { start, end, two_way } of links) {
    if (!isOn(floor, start.z) && !isOn(floor, end.z)) continue;
    context.beginPath();
    addChain(context, camera, [start, end]);
    stroke(context, LINK, 1.5);
    arrowhead(context, camera, start, end);
    if (two_way) {
      arrowhead(context, camera, end, start);
    } else {
      circle(context, ...camera.toScreen(start), 3.5);
      fill(context, LINK);
    }
  }
}

/** @type {Layer} What lies beneath the obstacles. Links lead over them. */
export function renderLevel(context, camera, level) {
  for (const layer of [ground, areas, mesh]) layer(context, camera, level);
}

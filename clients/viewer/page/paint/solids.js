// The obstacles. Their rim is found in their picture, so solids that touch show as one.

/** @import {Camera} from "../scene/camera.js" */
/** @import {Cells, Obstacles, Shape} from "../scene/obstacles.js" */
/** @import {Context} from "./picture.js" */
import { addChain, blank } from "./picture.js";

const SOLID = "#2a3552";
const RIM = "#7f92bd";
const THINNEST_WALL_PIXELS = 2;

/** @type {(context: Context, camera: Camera, cells: Cells) => void} */
function paintCells(context, camera, { layout: { origin, cell_size }, picture }) {
  context.save();
  context.translate(...camera.toScreen(origin));
  context.scale(cell_size.x * camera.scale, -camera.up * cell_size.y * camera.scale);
  context.imageSmoothingEnabled = cell_size.x * camera.scale < 2;
  context.drawImage(picture, 0, 0);
  context.restore();
}

/** @type {(context: Context, camera: Camera, shape: Shape) => void} */
function paintShape(context, camera, { points, holes = [], radius, closed, inverted, cells }) {
  if (cells) return paintCells(context, camera, cells);
  const thickness = Math.max(2 * radius * camera.scale, THINNEST_WALL_PIXELS);
  context.beginPath();
  if (points.length === 1)
    context.arc(...camera.toScreen(points[0]), thickness / 2, 0, 2 * Math.PI);
  else addChain(context, camera, points);
  for (const hole of holes) addChain(context, camera, hole.points);
  if (inverted) context.rect(0, 0, camera.width, camera.height);
  context.lineWidth = thickness;
  if (closed || points.length === 1) context.fill("evenodd");
  else context.stroke();
}

/** @type {(context: Context, color: string) => void} */
function tint(context, color) {
  context.globalCompositeOperation = "source-in";
  context.fillStyle = color;
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  context.globalCompositeOperation = "source-over";
}

const scratch = new OffscreenCanvas(1, 1);

/** @type {(picture: Context, camera: Camera, obstacles: Obstacles) => void} */
export function renderSolids(picture, camera, obstacles) {
  const { low, high } = camera.visible();
  for (const shape of obstacles.byId.values()) {
    const { box, inverted } = shape;
    const seen =
      box.low.x <= high.x && box.high.x >= low.x && box.low.y <= high.y && box.high.y >= low.y;
    if (seen || inverted) paintShape(picture, camera, shape);
  }
  picture.resetTransform();
  // Two edges that share a pixel each cover a part of it, which would leave a hairline.
  for (let i = 0; i < 2; i++) picture.drawImage(picture.canvas, 0, 0);

  // The interior is what is also solid one step away on every side.
  const interior = blank(scratch, camera);
  const step = Math.round(devicePixelRatio);
  interior.drawImage(picture.canvas, step, 0);
  interior.globalCompositeOperation = "destination-in";
  interior.drawImage(picture.canvas, -step, 0);
  interior.drawImage(picture.canvas, 0, step);
  interior.drawImage(picture.canvas, 0, -step);
  tint(interior, SOLID);
  tint(picture, RIM);
  picture.globalCompositeOperation = "source-atop";
  picture.drawImage(scratch, 0, 0);
}

// The obstacles. They are painted into a picture of their own, which is reused until they or the
// camera change. Their rim is found in that picture, so solids that touch show as one.

/** @import {Vec2} from "../link/contract.js" */
/** @import {Cells, Obstacles, Shape} from "../scene/obstacles.js" */
import { Camera } from "../scene/camera.js";

const SOLID = "#2a3552";
const RIM = "#7f92bd";
const THINNEST_WALL_PIXELS = 2;
// So that a short pan uncovers nothing.
const MARGIN_PIXELS = 64;
// Painting afresh takes at most this share of the time. Meanwhile the old picture is moved and scaled.
const MOST_TIME_SHARE = 0.15;

/** @typedef {OffscreenCanvasRenderingContext2D} Context */

/** @type {(context: Context, camera: Camera, points: Vec2[]) => void} */
function addChain(context, camera, points) {
  context.moveTo(camera.screenX(points[0].x), camera.screenY(points[0].y));
  for (let i = 1; i < points.length; i++) {
    context.lineTo(camera.screenX(points[i].x), camera.screenY(points[i].y));
  }
}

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

/**
 * @param {OffscreenCanvas} canvas
 * @param {Camera} camera
 * @returns {Context} Blank, with as many pixels as the camera covers.
 */
function blank(canvas, camera) {
  const width = Math.round(camera.width * devicePixelRatio);
  const height = Math.round(camera.height * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {Context} */ (canvas.getContext("2d"));
  context.reset();
  return context;
}

/** @type {(context: Context, color: string) => void} */
function tint(context, color) {
  context.globalCompositeOperation = "source-in";
  context.fillStyle = color;
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  context.globalCompositeOperation = "source-over";
}

export class SolidsPainter {
  /** What it last showed was out of date, so it needs another turn. */
  behind = false;

  #picture = new OffscreenCanvas(1, 1);
  #interior = new OffscreenCanvas(1, 1);
  #camera = new Camera();
  /** @type {Obstacles | undefined} */
  #obstacles;
  #shown = "";
  #restUntil = 0;

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   * @param {Obstacles} obstacles
   */
  paint(context, camera, obstacles) {
    if (obstacles.size === 0) {
      this.behind = false;
      return;
    }
    const start = performance.now();
    const wanted = JSON.stringify([camera, obstacles.version, devicePixelRatio]);
    const afresh =
      obstacles !== this.#obstacles || (wanted !== this.#shown && start >= this.#restUntil);
    if (afresh) {
      [this.#obstacles, this.#shown] = [obstacles, wanted];
      this.#render(camera, obstacles);
    }
    const { center, scale, width, height } = this.#camera;
    const [x, y] = camera.toScreen(center);
    const zoom = camera.scale / scale;
    // Whole pixels keep it sharp, and quick to copy.
    const snap = (/** @type {number} */ at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
    const [left, top] = [snap(x - (zoom * width) / 2), snap(y - (zoom * height) / 2)];
    context.drawImage(this.#picture, left, top, zoom * width, zoom * height);
    if (afresh) this.#restUntil = start + (performance.now() - start) / MOST_TIME_SHARE;
    this.behind = wanted !== this.#shown;
  }

  /**
   * @param {Camera} view
   * @param {Obstacles} obstacles
   */
  #render(view, obstacles) {
    const camera = Object.assign(this.#camera, view, {
      width: view.width + 2 * MARGIN_PIXELS,
      height: view.height + 2 * MARGIN_PIXELS,
    });
    const picture = blank(this.#picture, camera);
    picture.scale(devicePixelRatio, devicePixelRatio);
    picture.lineCap = picture.lineJoin = "round";
    const { low, high } = camera.visible();
    for (const shape of obstacles.byId.values()) {
      const { box, inverted } = shape;
      const seen =
        box.low.x <= high.x && box.high.x >= low.x && box.low.y <= high.y && box.high.y >= low.y;
      if (seen || inverted) paintShape(picture, camera, shape);
    }
    picture.resetTransform();
    // Two edges that share a pixel each cover a part of it, which would leave a hairline.
    for (let i = 0; i < 2; i++) picture.drawImage(this.#picture, 0, 0);

    // The interior is what is also solid one step away on every side.
    const interior = blank(this.#interior, camera);
    const step = Math.round(devicePixelRatio);
    interior.drawImage(this.#picture, step, 0);
    interior.globalCompositeOperation = "destination-in";
    interior.drawImage(this.#picture, -step, 0);
    interior.drawImage(this.#picture, 0, step);
    interior.drawImage(this.#picture, 0, -step);
    tint(interior, SOLID);
    tint(picture, RIM);
    picture.globalCompositeOperation = "source-atop";
    picture.drawImage(this.#interior, 0, 0);
  }
}

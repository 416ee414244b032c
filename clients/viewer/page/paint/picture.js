// What rarely changes is painted into a picture of its own, and reused until it or the camera does.

/** @import {Vec2} from "../link/contract.js" */
import { Camera } from "../scene/camera.js";

// So that a short pan uncovers nothing.
const MARGIN_PIXELS = 64;
// Painting afresh takes at most this share of the time. Meanwhile the old picture is moved and scaled.
const MOST_TIME_SHARE = 0.15;

/** @typedef {OffscreenCanvasRenderingContext2D} Context */

/** @type {(context: Context, camera: Camera, points: Vec2[]) => void} */
export function addChain(context, camera, points) {
  context.moveTo(camera.screenX(points[0].x), camera.screenY(points[0].y));
  for (let i = 1; i < points.length; i++) {
    context.lineTo(camera.screenX(points[i].x), camera.screenY(points[i].y));
  }
}

/**
 * @param {OffscreenCanvas} canvas
 * @param {Camera} camera
 * @returns {Context} Blank, with as many pixels as the camera covers.
 */
export function blank(canvas, camera) {
  const width = Math.round(camera.width * devicePixelRatio);
  const height = Math.round(camera.height * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {Context} */ (canvas.getContext("2d"));
  context.reset();
  return context;
}

/** @template {{version: number}} Subject */
export class Picture {
  /** What it last showed was out of date, so it needs another turn. */
  behind = false;

  #render;
  #canvas = new OffscreenCanvas(1, 1);
  #camera = new Camera();
  /** @type {Subject | undefined} */
  #subject;
  #shown = "";
  #restUntil = 0;

  /** @param {(context: Context, camera: Camera, subject: Subject) => void} render In CSS pixels. */
  constructor(render) {
    this.#render = render;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   * @param {Subject} subject
   */
  paint(context, camera, subject) {
    const start = performance.now();
    const wanted = JSON.stringify([camera, subject.version, devicePixelRatio]);
    const afresh =
      subject !== this.#subject || (wanted !== this.#shown && start >= this.#restUntil);
    if (afresh) {
      [this.#subject, this.#shown] = [subject, wanted];
      this.#repaint(camera, subject);
    }
    const { center, scale, width, height } = this.#camera;
    const [x, y] = camera.toScreen(center);
    const zoom = camera.scale / scale;
    // Whole pixels keep it sharp, and quick to copy.
    const snap = (/** @type {number} */ at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
    const [left, top] = [snap(x - (zoom * width) / 2), snap(y - (zoom * height) / 2)];
    context.drawImage(this.#canvas, left, top, zoom * width, zoom * height);
    if (afresh) this.#restUntil = start + (performance.now() - start) / MOST_TIME_SHARE;
    this.behind = wanted !== this.#shown;
  }

  /**
   * @param {Camera} view
   * @param {Subject} subject
   */
  #repaint(view, subject) {
    const camera = Object.assign(this.#camera, view, {
      width: view.width + 2 * MARGIN_PIXELS,
      height: view.height + 2 * MARGIN_PIXELS,
    });
    const context = blank(this.#canvas, camera);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.lineCap = context.lineJoin = "round";
    this.#render(context, camera, subject);
  }
}

/** @import {Scene} from "../scene/scene.js" */
import { MOST_DETAILED_AGENTS } from "../scene/scene.js";
import { paintDiscs } from "./discs.js";
import { DotPainter } from "./dots.js";
import { paintGrid, paintScale } from "./ground.js";
import { paintMarks } from "./marks.js";
import { SolidsPainter } from "./solids.js";

/**
 * Gives a canvas as many pixels as it covers.
 * @param {HTMLCanvasElement} canvas
 * @returns {CanvasRenderingContext2D} Blank, and measured in CSS pixels.
 */
export function blankContext(canvas) {
  const width = Math.max(Math.round(canvas.clientWidth * devicePixelRatio), 1);
  const height = Math.max(Math.round(canvas.clientHeight * devicePixelRatio), 1);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `500 11px ${getComputedStyle(canvas).fontFamily}`;
  context.lineCap = context.lineJoin = "round";
  return context;
}

/** The canvas that shows a scene. */
export class Stage {
  /** How often it has been painted. */
  paints = 0;

  #canvas;
  #dots = new DotPainter();
  #solids = new SolidsPainter();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /**
   * Does nothing if the scene looks as it did.
   * @param {Scene} scene
   * @param {number} now
   */
  show(scene, now) {
    const { camera } = scene;
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (camera.width !== width || camera.height !== height) {
      Object.assign(camera, { width, height });
      scene.changed = true;
    }
    if (!scene.advance(now)) return;
    const context = blankContext(this.#canvas);
    if (scene.framed) this.#paint(context, scene, now);
  }

  clear() {
    blankContext(this.#canvas);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Scene} scene
   * @param {number} now
   */
  #paint(context, scene, now) {
    if (scene.crowd.count > MOST_DETAILED_AGENTS) this.#dots.paint(context, scene);
    else paintDiscs(context, scene);
    // The dots wipe the canvas, so the ground comes after them and goes beneath.
    context.globalCompositeOperation = "destination-over";
    this.#solids.paint(context, scene.camera, scene.obstacles);
    scene.changed ||= this.#solids.behind;
    paintGrid(context, scene.camera);
    context.globalCompositeOperation = "source-over";
    paintMarks(context, scene, now);
    paintScale(context, scene.camera);
    this.paints++;
  }
}

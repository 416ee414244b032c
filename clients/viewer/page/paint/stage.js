/** @import {Scene} from "../scene/scene.js" */
import { MOST_DETAILED_AGENTS } from "../scene/scene.js";
import { paintDiscs } from "./discs.js";
import { DotPainter } from "./dots.js";
import { paintGrid, paintScale } from "./ground.js";
import { renderLevel, renderLinks } from "./level.js";
import { paintMarks } from "./marks.js";
import { Picture } from "./picture.js";
import { renderSolids } from "./solids.js";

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
  #links = new Picture(renderLinks);
  #solids = new Picture(renderSolids);
  #level = new Picture(renderLevel);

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
    const { camera, level, obstacles } = scene;
    /** @type {<T extends {version: number}>(picture: Picture<T>, subject: T) => void} */
    const addBeneath = (picture, subject) => {
      picture.paint(context, camera, subject);
      scene.changed ||= picture.behind;
    };
    if (level.links.length > 0) addBeneath(this.#links, level);
    if (obstacles.size > 0) addBeneath(this.#solids, obstacles);
    if (!level.ground.empty || level.areas.length > 0 || level.mesh) addBeneath(this.#level, level);
    paintGrid(context, scene.camera);
    context.globalCompositeOperation = "source-over";
    paintMarks(context, scene, now);
    paintScale(context, scene.camera);
    this.paints++;
  }
}

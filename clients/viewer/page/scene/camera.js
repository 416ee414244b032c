/** @import {Rectangle, Vec2} from "../link/contract.js" */
import { FARTHEST } from "../link/contract.js";

// In pixels a unit: from the whole range of coordinates on screen to the smallest agent filling it.
const LEAST_SCALE = 1e-5;
const GREATEST_SCALE = 1e5;

// What is framed stays clear of the edges, and of the toolbar that floats over the bottom one.
const SHARE_FILLED = 0.9;
const TOOLBAR_PIXELS = 90;

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @param {number} coordinate */
const inRange = (coordinate) => clamp(coordinate, -FARTHEST, FARTHEST);

/** Maps the world to CSS pixels, where y goes down. */
export class Camera {
  center = { x: 0, y: 0 };
  /** Pixels a unit. */
  scale = 20;
  /** 1 if the world's y goes up the screen, and -1 if down. */
  up = 1;
  width = 1;
  height = 1;

  /** @param {number} x */
  screenX(x) {
    return this.width / 2 + (x - this.center.x) * this.scale;
  }

  /** @param {number} y */
  screenY(y) {
    return this.height / 2 - this.up * (y - this.center.y) * this.scale;
  }

  /**
   * @param {Vec2} point
   * @returns {[number, number]}
   */
  toScreen(point) {
    return [this.screenX(point.x), this.screenY(point.y)];
  }

  /** @param {Vec2} pixel */
  toWorld(pixel) {
    return {
      x: inRange(this.center.x + (pixel.x - this.width / 2) / this.scale),
      y: inRange(this.center.y - (this.up * (pixel.y - this.height / 2)) / this.scale),
    };
  }

  /**
   * @param {number} [margin] In pixels.
   * @returns {Rectangle}
   */
  visible(margin = 0) {
    const reach = this.up * (this.height / 2 + margin);
    return {
      low: this.toWorld({ x: -margin, y: this.height / 2 + reach }),
      high: this.toWorld({ x: this.width + margin, y: this.height / 2 - reach }),
    };
  }

  /**
   * Moves so that a point of the world is at a pixel.
   * @param {Vec2} point
   * @param {Vec2} pixel
   */
  pin(point, pixel) {
    this.center = {
      x: inRange(point.x - (pixel.x - this.width / 2) / this.scale),
      y: inRange(point.y + (this.up * (pixel.y - this.height / 2)) / this.scale),
    };
  }

  /**
   * @param {number} factor
   * @param {Vec2} [pixel] What is there stays there.
   */
  zoom(factor, pixel = { x: this.width / 2, y: this.height / 2 }) {
    const point = this.toWorld(pixel);
    this.scale = clamp(this.scale * factor, LEAST_SCALE, GREATEST_SCALE);
    this.pin(point, pixel);
  }

  /** @param {Rectangle} rectangle */
  frame({ low, high }) {
    const room = { x: this.width, y: Math.max(this.height - TOOLBAR_PIXELS, 1) };
    const scale = SHARE_FILLED * Math.min(room.x / (high.x - low.x), room.y / (high.y - low.y));
    this.scale = clamp(scale, LEAST_SCALE, GREATEST_SCALE);
    const middle = { x: (low.x + high.x) / 2, y: (low.y + high.y) / 2 };
    this.pin(middle, { x: room.x / 2, y: room.y / 2 });
  }
}

// The grid, and its scale.

/** @import {Camera} from "../scene/camera.js" */
import { fill } from "./shapes.js";

const CLOSEST_LINES_PIXELS = 48;

/** @param {Camera} camera */
function gridSpacing(camera) {
  const least = CLOSEST_LINES_PIXELS / camera.scale;
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * ([1, 2, 5].find((step) => step * decade >= least) ?? 10);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 */
export function paintGrid(context, camera) {
  const spacing = gridSpacing(camera);
  const { low, high } = camera.visible();
  /** @param {number} line */
  const colorOf = (line) => (line === 0 ? "#222c44" : line % 5 === 0 ? "#182033" : "#121827");
  for (let line = Math.ceil(low.x / spacing); line * spacing <= high.x; line++) {
    context.fillStyle = colorOf(line);
    context.fillRect(Math.round(camera.screenX(line * spacing)), 0, 1, camera.height);
  }
  for (let line = Math.ceil(low.y / spacing); line * spacing <= high.y; line++) {
    context.fillStyle = colorOf(line);
    context.fillRect(0, Math.round(camera.screenY(line * spacing)), camera.width, 1);
  }
}

/**
 * One square of the grid, with its length.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 */
export function paintScale(context, camera) {
  const spacing = gridSpacing(camera);
  const [left, bottom, length] = [26, camera.height - 25, Math.round(spacing * camera.scale)];
  const units = spacing.toLocaleString("en", { maximumSignificantDigits: 1 });
  const text = `${units} ${units === "1" ? "unit" : "units"}`;
  context.beginPath();
  context.roundRect(
    left - 10,
    bottom - 23,
    Math.max(length, context.measureText(text).width + 6) + 20,
    32,
    8,
  );
  fill(context, "#0a0e17d9");
  context.fillStyle = "#8b98b4";
  context.fillRect(left, bottom, length, 1);
  context.fillRect(left, bottom - 4, 1, 4);
  context.fillRect(left + length - 1, bottom - 4, 1, 4);
  context.fillText(text, left + 6, bottom - 6);
}

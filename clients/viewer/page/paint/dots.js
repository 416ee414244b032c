// A large crowd, written straight into pixels. A canvas call for each agent would take far too long,
// and WebGL would need a GPU.

/** @import {Scene} from "../scene/scene.js" */

// In device pixels. A smaller dot would fade from sight.
const LEAST_RADIUS = 0.6;
const SELECTED = 0xffffff;

/** @param {string} color As #rrggbb. A pixel has red in its lowest byte. */
function toPixel(color) {
  const rgb = parseInt(color.slice(1), 16);
  return (rgb >> 16) | (rgb & 0xff00) | ((rgb & 0xff) << 16);
}

export class DotPainter {
  #image = new ImageData(1, 1);

  /**
   * Replaces all that is on the canvas.
   * @param {CanvasRenderingContext2D} context
   * @param {Scene} scene
   */
  paint(context, { camera, crowd, grouping, selected }) {
    const { width, height } = context.canvas;
    if (this.#image.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
    }
    const pixels = new Int32Array(this.#image.data.buffer).fill(0);
    const colors = Int32Array.from(grouping.groups, (group) => toPixel(group.color));
    const { groupOf } = grouping;
    const { x, y, radius } = crowd;
    const scale = (camera.scale * width) / camera.width;
    // Less a half, so that pixels' centres are at whole numbers.
    const originX = width / 2 - camera.center.x * scale - 0.5;
    const originY = height / 2 + camera.up * camera.center.y * scale - 0.5;

    for (let i = 0; i < x.length; i++) {
      const centerX = originX + x[i] * scale;
      const centerY = originY - camera.up * y[i] * scale;
      // Coverage falls from 1 to 0 across the pixel that the rim passes through.
      const reach = Math.max(radius[i] * scale, LEAST_RADIUS) + 0.5;
      if (centerX < -reach || centerX > width + reach) continue;
      if (centerY < -reach || centerY > height + reach) continue;
      const left = Math.max(Math.ceil(centerX - reach), 0) | 0;
      const right = Math.min(Math.floor(centerX + reach), width - 1) | 0;
      const top = Math.max(Math.ceil(centerY - reach), 0) | 0;
      const bottom = Math.min(Math.floor(centerY + reach), height - 1) | 0;
      const color = selected[i] < 0 ? colors[groupOf[i]] : SELECTED;
      // In squared distance, which spares a square root and is as good so near the rim.
      const falloff = 255 / (2 * reach - 1);
      for (let row = top; row <= bottom; row++) {
        const room = reach * reach - (row - centerY) * (row - centerY);
        for (let column = left, at = row * width + left; column <= right; column++, at++) {
          const alpha =
            Math.min((room - (column - centerX) * (column - centerX)) * falloff, 255) | 0;
          if (alpha > pixels[at] >>> 24) pixels[at] = (alpha << 24) | color;
        }
      }
    }
    context.putImageData(this.#image, 0, 0);
  }
}

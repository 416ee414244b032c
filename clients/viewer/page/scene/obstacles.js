/** @import {Frame, Rectangle, SetCells, TileGrid} from "../link/contract.js" */
/** @import {Outline} from "./outline.js" */
import { boxOf, outlineOf } from "./outline.js";

const OPAQUE = 0xff000000;

/** The cells of a tile grid as a picture, in which each solid one is an opaque pixel. */
export class Cells {
  /** @param {TileGrid} layout */
  constructor(layout) {
    this.layout = layout;
    this.picture = new OffscreenCanvas(layout.columns, layout.rows);
  }

  /** @param {SetCells} patch */
  set({ column, row, columns, rows, cells }) {
    const bytes = atob(cells);
    const image = new ImageData(columns, rows);
    const pixels = new Uint32Array(image.data.buffer);
    const rowBytes = Math.ceil(columns / 8);
    for (let y = 0; y < rows; y++) {
      for (let x = 0; x < columns; x++) {
        const solid = bytes.charCodeAt(y * rowBytes + (x >> 3)) & (0x80 >> (x & 7));
        if (solid) pixels[y * columns + x] = OPAQUE;
      }
    }
    this.picture.getContext("2d")?.putImageData(image, column, row);
  }
}

/** @typedef {Outline & {box: Rectangle, cells?: Cells}} Shape */

/** The obstacles in view. */
export class Obstacles {
  /** @type {Map<string, Shape>} */
  byId = new Map();
  /** Goes up with each change. */
  version = 0;

  get size() {
    return this.byId.size;
  }

  /** @param {Frame} frame */
  take({ first, removed_obstacles, obstacles, cells }) {
    if (first) this.byId.clear();
    for (const id of removed_obstacles) this.byId.delete(id);
    for (const obstacle of obstacles) {
      const outline = outlineOf(obstacle);
      const { id, grid } = obstacle;
      this.byId.set(id, { ...outline, box: boxOf(outline), cells: grid && new Cells(grid) });
    }
    for (const patch of cells) this.byId.get(patch.id)?.cells?.set(patch);
    if (first || removed_obstacles.length + obstacles.length + cells.length > 0) this.version++;
  }
}

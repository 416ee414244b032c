// The packed cells of a tile grid.

import { ThrongError } from "./error.js";
import type * as v1 from "./gen/index.js";

export interface PackedCells {
  columns: number;
  rows: number;
  cells: Uint8Array;
}

const rowBytes = (columns: number): number => Math.ceil(columns / 8);

/** Those three fields of a `v1.TileGrid` or a `v1.SetCells`. */
export function packCells(
  columns: number,
  rows: number,
  solid: (column: number, row: number) => boolean,
): PackedCells {
  const cells = new Uint8Array(rows * rowBytes(columns));
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const at = row * rowBytes(columns) + (column >> 3);
      if (solid(column, row)) cells[at] = (cells[at] as number) | (0x80 >> (column & 7));
    }
  }
  return { columns, rows, cells };
}

/** Cells beyond the grid are open. */
export function isSolid(grid: PackedCells, column: number, row: number): boolean {
  if (column < 0 || column >= grid.columns) return false;
  const byte = grid.cells[row * rowBytes(grid.columns) + (column >> 3)] ?? 0;
  return (byte & (0x80 >> (column & 7))) !== 0;
}

/** A tile grid gets cells of its own, so that the frame's stay as they came. */
export function withOwnCells(obstacle: v1.Obstacle): v1.Obstacle {
  if (obstacle.shape.case !== "grid") return obstacle;
  const grid = obstacle.shape.value;
  const cells = new Uint8Array(grid.rows * rowBytes(grid.columns));
  return { ...obstacle, shape: { case: "grid", value: { ...grid, cells } } };
}

/** Takes a patch of a frame, which starts on a byte. */
export function applyPatch(obstacle: v1.Obstacle | undefined, patch: v1.SetCells): void {
  if (obstacle?.shape.case !== "grid" || patch.values.case !== "cells") {
    throw new ThrongError("DATA_LOSS", `the frame's cells do not fit obstacle ${patch.id}`);
  }
  const grid = obstacle.shape.value;
  const bytes = rowBytes(patch.columns ?? 1);
  for (let row = 0; row < (patch.rows ?? 1); row++) {
    const at = (patch.row + row) * rowBytes(grid.columns) + (patch.column >> 3);
    grid.cells.set(patch.values.value.subarray(row * bytes, (row + 1) * bytes), at);
  }
}

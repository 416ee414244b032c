"""The cells of a tile grid, as NumPy arrays."""

from collections.abc import Iterable

import numpy as np
import numpy.typing as npt

from throng import v1


def pack_cells(solid: npt.ArrayLike) -> dict[str, object]:
    """The `columns`, `rows` and `cells` of a `v1.TileGrid` or a `v1.SetCells`.

    Args:
        solid: Indexed by row and then column, and not zero where a cell is solid.
    """
    cells = np.asarray(solid, dtype=bool)
    if cells.ndim != 2:
        raise ValueError(f"solid has {cells.ndim} dimensions, but must have rows and columns")
    rows, columns = cells.shape
    return {"columns": columns, "rows": rows, "cells": np.packbits(cells, axis=1).tobytes()}


def unpack_cells(grid: v1.TileGrid) -> npt.NDArray[np.bool_]:
    """Indexed by row and then column, and true where a cell is solid."""
    return np.unpackbits(_bytes_of(grid), axis=1, count=grid.columns).astype(bool)


def apply_patches(grid: v1.TileGrid, patches: Iterable[v1.SetCells]) -> None:
    """Takes those of a frame, each of which starts on a byte."""
    cells = _bytes_of(grid).copy()
    for patch in patches:
        block = _bytes_of(patch)
        first = patch.column // 8
        cells[patch.row : patch.row + patch.rows, first : first + block.shape[1]] = block
    grid.cells = cells.tobytes()


def _bytes_of(packed: v1.TileGrid | v1.SetCells) -> npt.NDArray[np.uint8]:
    shape = packed.rows, (packed.columns + 7) // 8
    if not packed.cells:
        return np.zeros(shape, np.uint8)
    return np.frombuffer(packed.cells, np.uint8).reshape(shape)

"""The three steps that the comment on `AgentDeltas` gives, a column at a time."""

from collections.abc import Sequence

import grpc
import numpy as np

from throng import v1
from throng._packed import Array, unpack
from throng.columns import Columns
from throng.errors import ThrongError

# For each field of AgentDeltas: its columns, and the field of Delta that scales it.
_VECTORS: dict[str, tuple[tuple[str, ...], str]] = {
    "position": (("x", "y"), "precision"),
    "velocity": (("vx", "vy"), "velocity_precision"),
    "moved_position": (("moved_x", "moved_y"), "precision"),
    "z": (("z",), "precision"),
    "heading": (("heading",), "heading_precision"),
}


class DeltaDecoder:
    def __init__(self) -> None:
        self._precision = v1.Delta()
        self._exact = Columns({})  # The columns that travel as rows.
        self._steps: dict[str, Array] = {}  # For each vector, whole numbers along each axis.

    def decode(self, frame: v1.Frame) -> Columns:
        """Every agent in view after `frame`."""
        deltas = frame.deltas
        if deltas.HasField("precision"):
            self._precision.CopyFrom(deltas.precision)
            self._exact = Columns({})
            self._steps = {
                field.name: np.zeros((0, len(_VECTORS[field.name][0])), np.int64)
                for field, _ in deltas.ListFields()
                if field.name in _VECTORS
            }
        if frame.agents.ids or frame.left or frame.despawned:
            self._merge(Columns.of(frame.agents), [*frame.left, *frame.despawned])

        fits = len(self._exact) == frame.agent_count
        if not (fits and all(_add(getattr(deltas, name), s) for name, s in self._steps.items())):
            raise ThrongError(
                grpc.StatusCode.DATA_LOSS,
                f"the frame of tick {frame.tick} does not fit the mirror's agents",
            )
        arrays = dict(self._exact.arrays)
        for name, steps in self._steps.items():
            columns, scale = _VECTORS[name]
            values = steps.T * getattr(self._precision, scale)
            arrays.update(zip(columns, values.astype(np.float32, order="C"), strict=True))
        return Columns(arrays)

    def _merge(self, rows: Columns, gone: Sequence[int]) -> None:
        old = self._exact
        kept = ~np.isin(old.ids, np.array(gone, np.uint64))
        ids = np.union1d(old.ids[kept], rows.ids)
        kept_at = np.searchsorted(ids, old.ids[kept])
        rows_at = np.searchsorted(ids, rows.ids)

        def carried(array: Array) -> Array:
            merged = np.zeros((len(ids), *array.shape[1:]), array.dtype)
            merged[kept_at] = array[kept]
            return merged

        arrays = {}
        for name in rows.arrays or old.arrays:
            arrays[name] = carried(getattr(old, name))
            arrays[name][rows_at] = getattr(rows, name)
        self._exact = Columns(arrays)
        self._steps = {name: carried(steps) for name, steps in self._steps.items()}


def _add(message: v1.Steps, steps: Array) -> bool:
    """False if the runs do not fit the agents."""
    fields = unpack(message)
    runs, changes = (fields.get(name, np.empty(0, np.int64)) for name in ("runs", "changes"))
    axes = steps.shape[1]
    if runs.sum() > len(steps) or axes * runs[1::2].sum() != len(changes):
        return False
    changed = np.flatnonzero(np.repeat(np.arange(len(runs)) % 2, runs))
    steps[changed] += changes.reshape(-1, axes)
    return True

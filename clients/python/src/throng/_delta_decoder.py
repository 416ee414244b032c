"""The three steps that the comment on `AgentDeltas` gives, a column at a time."""

from collections.abc import Sequence

import grpc
import numpy as np

from throng import v1
from throng._packed import Array, unpack
from throng._rice import bits_of, unpack_residuals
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
_LONGEST_REACH = 16


class DeltaDecoder:
    def __init__(self) -> None:
        self._precision = v1.Delta()
        self._exact = Columns({})  # The columns that travel as rows.
        self._steps: dict[str, Array] = {}  # For each vector, whole numbers along each axis.
        # For packed frames, as the comment on `Steps` has them.
        self._last: dict[str, Array] = {}
        self._updated = self._span = np.zeros((0, 1), np.int64)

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
            self._last = {name: steps.copy() for name, steps in self._steps.items()}
            self._updated = self._span = np.zeros((0, 1), np.int64)
        if frame.agents.ids or frame.left or frame.despawned:
            self._merge(Columns.of(frame.agents), [*frame.left, *frame.despawned])

        if len(self._exact) != frame.agent_count or not self._add_steps(frame):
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
        if self._precision.packed:
            self._last = {name: carried(last) for name, last in self._last.items()}
            self._updated, self._span = carried(self._updated), carried(self._span)

    def _add_steps(self, frame: v1.Frame) -> bool:
        """False if the runs do not fit the agents."""
        packed = self._precision.packed
        deferred = np.flatnonzero(bits_of(b"".join(frame.deltas.deferred))[: frame.agent_count])
        sent = np.delete(np.arange(frame.agent_count), deferred)
        elapsed = frame.tick - self._updated
        for name, steps in self._steps.items():
            fields = unpack(getattr(frame.deltas, name))
            runs, listed = (fields.get(key, np.empty(0, np.int64)) for key in ("runs", "changes"))
            residuals = unpack_residuals(fields.get("blocks", ()), listed) if packed else listed
            axes = steps.shape[1]
            if residuals is None or runs.sum() > len(sent):
                return False
            if axes * runs[1::2].sum() != len(residuals):
                return False
            changed = sent[np.flatnonzero(np.repeat(np.arange(len(runs)) % 2, runs))]
            changes = residuals.reshape(-1, axes)
            if packed:
                last = self._last[name]
                changes += _predicted(last[changed], elapsed[changed], self._span[changed])
                last[sent] = 0
                last[changed] = np.where(steps[changed] == 0, 0, changes)
            steps[changed] += changes
        if packed:
            self._span[sent], self._updated[sent] = elapsed[sent], frame.tick
        return True


def _predicted(last: Array, elapsed: Array, span: Array) -> Array:
    stretched = np.floor(last.astype(np.float64) * elapsed / np.maximum(span, 1) + 0.5)
    return np.where(elapsed <= _LONGEST_REACH * span, stretched, 0).astype(np.int64)

"""A frame's agents as NumPy arrays."""

from collections.abc import Mapping

import numpy as np

from throng import v1
from throng._packed import DTYPES, Array, unpack

# By reflection, so that a new column needs no code here.
_DTYPES = {field.name: DTYPES[field.type] for field in v1.AgentColumns.DESCRIPTOR.fields}


class Columns:
    """An array for each field of `v1.AgentColumns`, such as `ids`, `x` and `y`, by rising id.

    Those that the view leaves out are empty. The arrays are read-only, and never change. The
    elements of `data` are `bytes`.
    """

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays: Mapping[str, Array] = {name: a for name, a in arrays.items() if len(a)}
        """Those that are not empty, by name."""
        for array in self.arrays.values():
            array.flags.writeable = False

    @classmethod
    def of(cls, agents: v1.AgentColumns) -> "Columns":
        """From a full frame's `agents`. Delta frames need a `Mirror`."""
        return cls(unpack(agents))

    def find(self, agent: int) -> int | None:
        """An agent's index in the arrays, or None if it is not in view."""
        # Against a plain int, NumPy would compare as floats and confuse large ids.
        wanted = np.uint64(agent)
        index = int(np.searchsorted(self.ids, wanted))
        return index if index < len(self) and self.ids[index] == wanted else None

    def __getattr__(self, name: str) -> Array:
        if name not in _DTYPES:
            raise AttributeError(f"there is no column named {name!r}")
        return self.arrays[name] if name in self.arrays else np.empty(0, _DTYPES[name])

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Columns of {len(self)} agents: {', '.join(self.arrays)}>"

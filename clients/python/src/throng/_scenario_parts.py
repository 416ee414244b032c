"""Cuts a scenario into messages that a server will take."""

from collections.abc import Iterator, MutableSequence
from typing import TypeVar

from throng import v1

_Whole = TypeVar("_Whole", v1.Scenario, v1.ScriptEntry)
_TAG_AND_LENGTH = 4


def split(whole: _Whole, limit: int) -> Iterator[_Whole]:
    """Parts of about `limit` bytes, which share out the lists and repeat the other fields."""
    if whole.ByteSize() <= limit:
        yield whole
        return
    fields = {field.name: value for field, value in whole.ListFields()}
    lists = {name: value for name, value in fields.items() if isinstance(value, MutableSequence)}
    rest = {name: value for name, value in fields.items() if name not in lists}

    part, size = type(whole)(**rest), 0
    for name, items in lists.items():
        for item in items:
            # Entries for one tick play in order, so a large one can become many.
            for piece in split(item, limit) if isinstance(item, v1.ScriptEntry) else [item]:
                added = piece.ByteSize() + _TAG_AND_LENGTH
                if size > 0 and size + added > limit:
                    yield part
                    part, size = type(whole)(**rest), 0
                getattr(part, name).append(piece)
                size += added
    yield part

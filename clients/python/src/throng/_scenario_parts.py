"""Cuts a scenario into messages that a server will take."""

from collections.abc import Iterable, Iterator, MutableSequence
from typing import TypeVar

import numpy as np
from google.protobuf.message import Message

from throng import v1

_Whole = TypeVar("_Whole", v1.Scenario, v1.ScriptEntry)
_TAG_AND_LENGTH = 4
_TRIANGLE_BYTES = 48  # With three vertices of its own.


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
            for piece in _pieces_of(item, limit):
                added = piece.ByteSize() + _TAG_AND_LENGTH
                if size > 0 and size + added > limit:
                    yield part
                    part, size = type(whole)(**rest), 0
                getattr(part, name).append(piece)
                size += added
    yield part


def _pieces_of(item: Message, limit: int) -> Iterable[Message]:
    # Entries for one tick play in order, so a large one can become many.
    if isinstance(item, v1.ScriptEntry):
        return split(item, limit)
    if isinstance(item, v1.GroundPiece) and item.ByteSize() > limit:
        return _cut(item, limit)
    return [item]


def _cut(whole: v1.GroundPiece, limit: int) -> Iterator[v1.GroundPiece]:
    """The server joins the vertices that the pieces repeat, and refuses a malformed piece."""
    if len(whole.vertices) % 3 or 3 * max(whole.triangles, default=0) >= len(whole.vertices):
        yield whole
        return
    vertices = np.array(whole.vertices, np.float32).reshape(-1, 3)
    corners_in_piece = 3 * max(limit // _TRIANGLE_BYTES, 1)
    for at in range(0, len(whole.triangles), corners_in_piece):
        corners = whole.triangles[at : at + corners_in_piece]
        own = vertices[corners].ravel().tolist()
        yield v1.GroundPiece(vertices=own, triangles=range(len(corners)))

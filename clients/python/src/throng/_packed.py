"""Turns packed repeated fields into NumPy arrays.

It reads their bytes, because going through a Python object for each element takes several times
as long, which at 100,000 agents is more than a tick.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message import Message
from numpy.typing import NDArray

Array = NDArray[Any]

DTYPES: dict[int, np.dtype[Any]] = {
    Field.TYPE_BOOL: np.dtype(np.bool_),
    Field.TYPE_BYTES: np.dtype(object),
    Field.TYPE_DOUBLE: np.dtype("<f8"),
    Field.TYPE_ENUM: np.dtype(np.int32),
    Field.TYPE_FLOAT: np.dtype("<f4"),
    Field.TYPE_INT32: np.dtype(np.int32),
    Field.TYPE_INT64: np.dtype(np.int64),
    Field.TYPE_SINT32: np.dtype(np.int32),
    Field.TYPE_SINT64: np.dtype(np.int64),
    Field.TYPE_UINT32: np.dtype(np.uint32),
    Field.TYPE_UINT64: np.dtype(np.uint64),
}
_ZIGZAG = {Field.TYPE_SINT32, Field.TYPE_SINT64}


def unpack(message: Message) -> dict[str, Array]:
    """By name, the fields that are not empty, of a message of packed fields and lists of bytes."""
    # Fields are written by rising number, and those of a newer server after all of ours.
    payloads = _payloads(memoryview(message.SerializeToString()))
    arrays = {}
    for field, values in message.ListFields():
        if field.type == Field.TYPE_BYTES:
            # Each element is a record of its own.
            arrays[field.name] = np.array([bytes(next(payloads)) for _ in values], object)
        else:
            arrays[field.name] = _decode(field.type, next(payloads))
    return arrays


def _payloads(data: memoryview) -> Iterator[memoryview]:
    while data:
        _tag, data = _varint(data)
        size, data = _varint(data)
        yield data[:size]
        data = data[size:]


def _varint(data: memoryview) -> tuple[int, memoryview]:
    value = count = 0
    for count, byte in enumerate(data):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            break
    return value, data[count + 1 :]


def _decode(field_type: int, payload: memoryview) -> Array:
    dtype = DTYPES[field_type]
    if dtype.kind == "f":
        return np.frombuffer(payload, dtype).copy()  # The copy is aligned.
    values = _varints(np.frombuffer(payload, np.uint8))
    if field_type in _ZIGZAG:
        values = (values >> 1) ^ -(values & 1)
    return values.astype(dtype)


def _varints(data: Array) -> Array:
    """Each has its highest seven bits last, so they are gathered from the ends backwards."""
    ends = np.flatnonzero(data < 0x80)
    lengths = np.diff(ends, prepend=-1)
    values = data[ends].astype(np.uint64)
    for back in range(1, lengths.max()):
        longer = np.flatnonzero(lengths > back)
        values[longer] = values[longer] << 7 | data[ends[longer] - back] & 0x7F
    return values

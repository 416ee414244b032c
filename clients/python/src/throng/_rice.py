"""The Golomb-Rice codes of `Steps.blocks`."""

from collections.abc import Iterable

import numpy as np

from throng._packed import Array

_ESCAPE = 15
_HEAD_BYTES = 3


def bits_of(data: bytes) -> Array:
    return np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")


def unpack_residuals(blocks: Iterable[bytes], outliers: Array) -> Array | None:
    """None if they are malformed."""
    highs, numbers = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for block in blocks:
        low_bits, count = int.from_bytes(block[:1], "little"), int.from_bytes(block[1:3], "little")
        unary_at = _HEAD_BYTES + (count * low_bits + 7) // 8
        high = np.diff(np.flatnonzero(bits_of(block[unary_at:])), prepend=-1) - 1
        if len(high) != count:
            return None
        low = bits_of(block[_HEAD_BYTES:unary_at])[: count * low_bits].reshape(count, low_bits)
        highs.append(high)
        numbers.append(high << low_bits | low @ (1 << np.arange(low_bits)))
    number, escaped = np.concatenate(numbers), np.concatenate(highs) == _ESCAPE
    if escaped.sum() != len(outliers):
        return None
    residuals: Array = number >> 1 ^ -(number & 1)
    residuals[escaped] = outliers
    return residuals

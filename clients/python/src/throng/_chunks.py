"""Joins chunks into frames."""

from throng import v1


class FrameAssembler:
    def __init__(self) -> None:
        self._partial: v1.Frame | None = None

    def add(self, chunk: v1.Frame) -> v1.Frame | None:
        """The whole frame, if this chunk completes it."""
        frame = chunk
        if self._partial is not None:
            frame = self._partial
            frame.MergeFrom(chunk)
        self._partial = None if frame.last_chunk else frame
        return frame if frame.last_chunk else None

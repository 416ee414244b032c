"""The rules of a session, apart from any socket, thread or event loop."""

import random
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from throng import v1
from throng._chunks import FrameAssembler
from throng._outbox import Answer, Outbox
from throng.errors import ThrongError

_Code = grpc.StatusCode
_CODES = {code.value[0]: code for code in _Code}

# What gRPC makes of a broken connection, a proxy's reset and a server that is restarting.
_BREAKS = {_Code.UNAVAILABLE, _Code.CANCELLED, _Code.INTERNAL, _Code.UNKNOWN}
_GAPS = {_Code.OUT_OF_RANGE, _Code.FAILED_PRECONDITION}

_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 1.0


class NoTokenError(ThrongError):
    """The token function raised. A login service can be down for a moment, like any server."""


class Conversation:
    """One session with a world, over as many streams as it takes."""

    def __init__(self, opening: v1.Open, reconnect_for: float, start_afresh: bool) -> None:
        if opening.frame_window < 1:
            raise ValueError("frame_window must be at least 1")
        self.world = opening.world
        self.frames: deque[v1.Frame] = deque()
        self.received = 0
        self.reconnects = 0
        self.ended: Exception | None = None
        self.closed = False
        self.token: str | None = None  # Of the stream.

        self._opening = opening  # What the next stream would open with.
        self._reconnect_for = reconnect_for
        self._start_afresh = start_afresh
        self._outbox = Outbox()
        self._taken = 0
        self._given_token: str | None = None
        self._broken_since: float | None = None
        self._pause = _FIRST_PAUSE_SECONDS

        self._assembler = FrameAssembler()
        self._frames_before = 0  # Those of earlier streams.
        self._acknowledged = 0
        self._owes_heartbeat = False

    @contextmanager
    def asking_for_token(self) -> Iterator[None]:
        """Once the session has started, makes a failure of the token function a break."""
        try:
            yield
        except Exception as cause:
            if not self.received:
                raise
            raise NoTokenError(_Code.UNAVAILABLE, f"the token function raised {cause!r}") from cause

    def choose_token(self, given: str | None) -> str | None:
        """A renewed token stands until the client's own changes."""
        if given != self._given_token:
            self.token = self._given_token = given
        return self.token

    def ask(self, request: v1.JoinRequest, answer: Answer) -> None:
        self._outbox.add(request, answer)
        if self.ended:
            self._outbox.fail_all(self.ended)

    def take_frame(self) -> v1.Frame:
        """The oldest frame, or once there is none, the reason why the session ended."""
        if self.ended and not self.frames:
            raise self.ended
        self._taken += 1
        return self.frames.popleft()

    def begin_stream(self) -> v1.JoinRequest:
        """Returns the stream's first request."""
        self._assembler = FrameAssembler()
        self._frames_before = self._acknowledged = self.received
        self._outbox.rewind()
        return v1.JoinRequest(open=self._opening)

    def next_request(self) -> v1.JoinRequest | None:
        """An acknowledgement rides on a request, and goes alone when half the window is used."""
        owed = max(self._taken - self._acknowledged, 0)
        request = self._outbox.next()
        beat, self._owes_heartbeat = self._owes_heartbeat, False
        if request is None:
            if not beat and 2 * owed < self._opening.frame_window:
                return None
            request = v1.JoinRequest(heartbeat=v1.Heartbeat() if beat else None)
        self._acknowledged += owed
        request.acknowledge = self._taken - self._frames_before if owed else 0
        return request

    def receive(self, response: v1.JoinResponse) -> None:
        """Raises the reason for the stream's end, if this is its last message."""
        if self.ended:
            return
        if response.HasField("end"):
            raise ThrongError(_CODES.get(response.end.code, _Code.UNKNOWN), response.end.message)
        if response.HasField("heartbeat"):
            self._owes_heartbeat = True
        elif not response.HasField("frame"):
            self._on_answer(response)
        elif frame := self._assembler.add(response.frame):
            self._on_frame(frame)

    def pause_after(self, error: ThrongError, *, new_token: bool) -> float:
        """Seconds to wait before the next stream. Raises `error` if there is to be none."""
        if error.code in _GAPS and self._start_afresh and self._opening.HasField("resume"):
            self._opening.ClearField("resume")
            return 0
        if self._broken_since is None:
            self._broken_since = time.monotonic()
            self._pause = _FIRST_PAUSE_SECONDS
            if new_token:
                return 0
        curable = self.received > 0 and (error.code in _BREAKS or new_token)
        if not curable or time.monotonic() - self._broken_since >= self._reconnect_for:
            raise error
        # At a random time, or all the clients of a server that restarts would come back at once.
        pause = random.uniform(0, self._pause)
        self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
        return pause

    def end(self, reason: Exception) -> None:
        self.ended = self.ended or reason
        self._outbox.fail_all(self.ended)

    def close(self) -> None:
        self.closed = True
        self.frames.clear()
        self.end(ThrongError(_Code.CANCELLED, "the session was closed"))

    def _on_frame(self, frame: v1.Frame) -> None:
        if self._broken_since is not None and self.received > 0:
            self.reconnects += 1
        self._broken_since = None
        self.received += 1
        frame.sequence = self.received
        self._opening.resume.epoch = frame.epoch
        self._opening.resume.after_tick = frame.tick
        self.frames.append(frame)

    def _on_answer(self, response: v1.JoinResponse) -> None:
        kind = response.WhichOneof("kind")
        code = _CODES.get(response.error.code, _Code.UNKNOWN)
        # The stream is about to end, and the next one asks again.
        if code == _Code.UNAVAILABLE:
            return
        if kind == "query_result" and not self._outbox.assemble(
            response.request_id, response.query_result
        ):
            return
        if kind is None or (asked := self._outbox.take(response.request_id)) is None:
            return
        if kind == "view_result":
            self._opening.view.CopyFrom(asked.request.view)
            response.view_result.sequence += self._frames_before
        if kind == "renew_result":
            self.token = asked.request.renew.token
        if asked.answer.cancelled():
            return
        if kind == "error":
            asked.answer.set_exception(ThrongError(code, response.error.message))
        else:
            asked.answer.set_result(getattr(response, kind))

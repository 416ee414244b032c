"""Notices a server that has stopped, which HTTP/2 pings cannot do through a proxy."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Generator
from typing import Any

import grpc

from throng.errors import ThrongError

_MOST_SILENT_PERIODS = 3


def period_for(keepalive: float) -> float:
    """Seconds between heartbeats."""
    return min(max(keepalive / 2, 0.5), 3600)


class _Silence:
    """Counts the periods for which a reader has waited, once a heartbeat has come.

    An older server sends none, and a reader that is busy elsewhere can blame nobody.
    """

    def __init__(self, call: Any) -> None:
        self._call = call
        self._armed = False
        self._periods: int | None = None
        self._expired = False

    def waiting(self) -> None:
        self._periods = 0 if self._armed else None

    def heard(self, response: Any) -> None:
        self._armed = self._armed or response.HasField("heartbeat")
        self._periods = None

    def period_passed(self) -> None:
        if (periods := self._periods) is None:
            return
        self._periods = periods + 1
        if periods >= _MOST_SILENT_PERIODS:
            self._expired = True
            self._call.cancel()

    def raise_if_expired(self) -> None:
        if self._expired:
            message = "the server has stopped sending heartbeats"
            raise ThrongError(grpc.StatusCode.UNAVAILABLE, message) from None


def watched(call: Any, period: float) -> Generator[Any, None, None]:
    """The responses of a blocking call, heartbeats included."""
    silence, over = _Silence(call), threading.Event()

    def count() -> None:
        while not over.wait(period):
            silence.period_passed()

    threading.Thread(target=count, name="throng-heartbeat", daemon=True).start()
    try:
        for response in call:
            silence.heard(response)
            yield response
            silence.waiting()
    except grpc.RpcError:
        silence.raise_if_expired()
        raise
    finally:
        over.set()


async def watched_async(call: Any, period: float) -> AsyncGenerator[Any, None]:
    """The responses of an asyncio call, heartbeats included."""
    silence = _Silence(call)

    async def count() -> None:
        while True:
            await asyncio.sleep(period)
            silence.period_passed()

    counter = asyncio.create_task(count())
    try:
        async for response in call:
            silence.heard(response)
            yield response
            silence.waiting()
    except (grpc.RpcError, asyncio.CancelledError):
        silence.raise_if_expired()
        raise
    finally:
        counter.cancel()

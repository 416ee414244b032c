"""A blocking connection to one server."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from throng import _heartbeat, _wire
from throng._calls import Exchange, Plan
from throng.credentials import Tls

T = TypeVar("T")
Token = str | Callable[[], str]


class Link:
    def __init__(
        self, address: str, tls: Tls | None, token: Token | None, timeout: float, keepalive: float
    ) -> None:
        self.timeout = timeout
        self.heartbeat = _heartbeat.period_for(keepalive)
        self._address = address
        self._token = token
        self._open_channel = partial(_wire.open_channel, grpc, address, tls, keepalive)
        self.channel = self._open_channel()

    def plain_errors(self) -> AbstractContextManager[None]:
        return _wire.plain_errors(self._address, self._replace_channel)

    def token(self) -> str | None:
        return self._token() if callable(self._token) else self._token

    def stream(
        self,
        types: tuple[type[Message], type[Message]],
        requests: Iterator[Message],
        world: str,
        token: str | None,
    ) -> Any:
        """A call that stays open. `types` are those of its requests and responses."""
        method = _wire.bind(self.channel.stream_stream, *types)
        return method(requests, metadata=_wire.headers(world, token))

    def run(self, plan: Plan[T]) -> T:
        try:
            exchange = next(plan)
            while True:
                exchange = plan.send(self._make(exchange))
        except StopIteration as finished:
            result: T = finished.value
            return result

    def _replace_channel(self) -> None:
        # A blocking channel makes progress only while a call waits on it, and once it has failed to
        # connect, no call waits. It would take ten seconds to notice that the server is back.
        self.channel = self._open_channel()

    def _make(self, exchange: Exchange) -> list[Any]:
        first = exchange.requests[0]
        shape = self.channel.stream_stream if exchange.streams else self.channel.unary_unary
        method = _wire.bind(shape, type(first), exchange.response_type)
        options = {"timeout": self.timeout, "metadata": _wire.headers(exchange.world, self.token())}
        with self.plain_errors():
            if exchange.streams:
                return list(method(iter(exchange.requests), **options))
            return [method(first, **options)]

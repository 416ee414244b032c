"""An asyncio connection to one server."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Iterable
from contextlib import aclosing, suppress
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from throng import _heartbeat, _wire
from throng._calls import Exchange, Plan
from throng.credentials import Tls

T = TypeVar("T")
Token = str | Callable[[], str | Awaitable[str]]


class Link:
    def __init__(
        self, address: str, tls: Tls | None, token: Token | None, timeout: float, keepalive: float
    ) -> None:
        self.timeout = timeout
        self.heartbeat = _heartbeat.period_for(keepalive)
        self.channel = _wire.open_channel(grpc.aio, address, tls, keepalive)
        self._address = address
        self._token = token

    async def token(self) -> str | None:
        token = self._token() if callable(self._token) else self._token
        return await token if isinstance(token, Awaitable) else token

    async def stream(
        self,
        types: tuple[type[Message], type[Message]],
        requests: Iterable[Message] | AsyncIterable[Message],
        world: str,
        token: str | None,
        deadline: float | None = None,
    ) -> AsyncGenerator[Any, None]:
        """The responses to `requests`. Closing it cancels the call.

        One without a deadline must ask for heartbeats.
        """
        method = _wire.bind(self.channel.stream_stream, *types)
        call = method(timeout=deadline, metadata=_wire.headers(world, token))
        writer = asyncio.create_task(_write(call, requests))
        try:
            with _wire.plain_errors(self._address):
                if deadline is None:
                    async with aclosing(_heartbeat.watched_async(call, self.heartbeat)) as watched:
                        async for response in watched:
                            yield response
                else:
                    async for response in call:
                        yield response
        finally:
            writer.cancel()
            call.cancel()
            await asyncio.wait([writer])

    async def run(self, plan: Plan[T]) -> T:
        try:
            exchange = next(plan)
            while True:
                exchange = plan.send(await self._make(exchange))
        except StopIteration as finished:
            result: T = finished.value
            return result

    async def _make(self, exchange: Exchange) -> list[Any]:
        first, world, token = exchange.requests[0], exchange.world, await self.token()
        types = type(first), exchange.response_type
        if exchange.streams:
            responses = self.stream(types, exchange.requests, world, token, self.timeout)
            return [response async for response in responses]
        method = _wire.bind(self.channel.unary_unary, *types)
        with _wire.plain_errors(self._address):
            return [await method(first, timeout=self.timeout, metadata=_wire.headers(world, token))]


async def _write(call: Any, requests: Iterable[Message] | AsyncIterable[Message]) -> None:
    # A write fails only when the call has ended, and the reader learns why. Given the requests
    # itself, gRPC would cancel the call at that point and lose the server's reason.
    with suppress(grpc.RpcError, grpc.aio.BaseError, asyncio.InvalidStateError):
        if isinstance(requests, AsyncIterable):
            async for request in requests:
                await call.write(request)
        else:
            for request in requests:
                await call.write(request)
        await call.done_writing()

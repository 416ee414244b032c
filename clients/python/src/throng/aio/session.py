"""A two-way stream to one world, for asyncio."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress
from typing import Any

import grpc

from throng import v1
from throng._batches import Commands, Queries, View, command_batch, query_batch
from throng._conversation import Conversation, NoTokenError
from throng.aio._link import Link
from throng.errors import ThrongError


class Session:
    """A `throng.Session` for asyncio.

    A request is queued by the call that makes it, whether or not its answer is ever awaited.
    """

    def __init__(self, link: Link, conversation: Conversation) -> None:
        """Use `Client.join`."""
        self._link = link
        self._conversation = conversation
        self._changed = asyncio.Event()
        self._task = asyncio.create_task(self._run())

    @classmethod
    async def open(cls, link: Link, talk: Conversation) -> "Session":
        """Use `Client.join`."""
        session = cls(link, talk)
        try:
            with suppress(asyncio.TimeoutError):
                started = session._until(lambda: talk.received or talk.ended)
                await asyncio.wait_for(started, link.timeout)
            if not talk.received:
                raise talk.ended or ThrongError(grpc.StatusCode.DEADLINE_EXCEEDED, "no frame came")
        except BaseException:
            await session.close()
            raise
        return session

    def submit(self, commands: Commands) -> asyncio.Future[v1.CommandResult]:
        """Applies the commands together, and once."""
        return self._ask(v1.JoinRequest(commands=command_batch(commands)))

    def query(
        self, queries: Queries, *, in_chunks: bool = False
    ) -> asyncio.Future[v1.QueryBatchResult]:
        """Answers the queries on one state. With `in_chunks`, the answer may pass one message."""
        request = v1.JoinRequest(queries=query_batch(queries))
        request.queries.in_chunks |= in_chunks
        return self._ask(request)

    def set_view(self, view: View) -> asyncio.Future[v1.ViewResult]:
        """If the server refuses the view, the old one stays."""
        return self._ask(v1.JoinRequest(view=view))

    def renew(self, token: str) -> asyncio.Future[v1.RenewResult]:
        """Replaces the token without a break, until the token function gives a new one."""
        return self._ask(v1.JoinRequest(renew=v1.Renew(token=token.strip())))

    async def next_frame(self) -> v1.Frame:
        """The next whole frame. Raises why the session ended. Cancelling it loses nothing."""
        talk = self._conversation
        await self._until(lambda: talk.frames or talk.ended)
        self._notify()
        return talk.take_frame()

    @property
    def reconnects(self) -> int:
        """How often it has got its stream back."""
        return self._conversation.reconnects

    async def close(self) -> None:
        """Ends the stream. What is unanswered fails with CANCELLED, and may or may not apply."""
        self._conversation.close()
        self._notify()
        self._task.cancel()
        await asyncio.wait([self._task])

    async def __aiter__(self) -> AsyncIterator[v1.Frame]:
        """Frames until the session is closed. Any other end raises."""
        try:
            while True:
                yield await self.next_frame()
        except ThrongError:
            if not self._conversation.closed:
                raise

    async def __aenter__(self) -> "Session":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _ask(self, request: v1.JoinRequest) -> asyncio.Future[Any]:
        answer = self._task.get_loop().create_future()
        self._conversation.ask(request, answer)
        self._notify()
        return answer

    def _notify(self) -> None:
        self._changed.set()
        self._changed.clear()

    async def _until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._changed.wait()

    async def _run(self) -> None:
        try:
            while True:
                try:
                    error = await self._stream(await self._token())
                    token = self._conversation.token
                    refused = error.code == grpc.StatusCode.UNAUTHENTICATED
                    new_token = refused and await self._token() != token
                except NoTokenError as failure:
                    error, new_token = failure, False
                await asyncio.sleep(self._conversation.pause_after(error, new_token=new_token))
        except Exception as reason:
            self._conversation.end(reason)
            self._notify()

    async def _token(self) -> str | None:
        with self._conversation.asking_for_token():
            return self._conversation.choose_token(await self._link.token())

    async def _stream(self, token: str | None) -> ThrongError:
        """Reads one stream to its end, and returns the reason for that."""
        talk = self._conversation
        types = v1.JoinRequest, v1.JoinResponse
        responses = self._link.stream(types, self._requests(talk.begin_stream()), talk.world, token)
        try:
            async with aclosing(responses):
                async for response in responses:
                    talk.receive(response)
                    self._notify()
        except ThrongError as error:
            return error
        return ThrongError(grpc.StatusCode.UNAVAILABLE, "the server ended the stream")

    async def _requests(self, first: v1.JoinRequest) -> AsyncIterator[v1.JoinRequest]:
        yield first
        while True:
            if request := self._conversation.next_request():
                yield request
            else:
                await self._changed.wait()

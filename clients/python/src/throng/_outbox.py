"""A session's requests, kept until they are answered so that a new stream can send them again."""

import asyncio
import concurrent.futures
import itertools
import secrets
from collections import OrderedDict, deque
from typing import Any, NamedTuple

from throng import v1

# How many of a client's sequences a world remembers. A resend from further back would be refused.
_REMEMBERED = 256

Answer = asyncio.Future[Any] | concurrent.futures.Future[Any]


class Entry(NamedTuple):
    request: v1.JoinRequest
    answer: Answer


class _Sender:
    def __init__(self) -> None:
        self.client_id = secrets.token_hex(16)
        self._sequences = itertools.count(1)

    def sign(self, batch: v1.CommandBatch) -> None:
        batch.client_id = self.client_id
        batch.sequence = next(self._sequences)


class Outbox:
    def __init__(self) -> None:
        self._request_ids = itertools.count(1)
        self._entries: dict[int, Entry] = {}
        self._unsent: deque[v1.JoinRequest] = deque()
        # Batches that name a tick can wait for long, and the rest must not crowd them out of the
        # world's memory meanwhile.
        self._prompt = _Sender()
        self._scheduled = _Sender()
        self._unanswered: OrderedDict[int, int] = OrderedDict()  # Prompt sequences, by request id.
        self._chunks: dict[int, list[v1.QueryResult]] = {}  # Of answers that are not yet whole.

    def add(self, request: v1.JoinRequest, answer: Answer) -> None:
        """Gives a batch a client_id and sequence, unless it has its own."""
        request.request_id = next(self._request_ids)
        batch = request.commands
        if request.HasField("commands") and not batch.client_id and not batch.sequence:
            if batch.HasField("tick"):
                self._scheduled.sign(batch)
            else:
                self._prompt.sign(batch)
                self._unanswered[request.request_id] = batch.sequence
        self._entries[request.request_id] = Entry(request, answer)
        self._unsent.append(request)

    def next(self) -> v1.JoinRequest | None:
        """The next to send, unless there is none or it must wait for answers."""
        if not self._unsent:
            return None
        sequence = self._unanswered.get(self._unsent[0].request_id)
        if sequence and sequence - next(iter(self._unanswered.values())) >= _REMEMBERED:
            return None
        return self._unsent.popleft()

    def assemble(self, request_id: int, chunk: v1.QueryBatchResult) -> bool:
        """Joins the chunks of an answer. False while more are to come; the last then has all."""
        if chunk.more:
            self._chunks.setdefault(request_id, []).extend(chunk.results)
        elif earlier := self._chunks.pop(request_id, None):
            chunk.CopyFrom(
                v1.QueryBatchResult(
                    epoch=chunk.epoch, tick=chunk.tick, results=[*earlier, *chunk.results]
                )
            )
        return not chunk.more

    def take(self, request_id: int) -> Entry | None:
        """Removes one that has been answered."""
        self._unanswered.pop(request_id, None)
        return self._entries.pop(request_id, None)

    def rewind(self) -> None:
        """Starts again from the oldest."""
        self._chunks.clear()
        self._unsent = deque(entry.request for entry in self._entries.values())

    def fail_all(self, reason: Exception) -> None:
        entries, self._entries = self._entries, {}
        self._unsent.clear()
        self._unanswered.clear()
        for _, answer in entries.values():
            if not answer.done():
                answer.set_exception(reason)
                # The session itself raises the reason, so asyncio need not log it for each answer.
                answer.exception()

"""A two-way stream to one world, for blocking code."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

import grpc

from throng import _heartbeat, v1
from throng._batches import Commands, Queries, View, command_batch, query_batch
from throng._conversation import Conversation, NoTokenError
from throng._link import Link
from throng.errors import ThrongError


class Session:
    """Shaped for a game loop: send input without waiting, and take the next frame when ready.

    A loop that falls behind skips states and loses no event. When the connection breaks, the
    session connects again, resumes after its last frame and resends what was not answered. Each
    batch still applies once, and `Frame.sequence` counts on.

    Any thread may call it. Requests reach the world in the order of the calls. A future's callbacks
    run on the session's thread, and must not wait for a frame or another answer.
    """

    def __init__(self, link: Link, conversation: Conversation) -> None:
        """Use `Client.join`."""
        self._link = link
        self._conversation = conversation
        self._changed = threading.Condition()
        self._call: Any = None
        threading.Thread(target=self._run, name="throng-session", daemon=True).start()
        try:
            self._await_first_frame()
        except BaseException:
            self.close()
            raise

    def submit(self, commands: Commands) -> Future[v1.CommandResult]:
        """Applies the commands together, and once."""
        return self._ask(v1.JoinRequest(commands=command_batch(commands)))

    def query(self, queries: Queries, *, in_chunks: bool = False) -> Future[v1.QueryBatchResult]:
        """Answers the queries on one state. With `in_chunks`, the answer may pass one message."""
        request = v1.JoinRequest(queries=query_batch(queries))
        request.queries.in_chunks |= in_chunks
        return self._ask(request)

    def set_view(self, view: View) -> Future[v1.ViewResult]:
        """If the server refuses the view, the old one stays."""
        return self._ask(v1.JoinRequest(view=view))

    def renew(self, token: str) -> Future[v1.RenewResult]:
        """Replaces the token without a break, until the token function gives a new one."""
        return self._ask(v1.JoinRequest(renew=v1.Renew(token=token.strip())))

    def next_frame(self, timeout: float | None = None) -> v1.Frame | None:
        """The next whole frame, or None after `timeout` seconds. Raises why the session ended."""
        talk = self._conversation
        with self._changed:
            if not self._changed.wait_for(lambda: talk.frames or talk.ended, timeout):
                return None
            self._changed.notify_all()
            return talk.take_frame()

    @property
    def reconnects(self) -> int:
        """How often it has got its stream back."""
        return self._conversation.reconnects

    def close(self) -> None:
        """Ends the stream. What is unanswered fails with CANCELLED, and may or may not apply."""
        with self._changed:
            self._conversation.close()
            if self._call is not None:
                self._call.cancel()
            self._changed.notify_all()

    def __iter__(self) -> Iterator[v1.Frame]:
        """Frames until the session is closed. Any other end raises."""
        try:
            while frame := self.next_frame():
                yield frame
        except ThrongError:
            if not self._conversation.closed:
                raise

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _await_first_frame(self) -> None:
        talk = self._conversation
        with self._changed:
            self._changed.wait_for(lambda: talk.received or talk.ended, self._link.timeout)
            if not talk.received:
                raise talk.ended or ThrongError(grpc.StatusCode.DEADLINE_EXCEEDED, "no frame came")

    def _ask(self, request: v1.JoinRequest) -> Future[Any]:
        answer: Future[Any] = Future()
        answer.set_running_or_notify_cancel()  # A request cannot be called back.
        with self._changed:
            self._conversation.ask(request, answer)
            self._changed.notify_all()
        return answer

    def _run(self) -> None:
        talk = self._conversation
        try:
            while not talk.ended:
                try:
                    error = self._stream(self._token())
                    token = self._conversation.token
                    refused = error.code == grpc.StatusCode.UNAUTHENTICATED
                    new_token = refused and self._token() != token
                except NoTokenError as failure:
                    error, new_token = failure, False
                pause = talk.pause_after(error, new_token=new_token)
                with self._changed:
                    self._changed.wait_for(lambda: talk.ended, pause)
        except Exception as reason:
            with self._changed:
                talk.end(reason)
                self._changed.notify_all()

    def _token(self) -> str | None:
        with self._conversation.asking_for_token():
            return self._conversation.choose_token(self._link.token())

    def _stream(self, token: str | None) -> ThrongError:
        """Reads one stream to its end, and returns the reason for that."""
        talk = self._conversation
        over = threading.Event()
        with self._changed:
            if talk.ended:
                raise talk.ended
            requests = self._requests(talk.begin_stream(), over)
            types = v1.JoinRequest, v1.JoinResponse
            self._call = self._link.stream(types, requests, talk.world, token)
        try:
            with self._link.plain_errors():
                for response in _heartbeat.watched(self._call, self._link.heartbeat):
                    with self._changed:
                        talk.receive(response)
                        self._changed.notify_all()
        except ThrongError as error:
            return error
        finally:
            self._call.cancel()
            with self._changed:
                over.set()
                self._changed.notify_all()
        return ThrongError(grpc.StatusCode.UNAVAILABLE, "the server ended the stream")

    def _requests(self, first: v1.JoinRequest, over: threading.Event) -> Iterator[v1.JoinRequest]:
        """gRPC draws on this from a thread of its own."""
        request: v1.JoinRequest | None = first
        while request is not None:
            yield request
            with self._changed:
                request = None
                while not over.is_set() and not (request := self._conversation.next_request()):
                    self._changed.wait()

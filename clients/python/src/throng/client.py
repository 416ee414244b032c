"""The blocking client."""

import weakref
from collections.abc import Callable, Generator
from typing import Concatenate, ParamSpec, TypeVar

from google.protobuf.message import Message

from throng import _calls, _heartbeat, _travel, v1
from throng._batches import View
from throng._chunks import FrameAssembler
from throng._conversation import Conversation
from throng._link import Link, Token
from throng.credentials import Tls
from throng.session import Session

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(plan: Callable[P, _calls.Plan[T]]) -> Callable[Concatenate["Client", P], T]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._link.run(plan(*args, **kwargs))

    return _calls.named_after(plan, method)


class Client:
    """Calls to one server, which raise `ThrongError`. Any thread may use it.

    It joins pages and chunks, cuts uploads to size and sends the routing header.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        tls: Tls | None = None,
        token: Token | None = None,
        timeout: float = 120,
        keepalive: float = 20,
    ) -> None:
        """Connects when first needed.

        Args:
            address: HOST:PORT.
            tls: Default: plaintext.
            token: A JWT, or a function that is asked for one before each call and stream.
            timeout: Seconds for any call but an open-ended stream.
            keepalive: Seconds between pings, and for the server to answer one. At least 1.
                Streams also ask for a heartbeat twice as often, which passes through proxies.
        """
        self._link = Link(address, tls, token, timeout, keepalive)
        self._sessions: weakref.WeakSet[Session] = weakref.WeakSet()

    get_server_info = _blocking(_calls.get_server_info)
    create_world = _blocking(_calls.create_world)
    load_scenario = _blocking(_calls.load_scenario)
    get_world = _blocking(_calls.get_world)
    list_worlds = _blocking(_calls.list_worlds)
    set_paused = _blocking(_calls.set_paused)
    delete_world = _blocking(_calls.delete_world)
    clone_world = _blocking(_calls.clone_world)
    list_departures = _blocking(_calls.list_departures)
    export_snapshot = _blocking(_calls.export_snapshot)
    import_snapshot = _blocking(_calls.import_snapshot)
    submit = _blocking(_calls.submit)
    query = _blocking(_calls.query)
    step = _blocking(_calls.step)
    list_agents = _blocking(_calls.list_agents)
    list_flocks = _blocking(_calls.list_flocks)
    list_areas = _blocking(_calls.list_areas)
    list_links = _blocking(_calls.list_links)
    list_ground = _blocking(_calls.list_ground)
    list_scheduled = _blocking(_calls.list_scheduled)
    cancel_scheduled = _blocking(_calls.cancel_scheduled)
    kick_player = _blocking(_calls.kick_player)

    def call(self, request: Message, response_type: type[_calls.Response]) -> _calls.Response:
        """Any unary RPC, for a field or a call that has no method here."""
        return self._link.run(_calls.call(request, response_type))

    def travel(
        self, world: str, depart: _travel.Depart, destination: "Client | None" = None
    ) -> None:
        """Takes agents to the world that `depart` names, on `destination` or this server.

        If that world cannot take them, they return, and the error says why. After any other error
        or a crash, `list_departures` and `finish_departure` complete what was begun.
        """
        self._journey(_travel.travel(world, depart), destination or self)

    def finish_departure(
        self, world: str, departure: v1.Departure, destination: "Client | None" = None
    ) -> None:
        """Takes an open departure to its end. Any number of callers may do so at once."""
        self._journey(_travel.finish(world, departure), destination or self)

    def _journey(self, journey: _travel.Journey, destination: "Client") -> None:
        _travel.run(journey, lambda there, plan: (destination if there else self)._link.run(plan))

    def watch(
        self, world: str, view: View | None = None, *, resume: v1.Resume | None = None
    ) -> Generator[v1.Frame, None, None]:
        """Whole frames. Unlike a session, it ends when its connection breaks."""
        request = v1.WatchRequest(world=world, view=view, resume=resume)
        request.heartbeat_seconds = self._link.heartbeat
        types = v1.WatchRequest, v1.WatchResponse
        call = self._link.stream(types, iter([request]), world, self._link.token())
        assembler = FrameAssembler()
        try:
            with self._link.plain_errors():
                for response in _heartbeat.watched(call, self._link.heartbeat):
                    if response.HasField("frame") and (frame := assembler.add(response.frame)):
                        yield frame
        finally:
            call.cancel()

    def join(
        self,
        world: str,
        view: View | None = None,
        *,
        resume: v1.Resume | None = None,
        frame_window: int = 2,
        reconnect_for: float = 30,
        start_afresh: bool = False,
        presence: bool = False,
    ) -> Session:
        """Opens a session, and returns once its first frame is there to take.

        Args:
            view: Default: the position and velocity of every agent, at every tick.
            resume: Where an earlier session left off.
            frame_window: How many frames may be on their way or waiting to be taken.
            reconnect_for: Seconds to keep trying after a break. With 0, a break ends the session.
            start_afresh: If the events since the last frame are gone, or the world has a new
                epoch, go on from the newest state and do not fail.
            presence: Frames tell which players have come and gone.
        """
        opening = v1.Open(world=world, view=view, resume=resume, frame_window=frame_window)
        opening.heartbeat_seconds = self._link.heartbeat
        opening.presence = presence
        session = Session(self._link, Conversation(opening, reconnect_for, start_afresh))
        self._sessions.add(session)
        return session

    def close(self) -> None:
        """Closes its sessions and its connection."""
        for session in list(self._sessions):
            session.close()
        self._link.channel.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

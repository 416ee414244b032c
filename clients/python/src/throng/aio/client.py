"""The asyncio client."""

import weakref
from collections.abc import AsyncGenerator, Callable, Coroutine
from contextlib import aclosing
from typing import Any, Concatenate, ParamSpec, TypeVar

from google.protobuf.message import Message

from throng import _calls, _travel, v1
from throng._batches import View
from throng._chunks import FrameAssembler
from throng._conversation import Conversation
from throng.aio._link import Link, Token
from throng.aio.session import Session
from throng.credentials import Tls

P = ParamSpec("P")
T = TypeVar("T")


def _awaiting(
    plan: Callable[P, _calls.Plan[T]],
) -> Callable[Concatenate["Client", P], Coroutine[Any, Any, T]]:
    async def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._link.run(plan(*args, **kwargs))

    return _calls.named_after(plan, method)


class Client:
    """A `throng.Client` for asyncio. Make it inside the event loop that will use it."""

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        tls: Tls | None = None,
        token: Token | None = None,
        timeout: float = 120,
        keepalive: float = 20,
    ) -> None:
        """As `throng.Client`, and the function for `token` may be async."""
        self._link = Link(address, tls, token, timeout, keepalive)
        self._sessions: weakref.WeakSet[Session] = weakref.WeakSet()

    get_server_info = _awaiting(_calls.get_server_info)
    create_world = _awaiting(_calls.create_world)
    load_scenario = _awaiting(_calls.load_scenario)
    get_world = _awaiting(_calls.get_world)
    list_worlds = _awaiting(_calls.list_worlds)
    set_paused = _awaiting(_calls.set_paused)
    delete_world = _awaiting(_calls.delete_world)
    clone_world = _awaiting(_calls.clone_world)
    list_departures = _awaiting(_calls.list_departures)
    export_snapshot = _awaiting(_calls.export_snapshot)
    import_snapshot = _awaiting(_calls.import_snapshot)
    submit = _awaiting(_calls.submit)
    query = _awaiting(_calls.query)
    step = _awaiting(_calls.step)
    list_agents = _awaiting(_calls.list_agents)
    list_flocks = _awaiting(_calls.list_flocks)
    list_areas = _awaiting(_calls.list_areas)
    list_links = _awaiting(_calls.list_links)
    list_ground = _awaiting(_calls.list_ground)
    list_scheduled = _awaiting(_calls.list_scheduled)
    cancel_scheduled = _awaiting(_calls.cancel_scheduled)
    kick_player = _awaiting(_calls.kick_player)

    async def call(self, request: Message, response_type: type[_calls.Response]) -> _calls.Response:
        """Any unary RPC, for a field or a call that has no method here."""
        return await self._link.run(_calls.call(request, response_type))

    async def travel(
        self, world: str, depart: _travel.Depart, destination: "Client | None" = None
    ) -> None:
        """As `throng.Client.travel`."""
        await self._journey(_travel.travel(world, depart), destination or self)

    async def finish_departure(
        self, world: str, departure: v1.Departure, destination: "Client | None" = None
    ) -> None:
        """Takes an open departure to its end. Any number of callers may do so at once."""
        await self._journey(_travel.finish(world, departure), destination or self)

    async def _journey(self, journey: _travel.Journey, destination: "Client") -> None:
        await _travel.run_async(
            journey, lambda there, plan: (destination if there else self)._link.run(plan)
        )

    async def watch(
        self, world: str, view: View | None = None, *, resume: v1.Resume | None = None
    ) -> AsyncGenerator[v1.Frame, None]:
        """Whole frames. Unlike a session, it ends when its connection breaks."""
        request = v1.WatchRequest(world=world, view=view, resume=resume)
        request.heartbeat_seconds = self._link.heartbeat
        types = v1.WatchRequest, v1.WatchResponse
        responses = self._link.stream(types, [request], world, await self._link.token())
        assembler = FrameAssembler()
        async with aclosing(responses):
            async for response in responses:
                if response.HasField("frame") and (frame := assembler.add(response.frame)):
                    yield frame

    async def join(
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
        """As `throng.Client.join`."""
        opening = v1.Open(world=world, view=view, resume=resume, frame_window=frame_window)
        opening.heartbeat_seconds = self._link.heartbeat
        opening.presence = presence
        session = await Session.open(self._link, Conversation(opening, reconnect_for, start_afresh))
        self._sessions.add(session)
        return session

    async def close(self) -> None:
        """Closes its sessions and its connection."""
        for session in list(self._sessions):
            await session.close()
        await self._link.channel.close()

    async def __aenter__(self) -> "Client":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

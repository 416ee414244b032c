"""Each call of a client, written once for both kinds.

A plan is a generator. It yields each exchange that it needs and is sent the responses, so it does
not know whether its client blocks or awaits.
"""

import inspect
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from google.protobuf import json_format
from google.protobuf.message import Message

from throng import v1
from throng._batches import Commands, Queries, command_batch, query_batch
from throng._scenario_parts import split

_UPLOAD_CHUNK = 512 << 10
_AGENTS_IN_PAGE = 4000


@dataclass(frozen=True)
class Exchange:
    """One RPC. The first request names the method and the world."""

    requests: Sequence[Message]
    response_type: type[Message]
    streams: bool = False

    @property
    def world(self) -> str:
        return getattr(self.requests[0], "world", "")


T = TypeVar("T")
Response = TypeVar("Response", bound=Message)
Plan = Generator[Exchange, list[Any], T]


def named_after(plan: Callable[..., object], method: T) -> T:
    """Gives a client's method the name, text and parameters of its plan, for `help` to show."""
    this = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    signature = inspect.signature(plan)
    described: Any = method
    described.__name__ = described.__qualname__ = plan.__name__
    described.__doc__ = plan.__doc__
    described.__signature__ = inspect.Signature(
        [this, *signature.parameters.values()],
        return_annotation=get_args(signature.return_annotation)[-1],
    )
    return method


def call(request: Message, response_type: type[Response]) -> Plan[Response]:
    responses: list[Response] = yield Exchange([request], response_type)
    return responses[0]


def _stream(requests: Sequence[Message], response_type: type[Response]) -> Plan[list[Response]]:
    return (yield Exchange(requests, response_type, streams=True))


def _pages(request: Any, response_type: type[Message], field: str) -> Plan[list[Any]]:
    items = []
    while True:
        page: Any = yield from call(request, response_type)
        items.extend(getattr(page, field))
        if not page.next_page_token:
            return items
        request.page_token = page.next_page_token


def _scenario_from(fields: Mapping[str, Any]) -> v1.Scenario:
    # As in every other call, a dict may hold messages. A file's has JSON's forms, such as base64.
    try:
        return v1.Scenario(**fields)
    except (TypeError, ValueError):
        return json_format.ParseDict(dict(fields), v1.Scenario())


def get_server_info() -> Plan[v1.GetServerInfoResponse]:
    """Versions and limits."""
    return call(v1.GetServerInfoRequest(), v1.GetServerInfoResponse)


def create_world(
    world: str, config: v1.WorldConfig | Mapping[str, Any] | None = None, *, paused: bool = False
) -> Plan[v1.CreateWorldResponse]:
    """Makes an empty world."""
    request = v1.CreateWorldRequest(world=world, config=config, paused=paused)
    return call(request, v1.CreateWorldResponse)


def load_scenario(
    world: str, scenario: v1.Scenario | Mapping[str, Any], *, paused: bool = False
) -> Plan[v1.LoadScenarioResponse]:
    """Makes a world from a scenario of any size, which may be a dict as in a scenario file."""
    if isinstance(scenario, Mapping):
        scenario = _scenario_from(scenario)
    requests = [
        v1.LoadScenarioRequest(world=world, paused=paused, part=part, more=True)
        for part in split(scenario, _UPLOAD_CHUNK)
    ]
    requests[-1].more = False
    return (yield from _stream(requests, v1.LoadScenarioResponse))[0]


def get_world(world: str, *, include_hash: bool = False) -> Plan[v1.World]:
    """The world at its newest tick."""
    request = v1.GetWorldRequest(world=world, include_hash=include_hash)
    return (yield from call(request, v1.GetWorldResponse)).world


def list_worlds() -> Plan[list[v1.World]]:
    """All of them, by name."""
    return _pages(v1.ListWorldsRequest(), v1.ListWorldsResponse, "worlds")


def set_paused(world: str, paused: bool) -> Plan[v1.World]:
    """Stops or restarts the world's clock."""
    request = v1.UpdateWorldRequest(world=world, paused=paused)
    return (yield from call(request, v1.UpdateWorldResponse)).world


def delete_world(world: str) -> Plan[v1.DeleteWorldResponse]:
    """Its sessions end with NOT_FOUND."""
    return call(v1.DeleteWorldRequest(world=world), v1.DeleteWorldResponse)


def clone_world(
    world: str, name: str, *, idle_timeout_seconds: float | None = None, paused: bool = False
) -> Plan[v1.World]:
    """Makes a copy called `name`, which shares the map and is deleted once it is idle."""
    request = v1.CloneWorldRequest(
        world=world, name=name, idle_timeout_seconds=idle_timeout_seconds, paused=paused
    )
    return (yield from call(request, v1.CloneWorldResponse)).world


def list_departures(world: str, ticket: v1.Ticket | None = None) -> Plan[list[v1.Departure]]:
    """All that are open, or only the one of `ticket`."""
    request = v1.ListDeparturesRequest(world=world, ticket=ticket)
    return _pages(request, v1.ListDeparturesResponse, "departures")


def export_snapshot(world: str) -> Plan[bytes]:
    """The newest state, as the bytes of a snapshot file."""
    chunks = yield from _stream([v1.ExportSnapshotRequest(world=world)], v1.ExportSnapshotResponse)
    return b"".join(chunk.data for chunk in chunks)


def import_snapshot(world: str, snapshot: bytes, *, paused: bool = False) -> Plan[v1.World]:
    """Makes a world that continues from a snapshot."""
    requests = [
        v1.ImportSnapshotRequest(world=world, paused=paused, data=snapshot[at : at + _UPLOAD_CHUNK])
        for at in range(0, max(len(snapshot), 1), _UPLOAD_CHUNK)
    ]
    return (yield from _stream(requests, v1.ImportSnapshotResponse))[0].world


def submit(world: str, commands: Commands) -> Plan[v1.CommandResult]:
    """Applies the commands together. Unlike a session, it does not resend."""
    request = v1.SubmitRequest(world=world, batch=command_batch(commands))
    return (yield from call(request, v1.SubmitResponse)).result


def query(world: str, queries: Queries) -> Plan[v1.QueryBatchResult]:
    """Answers the queries on one state, however many hits they have."""
    request = v1.StreamQueryRequest(world=world, batch=query_batch(queries))
    first, *rest = yield from _stream([request], v1.StreamQueryResponse)
    for chunk in rest:
        first.MergeFrom(chunk)
    return first.result


def step(
    world: str, ticks: int = 1, *, expected_tick: int | None = None, include_hash: bool = False
) -> Plan[v1.StepResponse]:
    """Advances a manual or paused world. `expected_tick` makes it safe to repeat."""
    request = v1.StepRequest(
        world=world, ticks=ticks, expected_tick=expected_tick, include_hash=include_hash
    )
    return call(request, v1.StepResponse)


def list_agents(world: str, ids: Iterable[int] | None = None) -> Plan[list[v1.Agent]]:
    """All of them, or those of `ids` that exist, by id."""
    groups: list[list[int]] = [[]]
    if ids is not None:
        wanted = sorted(set(ids))
        groups = [
            wanted[at : at + _AGENTS_IN_PAGE] for at in range(0, len(wanted), _AGENTS_IN_PAGE)
        ]
    agents = []
    for group in groups:
        request = v1.ListAgentsRequest(world=world, page_size=_AGENTS_IN_PAGE, ids=group)
        agents += yield from _pages(request, v1.ListAgentsResponse, "agents")
    return agents


def list_flocks(world: str) -> Plan[list[v1.Flock]]:
    """All of them, by id."""
    return _pages(v1.ListFlocksRequest(world=world), v1.ListFlocksResponse, "flocks")


def list_areas(world: str) -> Plan[list[v1.Area]]:
    """All of them, by id."""
    return _pages(v1.ListAreasRequest(world=world), v1.ListAreasResponse, "areas")


def list_links(world: str) -> Plan[list[v1.Link]]:
    """All of them, by id."""
    return _pages(v1.ListLinksRequest(world=world), v1.ListLinksResponse, "links")


def list_ground(world: str) -> Plan[list[v1.GroundPiece]]:
    """The pieces of the ground; none for a flat world."""
    return _pages(v1.ListGroundRequest(world=world), v1.ListGroundResponse, "pieces")


def list_scheduled(
    world: str, which: v1.ScheduleFilter | Mapping[str, Any] | None = None
) -> Plan[list[v1.ScheduledBatch]]:
    """The batches that wait for the tick that they name, in order."""
    request = v1.ListScheduledRequest(world=world, filter=which)
    return _pages(request, v1.ListScheduledResponse, "batches")


def cancel_scheduled(
    world: str, which: v1.ScheduleFilter | Mapping[str, Any] | None = None
) -> Plan[int]:
    """Cancels those batches, and says how many there were."""
    request = v1.CancelScheduledRequest(world=world, filter=which)
    return (yield from call(request, v1.CancelScheduledResponse)).cancelled


def kick_player(world: str, kick: v1.Kick | Mapping[str, Any]) -> Plan[v1.KickResult]:
    """Ends a player's streams of the world."""
    request = v1.KickPlayerRequest(world=world, kick=kick)
    return (yield from call(request, v1.KickPlayerResponse)).result

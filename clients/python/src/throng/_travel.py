"""The steps that take agents to another world, written once for both kinds of client.

A journey is a generator. It yields each plan with whether it is for the destination, and is sent
the plan's result or thrown its error.
"""

from collections.abc import Awaitable, Callable, Generator, Mapping
from contextlib import suppress
from typing import Any

from grpc import StatusCode

from throng import _calls, v1
from throng.errors import ThrongError

Depart = v1.Depart | Mapping[str, Any]
Journey = Generator[tuple[bool, _calls.Plan[Any]], Any, None]

# These say that the destination will not take the agents, and not that it is out of reach.
_REFUSALS = {
    StatusCode.ALREADY_EXISTS,
    StatusCode.FAILED_PRECONDITION,
    StatusCode.INVALID_ARGUMENT,
    StatusCode.NOT_FOUND,
    StatusCode.RESOURCE_EXHAUSTED,
}


def _take(world: str, **step: Any) -> _calls.Plan[v1.TravelResult]:
    result = yield from _calls.submit(world, v1.CommandBatch(travel=v1.Travel(**step)))
    if not result.HasField("travel"):
        raise ThrongError(StatusCode.UNIMPLEMENTED, "the server is too old for travel")
    return result.travel


def travel(world: str, depart: Depart) -> Journey:
    if isinstance(depart, Mapping):
        depart = v1.Depart(**depart)
    yield True, _calls.get_world(depart.world)
    left = yield False, _take(world, depart=depart)
    still_open = yield False, _calls.list_departures(world, left.ticket)
    if not still_open:
        raise ThrongError(StatusCode.ABORTED, "another caller has settled the departure")
    yield from finish(world, still_open[0])


def finish(world: str, departure: v1.Departure) -> Journey:
    why = ThrongError(StatusCode.ABORTED, "the destination has refused them")
    try:
        decision = yield True, _take(departure.world, arrive=departure)
    except ThrongError as error:
        if error.code not in _REFUSALS:
            raise
        why = error
        decision = yield True, _take(departure.world, refuse=departure)
    yield False, _take(world, settle=decision)
    if decision.state == v1.TRAVEL_STATE_REFUSED:
        raise ThrongError(why.code, f"the agents have returned: {why.message}")


def run(journey: Journey, perform: Callable[[bool, _calls.Plan[Any]], Any]) -> None:
    with suppress(StopIteration):
        step = next(journey)
        while True:
            try:
                result = perform(*step)
            except ThrongError as error:
                step = journey.throw(error)
            else:
                step = journey.send(result)


async def run_async(
    journey: Journey, perform: Callable[[bool, _calls.Plan[Any]], Awaitable[Any]]
) -> None:
    with suppress(StopIteration):
        step = next(journey)
        while True:
            try:
                result = await perform(*step)
            except ThrongError as error:
                step = journey.throw(error)
            else:
                step = journey.send(result)

"""For the tests that use the `arena` fixture, a world with the agents 1 and 2 on the x axis."""

from collections.abc import Iterable

from throng import Client, v1

from driver import Seen

ENTER, EXIT = v1.EVENT_KIND_CONTACT_ENTER, v1.EVENT_KIND_CONTACT_EXIT
RAY = {"raycast": {"origin": {"x": -5}, "direction": {"x": 1}, "distance": 50}}


def play(direct: Client, *commands: v1.Command) -> int:
    """Applies the commands and steps once. Gives the new tick."""
    direct.submit("arena", commands)
    return direct.step("arena").tick


def events(seen: Iterable[Seen]) -> list[tuple[int, int, int, int]]:
    return [(e.tick, e.kind, e.agent, e.other) for each in seen for e in each.frame.events]

"""Clones, and agents that travel between worlds."""

import pytest

from throng import v1

from driver import ClientError
from scenes import MANUAL, agent

PARTY = {"world": "cave", "travellers": [{"id": 1, "changes": {"position": {"y": 9}}}]}


@pytest.fixture
def worlds(direct) -> None:
    direct.load_scenario("w", v1.Scenario(world=MANUAL, agents=[agent(1), agent(2, x=20)]))
    direct.create_world("cave", MANUAL)


pytestmark = pytest.mark.usefixtures("worlds")


def ids_in(direct, world: str) -> list[int]:
    direct.step(world)
    return [each.id for each in direct.list_agents(world)]


def test_a_clone_has_the_agents_of_its_template(client, direct) -> None:
    clone = client.clone_world(world="w", name="copy", idle_timeout_seconds=60)
    assert (clone.name, clone.config.idle_timeout_seconds) == ("copy", 60)
    assert ids_in(direct, "copy") == [1, 2]


def test_an_agent_travels(client, direct) -> None:
    client.travel(world="w", batch={"travel": {"depart": PARTY}})
    assert (ids_in(direct, "w"), ids_in(direct, "cave")) == ([2], [1])
    assert direct.list_agents("cave")[0].position.y == 9
    assert client.list_departures(world="w") == []


def test_an_agent_whose_id_is_taken_returns(client, direct) -> None:
    direct.submit("cave", [{"spawn": agent(1, x=3)}])
    with pytest.raises(ClientError, match=r"^ALREADY_EXISTS: the agents have returned"):
        client.travel(world="w", batch={"travel": {"depart": PARTY}})
    assert (ids_in(direct, "w"), ids_in(direct, "cave")) == ([1, 2], [1])


def test_an_interrupted_departure_is_listed(client, direct) -> None:
    direct.submit("w", v1.CommandBatch(travel={"depart": PARTY}))
    (departure,) = client.list_departures(world="w")
    direct.finish_departure("w", departure)
    assert ids_in(direct, "cave") == [1]


@pytest.mark.sessions
def test_a_session_is_told_where_its_agent_went(client, direct) -> None:
    client.join(world="w", view={"around": {"agent": 1, "radius": 5}})
    assert not client.next_frame().frame.redirects
    direct.travel("w", PARTY | {"address": "wss://caves.example"})
    assert list(client.next_frame().frame.redirects) == [
        v1.Redirect(agent=1, world="cave", address="wss://caves.example", new_agent=1)
    ]

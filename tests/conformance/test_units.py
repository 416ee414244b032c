"""The commands, queries and columns of fighting units. Each test runs once for each client."""

import math

import pytest

from throng import v1

from driver import ClientError
from scenes import MANUAL, agent, batch, crowd, despawn, spawn

IDENTITY = [v1.COLUMN_KIND, v1.COLUMN_DATA, v1.COLUMN_TEAM, v1.COLUMN_HEADING]
BINARY = b"\x00\xff<b>\x00"


@pytest.fixture
def joined(client, direct):
    """The client, in a session with two agents of team 1 and a flyer of team 2."""
    agents = [
        agent(1, team=1, kind=7, data=BINARY),
        agent(2, y=4, team=1),
        agent(3, x=10, team=2, layer=2, collision_mask=0),
    ]
    direct.load_scenario("w", v1.Scenario(world=MANUAL, agents=agents))
    client.join(world="w", view={"columns": [v1.COLUMN_POSITION, *IDENTITY]})
    client.next_frame()
    return client


def play(client, ticks, *commands):
    """The agents after the commands and the ticks, and the events on the way."""
    assert not client.ask(commands=batch(*commands)).skipped
    seen = client.frames_to(client.step(world="w", ticks=ticks).tick)
    return seen[-1].mirror.agents, [event for each in seen for event in each.frame.events]


@pytest.mark.sessions
def test_one_order_sends_many_after_a_target_until_it_is_gone(joined):
    order = {"ids": [1, 2], "speeds": [4, 5], "pursue": {"agent": 3, "range": 2}}
    agents, events = play(joined, 120, {"pursue": order})
    assert sorted((e.kind, e.agent, e.other) for e in events) == [
        (v1.EVENT_KIND_IN_RANGE, pursuer, 3) for pursuer in (1, 2)
    ]
    assert all(math.dist((agents.x[n], agents.y[n]), (10, 0)) <= 3.01 for n in (0, 1))
    _, events = play(joined, 1, despawn(3))
    assert [e.agent for e in events if e.kind == v1.EVENT_KIND_TARGET_LOST] == [1, 2]


def test_an_appended_move_follows_the_first(joined):
    first = {"position": {"x": -4}, "speed": 6, "report_waypoints": True}
    second = {"position": {"x": -4, "y": -4}, "speed": 6}
    moves = [
        {"ids": [1], "destination": first},
        {"ids": [1], "destination": second, "append": True},
    ]
    agents, events = play(joined, 120, *({"move": move} for move in moves))
    assert [e.kind for e in events] == [v1.EVENT_KIND_WAYPOINT, v1.EVENT_KIND_ARRIVED]
    assert (agents.x[0], agents.y[0]) == pytest.approx((-4, -4), abs=0.2)


def test_agents_are_displaced_and_turned(joined):
    displace = {"ids": [1], "offset": {"x": -3}, "seconds": 0.25}
    agents, _ = play(joined, 60, {"displace": displace}, {"face": {"ids": [2], "agent": 1}})
    assert agents.x[0] == pytest.approx(-3, abs=0.05)
    assert agents.heading[1] == pytest.approx(math.atan2(-4, -3), abs=0.05)


def test_a_building_needs_a_free_site(joined):
    def tower(obstacle, x):
        return {
            "build": {"obstacle": {"id": obstacle, "circle": {"center": {"x": x}, "radius": 1}}}
        }

    result = joined.ask(commands=batch(tower(1, 4), tower(2, 6), tower(3, 1)))
    (skipped,) = result.skipped
    assert skipped.id == 3
    assert skipped.error.message.endswith("agent 1 is in the way")


def test_bad_input_is_refused_by_field(joined):
    with pytest.raises(ClientError, match=r"^INVALID_ARGUMENT: commands\[0\].update: data has 65"):
        joined.ask(commands=batch({"update": {"id": 1, "data": bytes(65)}}))


@pytest.mark.parametrize("delta", [None, {"precision": 1, "heading_precision": 0.001}])
@pytest.mark.sessions
def test_a_mirror_has_what_each_agent_is(joined, delta):
    joined.ask(view={"columns": IDENTITY, "delta": delta})
    agents, _ = play(joined, 1, {"update": {"id": 2, "data": bytes(64), "heading": -2}})
    assert (agents.kind, agents.team) == ([7, 0, 0], [1, 1, 2])
    assert agents.data == [BINARY, bytes(64), b""]
    agents, _ = play(joined, 1, despawn(1), spawn(4, y=-9, kind=2**32 - 1, data=b"new", heading=3))
    assert (agents.kind, agents.team) == ([0, 0, 2**32 - 1], [1, 2, 0])
    assert agents.data == [bytes(64), b"", b"new"]
    assert agents.heading == pytest.approx([-2, 0, 3], abs=0.00051)


def test_queries_find_a_flyer(joined):
    sector = {"center": {}, "radius": 12, "direction": {"x": 1}, "half_angle": 0.3}
    queries = [
        {"overlap": {"sector": sector, "filter": {"enemies_of": 1}}},
        {"nearest_enemy": {"agents": [1, 9, 3], "in_sight": True}},
        {"line_of_sight": {"from_agent": 1, "to_agent": 3}},
    ]
    cone, nearest, line = joined.ask(queries={"queries": queries}).results
    assert [hit.agent for hit in cone.hits] == [3]
    assert (nearest.enemies.ids, nearest.enemies.distances) == ([3, 0, 1], [9, 0, 9])
    assert line.visible


def test_a_large_batch_of_queries_is_answered_whole(client, direct):
    direct.load_scenario("w", v1.Scenario(world=MANUAL, agents=crowd(300)))
    queries = [{"nearest": {"point": {"x": 2 * (n % 300)}, "count": 50}} for n in range(1000)]
    answer = client.query(world="w", batch={"queries": queries})
    assert answer.ByteSize() > 1 << 20
    assert [(len(each.hits), each.hits[0].agent) for each in answer.results] == [
        (50, n % 300 + 1) for n in range(1000)
    ]


@pytest.mark.sessions
def test_a_session_answers_a_large_batch_whole_if_it_is_asked_to(client, direct):
    direct.load_scenario("w", v1.Scenario(world=MANUAL, agents=crowd(300)))
    queries = [{"nearest": {"point": {"x": 2 * (n % 300)}, "count": 50}} for n in range(600)]
    client.join(world="w")
    answer = client.ask(queries={"queries": queries, "in_chunks": True})
    assert answer.ByteSize() > 1 << 19
    assert [(len(each.hits), each.hits[0].agent) for each in answer.results] == [
        (50, n % 300 + 1) for n in range(600)
    ]
    assert client.ask(queries={"queries": queries}).results[-1].truncated

"""Sessions and their mirrors. Each test runs for each client."""

import random

import numpy as np
import pytest

from throng import Mirror, pack_cells, unpack_cells, v1

from arena import ENTER, EXIT, RAY, events, play
from driver import ClientError
from scenes import (
    EVERY_COLUMN,
    MANUAL,
    agent,
    batch,
    churn,
    crowd,
    despawn,
    hillside,
    spawn,
    teleport,
)


@pytest.mark.sessions
class TestSessions:
    def test_a_spawn_shows_in_the_next_tick_with_all_64_bits_of_its_id(self, joined, direct):
        assert joined.ask(commands=batch(spawn(2**64 - 1, 3, 4))).applied_tick == 0
        direct.step("arena")
        mirror = joined.next_frame().mirror
        assert (mirror.tick, mirror.entered) == (1, [2**64 - 1])
        assert (mirror.agents.x, mirror.agents.y) == ([0, 10, 3], [0, 0, 4])

    def test_steering_moves_an_agent_in_a_running_world(self, client):
        client.load_scenario(world="w", part={"world": {"tick_rate": 200}, "agents": [agent(1)]})
        client.join(world="w")
        start = client.ask(commands=batch({"steer": {"ids": [1], "velocities": [0, -9]}})).tick
        agents = client.frames_to(start + 20)[-1].mirror.agents
        assert agents.x[0] == 0
        assert agents.y[0] < 0
        assert -9.01 < agents.vy[0] < 0

    def test_a_query_is_answered_on_the_stream(self, joined):
        (result,) = joined.ask(queries={"queries": [RAY]}).results
        assert [hit.agent for hit in result.hits] == [1, 2]

    def test_a_slow_reader_skips_states_and_no_event(self, joined, direct):
        for n in range(20):
            play(direct, teleport(2, 10 if n % 2 else 0.9))
        seen = joined.frames_to(20)
        assert events(seen) == [(n + 1, EXIT if n % 2 else ENTER, 1, 2) for n in range(20)]
        assert len(seen) <= 3

    def test_a_view_result_names_the_first_frame_that_shows_it(self, joined):
        result = joined.ask(view={"circle": {"center": {}, "radius": 3}})
        frame, mirror, _ = joined.next_frame()
        assert (frame.sequence, mirror.agents.ids, mirror.left) == (result.sequence, [1], [2])

    def test_a_batch_that_waits_for_its_tick_holds_up_no_other(self, client):
        client.create_world(world="w", config={"tick_rate": 1000})
        client.join(world="w")
        for n in range(300):
            client.send(commands=batch(spawn(n + 1, 2 * n), tick=10**9))
        client.send(commands=batch(spawn(1000)))
        while client.next_frame().mirror.agents.ids != [1000]:
            pass
        client.leave()
        with pytest.raises(ClientError, match=r"^CANCELLED: the session was closed"):
            client.answer()

    @pytest.mark.parametrize(("seed", "packed"), [(1, False), (2, False), (3, True)])
    def test_a_mirror_equals_the_server_through_skips_views_and_breaks(
        self, client, direct, relay, seed, packed
    ):
        rng = random.Random(seed)
        views = [
            v1.View(columns=EVERY_COLUMN, delta={"precision": 0.01}, layers=1),
            v1.View(circle={"center": {}, "radius": 6}, margin=0, delta={"precision": 0.001}),
            v1.View(columns=[v1.COLUMN_RADIUS, v1.COLUMN_LAYER], delta={"precision": 1}),
            v1.View(layers=2),
        ]
        for view in views[:3]:
            view.delta.packed = packed
        direct.load_scenario("w", churn(seed, ticks=150))
        view, in_view, sequence = views[0], set(), 0
        client.join(world="w", view=view)
        for turn in range(1, 49):
            shown_from = 0
            if turn % 8 == 0:
                view = views[turn // 8 % len(views)]
                shown_from = client.ask(view=view).sequence
            if turn % 11 == 0:
                relay.cut()
            tick = direct.step("w", rng.randint(1, 4)).tick
            while True:
                frame, mirror, _ = client.next_frame()
                sequence += 1
                assert frame.sequence == sequence
                in_view = in_view - {*mirror.left, *mirror.despawned} | {*mirror.entered}
                assert mirror.agents.ids == sorted(in_view)
                if frame.tick == tick and sequence >= shown_from:
                    break
            assert_mirrors(mirror, direct, view)

    def test_a_mirror_under_a_byte_budget_holds_each_agent_as_it_last_was(self, client, direct):
        agents = crowd(600)
        for each in agents:
            each.desired_velocity.x, each.desired_velocity.y = 1 + each.id % 5, each.id % 7 - 3
        direct.load_scenario("w", v1.Scenario(world=MANUAL, agents=agents))
        view = {"circle": {"center": {}, "radius": 700}, "delta": {"precision": 0.01}}
        exact, truth = direct.join("w", view), Mirror()
        view["delta"] |= {"packed": True, "frame_bytes": 500}
        client.join(world="w", view=view)
        held, deferred = np.zeros((3, 600)), 0
        for _ in range(30):
            truth.apply(exact.next_frame())
            frame, mirror, _ = client.next_frame()
            mask = np.frombuffer(b"".join(frame.deltas.deferred).ljust(75, b"\0"), np.uint8)
            stale = np.unpackbits(mask, bitorder="little")
            held = np.where(stale, held, [truth.agents.x, truth.agents.y, truth.agents.vx])
            assert (held == [mirror.agents.x, mirror.agents.y, mirror.agents.vx]).all()
            deferred += stale.sum()
            direct.step("w")
        assert deferred > 30 * 200

    def test_a_mirror_follows_heights_up_and_down_a_slope(self, client, direct):
        agents = [agent(n, 5, 2 * n, desired_velocity={"x": n - 2}) for n in (1, 2, 3)]
        direct.load_scenario("w", v1.Scenario(world=MANUAL, ground=[hillside(10)], agents=agents))
        client.join(world="w", view={"columns": [v1.COLUMN_Z], "delta": {"precision": 0.01}})
        for commands in [], [despawn(2)], [spawn(4, 8, 8)]:
            direct.submit("w", commands)
            mirror = client.frames_to(direct.step("w", 20).tick)[-1].mirror
            heights = [each.position.x / 4 for each in direct.list_agents("w")]
            assert mirror.agents.z == pytest.approx(heights, abs=0.006)

    def test_a_mirror_keeps_the_cells_of_a_tile_grid(self, client, direct, relay):
        rng = np.random.default_rng(1)
        solid = rng.random((21, 43)) < 0.3
        grid = {"id": 1, "grid": pack_cells(solid)}
        client.load_scenario(world="w", part=v1.Scenario(world=MANUAL, obstacles=[grid]))
        client.join(world="w")
        for tick in range(1, 13):
            row, column = rng.integers(0, 15, 2)
            patch = solid[row : row + 5, column : column + 19] = rng.random((5, 19)) < 0.5
            cells = {"id": 1, "row": row, "column": column, **pack_cells(patch)}
            client.submit(world="w", batch=batch({"set_cells": cells}))
            if tick == 6:
                relay.cut()
            direct.step("w", 1)
            frame, mirror, _ = client.next_frame()
            while frame.tick < tick:
                frame, mirror, _ = client.next_frame()
            assert (unpack_cells(mirror.obstacles[0].grid) == solid).all()


def assert_mirrors(mirror, direct, view):
    exact = v1.View()
    exact.CopyFrom(view)
    exact.ClearField("delta")
    truth = next(direct.watch("w", exact))
    assert sorted(mirror.obstacles, key=lambda each: each.id) == sorted(
        truth.obstacles, key=lambda each: each.id
    )
    steps = dict.fromkeys(["x", "y", "moved_x", "moved_y"], 1) | {"vx": 10, "vy": 10}
    for name in v1.AgentColumns.DESCRIPTOR.fields_by_name:
        expected = list(getattr(truth.agents, name))
        if name in steps and view.HasField("delta"):
            # Half a step, and the rounding of a float.
            expected = pytest.approx(expected, abs=steps[name] * view.delta.precision / 2 + 1e-5)
        elif name == "heading" and view.HasField("delta"):
            expected = pytest.approx(expected, abs=0.01 / 2 + 1e-5)
        assert list(getattr(mirror.agents, name)) == expected, name

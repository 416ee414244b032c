"""What every client must do against a real server. Each test runs once for each client."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest
from google.protobuf.json_format import MessageToJson

from throng import Mirror, pack_cells, unpack_cells, v1

from driver import CALLS, ClientError
from programs import BIN, PATIENCE_SECONDS, run
from scenes import MANUAL, agent, batch, churn, crowd, despawn, hillside, spawn, teleport

ENTER, EXIT = v1.EVENT_KIND_CONTACT_ENTER, v1.EVENT_KIND_CONTACT_EXIT
EVERY_COLUMN = v1.Column.values()[1:]
RAY = {"raycast": {"origin": {"x": -5}, "direction": {"x": 1}, "distance": 50}}


@pytest.fixture
def arena(direct):
    """A manual world of two agents that report their contacts."""
    agents = [agent(1, contact_event_mask=1), agent(2, x=10)]
    direct.load_scenario("arena", v1.Scenario(world=MANUAL, agents=agents))


@pytest.fixture
def joined(client, arena):
    """The client, in a session with the arena whose first frame it has taken."""
    client.join(world="arena")
    client.next_frame()
    return client


def play(direct, *commands):
    direct.submit("arena", commands)
    return direct.step("arena").tick


def events(seen):
    return [(e.tick, e.kind, e.agent, e.other) for each in seen for e in each.frame.events]


def step_until_agents(direct, count):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while direct.get_world("arena").agent_count < count:
        assert time.monotonic() < deadline
        direct.step("arena")


class TestCalls:
    def test_worlds_are_made_paused_listed_and_deleted(self, client):
        assert client.get_server_info().limits.max_history_ticks == 1000
        made = client.create_world(world="b", config={"tick_rate": 50}, paused=True).world
        assert (made.name, made.paused, made.config.tick_rate) == ("b", True, 50)
        client.create_world(world="a")
        assert client.set_paused(world="a", paused=True).paused
        assert not client.set_paused(world="b", paused=False).paused
        assert [world.name for world in client.list_worlds()] == ["a", "b"]
        client.delete_world(world="a")
        assert [world.name for world in client.list_worlds()] == ["b"]

    def test_a_raycast_gives_its_hits_in_order(self, client, arena):
        (result,) = client.query(world="arena", batch={"queries": [RAY]}).results
        assert [(hit.agent, hit.distance) for hit in result.hits] == [(1, 4.5), (2, 14.5)]

    def test_a_formation_navigates_along_the_path_that_a_query_gives(self, client, arena):
        wall = {"id": 1, "segment": {"a": {"x": -9, "y": 5}, "b": {"x": 19, "y": 5}}}
        goal = {"x": 5, "y": 10}
        move = {
            "ids": [1, 2],
            "destination": {"position": goal, "speed": 5, "navigate": True},
            "formation": {"shape": v1.FORMATION_SHAPE_LINE, "facing": {"y": 1}, "spacing": 2},
        }
        client.submit(world="arena", batch=batch({"put_obstacle": wall}, {"move": move}))
        client.step(world="arena", ticks=300)
        places = sorted((a.position.x, a.position.y) for a in client.list_agents(world="arena"))
        assert places == [pytest.approx(place, abs=0.2) for place in [(4, 10), (6, 10)]]
        query = {"path": {"start": {}, "goal": goal, "radius": 0.5}}
        (result,) = client.query(world="arena", batch={"queries": [query]}).results
        assert result.path.reached
        assert min(point.x for point in result.path.points) < -9

    def test_a_repeated_step_with_its_expected_tick_steps_once(self, client, arena):
        ticks = [client.step(world="arena", ticks=3, expected_tick=0).tick for _ in range(2)]
        assert ticks == [3, 3]

    def test_flocks_are_listed(self, client, arena):
        flock = v1.Flock(id=7, neighbor_radius=3, speed=2)
        client.submit(world="arena", batch=batch({"put_flock": flock}))
        client.step(world="arena", ticks=1)
        assert client.list_flocks(world="arena") == [flock]

    def test_a_script_gives_the_hash_that_throng_run_gives(self, client, tmp_path):
        scenario = churn(seed=1, ticks=40)
        file = tmp_path / "churn.json"
        file.write_text(MessageToJson(scenario))
        client.create_world(world="w", config=scenario.world)
        client.join(world="w")
        for entry in scenario.script:
            client.ask(commands=batch(*entry.commands))
            stepped = client.step(world="w", ticks=1, include_hash=True)
        assert stepped.hash == json.loads(run(BIN / "throng", "run", file))["hash"]

    def test_each_call_about_a_world_names_it_in_a_header(self, driver, cleanup):
        class Echo(grpc.GenericRpcHandler):
            def service(self, details):
                world = dict(details.invocation_metadata).get("x-throng-world")
                return grpc.stream_stream_rpc_method_handler(
                    lambda _, context: context.abort(grpc.StatusCode.ABORTED, f"for {world}")
                )

        mock = grpc.server(ThreadPoolExecutor(1), [Echo()])
        port = mock.add_insecure_port("127.0.0.1:0")
        mock.start()
        cleanup.callback(mock.stop, None)
        driver.connect(f"127.0.0.1:{port}")
        for name in {*CALLS, "join"} - {"get_server_info", "list_worlds", "travel"}:
            with pytest.raises(ClientError, match=r"^ABORTED: for arena$"):
                getattr(driver, name)(world="arena")
        # Its first call asks whether the destination is there.
        with pytest.raises(ClientError, match=r"^ABORTED: .*for crypt$"):
            driver.travel(world="arena", batch={"travel": {"depart": {"world": "crypt"}}})


@pytest.fixture(scope="module")
def scenario():
    """Over 1 MiB, and so is its script's one entry."""
    route = {"position": {"x": 1}, "speed": 1, "waypoints": [{"x": 1, "y": 1}] * 256}
    orders = [{"update": {"id": n, "destination": route}} for n in range(1, 400)]
    return v1.Scenario(
        world={**MANUAL, "diagnostics": True},
        agents=crowd(15_000),
        script=[{"tick": 0, "commands": orders}],
    )


class TestSize:
    """The server takes no message over 4 MiB by default. Here it takes none over 1 MiB."""

    @pytest.fixture
    def server(self, serve):
        return serve("--max-message-bytes", 1 << 20)

    def test_a_scenario_and_its_snapshot_travel_in_parts(self, client, direct, scenario):
        assert client.load_scenario(world="a", part=scenario).world.agent_count == 15_000
        stepped = client.step(world="a", ticks=1, include_hash=True)
        assert [len(a.destination.waypoints) for a in direct.list_agents("a", [399, 400])] == [
            256,
            0,
        ]
        snapshot = client.export_snapshot(world="a")
        assert min(scenario.ByteSize(), len(snapshot)) > 1 << 20
        client.import_snapshot(world="b", data=snapshot)
        assert client.get_world(world="b", include_hash=True).hash == stepped.hash

    def test_ground_that_is_too_large_for_a_message_is_cut(self, client, tmp_path):
        area = v1.Area(id=3, polygon={"points": [{}, {"x": 9}, {"y": 9}]}, cost=2)
        link = v1.Link(id=4, start={"x": 4, "y": 1, "z": 1}, end={"x": 8, "y": 1, "z": 2})
        level = v1.Scenario(world=MANUAL, ground=[hillside(140)], areas=[area], links=[link])
        assert level.ByteSize() > 1 << 20
        client.load_scenario(world="w", part=level)
        file = tmp_path / "level.json"
        file.write_text(MessageToJson(level))
        offline = json.loads(run(BIN / "throng", "run", file))
        assert client.get_world(world="w", include_hash=True).hash == offline["hash"]
        assert sum(len(piece.triangles) for piece in client.list_ground(world="w")) == 6 * 140**2
        assert [(each.id, each.cost) for each in client.list_areas(world="w")] == [(3, 2)]
        assert [each.end for each in client.list_links(world="w")] == [link.end]

    def test_an_upload_that_is_refused_says_why(self, client, arena, scenario):
        with pytest.raises(ClientError, match=r"^ALREADY_EXISTS: .*arena"):
            client.load_scenario(world="arena", part=scenario)

    @pytest.mark.sessions
    def test_chunks_and_pages_are_joined(self, client, direct, scenario):
        direct.load_scenario("a", scenario)
        ids = [each.id for each in scenario.agents]
        view = {"columns": EVERY_COLUMN}
        frame = client.watch(world="a", view=view)
        assert frame.ByteSize() > 1 << 20
        assert frame.agents.ids == ids
        client.join(world="a", view=view)
        assert client.next_frame().mirror.agents == frame.agents
        assert [each.id for each in client.list_agents(world="a")] == ids
        some = ids[:4100]
        assert [each.id for each in client.list_agents(world="a", ids=[*some, 10**9])] == some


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
            client.send(commands=batch(spawn(n + 1, 2 * n), tick=10**7))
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


@pytest.mark.sessions
class TestReconnecting:
    def test_it_resumes_with_the_events_that_it_missed(self, joined, direct, relay):
        relay.go_down()
        play(direct, teleport(2, 0.9))
        play(direct, despawn(2), spawn(3, 20))
        relay.come_up()
        seen = joined.next_frame()
        frame, mirror, reconnects = seen
        assert (frame.first, frame.sequence, reconnects) == (True, 2, 1)
        assert events([seen]) == [(1, ENTER, 1, 2), (2, EXIT, 1, 2)]
        assert (mirror.entered, mirror.left, mirror.despawned) == ([3], [], [2])

    def test_a_new_session_resumes_where_it_is_told(self, client, arena, direct):
        play(direct, teleport(2, 0.9))
        play(direct, teleport(2, 10))
        resume = {"epoch": direct.get_world("arena").epoch, "after_tick": 1}
        client.join(world="arena", resume=resume)
        assert events([client.next_frame()]) == [(2, EXIT, 1, 2)]
        assert len(client.watch(world="arena", resume=resume).events) == 1

    def test_it_keeps_the_last_view_that_the_server_took(self, joined, direct, relay):
        joined.ask(view={"circle": {"center": {}, "radius": 3}})
        with pytest.raises(ClientError, match=r"^INVALID_ARGUMENT: .*frame_rate"):
            joined.ask(view={"frame_rate": -1})
        relay.cut()
        assert joined.frames_to(direct.step("arena").tick)[-1].mirror.agents.ids == [1]
        shown_from = joined.ask(view={}).sequence
        frame = joined.next_frame().frame
        assert (frame.sequence, frame.agents.ids) == (shown_from, [1, 2])

    def test_batches_whose_answers_were_lost_apply_once_and_in_order(self, joined, direct, relay):
        relay.drop_replies()
        for n in range(600):
            joined.send(commands=batch(spawn(10 + n, 2 * n, 5), teleport(2, 10 + n)))
        step_until_agents(direct, 2 + 256)
        relay.cut()
        # A world remembers 256, so no more than that may have gone out.
        assert [joined.answer().duplicate for _ in range(600)] == [True] * 256 + [False] * 344
        direct.step("arena")
        assert direct.get_world("arena").agent_count == 602
        assert direct.list_agents("arena", [2])[0].position.x == 609

    def test_a_batch_keeps_its_own_client_id(self, joined, direct):
        mine = batch(spawn(3, 20), client_id="mine", sequence=5)
        direct.submit("arena", mine)
        assert joined.ask(commands=mine).duplicate

    def test_it_fails_rather_than_skip_events(self, joined, direct, relay):
        relay.go_down()
        play(direct, teleport(2, 0.9))
        direct.step("arena", 2000)
        relay.come_up()
        with pytest.raises(ClientError, match=r"^OUT_OF_RANGE"):
            joined.next_frame()

    def test_it_starts_afresh_after_a_gap_if_asked_to(self, client, arena, direct, relay):
        client.join(world="arena", start_afresh=True)
        client.next_frame()
        relay.go_down()
        play(direct, teleport(2, 0.9))
        direct.step("arena", 2000)
        relay.come_up()
        frame, mirror, _ = client.next_frame()
        assert (frame.first, frame.events_after, mirror.entered) == (True, 2001, [])

    def test_in_a_new_epoch_every_agent_is_another(self, client, arena, direct, relay):
        client.join(world="arena", start_afresh=True)
        client.next_frame()
        relay.go_down()
        direct.delete_world("arena")
        direct.load_scenario("arena", v1.Scenario(world=MANUAL, agents=[agent(2), agent(3, 5)]))
        relay.come_up()
        mirror = client.next_frame().mirror
        assert (mirror.despawned, mirror.entered) == ([1, 2], [2, 3])

    def test_it_gives_up_in_the_end_and_answers_what_is_waiting(self, client, arena, relay):
        client.join(world="arena", reconnect_ms=100)
        client.next_frame()
        relay.go_down()
        client.send(commands=batch(despawn(1)))
        for wait in client.next_frame, client.answer, lambda: client.ask(view={}):
            with pytest.raises(ClientError, match=r"^UNAVAILABLE"):
                wait()

    def test_it_notices_a_connection_that_has_gone_silent(self, driver, arena, direct, relay):
        driver.connect(relay.address, keepalive_ms=1000)
        driver.join(world="arena")
        driver.next_frame()
        relay.freeze()
        direct.step("arena")
        frame, _, reconnects = driver.next_frame()
        assert (frame.tick, reconnects) == (1, 1)


class TestErrors:
    BAD_RADIUS = r"^INVALID_ARGUMENT: commands\[0\].spawn: radius is -1, but must be from 0.001 to"

    def test_a_call_raises_the_servers_own_message(self, client, arena):
        with pytest.raises(ClientError, match=self.BAD_RADIUS):
            client.submit(world="arena", batch=batch(spawn(3, radius=-1)))

    @pytest.mark.sessions
    def test_a_session_goes_on_after_a_bad_request(self, joined):
        with pytest.raises(ClientError, match=self.BAD_RADIUS):
            joined.ask(commands=batch(spawn(3, radius=-1)))
        assert [skipped.id for skipped in joined.ask(commands=batch(despawn(9))).skipped] == [9]

    @pytest.mark.parametrize("call", ["get_world", "export_snapshot", "watch", "join"])
    def test_a_missing_world_is_not_found(self, client, call):
        with pytest.raises(ClientError, match=r"^NOT_FOUND: .*nowhere"):
            getattr(client, call)(world="nowhere")

    def test_a_name_that_cannot_be_a_header_is_still_the_servers_to_refuse(self, client):
        with pytest.raises(ClientError, match=r"^INVALID_ARGUMENT: .*letter"):
            client.create_world(world="wörld\n")

    @pytest.mark.sessions
    def test_a_session_ends_when_its_world_is_deleted(self, joined, direct):
        direct.delete_world("arena")
        with pytest.raises(ClientError, match=r"^NOT_FOUND"):
            joined.next_frame()

    @pytest.mark.parametrize("call", ["get_world", "join"])
    def test_a_server_that_cannot_be_reached_is_named(self, client, relay, call):
        relay.go_down()
        with pytest.raises(ClientError, match=f"^UNAVAILABLE: cannot reach .*{relay.address}"):
            getattr(client, call)(world="arena")

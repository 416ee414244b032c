"""Single calls, and those that are too large for one message. Each test runs for each client."""

import json
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from google.protobuf.json_format import MessageToJson

from throng import v1

from arena import RAY
from driver import CALLS, ClientError
from programs import BIN, run
from scenes import (
    EVERY_COLUMN,
    MANUAL,
    batch,
    churn,
    crowd,
    hillside,
)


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

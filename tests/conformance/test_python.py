"""What the Python clients promise beyond the list, against a real server."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from throng import Client, ThrongError, aio, v1

from name_server import NameServer
from relay import Relay
from scenes import MANUAL, spawn


@pytest.fixture(autouse=True)
def _world(direct):
    direct.create_world("w", MANUAL)


def test_the_first_call_after_an_outage_gets_through(relay):
    with Client(relay.address) as client:
        relay.go_down()
        with pytest.raises(ThrongError, match="UNAVAILABLE"):
            client.get_world("w")
        relay.come_up()
        assert client.get_world("w").name == "w"


def test_a_session_follows_its_server_to_a_new_address(server, direct, relay, cleanup, monkeypatch):
    monkeypatch.setenv("no_grpc_proxy", "throng.test")
    names = NameServer("127.0.0.1")
    cleanup.callback(names.close)
    cleanup.callback(Relay(server.address, "127.0.0.2", relay.port).close)

    async def play():
        async with aio.Client(names.target(relay.port)) as client:
            session = await client.join("w")
            await session.next_frame()
            names.host = "127.0.0.2"
            relay.go_down()
            direct.step("w")
            # Left to itself, gRPC would look the name up again after 30 seconds.
            return await asyncio.wait_for(session.next_frame(), 20)

    assert asyncio.run(play()).tick == 1


def test_a_call_that_is_not_answered_times_out(relay):
    with Client(relay.address, timeout=1) as client:
        client.get_world("w")
        relay.freeze()
        for call in client.get_world, client.join:
            with pytest.raises(ThrongError) as raised:
                call("w")
            assert raised.value.code == grpc.StatusCode.DEADLINE_EXCEEDED


def test_any_unary_rpc_can_be_called(direct):
    page = direct.call(v1.ListWorldsRequest(page_size=1), v1.ListWorldsResponse)
    assert [world.name for world in page.worlds] == ["w"]


def test_no_ids_means_no_agents(direct):
    direct.submit("w", [spawn(1)])
    direct.step("w")
    assert (len(direct.list_agents("w")), direct.list_agents("w", [])) == (1, [])


def test_many_threads_share_a_session(direct):
    with direct.join("w") as session, ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda n: session.submit([spawn(n, 2 * n)]), range(1, 1001))
        assert not any(answer.result().duplicate for answer in list(answers))
    direct.step("w")
    assert direct.get_world("w").agent_count == 1000


def test_closing_the_client_ends_a_loop_over_its_session_and_the_sessions_thread(server):
    client = Client(server.address)
    before = set(threading.enumerate())
    session = client.join("w")
    (thread,) = (t for t in set(threading.enumerate()) - before if t.name == "throng-session")
    assert session.next_frame().first
    assert session.next_frame(timeout=0) is None
    with ThreadPoolExecutor(1) as pool:
        frames = pool.submit(list, session)
        client.close()
        assert frames.result() == []
    thread.join(timeout=60)
    assert not thread.is_alive()


def test_a_token_function_that_fails_fails_the_join(server):
    def token():
        raise LookupError("the vault is sealed")

    with Client(server.address, token=token) as client, pytest.raises(LookupError, match="sealed"):
        client.join("w")


def test_cancelling_an_await_loses_nothing_and_closing_leaves_no_task(server):
    async def token():
        return ""

    async def play():
        async with aio.Client(server.address, token=token) as client:
            session = await client.join("w")
            await session.next_frame()
            session.submit([spawn(1)]).cancel()
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(session.next_frame(), 0.01)
            await session.submit([spawn(2, 5)])
            await client.step("w")
            seen = []
            async for frame in session:
                seen += frame.agents.ids
                await session.close()
        running = {task.get_coro().__qualname__ for task in asyncio.all_tasks()}
        return seen, running & {"Session._run", "_write"}

    assert asyncio.run(play()) == ([1, 2], set())


def test_a_scenario_may_be_a_dict_of_fields_or_of_a_file(direct):
    agent = {"position": {}, "radius": 0.5}
    assert direct.load_scenario("a", {"agents": [v1.Agent(id=1, **agent)]}).world.agent_count == 1
    assert direct.load_scenario("b", {"agents": [{"id": "7", **agent}]}).world.agent_count == 1


def test_scheduled_batches_are_listed_and_cancelled(direct):
    for tick in 5, 9:
        direct.submit("w", v1.CommandBatch(tick=tick))
    assert direct.cancel_scheduled("w", {"last_tick": 5}) == 1
    assert [batch.tick for batch in direct.list_scheduled("w")] == [9]


def test_a_session_outlasts_a_token_function_that_raises(relay):
    failures = []

    def token():
        if failures:
            raise failures.pop()
        return ""

    with Client(relay.address, token=token) as client, client.join("w") as session:
        session.next_frame()
        failures += [OSError("the login service is down")] * 2
        relay.cut()
        session.next_frame()
        assert (failures, session.reconnects) == ([], 1)


def test_heartbeats_tell_of_a_silent_server_before_pings_do(relay):
    async def wait_in_asyncio():
        async with aio.Client(relay.address) as client:
            client._link.heartbeat = 0.2
            session = await client.join("w", reconnect_for=0)
            await session.next_frame()
            relay.freeze()
            await session.next_frame()

    with Client(relay.address) as client:
        client._link.heartbeat = 0.2
        frames = client.watch("w")
        next(frames)
        with pytest.raises(ThrongError, match="heartbeats"):
            asyncio.run(wait_in_asyncio())
        with pytest.raises(ThrongError, match="heartbeats"):
            next(frames)

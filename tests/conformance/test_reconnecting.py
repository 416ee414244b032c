"""What a session does when its connection breaks. Each test runs for each client."""

import time

import pytest

from throng import v1

from arena import ENTER, EXIT, events, play
from driver import ClientError
from programs import PATIENCE_SECONDS
from scenes import MANUAL, agent, batch, despawn, spawn, teleport


def step_until_agents(direct, count):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while direct.get_world("arena").agent_count < count:
        assert time.monotonic() < deadline
        direct.step("arena")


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

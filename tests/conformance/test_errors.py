"""How a refusal or an outage reaches the caller. Each test runs for each client."""

import pytest

from driver import ClientError
from scenes import batch, despawn, spawn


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

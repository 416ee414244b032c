"""TLS and tokens, against a server that demands them."""

import pytest

from throng import Client, ThrongError

from driver import ClientError
from keys import player_token, tls_flags, token
from scenes import MANUAL, batch, spawn


class TestTls:
    def test_a_session_runs_over_tls_with_a_token(self, driver, serve, keys):
        server = serve(*tls_flags(keys), "--token-secret-file", keys / "secret")
        driver.connect(server.address, ca=(keys / "ca.pem").read_bytes(), token=token(keys))
        driver.load_scenario(world="w", part={"world": MANUAL})
        driver.join(world="w")
        driver.ask(commands=batch(spawn(1)))
        tick = driver.step(world="w", ticks=1).tick
        assert driver.frames_to(tick)[-1].mirror.agents.ids == [1]

    def test_a_server_that_another_ca_signed_is_not_trusted(self, driver, serve, keys):
        driver.connect(serve(*tls_flags(keys)).address, ca=(keys / "stranger.pem").read_bytes())
        with pytest.raises(ClientError, match=r"(?i)^UNAVAILABLE: .*(certificate|handshake)"):
            driver.get_server_info()

    def test_mutual_tls_needs_the_client_certificate(self, driver, serve, keys):
        server = serve(*tls_flags(keys), "--tls-client-ca", keys / "ca.pem")
        ca, cert, key = ((keys / f).read_bytes() for f in ["ca.pem", "client.pem", "client.key"])
        driver.connect(server.address, ca=ca, cert=cert, key=key)
        assert driver.list_worlds() == []
        driver.connect(server.address, ca=ca)
        with pytest.raises(ClientError, match=r"^UNAVAILABLE"):
            driver.list_worlds()


class TestTokens:
    @pytest.fixture
    def server(self, serve, keys, driver):
        server = serve("--token-secret-file", keys / "secret")
        driver.connect(server.address, token=token(keys))
        driver.create_world(world="w", config=MANUAL)
        return server

    @pytest.fixture
    def token_file(self, tmp_path):
        return tmp_path / "token"

    @pytest.mark.parametrize("bad", ["", "not.a.jwt", "twö words"])
    def test_a_missing_or_bad_token_is_unauthenticated(self, driver, server, bad):
        driver.connect(server.address, token=bad)
        for call in driver.get_world, driver.load_scenario, driver.watch, driver.join:
            with pytest.raises(ClientError, match=r"^UNAUTHENTICATED: .*token"):
                call(world="w")

    def test_a_viewer_may_look_and_not_touch(self, driver, server, keys):
        driver.connect(server.address, token=token(keys, "viewer", "--worlds", "w"))
        driver.join(world="w")
        assert driver.next_frame().frame.first
        with pytest.raises(ClientError, match=r"^PERMISSION_DENIED"):
            driver.ask(commands=batch(spawn(1)))
        with pytest.raises(ClientError, match=r"^PERMISSION_DENIED"):
            driver.delete_world(world="w")

    def test_a_session_goes_on_with_a_new_token_when_its_own_expires(
        self, driver, server, keys, token_file
    ):
        token_file.write_text(token(keys, "admin", "--seconds", 4))
        driver.connect(server.address, token_file=token_file)
        driver.join(world="w", reconnect_ms=0)
        driver.next_frame()
        token_file.write_text(token(keys))
        sent = reconnects = 0
        while not reconnects:
            sent += 1
            driver.ask(commands=batch(spawn(sent, 2 * sent)))
            seen = driver.frames_to(driver.step(world="w", ticks=1).tick)
            _, mirror, reconnects = seen[-1]
        assert len(mirror.agents.ids) == sent

    def test_a_session_ends_when_its_only_token_expires(self, driver, server, keys, token_file):
        token_file.write_text(token(keys, "admin", "--seconds", 4))
        driver.connect(server.address, token_file=token_file)
        driver.join(world="w")
        driver.next_frame()
        with pytest.raises(ClientError, match=r"^UNAUTHENTICATED: .*expired"):
            driver.next_frame()


@pytest.mark.sessions
class TestPlayers:
    @pytest.fixture
    def server(self, serve, keys):
        return serve("--token-secret-file", keys / "secret")

    @pytest.fixture
    def direct(self, server, keys):
        with Client(server.address, token=token(keys)) as client:
            client.create_world("w", MANUAL)
            yield client

    def test_a_renewed_token_keeps_its_stream_and_opens_the_next(
        self, driver, relay, direct, server, keys
    ):
        driver.connect(relay.address)  # A browser can take seconds to start.
        brief = token(keys, "admin", "--seconds", 4)
        driver.connect(relay.address, token=brief)
        driver.join(world="w")
        assert driver.ask(renew={"token": token(keys)}).seconds_left > 60
        with (
            Client(server.address, token=brief) as other,
            pytest.raises(ThrongError, match="expired"),
        ):
            list(other.watch("w"))
        assert driver.frames_to(direct.step("w").tick)[-1].reconnects == 0
        relay.cut()
        assert driver.frames_to(direct.step("w").tick)[-1].reconnects == 1

    def test_an_authority_hears_who_is_present_and_again_after_a_break(
        self, driver, relay, direct, server, keys
    ):
        def heard():
            presence = driver.next_frame().frame.presence
            return presence.reset, [(each.subject, each.present) for each in presence.changes]

        driver.connect(relay.address, token=token(keys, "authority", "--worlds", "w"))
        driver.join(world="w", presence=True)
        assert heard() == (True, [])
        with Client(server.address, token=player_token(keys)) as player:
            player.join("w", {"around": {"agent": 1, "radius": 5}})
            assert heard() == (False, [("ann", True)])
            relay.cut()
            assert heard() == (True, [("ann", True)])
        assert heard() == (False, [("ann", False)])

"""What a player's client must do over WebSocket, beyond the list's session cases."""

import pytest

from throng import Client, Tls, v1

from driver import ClientError
from keys import player_token, tls_flags, token
from scenes import MANUAL, agent, batch

pytestmark = pytest.mark.websocket_only

AROUND = {"around": {"agent": 1, "radius": 5}}
STEER = batch({"steer": {"ids": [1], "velocities": [2, 0]}})


@pytest.fixture
def server(serve, keys):
    return serve(*tls_flags(keys), "--token-secret-file", keys / "secret")


@pytest.fixture
def direct(server, keys):
    with Client(server.address, tls=Tls(ca=keys / "ca.pem"), token=token(keys)) as client:
        client.load_scenario("w", v1.Scenario(world=MANUAL, agents=[agent(1), agent(2, x=20)]))
        yield client


@pytest.fixture
def connect(driver, relay, keys, direct):
    def with_token(**token):
        driver.connect(relay.address, ca=(keys / "ca.pem").read_bytes(), secure=True, **token)
        return driver

    return with_token


def test_a_player_steers_over_tls_and_its_frames_name_its_inputs(connect, keys, direct):
    client = connect(token=player_token(keys))
    client.join(world="w", view=AROUND)
    client.ask(commands=STEER)
    client.ask(commands=STEER)
    frame, mirror, _ = client.frames_to(direct.step("w").tick)[-1]
    assert (frame.input_sequence, mirror.agents.ids) == (2, [1])
    assert mirror.agents.x[0] > 0


def test_a_certificate_of_an_unknown_authority_is_not_trusted(driver, relay, keys):
    driver.connect(relay.address, secure=True, token=player_token(keys))
    with pytest.raises(ClientError, match=r"(?i)^UNAVAILABLE: cannot reach .*certificate"):
        driver.join(world="w", view=AROUND)


@pytest.mark.parametrize("bad", ["", "not.a.jwt"])
def test_a_missing_or_bad_token_is_unauthenticated(connect, bad):
    with pytest.raises(ClientError, match=r"^UNAUTHENTICATED: .*token"):
        connect(token=bad).join(world="w", view=AROUND)


def test_a_session_goes_on_with_a_new_token_when_its_own_expires(connect, keys, tmp_path):
    file = tmp_path / "token"
    client = connect(token_file=file)
    file.write_text(player_token(keys, seconds=4))
    client.join(world="w", view=AROUND, reconnect_ms=0)
    client.next_frame()
    file.write_text(player_token(keys))
    assert client.next_frame().reconnects == 1


def test_a_kicked_player_is_told_why_and_stays_away(connect, keys, direct):
    client = connect(token=player_token(keys))
    client.join(world="w", view=AROUND)
    client.next_frame()
    assert direct.kick_player("w", {"subject": "ann", "reason": "idle"}).streams == 1
    with pytest.raises(ClientError, match=r"^PERMISSION_DENIED: the player was kicked: idle"):
        client.next_frame()


@pytest.mark.engines_only
def test_only_a_page_is_held_to_the_allowed_origins(driver, language, serve):
    driver.connect(serve(origins="https://game.example").websocket_address)
    outcome = "^UNAVAILABLE: .*--websocket-origins" if language == "browser" else "^NOT_FOUND"
    with pytest.raises(ClientError, match=outcome):
        driver.join(world="nowhere")


def test_a_server_that_cannot_be_reached_is_named(connect, relay):
    relay.go_down()
    with pytest.raises(ClientError, match=f"^UNAVAILABLE: cannot reach .*{relay.address}"):
        connect().join(world="w")


def test_a_missing_world_is_not_found(connect, keys):
    with pytest.raises(ClientError, match=r"^NOT_FOUND: .*nowhere"):
        connect(token=token(keys)).join(world="nowhere")


@pytest.mark.engines_only
def test_an_authority_kicks_on_its_stream(connect, keys, server):
    client = connect(token=token(keys, "authority", "--worlds", "w"))
    client.join(world="w")
    with Client(server.address, tls=Tls(ca=keys / "ca.pem"), token=player_token(keys)) as player:
        player.join("w", AROUND)
        assert client.ask(kick={"subject": "ann"}).streams == 1

"""Mistakes that are caught before anything is sent."""

import inspect
import pickle

import grpc
import pytest

from throng import Client, ThrongError, Tls, aio, v1


@pytest.fixture
def client(tmp_path):
    with Client(f"unix:{tmp_path}/unused") as client:
        yield client


def test_a_url_is_not_an_address():
    with pytest.raises(ValueError, match="HOST:PORT"):
        Client("http://127.0.0.1:0")


def test_tls_files_must_be_there_and_be_pem(tmp_path):
    with pytest.raises(ValueError, match="both cert and key"):
        Tls(cert=b"")
    with pytest.raises(FileNotFoundError, match=r"ca\.pem"):
        Tls(ca=tmp_path / "ca.pem").channel_credentials()
    (tmp_path / "ca.pem").write_text("hello")
    with pytest.raises(ValueError, match="ca holds no certificate"):
        Tls(ca=tmp_path / "ca.pem").channel_credentials()


def test_a_key_is_not_shown():
    assert "hush" not in repr(Tls(cert=b"cert", key=b"hush"))


@pytest.mark.parametrize("command", [{"despawn": {"id": 1}}, v1.Command()])
def test_one_command_is_not_a_list(client, command):
    with pytest.raises(TypeError, match="commands must be a list"):
        client.submit("w", command)


def test_a_misspelt_field_is_named(client):
    with pytest.raises(ValueError, match="radios"):
        client.submit("w", [{"spawn": {"radios": 1}}])


def test_a_call_needs_the_response_that_goes_with_its_request(client):
    with pytest.raises(TypeError, match="no RPC takes a StepRequest and returns a World"):
        client.call(v1.StepRequest(), v1.World)


def test_a_session_needs_a_window(client):
    with pytest.raises(ValueError, match="frame_window"):
        client.join("w", frame_window=0)


def test_an_error_can_cross_processes():
    error = pickle.loads(pickle.dumps(ThrongError(grpc.StatusCode.NOT_FOUND, "no such world")))
    assert str(error) == "NOT_FOUND: no such world"


def test_both_clients_have_the_same_methods_and_parameters():
    def methods(client_type):
        members = inspect.getmembers(client_type, inspect.isfunction)
        return {n: list(inspect.signature(m).parameters) for n, m in members if n[0] != "_"}

    assert methods(Client) == methods(aio.Client)
    assert methods(Client)["set_paused"] == ["self", "world", "paused"]

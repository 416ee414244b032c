from contextlib import ExitStack

import pytest

from throng import Client, v1

from driver import COMMANDS, ENGINE_COMMANDS, WEBSOCKET_COMMANDS, Driver
from keys import make_keys
from programs import Server
from relay import Relay
from scenes import MANUAL, agent


def pytest_generate_tests(metafunc):
    """A test runs for each gRPC client, unless a mark in pytest.ini says otherwise."""
    if "language" not in metafunc.fixturenames:
        return
    marked = {
        "sessions": COMMANDS | WEBSOCKET_COMMANDS,
        "websocket_only": WEBSOCKET_COMMANDS,
        "engines_only": ENGINE_COMMANDS,
    }
    marks = (mark.name for mark in metafunc.definition.iter_markers() if mark.name in marked)
    metafunc.parametrize("language", marked.get(next(marks, None), COMMANDS))


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    return make_keys(tmp_path_factory.mktemp("keys"))


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(cleanup):
    """Starts a server with the given flags, for this test alone."""

    def start(*flags, **options):
        server = Server(*flags, **options)
        cleanup.callback(server.stop)
        return server

    return start


@pytest.fixture
def server(serve):
    # A short history, so that a test can fall out of it.
    return serve("--max-history-ticks", 1000, "--threads", 1)


@pytest.fixture
def relay(server, cleanup, request):
    """It leads to the port that the client under test needs."""
    language = request.getfixturevalue("language") if "language" in request.fixturenames else None
    relay = Relay(server.websocket_address if language in WEBSOCKET_COMMANDS else server.address)
    cleanup.callback(relay.close)
    return relay


@pytest.fixture
def direct(server):
    """A line to the server that no fault touches, for setting a scene and checking on it."""
    with Client(server.address) as client:
        yield client


@pytest.fixture(scope="session")
def driver_for():
    """Gives a language's driver. Its process serves one test after another."""
    drivers = {}

    def running(language):
        if language not in drivers or not drivers[language].alive:
            drivers[language] = Driver(language)
        return drivers[language]

    yield running
    with ExitStack() as stack:
        for driver in drivers.values():
            stack.callback(driver.stop)


@pytest.fixture
def driver(language, driver_for):
    """The client under test, not yet connected."""
    return driver_for(language)


@pytest.fixture
def client(driver, driver_for, server, relay):
    """The client under test, connected through the relay."""
    driver.connect(relay.address)
    if driver.over_websocket:
        driver.caller = driver_for("cpp")
        driver.caller.connect(server.address)
    return driver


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

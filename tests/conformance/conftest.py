from contextlib import ExitStack

import pytest

from throng import Client

from driver import COMMANDS, Driver
from programs import Server
from relay import Relay


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(cleanup):
    """Starts a server with the given flags, for this test alone."""

    def start(*flags):
        server = Server(*flags)
        cleanup.callback(server.stop)
        return server

    return start


@pytest.fixture
def server(serve):
    # A short history, so that a test can fall out of it.
    return serve("--max-history-ticks", 1000, "--threads", 1)


@pytest.fixture
def relay(server, cleanup):
    relay = Relay(server.address)
    cleanup.callback(relay.close)
    return relay


@pytest.fixture
def direct(server):
    """A line to the server that no fault touches, for setting a scene and checking on it."""
    with Client(server.address) as client:
        yield client


@pytest.fixture(scope="session")
def running_drivers():
    drivers = {}
    yield drivers
    with ExitStack() as stack:
        for driver in drivers.values():
            stack.callback(driver.stop)


@pytest.fixture(params=COMMANDS)
def language(request):
    return request.param


@pytest.fixture
def driver(language, running_drivers):
    """The client under test, not yet connected. Its process serves one test after another."""
    if language not in running_drivers or not running_drivers[language].alive:
        running_drivers[language] = Driver(language)
    return running_drivers[language]


@pytest.fixture
def client(driver, relay):
    """The client under test, connected through the relay."""
    driver.connect(relay.address)
    return driver

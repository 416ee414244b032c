"""Works a client in another process, so that one list of tests serves every language.

A driver reads a line and answers with a line. Each is a name and then words in base64, with one
space before each word. A request names an operation. An answer names a gRPC code, and holds the
results if that is OK, or else the message. Messages are in their binary form.

| operation          | takes                                    | gives                          |
| ------------------ | ---------------------------------------- | ------------------------------ |
| connect            | address, keepalive in ms, and, each of   |                                |
|                    | which may be empty: CA, certificate,     |                                |
|                    | key, token, a file to reread for tokens  |                                |
| each name in CALLS | that call's request                      | what the client's method gives |
| join               | Open, ms to reconnect for, start afresh  |                                |
| send               | JoinRequest                              |                                |
| answer             |                                          | the oldest send's result       |
| next_frame         |                                          | Frame, the mirror as a Frame,  |
|                    |                                          | the count of reconnects        |
| leave              |                                          |                                |
| play               | agent, radius, whether time is simulated |                                |
| render             | seconds, the input's x and y, and when   | what to draw as JSON, and when |
|                    | simulated, seconds and each JoinResponse | simulated, each JoinRequest    |

A client that speaks WebSocket gets a URL as the address, and needs none of CALLS. Only the clients
for engines need the last two operations.
"""

import json
import os
import select
import shutil
import subprocess
import sys
from base64 import b64decode, b64encode
from collections import deque
from functools import partial
from pathlib import Path
from typing import NamedTuple

from throng import v1

from programs import BIN, PATIENCE_SECONDS, PYTHON_PATH, ROOT

_DRIVERS = Path(__file__).parent / "drivers"
_CPP = "throng_conformance_driver"
COMMANDS = {
    "cpp": [BIN / _CPP if (BIN / _CPP).exists() else ROOT / "build/bin" / _CPP],
    "python": [sys.executable, _DRIVERS / "python_driver.py", "blocking"],
    "asyncio": [sys.executable, _DRIVERS / "python_driver.py", "asyncio"],
    "typescript": ["node", _DRIVERS / "typescript_driver.mjs"],
}
_CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or "chromium"
ENGINE_COMMANDS = {
    "browser": ["node", _DRIVERS / "browser_driver.mjs", _CHROMIUM],
    "csharp": [
        os.environ.get("DOTNET", "dotnet"),
        ROOT / "build/dotnet/bin/Driver/debug/Driver.dll",
    ],
}
WEBSOCKET_COMMANDS = ENGINE_COMMANDS | {"cpp-websocket": COMMANDS["cpp"]}


def _one(message_type):
    return lambda words: message_type.FromString(*words)


def _many(message_type):
    return lambda words: [message_type.FromString(word) for word in words]


CALLS = {
    "get_server_info": (v1.GetServerInfoRequest, _one(v1.GetServerInfoResponse)),
    "create_world": (v1.CreateWorldRequest, _one(v1.CreateWorldResponse)),
    "load_scenario": (v1.LoadScenarioRequest, _one(v1.LoadScenarioResponse)),
    "get_world": (v1.GetWorldRequest, _one(v1.World)),
    "list_worlds": (v1.ListWorldsRequest, _many(v1.World)),
    "set_paused": (v1.UpdateWorldRequest, _one(v1.World)),
    "delete_world": (v1.DeleteWorldRequest, lambda words: None),
    "clone_world": (v1.CloneWorldRequest, _one(v1.World)),
    "travel": (v1.SubmitRequest, lambda words: None),  # Of the batch, only `travel.depart`.
    "list_departures": (v1.ListDeparturesRequest, _many(v1.Departure)),
    "export_snapshot": (v1.ExportSnapshotRequest, b"".join),
    "import_snapshot": (v1.ImportSnapshotRequest, _one(v1.World)),
    "submit": (v1.SubmitRequest, _one(v1.CommandResult)),
    "query": (v1.QueryRequest, _one(v1.QueryBatchResult)),
    "step": (v1.StepRequest, _one(v1.StepResponse)),
    "list_agents": (v1.ListAgentsRequest, _many(v1.Agent)),
    "list_flocks": (v1.ListFlocksRequest, _many(v1.Flock)),
    "list_areas": (v1.ListAreasRequest, _many(v1.Area)),
    "list_links": (v1.ListLinksRequest, _many(v1.Link)),
    "list_ground": (v1.ListGroundRequest, _many(v1.GroundPiece)),
    "watch": (v1.WatchRequest, _one(v1.Frame)),  # The first frame alone.
}
_ANSWERS = {
    "commands": v1.CommandResult,
    "queries": v1.QueryBatchResult,
    "view": v1.ViewResult,
    "renew": v1.RenewResult,
    "kick": v1.KickResult,
}


class ClientError(Exception):
    """What the client raised, as "CODE: message"."""


class Seen(NamedTuple):
    frame: v1.Frame
    mirror: v1.Frame
    reconnects: int


class Driver:
    """Each name in CALLS is a method too, which takes the fields of its request."""

    def __init__(self, language: str) -> None:
        self._process = subprocess.Popen(
            (COMMANDS | WEBSOCKET_COMMANDS)[language],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | PYTHON_PATH,
        )
        self._awaited = deque()
        self.over_websocket = language in WEBSOCKET_COMMANDS
        self.caller = self  # Who makes the CALLS.

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        """A client that has been closed must let its program end."""
        was_alive = self.alive
        try:
            self._process.communicate(timeout=PATIENCE_SECONDS)
        finally:
            self._process.kill()
        assert not was_alive or self._process.returncode == 0

    def connect(
        self,
        address,
        *,
        keepalive_ms=20_000,
        ca="",
        cert="",
        key="",
        token="",
        token_file="",
        secure=False,
    ) -> None:
        if self.over_websocket:
            address = f"{'wss' if secure else 'ws'}://{address}"
        self._ask("connect", address, keepalive_ms, ca, cert, key, token, token_file)

    def __getattr__(self, operation):
        if operation not in CALLS:
            raise AttributeError(operation)
        return partial(self.caller._call, operation)

    def join(self, *, reconnect_ms=30_000, start_afresh=False, frame_window=2, **fields) -> None:
        self._awaited.clear()
        opening = v1.Open(frame_window=frame_window, **fields)
        self._ask("join", opening.SerializeToString(), reconnect_ms, int(start_afresh))

    def send(self, **request) -> None:
        """Takes one of the kinds in _ANSWERS, and does not wait."""
        (kind,) = request
        self._awaited.append(_ANSWERS[kind])
        self._ask("send", v1.JoinRequest(**request).SerializeToString())

    def answer(self):
        return self._awaited.popleft().FromString(*self._ask("answer"))

    def ask(self, **request):
        self.send(**request)
        return self.answer()

    def next_frame(self) -> Seen:
        frame, mirror, reconnects = self._ask("next_frame")
        return Seen(v1.Frame.FromString(frame), v1.Frame.FromString(mirror), int(reconnects))

    def frames_to(self, tick: int) -> list[Seen]:
        seen = [self.next_frame()]
        while seen[-1].frame.tick < tick:
            seen.append(self.next_frame())
        return seen

    def leave(self) -> None:
        self._ask("leave")

    def play(self, agent: int, radius: float, simulated: bool) -> None:
        self._ask("play", agent, radius, int(simulated))

    def respawn(self, agent: int, radius: float) -> None:
        """Gives the game a new predictor and a new interpolator."""
        self._ask("respawn", agent, radius)

    def render(self, seconds, velocity, responses) -> tuple[dict, list[v1.JoinRequest]]:
        arrived = (word for at, each in responses for word in (at, each.SerializeToString()))
        picture, *requests = self._ask("render", seconds, *velocity, *arrived)
        return json.loads(picture), _many(v1.JoinRequest)(requests)

    def _call(self, operation, **fields):
        request_type, parse = CALLS[operation]
        return parse(self._ask(operation, request_type(**fields).SerializeToString()))

    def _ask(self, operation, *words) -> list[bytes]:
        encoded = (b64encode(w if isinstance(w, bytes) else str(w).encode()) for w in words)
        self._process.stdin.write(b" ".join([operation.encode(), *encoded]) + b"\n")
        self._process.stdin.flush()
        if not select.select([self._process.stdout], [], [], PATIENCE_SECONDS)[0]:
            self._process.kill()
            self._process.wait()
        line = self._process.stdout.readline()
        assert line, f"the driver died or hung in {operation}"
        code, *encoded = line.rstrip(b"\n").split(b" ")
        results = [b64decode(word) for word in encoded]
        if code != b"OK":
            raise ClientError(f"{code.decode()}: {results[0].decode()}")
        return results

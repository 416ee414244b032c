"""The programs in docs/clients.md and docs/players.md."""

import re

from throng import v1

from programs import ROOT
from scenes import agent

_DEFAULT = "127.0.0.1:50051"


def blocks(language: str, name: str = "clients") -> list[str]:
    page = (ROOT / f"docs/{name}.md").read_text()
    return re.findall(f"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def snippets(language: str, address: str) -> list[str]:
    """The blocks that call a server, in order, aimed at `address` in place of the default one."""
    return [code.replace(_DEFAULT, address) for code in blocks(language) if _DEFAULT in code]


def game(language: str, server, direct) -> str:
    """A player's program, and its world: agent 7 stops at x = 1.6 if it walks to the right."""
    wall = {"id": 1, "segment": {"a": {"x": 2, "y": -5}, "b": {"x": 2, "y": 5}}}
    player = agent(7, radius=0.4, direct_control=True, immediate_velocity=True)
    direct.load_scenario("town", v1.Scenario(agents=[player], obstacles=[wall]))
    (code,) = blocks(language, "players")
    return code.replace("127.0.0.1:8081", server.websocket_address)


def arrival(output: str) -> list[float]:
    """Where the first program of a language says that its agent arrived."""
    assert output.startswith("arrived at")
    return [float(number) for number in re.findall(r"-?[\d.]+", output)]

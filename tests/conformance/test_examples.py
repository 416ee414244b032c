"""Runs the examples, and the programs in docs/clients.md as they are written."""

import os
import re
import sys

import pytest

from programs import PYTHON_PATH, ROOT, run
from snippets import arrival, snippets


def test_go_moves_a_crowd_on_generated_stubs_alone(server, direct):
    (commands,) = snippets("sh", server.address)
    debian_first = {"PATH": f"/usr/bin:{os.environ['PATH']}"}
    output = run("bash", "-ec", commands, env=debian_first, cwd=ROOT, timeout=600)
    x, y = re.fullmatch(r"25 agents arrived; agent 1 stands at \((.*), (.*)\)\n", output).groups()
    assert (float(x), float(y)) == pytest.approx((10, 2), abs=4)
    assert direct.list_worlds() == []


def test_the_skirmish_is_won_by_the_larger_army_the_same_way_each_time(server):
    example = ROOT / "clients/python/examples/skirmish.py"
    first, second = (run(sys.executable, example, server.address, env=PYTHON_PATH) for _ in "12")
    assert re.fullmatch(r"[1-9]\d* red and 0 blue stand at tick \d+, hash [0-9a-f]{16}\n", first)
    assert first == second


def test_the_shot_in_the_zone_hits_only_with_lag_compensation(server):
    output = run("node", ROOT / "clients/typescript/examples/dist/zone.js", server.address)
    assert re.search(r"the player sees \d\d of 202 agents", output)
    assert "the shot hits; at the newest, it misses" in output


def test_the_python_in_the_docs_runs(server):
    blocking, asynchronous = (
        run(sys.executable, "-c", code, env=PYTHON_PATH)
        for code in snippets("python", server.address)
    )
    assert arrival(blocking) == pytest.approx([5, 0], abs=0.1)
    assert asynchronous.startswith("hit agent 1")


def test_the_typescript_in_the_docs_runs(server):
    (code,) = snippets("ts", server.address)
    output = run("node", "--input-type=module", input=code, cwd=ROOT / "clients/typescript")
    assert arrival(output) == pytest.approx([5, 0], abs=0.1)

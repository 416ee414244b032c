"""Runs the examples, and the programs in docs/clients.md as they are written."""

import json
import os
import re
import runpy
import sys

import pytest
from google.protobuf.json_format import ParseDict

from throng import Client, v1

from programs import BIN, PYTHON_PATH, ROOT, run
from snippets import arrival, game, snippets


def test_go_moves_a_crowd_on_generated_stubs_alone(server, direct):
    (commands,) = snippets("sh", server.address)
    debian_first = {"PATH": f"/usr/bin:{os.environ['PATH']}"}
    output = run("bash", "-ec", commands, env=debian_first, cwd=ROOT, timeout=600)
    x, y = re.fullmatch(r"25 agents arrived; agent 1 stands at \((.*), (.*)\)\n", output).groups()
    assert (float(x), float(y)) == pytest.approx((10, 2), abs=4)
    assert direct.list_worlds() == []


class Referee(Client):
    """Counts the orders that are sent, and asks the server whose target has changed."""

    def __init__(self, address):
        super().__init__(address)
        self.targets, self.changes, self.orders = {}, 0, 0

    def join(self, *args, **options):
        session = super().join(*args, **options)
        submit = session.submit

        def counted(commands):
            self.orders += sum(not command.HasField("despawn") for command in commands)
            return submit(commands)

        session.submit = counted
        return session

    def step(self, world, ticks):
        stepped = super().step(world, ticks)
        now = {each.id: each.pursue.agent for each in self.list_agents(world)}
        self.changes += sum(target not in (0, self.targets.get(n)) for n, target in now.items())
        self.targets = now
        return stepped


def test_the_skirmish_takes_one_order_for_each_new_target_and_ends_the_same_way_each_time(
    server, capsys, monkeypatch
):
    example = ROOT / "clients/python/examples/skirmish.py"
    monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)
    output = run(sys.executable, example, server.address, env=PYTHON_PATH)
    ending = r"(\d+) red and (\d+) blue stand at tick \d+, after (\d+) orders; hash [0-9a-f]{16}\n"
    red, blue, orders = map(int, re.fullmatch(ending, output).groups())
    assert min(red, blue) == 0
    assert max(red, blue) < 200
    with Referee(server.address) as referee:
        runpy.run_path(str(example))["main"](referee)
    assert capsys.readouterr().out == output
    assert referee.orders == referee.changes == orders


def test_the_recipes_of_the_rts_guide_apply_and_find_their_targets(direct):
    direct.create_world("w", {"manual_step": True})
    guide = (ROOT / "docs/rts.md").read_text()
    recipes = re.findall(r"^```json\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)
    found = []
    for recipe in map(json.loads, recipes):
        if recipe[0].keys() <= set(v1.Query.DESCRIPTOR.fields_by_name):
            (result,) = direct.query("w", [ParseDict(each, v1.Query()) for each in recipe]).results
            found.append([*result.enemies.ids, *(hit.agent for hit in result.hits)])
        else:
            outcome = direct.submit("w", [ParseDict(each, v1.Command()) for each in recipe])
            assert [*outcome.skipped, *outcome.warnings] == []
            direct.step("w")
    assert found == [[2], [2], [3]]


def test_the_recipes_of_the_mmo_guide_apply(direct):
    direct.create_world("w", {"manual_step": True})
    guide = (ROOT / "docs/mmo.md").read_text()
    recipes = re.findall(r"^```json\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)
    commands = [ParseDict(each, v1.Command()) for text in recipes for each in json.loads(text)]
    assert list(direct.submit("w", commands).skipped) == []
    direct.step("w")
    mob, player = direct.list_agents("w")
    assert (mob.wander.radius, player.pursue.agent, player.speed_scale) == (5, 1, 0.5)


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


def test_the_browser_game_in_the_docs_walks_up_to_a_wall(server, direct):
    page = """
        const fetchToken = () => "";
        const readKeys = () => ({ x: 4, y: 0 });
        const requestAnimationFrame = (render) => setTimeout(render, 16);
        function draw(id, { x, y }) {
          if (mirror.position(id).x < 1.59) return;
          console.log("arrived at", x.toFixed(2), y.toFixed(2));
          process.exit();
        }
    """
    node = ["node", "--experimental-websocket", "--input-type=module"]
    output = run(*node, input=page + game("ts", server, direct), cwd=ROOT / "clients/typescript")
    assert arrival(output) == pytest.approx([1.6, 0], abs=0.2)

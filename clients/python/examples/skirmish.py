"""An RTS fight: two armies of melee, archers and tanks attack-move into a town's square.

Run it with a server's address. It imports the map with `throngctl`, from PATH or from build/bin.
The world steps only when told, as in a lockstep game, so every run ends on the same tick with the
same hash. The game reads no position: it hears events, and sends one order for each new target.
"""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from throng import Client, v1

ROOT = Path(__file__).resolve().parents[3]
WORLD = "skirmish"
RED, BLUE = 1, 2  # Each is a team, and also a layer for the other's sensors to watch.
TICKS_IN_TURN = 3
TURNS_TO_RECONSIDER = 10  # This often, a unit that is not yet in range takes the nearest enemy.
SIGHT = 10

# In tiles. Each side has a company in each of three streets.
STREETS = 13.5, 31.5, 50.5
FRONTS = {RED: 16, BLUE: 80}
SQUARE = {"x": 48, "y": 32}


@dataclass(frozen=True)
class Kind:
    number: int
    health: int
    damage: int  # In each turn that it is in range.
    speed: float
    range: float
    body: dict[str, Any]


MELEE = Kind(1, health=120, damage=3, speed=3, range=0.2, body={"radius": 0.35})
ARCHER = Kind(2, health=60, damage=1, speed=2.6, range=6, body={"radius": 0.3})
TANK = Kind(
    3,
    health=900,
    damage=8,
    speed=2.2,
    range=3,
    body={"radius": 0.9, "mass": 20, "turn_rate": 1.5, "max_acceleration": 3},
)


@dataclass
class Unit:
    team: int
    kind: Kind
    health: int
    target: int = 0
    in_range: bool = False
    sensed: int = 0

    def march(self) -> dict[str, Any]:
        return {"position": SQUARE, "speed": self.kind.speed, "navigate": True}


def import_town() -> dict[str, Any]:
    throngctl = shutil.which("throngctl") or ROOT / "build/bin/throngctl"
    command = [throngctl, "import", ROOT / "docs/maps/town.tmx", "--scale", "0.0625"]
    town: dict[str, Any] = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    return town


def company(size: int) -> list[tuple[Kind, float, float]]:
    """Each unit's kind, how far it is behind the front, and how far to the side."""
    tanks = [(TANK, 0.0, 1.1), (TANK, 0.0, -1.1)]
    return tanks + [
        (MELEE if n < 40 else ARCHER, 2 + 0.9 * (n // 5), 0.9 * (n % 5 - 2))
        for n in range(size - 2)
    ]


class Battle:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.units: dict[int, Unit] = {}
        self.orders = 0

    def muster(self) -> list[v1.Command]:
        spawns = []
        for team, rear in (RED, -1), (BLUE, 1):
            for street, size in zip(STREETS, (66, 68, 66), strict=True):
                for kind, behind, aside in company(size):
                    number = len(self.units) + 1
                    unit = self.units[number] = Unit(team, kind, kind.health)
                    agent = v1.Agent(
                        id=number,
                        position={"x": FRONTS[team] + rear * behind, "y": street + aside},
                        heading=0 if team == RED else 3.14,
                        team=team,
                        layer=team,
                        kind=kind.number,
                        sensor={"radius": SIGHT, "layers": (RED | BLUE) ^ team},
                        destination=unit.march(),
                        **kind.body,
                    )
                    spawns.append(v1.Command(spawn=agent))
        return spawns

    def hear(self, event: v1.Event) -> None:
        unit = self.units.get(event.agent)
        if unit is None:
            return
        match event.kind:
            case v1.EVENT_KIND_SENSOR_ENTER:
                unit.sensed += 1
            case v1.EVENT_KIND_SENSOR_EXIT:
                unit.sensed -= 1
            case v1.EVENT_KIND_IN_RANGE:
                unit.in_range = True
            case v1.EVENT_KIND_OUT_OF_RANGE:
                unit.in_range = False
            case v1.EVENT_KIND_TARGET_LOST:  # It has gone back to its march by itself.
                unit.target = 0

    def strike(self) -> list[v1.Command]:
        for unit in self.units.values():
            if unit.in_range:
                self.units[unit.target].health -= unit.kind.damage
        dead = [number for number, unit in self.units.items() if unit.health <= 0]
        for number in dead:
            del self.units[number]
        return [v1.Command(despawn={"id": number}) for number in dead]

    def choose_targets(self, reconsider: bool) -> list[v1.Command]:
        seekers = [
            number
            for number, unit in self.units.items()
            if unit.sensed and not unit.in_range and (reconsider or not unit.target)
        ]
        nearest = {"agents": seekers, "max_distance": SIGHT, "in_sight": True}
        (answer,) = self.client.query(WORLD, [{"nearest_enemy": nearest}]).results
        orders = []
        for number, enemy in zip(seekers, answer.enemies.ids, strict=True):
            unit = self.units[number]
            if enemy == unit.target or enemy not in self.units:
                continue
            unit.target = enemy
            pursue = v1.Pursue(
                agent=enemy,
                speed=unit.kind.speed,
                range=unit.kind.range,
                navigate=True,
                afterwards=unit.march(),
            )
            orders.append(v1.Command(update={"id": number, "pursue": pursue}))
        self.orders += len(orders)
        return orders

    def standing(self, team: int) -> int:
        return sum(unit.team == team for unit in self.units.values())


def fight(client: Client) -> None:
    battle = Battle(client)
    client.submit(WORLD, battle.muster())

    with client.join(WORLD, {"omit_agents": True}) as session:
        for frame in session:
            for event in frame.events:
                battle.hear(event)
            turn, ticks_into_it = divmod(frame.tick, TICKS_IN_TURN)
            if ticks_into_it:
                continue
            if not (battle.standing(RED) and battle.standing(BLUE)):
                break
            deaths = battle.strike()
            orders = battle.choose_targets(reconsider=turn % TURNS_TO_RECONSIDER == 0)
            session.submit(deaths + orders).result()
            client.step(WORLD, TICKS_IN_TURN)

    end = client.get_world(WORLD, include_hash=True)
    print(
        f"{battle.standing(RED)} red and {battle.standing(BLUE)} blue stand at tick {end.tick},"
        f" after {battle.orders} orders; hash {end.hash}"
    )


def main(client: Client) -> None:
    town = import_town()
    town.setdefault("world", {})["manual_step"] = True
    client.load_scenario(WORLD, town)
    try:
        fight(client)
    finally:
        client.delete_world(WORLD)


if __name__ == "__main__":
    with Client(*sys.argv[1:2]) as connected:
        main(connected)

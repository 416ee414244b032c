"""An RTS skirmish: two armies get their orders, units that touch trade blows, and the dead go.

Run it with a server's address. The world steps only when told, as in a lockstep game, so every run
ends on the same tick with the same hash.
"""

import sys
from collections import Counter

import numpy as np

from throng import Client, Columns, Mirror, v1

WORLD = "skirmish"
RED, BLUE = 1, 2  # Layers, a bit each.
TICKS_IN_TURN = 6
HEALTH = 10  # A unit loses one each turn for each enemy that it touches.


def army(side: int, size: int, x: float) -> list[v1.Agent]:
    """Ranks of eight, whose units report contacts with the other side alone."""
    return [
        v1.Agent(
            id=1000 * side + n,
            position={"x": x + n // 8, "y": n % 8 - 3.5},
            radius=0.4,
            layer=side,
            contact_event_mask=(RED | BLUE) ^ side,
        )
        for n in range(size)
    ]


def charge(agents: Columns, speed: float = 3) -> dict[str, v1.Steer]:
    """One order that sends every unit at its nearest enemy."""
    at = np.column_stack([agents.x, agents.y])
    distance = np.linalg.norm(at[:, None] - at, axis=2)
    distance[agents.layer[:, None] == agents.layer] = np.inf
    heading = (at[distance.argmin(axis=1)] - at) / distance.min(axis=1, keepdims=True)
    return {"steer": v1.Steer(ids=agents.ids, velocities=speed * heading.ravel())}


def fight(client: Client) -> None:
    units = army(RED, 48, x=-15) + army(BLUE, 32, x=10)
    wounds: Counter[int] = Counter()
    duels: set[tuple[int, int]] = set()
    mirror = Mirror()
    client.load_scenario(WORLD, v1.Scenario(world={"manual_step": True}, agents=units))

    with client.join(WORLD, {"columns": [v1.COLUMN_POSITION, v1.COLUMN_LAYER]}) as session:
        for frame in session:
            mirror.apply(frame)
            for event in frame.events:
                if event.kind == v1.EVENT_KIND_CONTACT_ENTER:
                    duels.add((event.agent, event.other))
                elif event.kind == v1.EVENT_KIND_CONTACT_EXIT:  # A despawn gives one too.
                    duels.remove((event.agent, event.other))
            if frame.tick % TICKS_IN_TURN:
                continue

            agents = mirror.agents
            red = agents.layer == RED
            if red.all() or not red.any():
                break
            wounds.update(unit for duel in duels for unit in duel)
            dead = [{"despawn": {"id": unit}} for unit in agents.ids if wounds[unit] >= HEALTH]
            session.submit([charge(agents), *dead]).result()
            client.step(WORLD, TICKS_IN_TURN)

    end = client.get_world(WORLD, include_hash=True)
    print(f"{red.sum()} red and {(~red).sum()} blue stand at tick {end.tick}, hash {end.hash}")
    client.delete_world(WORLD)


if __name__ == "__main__":
    with Client(*sys.argv[1:2]) as connected:
        fight(connected)

"""Small builders for the worlds and commands of the tests."""

import random

from throng import v1

MANUAL = {"manual_step": True}
EVERY_COLUMN = v1.Column.values()[1:]


def agent(agent_id, x=0, y=0, **fields):
    return v1.Agent(id=agent_id, position={"x": x, "y": y}, **{"radius": 0.5, **fields})


def crowd(size):
    return [agent(n + 1, 2 * (n % 300), 2 * (n // 300)) for n in range(size)]


def batch(*commands, **fields):
    return v1.CommandBatch(commands=commands, **fields)


def spawn(*args, **fields):
    return v1.Command(spawn=agent(*args, **fields))


def teleport(agent_id, x, y=0):
    return v1.Command(teleport={"id": agent_id, "position": {"x": x, "y": y}})


def despawn(agent_id):
    return v1.Command(despawn={"id": agent_id})


def hillside(side):
    """A square of ground that rises by 1 in 4 along x. No two of its cells share a vertex."""
    corners = (0, 0), (1, 0), (1, 1), (0, 1)
    cells = [(x, y) for x in range(side) for y in range(side)]
    return v1.GroundPiece(
        vertices=[
            n for x, y in cells for dx, dy in corners for n in (x + dx, y + dy, (x + dx) / 4)
        ],
        triangles=[4 * cell + n for cell in range(len(cells)) for n in (0, 1, 2, 0, 2, 3)],
    )


def churn(seed, ticks):
    """A scenario in which agents and pillars keep coming, going and meeting."""
    rng = random.Random(seed)
    # Ids that a double cannot tell apart.
    ids = [2**64 - n for n in range(1, 61)]
    alive = set()

    def point(reach):
        return {"x": rng.uniform(-reach, reach), "y": rng.uniform(-reach, reach)}

    def commands():
        for who in rng.sample(ids, 8):
            if who in alive and rng.random() < 0.4:
                alive.remove(who)
                yield despawn(who)
            if who in alive:
                change = {"desired_velocity": point(rng.choice([0, 8])), "layer": rng.randint(1, 3)}
                yield v1.Command(update={"id": who, **change})
            elif rng.random() < 0.7:
                alive.add(who)
                yield spawn(who, **point(8), contact_event_mask=3, desired_velocity=point(8))
        pillar = {"id": rng.randint(1, 4), "circle": {"center": point(12), "radius": 1}}
        yield v1.Command(put_obstacle=pillar)

    script = [v1.ScriptEntry(tick=tick, commands=commands()) for tick in range(ticks)]
    return v1.Scenario(world={**MANUAL, "diagnostics": True}, ticks=ticks, script=script)

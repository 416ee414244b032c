"""The arena, and the worst legal batch of each kind of command and query.

Each function takes the Size that a role may send. A kind that has none here fails the check.
"""

import math
import random
from dataclasses import dataclass

from throng import v1

AGENTS = 2000
OWN_AGENTS = 1000  # The player's, from id 1.
SIGHT = 400
SPEED = 50
SIDE = 150  # Of the ground with the pillars.
LAKE = {"x": -100, "y": 0}  # The middle of a polygon of 10,000 points.
GRID = 9
CELLS = 1024


@dataclass(frozen=True)
class Size:
    bytes: int
    commands: int
    queries: int
    speed: float


TRUSTED = Size(bytes=4_000_000, commands=250_000, queries=4096, speed=1e5)
VIEWER = Size(bytes=65_000, commands=8 * OWN_AGENTS, queries=4096, speed=SPEED)
# The server adds a sight radius to each formation, which counts for the player's bytes too.
PLAYER = Size(bytes=55_000, commands=8 * OWN_AGENTS, queries=32, speed=SPEED)

_FLOCK = {"neighbor_radius": 1e7, "speed": 1e5}

_random = random.Random(1)


def anywhere():
    return {"x": _random.uniform(0, SIDE), "y": _random.uniform(0, SIDE)}


def circle_of(points, center, radius):
    turns = [2 * math.pi * i / points for i in range(points)]
    return [
        {"x": center["x"] + radius * math.cos(a), "y": center["y"] + radius * math.sin(a)}
        for a in turns
    ]


def arena():
    # With one enemy, a search for it passes over everyone else.
    agents = [
        {"id": i + 1, "position": anywhere(), "radius": 0.4, "team": 1 + (i == AGENTS - 1)}
        for i in range(AGENTS)
    ]
    pillars = [
        {"id": 100 + i, "polygon": {"points": circle_of(4, anywhere(), 1)}} for i in range(500)
    ]
    lake = {"id": 1, "polygon": {"points": circle_of(10_000, LAKE, 60)}}
    cells = {"origin": {"y": 500}, "cell_size": {"x": 1, "y": 1}, "columns": CELLS, "rows": CELLS}
    return v1.Scenario(
        world={"rewind_ticks": 300},
        agents=agents,
        obstacles=[lake, {"id": GRID, "grid": cells}, *pillars],
        flocks=[{"id": 1, **_FLOCK}],
        areas=[{"id": 1, "polygon": {"points": circle_of(1000, anywhere(), 20)}, "cost": 4}],
        links=[
            {"id": i + 1, "start": anywhere(), "end": anywhere(), "seconds": 1} for i in range(20)
        ],
    )


def _own(i):
    return i % OWN_AGENTS + 1


def _fill(size, command_at, weight=1):
    """As many commands as fit, each of which counts for `weight`."""
    batch, used = v1.CommandBatch(), 0
    for i in range(size.commands // weight):
        command = v1.Command(**command_at(i))
        used += command.ByteSize() + 4
        if used > size.bytes:
            break
        batch.commands.append(command)
    return batch


def _trip(size, position):
    return {"position": position, "speed": size.speed, "navigate": True}


def spawn(size):
    pile = {"position": {}, "radius": 0.5, "direct_control": True, "contact_event_mask": 1}
    yield _fill(size, lambda i: {"spawn": {"id": 10_000 + i, **pile}})
    yield _fill(
        size,
        lambda i: {"spawn": {"id": 500_000 + i, **pile, "radius": 10 ** _random.uniform(-3, 5)}},
    )


def travel(size):
    party = [{"id": i + 1, "changes": {"data": bytes(64)}} for i in range(1024)]
    if size is not TRUSTED:
        party = party[:1]
    depart = {"world": "quiet", "travellers": party}
    # Only the first finds the agents, so the rest must be its resends.
    batch = v1.CommandBatch(travel={"depart": depart}, client_id="worst", sequence=1)
    pile = [{"id": 10_000 + i, "position": {}, "radius": 0.5} for i in range(len(party))]
    ticket = {"origin": 1, "number": 1}
    yield v1.CommandBatch(travel={"arrive": {"world": "arena", "ticket": ticket, "agents": pile}})
    yield batch


def update(size):
    yield _fill(size, lambda i: {"update": {"id": _own(i), "destination": _trip(size, anywhere())}})
    yield _fill(size, lambda i: {"update": {"id": _own(i), "destination": _trip(size, LAKE)}})
    unit = {"sensor": {"radius": 1e7}, "turn_rate": 1e-6, "max_acceleration": 1e-6, "hold": True}
    yield _fill(size, lambda i: {"update": {"id": i % AGENTS + 1, "data": i.to_bytes(64), **unit}})
    roam = {"center": LAKE, "radius": 1e6, "speed": size.speed}
    yield _fill(size, lambda i: {"update": {"id": _own(i), "wander": roam, "speed_scale": 100}})


def teleport(size):
    yield _fill(size, lambda i: {"teleport": {"id": _own(i), "position": LAKE}})


def despawn(size):
    yield _fill(size, lambda i: {"despawn": {"id": i + 1}})


def steer(size):
    ids = [_own(i) for i in range(min(size.commands, size.bytes // 11))]
    velocities = [_random.choice([-0.7, 0.7]) * size.speed for _ in range(2 * len(ids))]
    yield v1.CommandBatch(commands=[{"steer": {"ids": ids, "velocities": velocities}}])


def move(size):
    box = {"shape": v1.FORMATION_SHAPE_BOX}
    for place in LAKE, anywhere():
        order = {"destination": _trip(size, place), "formation": box}
        yield _fill(size, lambda i, order=order: {"move": {"ids": [_own(i)], **order}})
        army = {"ids": range(1, OWN_AGENTS + 1), **order}
        yield _fill(size, lambda _, army=army: {"move": army}, OWN_AGENTS)
    more = {"ids": range(1, OWN_AGENTS + 1), "append": True}
    for stops in 0, 30:
        route = {"waypoints": [anywhere() for _ in range(stops)], "report_waypoints": True}
        yield _fill(
            size,
            lambda _, route=route: {
                "move": {"destination": {**_trip(size, anywhere()), **route}, **more}
            },
            OWN_AGENTS,
        )


def _for_all(size, kind, fields_at):
    ids = range(1, OWN_AGENTS + 1)
    return _fill(size, lambda i: {kind: {"ids": ids, **fields_at(i)}}, OWN_AGENTS)


def pursue(size):
    back = {**_trip(size, LAKE), "waypoints": [anywhere() for _ in range(256)]}
    order = {"speed": size.speed, "navigate": True, "leash": 1e7, "afterwards": back}
    buildings = [{"obstacle": id} for id in (100, 1, GRID)]
    for target in {"agent": AGENTS}, {"agent": AGENTS, "range": 1e7}, *buildings:
        yield _for_all(size, "pursue", lambda _, target=target: {"pursue": {**order, **target}})


def displace(size):
    yield _for_all(size, "displace", lambda _: {"offset": {"x": -1e7, "y": 1e6}})


def face(size):
    yield _for_all(size, "face", lambda _: {"direction": anywhere(), "while_moving": True})
    yield _for_all(size, "face", lambda _: {"agent": AGENTS})


def build(size):
    # Rings that hit nothing, though everything is near them, and then sites that are all free.
    def ring(i):
        return {"polyline": {"points": circle_of(257, {"x": 75, "y": 75}, 108 + i / 100)}}

    def tower(i):
        return {"polygon": {"points": circle_of(256, {"x": 1000 + 3 * i, "y": 0}, 1)}}

    for shape in ring, tower:
        yield _fill(
            size, lambda i, shape=shape: {"build": {"obstacle": {"id": 5000 + i, **shape(i)}}}, 1024
        )


def update_settings(size):
    most = {"neighbor_distance": 1e7, "maximum_candidate_checks": 16384, "solver_iterations": 8}
    yield _fill(size, lambda _: {"update_settings": most})


def reset_settings(size):
    yield _fill(size, lambda _: {"reset_settings": {}})


def put_obstacle(size):
    points = min(size.bytes // 13, 10_000)
    tangle = {"points": [anywhere() for _ in range(points)]}
    yield _fill(size, lambda i: {"put_obstacle": {"id": 5000 + i, "polygon": tangle}})
    yield _fill(
        size, lambda i: {"put_obstacle": {"id": 5000 + i, "circle": {"center": {}, "radius": 1}}}
    )


def set_cells(size):
    stripes = {"id": GRID, "columns": CELLS, "rows": 256}
    yield _fill(
        size,
        lambda i: {"set_cells": {**stripes, "cells": bytes([0x55 << i % 2]) * (CELLS * 32)}},
        weight=257,
    )
    yield _fill(
        size, lambda i: {"set_cells": {"id": GRID, "columns": 1, "rows": 1, "solid": i % 2}}
    )


def remove_obstacle(size):
    yield _fill(size, lambda i: {"remove_obstacle": {"id": i + 1}})


def put_area(size):
    points = min(size.bytes // 13, 10_000)
    tangle = {"points": [anywhere() for _ in range(points)]}
    yield _fill(size, lambda i: {"put_area": {"id": 5000 + i, "polygon": tangle, "cost": 1e6}})
    # The cheapest area decides how far a search must look.
    everywhere = {"polygon": {"points": circle_of(3, {"x": 0, "y": 0}, 1e6)}, "cost": 0.01}
    yield _fill(size, lambda i: {"put_area": {"id": 5000 + i, **everywhere}})


def remove_area(size):
    yield _fill(size, lambda i: {"remove_area": {"id": i + 1}})


def put_link(size):
    for end in anywhere, lambda: LAKE:
        yield _fill(
            size,
            lambda i, end=end: {
                "put_link": {"id": 5000 + i, "start": anywhere(), "end": end(), "two_way": True}
            },
        )


def remove_link(size):
    yield _fill(size, lambda i: {"remove_link": {"id": i + 1}})


def put_flock(size):
    yield _fill(size, lambda i: {"put_flock": {"id": i % 1000 + 1, **_FLOCK}})


def remove_flock(size):
    yield _fill(size, lambda i: {"remove_flock": {"id": i + 1}})


def _ask(size, query_at):
    count = min(size.queries, size.bytes // (v1.Query(**query_at(0)).ByteSize() + 4))
    return v1.QueryBatch(queries=[query_at(i) for i in range(count)])


_EVERYTHING = {"include_obstacles": True, "max_hits": 4096}


def raycast(size):
    ray = {"origin": LAKE, "direction": {"x": 1}, "distance": 250, "radius": 100, **_EVERYTHING}
    yield _ask(size, lambda _: {"raycast": ray})


def overlap(size):
    yield _ask(
        size, lambda _: {"overlap": {"circle": {"center": {}, "radius": 300}, **_EVERYTHING}}
    )
    sector = {"center": {}, "radius": 300, "direction": {"x": -1}, "half_angle": 1}
    yield _ask(size, lambda _: {"overlap": {"sector": sector, "filter": {}, **_EVERYTHING}})
    # Just within the limit on work, so that the answer is as large as it can be.
    crowd = {"circle": {"center": {"x": 75, "y": 75}, "radius": 30}, "max_hits": 4096}
    yield v1.QueryBatch(queries=_ask(size, lambda _: {"overlap": crowd}).queries[:1500])


def nearest_enemy(size):
    everyone = {"agents": range(1, AGENTS + 1), "in_sight": True}
    for reach in 0, 3e7:
        yield _ask(
            size, lambda _, reach=reach: {"nearest_enemy": {**everyone, "max_distance": reach}}
        )


def line_of_sight(size):
    across = {"from_point": {"x": -200}, "to_point": {"x": SIDE, "y": SIDE}}
    yield _ask(size, lambda _: {"line_of_sight": {**across, "blocked_by": 0}})
    yield _ask(size, lambda _: {"line_of_sight": {**across, "from_point": LAKE}})


def nearest(size):
    yield _ask(size, lambda _: {"nearest": {"point": LAKE, "count": 4096}})


def path(size):
    # From a radius that fits every gap to one that fits none.
    trip = {"start": {"x": -200}, "goal": anywhere()}
    yield _ask(size, lambda i: {"path": {**trip, "radius": 0.2 * 2 ** (i % 8)}})


def free_place(size):
    yield _ask(size, lambda _: {"free_place": {"near": LAKE, "radius": 0.4}})
    yield _ask(size, lambda _: {"free_place": {"near": anywhere(), "radius": 100}})


def _far_around(i):
    return {"near": anywhere(), "distance": 3e7, "radius": 0.4, "layer": 1 << 31 - i % 32}


def random_place(size):
    yield _ask(size, lambda i: {"random_place": {**_far_around(i), "seed": 1 + i % 99}})


def mesh(size):
    yield _ask(size, lambda i: {"mesh": _far_around(i)})


def route(size):
    yield _ask(size, lambda i: {"route": {"agent": _own(i)}})


def areas_and_links(size):
    everything = {"circle": {"center": {}, "radius": 300}, "clip": True}
    yield _ask(size, lambda _: {"areas_and_links": everything})

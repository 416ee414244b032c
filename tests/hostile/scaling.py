"""Times the worst crowds at two sizes. `./dev check hostile` runs it.

Four times the agents may take at most 7 times as long: linear cost gives 4, and quadratic 16.
"""

import json
import math
import random
import subprocess
import sys
import tempfile

MOST = 7


def fast(i, count):
    side, angle = math.isqrt(count), random.uniform(0, math.tau)
    return {
        "position": {"x": i % side * 2, "y": i // side * 2},
        "direct_control": True,
        "desired_velocity": {"x": 90_000 * math.cos(angle), "y": 90_000 * math.sin(angle)},
    }


def of_all_sizes(_i, _count):
    position = {"x": random.uniform(0, 100), "y": random.uniform(0, 100)}
    return {"position": position, "radius": 10 ** random.uniform(-3, 5), "contact_event_mask": 1}


def on_one_point(i, _count):
    steered = {"direct_control": i % 2 == 0, "desired_velocity": {"x": 1}}
    return {"position": {}, "contact_event_mask": 1, **steered}


def tick_ms(agent_at, count):
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        agents = [{"id": i + 1, "radius": 0.5, **agent_at(i, count)} for i in range(count)]
        json.dump({"agents": agents}, file)
        file.flush()
        command = ["throng", "run", file.name, "--ticks", "3", "--threads", "1"]
        summary = subprocess.check_output(command, stderr=subprocess.DEVNULL)
    return json.loads(summary)["tick_ms"]["max"]


random.seed(1)
linear = True
for crowd, count in (fast, 20_000), (of_all_sizes, 20_000), (on_one_point, 100_000):
    small, large = tick_ms(crowd, count // 4), tick_ms(crowd, count)
    print(f"{crowd.__name__}: {small:.0f} ms for {count // 4} agents, {large:.0f} ms for {count}")
    linear &= large <= MOST * small
sys.exit(0 if linear else 1)

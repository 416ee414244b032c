"""Sends the batches of worst.py beside a quiet world. `./dev check hostile` runs it.

Arguments name the roles and kinds to play; by default all are.
"""

import contextlib
import multiprocessing
import os
import subprocess
import sys
import time
from collections import Counter

import grpc
import numpy
import worst

import throng
from throng import v1

SECONDS_EACH = 1.0
PATIENCE_SECONDS = 3
AT_ONCE = 4
MOST_LATE = 0.01
SLOWEST_QUERY_MS = 50

SIZES = {
    "player": worst.PLAYER,
    "viewer": worst.VIEWER,
    "authority": worst.TRUSTED,
    "admin": worst.TRUSTED,
}
# Anything else means that a batch was not legal after all, or that the server broke.
EXPECTED = {"OK", "RESOURCE_EXHAUSTED", "PERMISSION_DENIED", "ALREADY_EXISTS", "DEADLINE_EXCEEDED"}


def token_of(role):
    flags = ["--role", role, "--worlds", "*", "--seconds", "3600"]
    if role == "player":
        flags += ["--agents", f"1-{worst.OWN_AGENTS}", "--max-speed", str(worst.SPEED)]
        flags += ["--radius", str(worst.SIGHT)]
    return subprocess.check_output(["throngctl", "token", *flags], text=True).strip()


def connect():
    return throng.Client(os.environ["THRONG_SERVER"], token=token_of("admin"), timeout=30)


def ask_the_quiet_world(started, over, results):
    query = {"overlap": {"circle": {"center": {}, "radius": 5}}}
    with connect() as client:
        agents = [
            {"id": i + 1, "position": worst.anywhere(), "radius": 0.4, "desired_velocity": {"x": 1}}
            for i in range(500)
        ]
        client.load_scenario("quiet", {"agents": agents})
        started.set()
        times = []
        while not over.wait(0.02):
            start = time.perf_counter()
            client.query("quiet", [query])
            times.append(1000 * (time.perf_counter() - start))
    results.put(times)


def flood(channel, token, batch):
    """Keeps sending the batch for a while, and counts the outcomes."""
    if isinstance(batch, v1.QueryBatch):
        name, request = "Query", v1.QueryRequest(world="arena", batch=batch)
    else:
        name, request = "Submit", v1.SubmitRequest(world="arena", batch=batch)
    method = channel.unary_unary(f"/throng.v1.SimulationService/{name}")
    in_chunks = channel.unary_stream("/throng.v1.SimulationService/StreamQuery")
    options = {"metadata": [("authorization", f"Bearer {token}")], "timeout": PATIENCE_SECONDS}
    wire, outcomes = request.SerializeToString(), Counter()
    end = time.monotonic() + SECONDS_EACH
    while time.monotonic() < end and "PERMISSION_DENIED" not in outcomes:
        calls = [method.future(wire, **options) for _ in range(AT_ONCE)]
        if name == "Query":
            # The two requests have the same fields.
            calls.append(in_chunks(wire, **options))
            with contextlib.suppress(grpc.RpcError):
                list(calls[-1])
        for call in calls:
            outcomes[call.code().name] += 1
            assert call.code().name in EXPECTED, call.details()
    refused = set(outcomes) == {"RESOURCE_EXHAUSTED"}
    assert name == "Query" or not refused, f"the batch is not legal: {call.details()}"
    return outcomes


def ticks_of(client, world):
    """Late, and in all."""
    described = client.get_world(world)
    return numpy.array([described.stats.late_ticks, described.tick])


def play(client, roles, kinds):
    """Returns the arena's ticks while the player played."""
    channel = grpc.insecure_channel(os.environ["THRONG_SERVER"], [("grpc.enable_http_proxy", 0)])
    arena, players_ticks = worst.arena(), numpy.array([0, 0])
    tokens = {role: token_of(role) for role in roles}
    for kind in kinds:
        batches = {size: list(getattr(worst, kind)(size)) for size in {SIZES[r] for r in roles}}
        for role in roles:
            for batch in batches[SIZES[role]]:
                client.load_scenario("arena", arena)
                before, start = ticks_of(client, "quiet"), time.monotonic()
                outcomes = flood(channel, tokens[role], batch)
                own, quiet = ticks_of(client, "arena"), ticks_of(client, "quiet") - before
                players_ticks += own * (role == "player")
                # Open ones keep a world from being deleted. Listing them waits for its tick, and
                # an authority can make its own world's last minutes.
                for departure in client.list_departures("arena") if kind == "travel" else ():
                    done = {"ticket": departure.ticket, "state": v1.TRAVEL_STATE_ARRIVED}
                    client.submit("arena", v1.CommandBatch(travel={"settle": done}))
                client.delete_world("arena")
                print(
                    f"{kind:16}{role:10}{time.monotonic() - start:5.1f} s  late: own {own[0]:2},"
                    f" quiet {quiet[0]:2}  {dict(outcomes)}",
                    flush=True,
                )
    return players_ticks


def main(chosen):
    kinds = [
        field.name
        for message in (v1.Command, v1.Query)
        for field in message.DESCRIPTOR.oneofs_by_name["kind"].fields
    ] + ["travel"]
    context = multiprocessing.get_context("spawn")
    started, over, results = context.Event(), context.Event(), context.Queue()
    context.Process(target=ask_the_quiet_world, args=(started, over, results), daemon=True).start()
    assert started.wait(60), "the quiet world did not start"
    # A real attacker has a machine of its own.
    os.nice(19)
    with connect() as client:
        players = play(
            client,
            [role for role in SIZES if role in chosen] or list(SIZES),
            [kind for kind in kinds if kind in chosen] or kinds,
        )
        quiet = ticks_of(client, "quiet")
    over.set()
    p99 = numpy.percentile(results.get(timeout=60), 99)
    print(f"the quiet world: {quiet[0]} of {quiet[1]} ticks late, queries {p99:.1f} ms at p99")
    print(f"the player's own world: {players[0]} of {players[1]} ticks late")
    on_time = all(late <= MOST_LATE * ticks for late, ticks in (quiet, players))
    return 0 if on_time and p99 <= SLOWEST_QUERY_MS else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

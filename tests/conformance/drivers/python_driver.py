"""Puts a Python client under the conformance list. driver.py describes the protocol.

Its argument is `blocking` or `asyncio`. The two have the same methods, so one driver serves both.
"""

import asyncio
import concurrent.futures
import inspect
import sys
from base64 import b64decode, b64encode
from collections import deque
from pathlib import Path

import throng
from throng import Mirror, ThrongError, Tls, v1


async def settled(result):
    if isinstance(result, concurrent.futures.Future):
        return result.result()
    return await result if inspect.isawaitable(result) else result


def optional(message, field):
    return getattr(message, field) if message.HasField(field) else None


async def first_frame(frames):
    return await anext(frames) if inspect.isasyncgen(frames) else next(frames)


CALLS = {
    "get_server_info": (v1.GetServerInfoRequest, lambda c, r: c.get_server_info()),
    "create_world": (
        v1.CreateWorldRequest,
        lambda c, r: c.create_world(r.world, r.config, paused=r.paused),
    ),
    "load_scenario": (
        v1.LoadScenarioRequest,
        lambda c, r: c.load_scenario(r.world, r.part, paused=r.paused),
    ),
    "get_world": (
        v1.GetWorldRequest,
        lambda c, r: c.get_world(r.world, include_hash=r.include_hash),
    ),
    "list_worlds": (v1.ListWorldsRequest, lambda c, r: c.list_worlds()),
    "set_paused": (v1.UpdateWorldRequest, lambda c, r: c.set_paused(r.world, r.paused)),
    "delete_world": (v1.DeleteWorldRequest, lambda c, r: c.delete_world(r.world)),
    "clone_world": (
        v1.CloneWorldRequest,
        lambda c, r: c.clone_world(
            r.world, r.name, idle_timeout_seconds=optional(r, "idle_timeout_seconds")
        ),
    ),
    "travel": (v1.SubmitRequest, lambda c, r: c.travel(r.world, r.batch.travel.depart)),
    "list_departures": (v1.ListDeparturesRequest, lambda c, r: c.list_departures(r.world)),
    "export_snapshot": (v1.ExportSnapshotRequest, lambda c, r: c.export_snapshot(r.world)),
    "import_snapshot": (
        v1.ImportSnapshotRequest,
        lambda c, r: c.import_snapshot(r.world, r.data, paused=r.paused),
    ),
    "submit": (v1.SubmitRequest, lambda c, r: c.submit(r.world, r.batch)),
    "query": (v1.QueryRequest, lambda c, r: c.query(r.world, r.batch)),
    "step": (
        v1.StepRequest,
        lambda c, r: c.step(
            r.world,
            r.ticks,
            expected_tick=optional(r, "expected_tick"),
            include_hash=r.include_hash,
        ),
    ),
    "list_agents": (v1.ListAgentsRequest, lambda c, r: c.list_agents(r.world, r.ids or None)),
    "list_flocks": (v1.ListFlocksRequest, lambda c, r: c.list_flocks(r.world)),
    "list_areas": (v1.ListAreasRequest, lambda c, r: c.list_areas(r.world)),
    "list_links": (v1.ListLinksRequest, lambda c, r: c.list_links(r.world)),
    "list_ground": (v1.ListGroundRequest, lambda c, r: c.list_ground(r.world)),
    "watch": (
        v1.WatchRequest,
        lambda c, r: first_frame(c.watch(r.world, r.view, resume=optional(r, "resume"))),
    ),
}


class Driver:
    def __init__(self, client_type):
        self.client_type = client_type
        self.client = None

    async def run(self, operation, words):
        if operation not in CALLS:
            return await getattr(self, operation)(*words)
        request_type, call = CALLS[operation]
        return await settled(call(self.client, request_type.FromString(words[0])))

    async def disconnect(self):
        if self.client:
            await settled(self.client.close())

    async def connect(self, address, keepalive_ms, ca, cert, key, token, token_file):
        await self.disconnect()
        self.client = self.client_type(
            address.decode(),
            keepalive=int(keepalive_ms) / 1000,
            tls=Tls(ca=ca, cert=cert or None, key=key or None) if ca else None,
            token=Path(token_file.decode()).read_text if token_file else token.decode(),
        )

    async def join(self, opening, reconnect_ms, start_afresh):
        opening = v1.Open.FromString(opening)
        joining = self.client.join(
            opening.world,
            opening.view,
            resume=optional(opening, "resume"),
            frame_window=opening.frame_window,
            reconnect_for=int(reconnect_ms) / 1000,
            start_afresh=start_afresh == b"1",
            presence=opening.presence,
        )
        self.session, self.mirror, self.answers = await settled(joining), Mirror(), deque()

    async def send(self, request):
        request = v1.JoinRequest.FromString(request)
        kind = request.WhichOneof("kind")
        method = {"commands": "submit", "queries": "query", "view": "set_view"}.get(kind, kind)
        argument = request.renew.token if kind == "renew" else getattr(request, kind)
        self.answers.append(getattr(self.session, method)(argument))

    async def answer(self):
        return await settled(self.answers.popleft())

    async def next_frame(self):
        frame, mirror = await settled(self.session.next_frame()), self.mirror
        mirror.apply(frame)
        mirrored = v1.Frame(
            epoch=mirror.epoch,
            tick=mirror.tick,
            agents={name: array.tolist() for name, array in mirror.agents.arrays.items()},
            obstacles=mirror.obstacles.values(),
            entered=mirror.entered,
            left=mirror.left,
            despawned=mirror.despawned,
        )
        return [frame, mirrored, str(self.session.reconnects).encode()]

    async def leave(self):
        await settled(self.session.close())


async def main(kind):
    driver = Driver({"blocking": throng.Client, "asyncio": throng.aio.Client}[kind])
    while line := await asyncio.to_thread(sys.stdin.readline):
        operation, *words = line.rstrip("\n").split(" ")
        try:
            code, result = "OK", await driver.run(operation, [b64decode(word) for word in words])
        except ThrongError as error:
            code, result = error.code.name, error.message.encode()
        results = [] if result is None else result if isinstance(result, list) else [result]
        words = (r if isinstance(r, bytes) else r.SerializeToString() for r in results)
        print(code, *(b64encode(word).decode() for word in words), flush=True)
    await driver.disconnect()


asyncio.run(main(sys.argv[1]))

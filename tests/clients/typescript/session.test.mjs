// What the TypeScript client promises beyond the conformance list, against a real server.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Client } from "../../../clients/typescript/dist/index.js";

const servers = new WeakMap();

/** A client of a new server, which has a manual world named "w". */
async function connect(t, options, streams = 1) {
  const command = `${process.env.THRONG_BIN ?? "build/bin"}/throng`;
  const server = spawn(command, ["serve", "--listen", "127.0.0.1:0", "--max-streams", streams]);
  t.after(() => server.kill("SIGKILL"));
  for await (const line of createInterface({ input: server.stderr })) {
    const [, address] = line.match(/listening on (\S+:\d+)/) ?? [];
    if (!address) continue;
    const client = new Client(address, options);
    servers.set(client, server);
    t.after(() => client.close());
    await client.createWorld("w", { manualStep: true });
    return client;
  }
  assert.fail("the server did not start");
}

const bounded = { timeout: 60_000 };

test("aborting a wait loses no frame", bounded, async (t) => {
  const client = await connect(t);
  const session = await client.join("w");
  await session.nextFrame();
  const waiting = new AbortController();
  const frame = session.nextFrame(waiting.signal);
  waiting.abort();
  await assert.rejects(frame, { name: "AbortError" });
  await client.step("w");
  assert.equal((await session.nextFrame()).sequence, 2n);
});

test("a refusal that nobody awaits ends neither process nor session", bounded, async (t) => {
  const session = await (await connect(t)).join("w");
  session.submit([{ spawn: { id: 0n } }]);
  assert.equal((await session.submit([{ despawn: { id: 1n } }])).skippedTotal, 1);
});

test("closing the client ends a loop over its session, and fails a watch", bounded, async (t) => {
  const client = await connect(t);
  const ticks = [];
  for await (const frame of await client.join("w")) {
    ticks.push(frame.tick);
    client.close();
  }
  assert.deepEqual(ticks, [0n]);

  const other = await connect(t);
  const frames = other.watch("w");
  await frames.next();
  other.close();
  await assert.rejects(frames.next(), { code: "CANCELLED" });
});

test("leaving a watch's loop frees its stream on the server", bounded, async (t) => {
  const client = await connect(t);
  for await (const _ of client.watch("w")) {
    await assert.rejects(client.join("w"), { code: "RESOURCE_EXHAUSTED" });
    break;
  }
  let session;
  while (!session) {
    session = await client.join("w").catch(({ code }) => assert.equal(code, "RESOURCE_EXHAUSTED"));
  }
  assert.equal((await session.nextFrame()).first, true);
});

test("a token function that fails fails the join", bounded, async (t) => {
  let token = async () => "";
  const client = await connect(t, { token: () => token() });
  token = () => Promise.reject(new Error("the vault is sealed"));
  await assert.rejects(client.join("w"), /sealed/);
});

test("no ids means no agents", bounded, async (t) => {
  const client = await connect(t);
  await client.submit("w", [{ spawn: { id: 1n, position: {}, radius: 1 } }]);
  await client.step("w");
  assert.equal((await client.listAgents("w")).length, 1);
  assert.deepEqual(await client.listAgents("w", []), []);
});

test("a session outlasts a freeze, and a token function that throws", bounded, async (t) => {
  let failures = 0;
  const token = () => {
    if (failures-- > 0) throw new Error("the login service is down");
    return "";
  };
  const client = await connect(t, { token }, 2);
  const session = await client.join("w", {}, { heartbeatSeconds: 0.2 });
  await session.nextFrame();
  failures = 2;
  servers.get(client).kill("SIGSTOP");
  while (failures > 0) await setImmediate();
  servers.get(client).kill("SIGCONT");
  await session.nextFrame();
  assert.equal(session.reconnects, 1);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { build, Client, v1 } from "../../../clients/typescript/dist/index.js";

const command = (plain) => build(v1.CommandSchema, plain);

test("the members of a oneof are fields like the rest, at any depth", () => {
  const { kind } = command({ spawn: { id: 2n ** 64n - 1n, follow: { agent: 2n } } });
  assert.deepEqual([kind.case, kind.value.id], ["spawn", 2n ** 64n - 1n]);
  assert.deepEqual([kind.value.intent.case, kind.value.intent.value.agent], ["follow", 2n]);
});

test("a list may be any iterable", () => {
  const steer = { ids: new Set([1n]), velocities: Float32Array.of(2, 0.5) };
  const { ids, velocities } = command({ steer }).kind.value;
  assert.deepEqual([ids, velocities], [[1n], [2, 0.5]]);
});

test("a message is copied, so changing it later changes nothing that waits to be sent", () => {
  const agent = build(v1.AgentSchema, { id: 1n });
  const { kind } = command({ spawn: agent });
  agent.id = 2n;
  assert.equal(kind.value.id, 1n);
});

for (const [plain, message] of [
  [{ spawn: { radios: 1 } }, /^Command.spawn has no field named radios/],
  [{ spawn: { position: [1, 2] } }, /^Command.spawn.position must be a Vec2/],
  [{ spawn: { radius: "big" } }, /^Command.spawn.radius: .*"big"/],
  [{ spawn: {}, despawn: {} }, /cannot have both spawn and despawn/],
  [{ despawn: { id: -1n } }, /^Command.despawn.id: .*-1/],
  [{ despawn: { id: 2 ** 60 } }, /use a bigint/],
  [{ steer: { ids: 1n } }, /^Command.steer.ids must be a list/],
]) {
  test(`a mistake is named: ${message.source}`, () => {
    assert.throws(() => command(plain), { name: "TypeError", message });
  });
}

test("an address is HOST:PORT", () => {
  for (const address of ["http://127.0.0.1:0", "127.0.0.1", "127.0.0.1:99999"]) {
    assert.throws(() => new Client(address), /HOST:PORT/);
  }
});

test("TLS takes the text of PEM files, and a certificate with its key", () => {
  assert.throws(() => new Client("127.0.0.1:0", { tls: { ca: "ca.pem" } }), /text of a PEM file/);
  assert.throws(() => new Client("127.0.0.1:0", { tls: { cert: "" } }), /both cert and key/);
});

test("a closed client makes no call", async () => {
  const client = new Client("127.0.0.1:0");
  client.close();
  await assert.rejects(client.listWorlds(), { code: "CANCELLED", message: /closed/ });
});

test("a mask may be written with JavaScript's signed bit operators", () => {
  const { value } = command({ update: { id: 1n, layer: 1 << 31, collisionMask: ~2 } }).kind;
  assert.deepEqual([value.layer, value.collisionMask], [2 ** 31, 2 ** 32 - 3]);
  assert.throws(() => command({ removeFlock: { id: -1 } }), TypeError);
});

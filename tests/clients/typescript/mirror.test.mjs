import assert from "node:assert/strict";
import { test } from "node:test";
import { build, isSolid, Mirror, packCells, v1 } from "../../../clients/typescript/dist/index.js";

const frame = (plain) => build(v1.FrameSchema, plain);

function mirrorOfTwo() {
  const mirror = new Mirror();
  const deltas = { precision: { precision: 0.5 }, position: { runs: [1, 1], changes: [3n, -4n] } };
  mirror.apply(frame({ first: true, agentCount: 2, agents: { ids: [2n, 4n] }, deltas }));
  return mirror;
}

test("an agent is found by its id", () => {
  const mirror = mirrorOfTwo();
  const found = [1n, 2n, 3n, 4n, 5n].map((id) => mirror.find(id));
  assert.deepEqual(found, [undefined, 0, undefined, 1, undefined]);
  assert.deepEqual([mirror.position(4n), mirror.position(3n)], [{ x: 1.5, y: -2 }, undefined]);
});

test("a later frame leaves earlier columns alone", () => {
  const mirror = mirrorOfTwo();
  const before = mirror.agents;
  const deltas = { position: { runs: [0, 1], changes: [2n, 0n] } };
  mirror.apply(frame({ tick: 1n, agentCount: 2, deltas }));
  assert.deepEqual(before.x, [0, 1.5]);
  assert.deepEqual(mirror.agents.x, [1, 1.5]);
});

test("a frame that does not follow is refused until a first one comes", () => {
  const mirror = mirrorOfTwo();
  for (const eventsAfter of [6n, 0n]) {
    assert.throws(() => mirror.apply(frame({ eventsAfter })), { code: "FAILED_PRECONDITION" });
  }
  mirror.apply(frame({ first: true, tick: 8n }));
  assert.equal(mirror.tick, 8n);
});

test("steps that do not fit are refused", () => {
  for (const [agentCount, position] of [
    [3, {}],
    [2, { runs: [2, 1], changes: [1n, 1n] }],
    [2, { runs: [0, 2], changes: [1n, 1n] }],
  ]) {
    const bad = frame({ tick: 1n, agentCount, deltas: { position } });
    assert.throws(() => mirrorOfTwo().apply(bad), { code: "DATA_LOSS" });
  }
});

test("cells are packed with each row on a new byte and its first column highest", () => {
  const grid = packCells(9, 2, (column, row) => column === 8 * row);
  assert.deepEqual([...grid.cells], [0x80, 0, 0, 0x80]);
  const solid = [0, 8, 16].map((column) => isSolid(grid, column, 1));
  assert.deepEqual(solid, [false, true, false]);
});

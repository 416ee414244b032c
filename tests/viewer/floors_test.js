// The page on a level with floors, areas and links.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Ground } from "../../clients/viewer/page/scene/ground.js";
import { agent, assertNear, page, show } from "./arena.js";
import { until } from "./programs.js";

const file = new URL("../../docs/scenarios/two_storeys.json", import.meta.url);
const { ground, areas, links, obstacles } = JSON.parse(await readFile(file, "utf8"));
const level = {
  ground,
  areas,
  links,
  obstacles,
  agents: [agent(1, -7, -7), agent(2, 2, 7, { z: 4 })],
};

// The upper floor covers a corner of the lower one.
const LOWER_ONLY = { x: -7.3, y: 7.3 };
const BOTH = { x: 7.3, y: 1.3 };
const SWAMP = { x: 1.3, y: -7.3 };
const LINK_START = { x: -1, y: 3 };

/** @type {(label: string) => Promise<unknown>} */
const chooseFloor = (label) => page.getByLabel("Floor", { exact: true }).selectOption({ label });

test("floors are the heights with the most ground, and between them hold every height", () => {
  const found = new Ground(ground, 2);
  assert.deepEqual(found.floors, [
    { z: 0, low: undefined, high: 1 },
    { z: 2, low: 1, high: 3 },
    { z: 4, low: 3, high: undefined },
  ]);
  assert.equal(found.heightAt(BOTH, undefined), 4);
  assert.equal(found.heightAt(BOTH, found.floors[0]), 0);
  assertNear(found.heightAt({ x: 17.5, y: -8 }, undefined) ?? NaN, 1.5, 1e-6);
});

test("one floor is shown at a time, with its own agents, obstacles and areas", async (t) => {
  const { tab } = await show(t, level);
  const paints = (/** @type {typeof BOTH} */ a, /** @type {typeof BOTH} */ b, alike = true) =>
    until(
      "it is painted",
      async () => ((await tab.colorAt(a)) === (await tab.colorAt(b))) === alike,
    );
  await paints(BOTH, LOWER_ONLY, false);
  await paints(SWAMP, LOWER_ONLY, false);
  await until("the link shows", async () => (await tab.colorAt(LINK_START)) === "#c084fc");

  await chooseFloor("Floor 1, at height 0");
  await tab.untilShowing(1);
  await tab.until("the pillar upstairs is gone", ({ scene }) => scene.obstacles.size === 0);
  await paints(BOTH, LOWER_ONLY);

  await tab.click(LOWER_ONLY);
  await page.keyboard.press("PageUp");
  await page.keyboard.press("PageUp");
  await tab.until(
    "the top floor shows",
    ({ scene }) => scene.crowd.ids[0] === 2n && scene.obstacles.size === 1,
  );
  await until("the lower floor is gone", async () => (await tab.colorAt(SWAMP)) === "#000000");
  await page.keyboard.press("PageUp");
  await tab.untilShowing(2);
});

test("orders and walls go to the floor that is shown, and the route leads up the ramps", async (t) => {
  const { server, tab } = await show(t, level);
  await tab.click({ x: -7, y: -7 });
  await chooseFloor("Floor 3, at height 4");
  await tab.click(BOTH, "right");
  await tab.until(
    "the order is for upstairs",
    ({ scene }) => scene.inspected?.destination?.z === 4,
  );
  await tab.until("the route crosses the landing", ({ scene }) =>
    scene.route.some(({ x }) => x > 20),
  );
  await tab.untilText("#outputs", /Height/);

  await chooseFloor("Floor 1, at height 0");
  await tab.press("Wall");
  await tab.drag({ x: 3, y: 3 }, { x: 6, y: 3 });
  const wall = await until("a wall", async () => (await server.frame("arena")).obstacles[1]);
  assert.equal(wall.z, 0);
});

test("the mesh is shown on request, and areas and links follow the server's", async (t) => {
  const { tab } = await show(t, level);
  await tab.press("Mesh");
  // Ten triangles, and four more where a corner of one piece splits an edge of the next.
  await tab.until("the mesh comes", ({ scene }) => scene.level.mesh?.triangles.length === 14 * 9);
  await page.keyboard.press("m");
  await tab.until("it goes", ({ scene }) => !scene.level.mesh && scene.level.links.length === 1);
  await tab.main.evaluate(({ scene }) => scene.world.submit({ remove_link: { id: 1 } }));
  await until("the link goes", async () => (await tab.colorAt(LINK_START)) !== "#c084fc");
  assert.equal(await tab.main.evaluate(({ scene }) => scene.level.areas.length), 1);
});

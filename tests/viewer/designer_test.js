// The page under a designer's hands: typing, zooming, deleting, and a server that goes away.

import assert from "node:assert/strict";
import { test } from "node:test";
import { RANGES } from "../../clients/viewer/page/panels/setting_ranges.js";
import { agent, assertNear, corners, page, show } from "./arena.js";
import { Tab } from "./browser.js";
import { Server, until, Viewer } from "./programs.js";

/** @type {(name: string, text: string) => Promise<void>} */
async function type(name, text) {
  await page.locator(`[name=${name}]`).fill(text);
  await page.keyboard.press("Enter");
}

test("a setting that is no number of its kind is refused, with its range", async (t) => {
  const { server, tab } = await show(t, { agents: corners });
  await page.getByText("More settings").click();
  for (const text of ["abc", "1e", "1,5"]) {
    await type("velocity_response", text);
    await tab.untilText("#notices", new RegExp(`a number from 0 to 1000000, not "${text}"`));
  }
  const before = (await server.worlds())[0].settings_in_force;
  await type("solver_iterations", "2.5");
  await tab.untilText("#notices", /a whole number from 1 to 8, not "2.5"/);
  assert.deepEqual((await server.worlds())[0].settings_in_force, before);
});

test("the page's ranges are the server's", async (t) => {
  const { tab } = await show(t, { agents: corners }, "--paused");
  /** @type {(value: (whole: boolean) => number) => Promise<Record<string, number>>} */
  const clamped = async (value) => {
    const all = Object.entries(RANGES).map(([name, range]) => [name, value(range?.whole ?? false)]);
    const { settings } = await tab.main.evaluate(
      ({ scene }, update_settings) => scene.world.submit({ update_settings }),
      Object.fromEntries(all),
    );
    return settings ?? {};
  };
  const highs = await clamped((whole) => (whole ? 2 ** 31 - 1 : 1e30));
  const lows = await clamped((whole) => (whole ? 1 : 1e-30));
  for (const [name, high] of Object.entries(highs)) {
    assertNear(high / (RANGES[name]?.high ?? NaN), 1, 1e-6);
    assertNear(lows[name], RANGES[name]?.low ?? NaN, 1e-8);
  }
});

test("a setting changed while paused is still there after a reload", async (t) => {
  const { tab } = await show(t, { agents: corners }, "--paused");
  await type("contact_slowdown", "0.25");
  await tab.untilText("#notices", /next step/);
  await page.reload();
  const field = page.locator("[name=contact_slowdown]");
  await until("it shows", async () => (await field.inputValue()) === "0.25");
});

test("zoomed in on empty ground, orders and walls keep the agents' scale", async (t) => {
  const { server, tab } = await show(t, { agents: corners });
  await tab.click({ x: -10, y: -6 });
  await tab.zoom({ x: 0, y: 0 }, 3);
  await tab.untilShowing(0);
  await tab.press("Wall");
  await tab.drag({ x: 0, y: 0.3 }, { x: 0.5, y: 0.3 });
  const wall = await until("a wall", async () => (await server.frame("arena")).obstacles[0]);
  assertNear(wall.segment.radius, 0.2, 1e-6);
  await tab.click({ x: 0, y: 0 }, "right");
  const { speed } = await until("it has its order", () =>
    tab.main.evaluate(async ({ scene }) => (await scene.world.listAgents([101n]))[0].destination),
  );
  assertNear(speed, 2, 1e-6);
});

test("any obstacle can be deleted, and a wall undone after a failure or a reload", async (t) => {
  const points = [
    { x: -6, y: -2 },
    { x: -2, y: -2 },
    { x: -4, y: 3 },
  ];
  const obstacles = [{ id: 7, polygon: { points } }];
  const { server, tab } = await show(t, { agents: corners, obstacles });
  /** @param {number} count */
  const untilThereAre = (count) =>
    until(`${count} are left`, async () => (await server.worlds())[0].obstacle_count === count);
  await tab.click({ x: -4, y: 0 });
  await tab.untilText("#selection-title", /Obstacle 7/);
  await page.keyboard.press("Delete");
  await untilThereAre(0);

  await tab.press("Wall");
  await tab.drag({ x: 1, y: -3 }, { x: 2, y: 3 });
  await tab.until("it is noted", ({ scene }) => scene.notes.drawnWalls.length);
  await page.route("**/api/Submit", (route) => route.abort(), { times: 1 });
  await page.keyboard.press("Control+z");
  await tab.untilText("#notices", /does not answer/);
  await (await Tab.open(t, page, page.url())).untilShowing(2);
  await untilThereAre(1);
  await page.keyboard.press("Control+z");
  await untilThereAre(0);
});

test("the camera widens to where a script sends the agents", async (t) => {
  const move = { ids: [101], destination: { position: { x: 200 }, speed: 0.1 } };
  const script = [{ tick: 0, commands: [{ move }] }];
  const { tab } = await show(t, { agents: corners, script }, "--paused");
  await tab.press("Step");
  await tab.until("it shows the goal", ({ scene }) => scene.camera.visible().high.x > 200);
});

test("a server that hangs is not shown as live", async (t) => {
  const { server, tab } = await show(t, { agents: corners });
  server.process.kill("SIGSTOP");
  await tab.untilText("#banner", /heartbeats/);
  server.process.kill("SIGCONT");
  await tab.untilText("#state", /Live/);
});

test("the arrow keys make no world, and a lost one is offered again", async (t) => {
  const server = await Server.start(t);
  const tab = await Tab.open(t, page, (await Viewer.start(t, server.address)).url);
  const list = page.getByLabel("Load a scenario");
  await until("the list is full", async () => (await list.locator("option").count()) > 2);
  await list.press("ArrowDown");
  await list.press("ArrowDown");
  const chosen = await list.inputValue();
  await list.press("Enter");
  await page.waitForURL(`**/?world=${chosen}`);
  assert.equal((await server.worlds()).length, 1);

  await server.stop("SIGKILL");
  await Server.start(t, { listen: server.address });
  await page.getByRole("button", { name: /^Load .* again$/ }).click();
  await tab.untilText("#state", /Live/);
});

test("keys work after a slider or a list, and the sliders stay where they are", async (t) => {
  const agents = [1, 2, 4, 8, 16].map((layer) => agent(layer, layer, 0, { layer }));
  const { tab } = await show(t, { agents });
  const slider = page.locator("[type=range]").first();
  await tab.untilText("#in-view", /^5$/);
  await slider.click();
  const place = await slider.boundingBox();
  await page.keyboard.press("Space");
  await tab.untilText("#state", /Paused/);
  await page.getByLabel("Formation").focus();
  await page.keyboard.press("3");
  await tab.untilText("#hint", /build a wall/);

  // The first agent is then just off the screen, where it is still sent.
  await tab.main.evaluate(({ scene: { camera } }) => camera.pin({ x: 1, y: 0 }, { x: -9, y: 200 }));
  await tab.untilText("#in-view", /^4$/);
  await tab.zoom({ x: 12, y: 0 }, 4);
  await tab.untilText("#legend", /^$/);
  assert.deepEqual(await slider.boundingBox(), place);
});

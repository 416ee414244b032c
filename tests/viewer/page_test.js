// The page, against a real server. What the server did is asked of it directly, not of the page.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdir } from "node:fs/promises";
import { createServer } from "node:http2";
import { test } from "node:test";
import { agent, assertNear, corners, page, show } from "./arena.js";
import { Tab } from "./browser.js";
import { Server, until, Viewer } from "./programs.js";
import { block } from "./scenes.js";

const BLUE = "#38bdf8";
const ORANGE = "#fb7a55";
const GREY = "#7c8aa5";
const SOLID = "#2a3552";
const MARKUP = "<img src=x onerror=alert(1)>";

test("agents move on screen, and are drawn between frames too", async (t) => {
  const walker = agent(1, -10, 0, { desired_velocity: { x: 1 } });
  const { tab } = await show(t, { world: { tick_rate: 4 }, agents: [walker, ...corners] });

  const { places, ticks } = await tab.main.evaluate(async ({ scene }) => {
    const [places, ticks] = [new Set(), new Set()];
    while (ticks.size < 5) {
      await new Promise(requestAnimationFrame);
      places.add(scene.crowd.x[0]);
      ticks.add(scene.frame?.tick);
    }
    return { places: [...places], ticks: ticks.size };
  });
  assert.deepEqual(
    places,
    [...places].sort((a, b) => a - b),
  );
  assert.ok(places.at(-1) - places[0] > 0.4, `it only went through ${places}`);
  assert.ok(places.length > ticks, `${places.length} places in ${ticks} ticks`);

  await tab.press("Pause");
  await tab.untilText("#state", /Paused/);
  await until("it is painted where the server has it", async () => {
    const x = await tab.main.evaluate(({ scene }) => scene.crowd.columns.x[0]);
    return (await tab.colorAt({ x: x - 0.25, y: 0 })) === BLUE;
  });
});

test("the server obeys an order, for the selected agents alone", async (t) => {
  // Past 2^53, where a JavaScript number would name another agent.
  const agents = [
    agent(1, -8, 1),
    agent(2, -8, 4),
    ...corners,
    agent("18446744073709551615", -8, -1),
  ];
  const { server, tab } = await show(t, { agents });
  await tab.drag({ x: -9, y: 2 }, { x: -7, y: -2 });
  await tab.untilText("#selection-title", /^2 agents$/);
  await page.getByLabel("Speed", { exact: true }).fill("12");
  await tab.click({ x: 5, y: -2 }, "right");

  const { x, y } = await until("both have arrived", async () => {
    const { agents } = await server.frame("arena");
    return [0, 4].every((i) => agents.status[i] === "AGENT_STATUS_ARRIVED") && agents;
  });
  for (const i of [0, 4]) assertNear(Math.hypot(x[i] - 5, y[i] + 2), 0, 1.5);
  assert.deepEqual([x[1], y[1]], [-8, 4]);
});

test("a wall is built where it was drawn, and can be taken back", async (t) => {
  const { server, tab } = await show(t, { agents: corners });
  await tab.press("Wall");
  await tab.drag({ x: 1, y: -3 }, { x: 2, y: 3 });
  const wall = await until(
    "there is a wall",
    async () => (await server.frame("arena")).obstacles[0],
  );
  assertNear(wall.segment.a.y, -3, 0.1);
  assertNear(wall.segment.b.x, 2, 0.1);
  await tab.until(
    "it shows",
    ({ scene }) => scene.obstacles.size === 1 && scene.notes.drawnWalls.length,
  );

  await page.keyboard.press("Control+z");
  await until("it is gone", async () => (await server.frame("arena")).obstacles.length === 0);
  await tab.until("it no longer shows", ({ scene }) => scene.obstacles.size === 0);
});

test("solids are painted solid, as one, and the way up that the world asks for", async (t) => {
  /** @type {(x: number, y: number, side: number) => object} */
  const square = (x, y, side) => ({
    points: [
      { x, y },
      { x: x + side, y },
      { x: x + side, y: y + side },
      { x, y: y + side },
    ],
  });
  const obstacles = [
    { id: 1, bounds: { rectangle: { low: { x: -12, y: -8 }, high: { x: 12, y: 8 } } } },
    { id: 2, grid: { origin: { x: -8, y: -2 }, cell_size: { x: 2, y: 2 }, lines: ["#.", "##"] } },
    { id: 3, polygon: { ...square(-4, 0, 6), holes: [square(-2, 2, 2)] } },
  ];
  const script = [{ commands: [{ set_cells: { id: 2, solid: false } }] }];
  const scenario = { world: { y_down: true }, agents: corners, obstacles, script };
  const { tab } = await show(t, scenario, "--manual-step");
  /** @type {(x: number, y: number) => Promise<boolean>} */
  const solid = async (x, y) => (await tab.colorAt({ x, y })) === SOLID;
  await until("the outside is solid", () => solid(12.5, 0));
  for (const [x, y] of [
    [-7, -1],
    [-5, 1],
    [-4, 1],
    [1, 5],
  ])
    assert.ok(await solid(x, y), `${x}, ${y}`);
  for (const [x, y] of [
    [-5, -1],
    [-1, 3],
    [6, 0],
  ])
    assert.ok(!(await solid(x, y)), `${x}, ${y}`);
  assert.ok((await tab.pixelOf({ x: 0, y: 5 }))[1] > (await tab.pixelOf({ x: 0, y: 0 }))[1]);

  await tab.press("Step");
  await until("the cell is open", async () => !(await solid(-7, -1)));
});

test("a ray finds agents and walls, and stays live", async (t) => {
  const obstacles = [{ id: 7, circle: { center: { x: 4 }, radius: 1 } }];
  const { tab } = await show(t, { agents: [agent(1, 0, 0), ...corners], obstacles });
  await tab.press("Ray");
  await tab.drag({ x: -5, y: 0 }, { x: 8, y: 0 });
  await tab.until("it hits both", ({ scene }) => scene.ray?.result.hits.length === 2);
  const hits = await tab.main.evaluate(({ scene }) => scene.ray?.result.hits ?? []);
  assert.deepEqual([hits[0].agent, hits[1].obstacle], ["1", "7"]);
  assertNear(hits[0].distance, 4.6, 0.1);

  await tab.press("Select");
  await tab.click({ x: 0, y: 0 });
  await tab.click({ x: 0, y: 4 }, "right");
  await tab.until("the agent has left it", ({ scene }) => scene.ray?.result.hits.length === 1);
});

test("pausing stops the server's clock, and a step is one tick", async (t) => {
  const { server, tab } = await show(t, { agents: corners });
  await page.keyboard.press("Space");
  await tab.untilText("#state", /Paused/);
  const [{ paused, tick }] = await server.worlds();
  assert.equal(paused, true);

  await tab.press("Step");
  await tab.untilText("#tick", new RegExp(`^${Number(tick) + 1}$`));
  assert.equal(Number((await server.worlds())[0].tick), Number(tick) + 1);
  await tab.press("Resume");
  await until("it runs", async () => Number((await server.worlds())[0].tick) > Number(tick) + 1);
});

test("a contact flashes where the two touch", async (t) => {
  const pair = [agent(1, 2, 0, { contact_event_mask: 1 }), agent(2, 2.78, 0)];
  const { tab } = await show(t, { agents: [...pair, ...corners] }, "--manual-step");
  const watching = await tab.main.evaluateHandle(({ scene }) => ({
    first: (async () => {
      while (scene.flashes.length === 0) await new Promise(requestAnimationFrame);
      return scene.flashes[0];
    })(),
  }));
  await tab.press("Step");
  assertNear((await watching.evaluate(({ first }) => first)).x, 2.39, 0.05);
});

test("the inspector shows an agent's state and all its properties", async (t) => {
  const { tab } = await show(t, { agents: [agent(42, 3, -2, { mass: 7.5 }), ...corners] });
  await tab.click({ x: 3, y: -2 });
  await tab.untilText("#selection-title", /^Agent 42$/);
  await tab.untilText("#outputs", /Statusidle.*Position3\.00, -2\.00/);
  await page.getByText("All properties").click();
  await tab.untilText("#inputs", /Mass7\.5/);
});

test("each colouring paints agents by its own column", async (t) => {
  const flocks = [{ id: 1, neighbor_radius: 2, speed: 1, behaviors: [{ cohesion: {} }] }];
  const agents = [agent(1, 0, 0, { layer: 2, flock: 1 }), ...corners];
  const { tab } = await show(t, { agents, flocks }, "--manual-step");
  for (const [coloring, color, corner, legend] of [
    ["Flock", BLUE, GREY, "no flock2flock 11"],
    ["Layer", ORANGE, BLUE, "layer 12layer 21"],
    ["Status", BLUE, GREY, "idle2moving1"],
    ["Pressure", "#3d5a9e", "#3d5a9e", "0 touching3"],
  ]) {
    await tab.press(coloring);
    await tab.untilText("#legend", new RegExp(`^${legend}$`));
    // Behind the arrow of its heading.
    assert.equal(await tab.colorAt({ x: -0.25, y: 0 }), color, coloring);
    assert.equal(await tab.colorAt({ x: 9.75, y: 6 }), corner, coloring);
  }
});

test("a setting changes on the server, and a clamped one says so", async (t) => {
  const { server, tab } = await show(t, { agents: corners });
  const inForce = async () => (await server.worlds())[0].settings_in_force.contact_slowdown;
  const field = page.locator("[name=contact_slowdown]");
  await field.fill("7");
  await field.press("Enter");
  await tab.untilText("#notices", /contact_slowdown/);
  assert.equal(await inForce(), 1);

  await tab.press("Reset to defaults");
  await until("it is the default", async () => (await inForce()) === 0.75);
});

test("a paused world's panel shows the settings of its next step", async (t) => {
  const { tab } = await show(t, { agents: corners }, "--paused");
  const field = page.locator("[name=contact_slowdown]");
  await field.fill("7");
  await field.press("Enter");
  await tab.untilText("#notices", /next step/);
  await until("the field has the clamped value", async () => (await field.inputValue()) === "1");
});

test("scenarios load under free names, and worlds can be picked and deleted", async (t) => {
  const server = await Server.start(t);
  const tab = await Tab.open(t, page, (await Viewer.start(t, server.address)).url);
  const names = async () => (await server.worlds()).map((world) => world.name);
  await tab.untilText("#banner", /No worlds yet/);

  const files = await readdir(new URL("../../docs/scenarios", import.meta.url));
  const offered = page.locator("#scenarios option:not([hidden])");
  await until("every scenario is offered", async () => (await offered.count()) === files.length);
  for (const name of ["door", "door-2"]) {
    await page.getByLabel("Load a scenario").selectOption("door");
    await page.waitForURL(`**/?world=${name}`);
    await tab.untilShowing(100);
  }
  assert.deepEqual(await names(), ["door", "door-2"]);

  await page.getByLabel("World", { exact: true }).selectOption("door");
  await page.waitForURL("**/?world=door");
  page.once("dialog", (dialog) => dialog.accept());
  await tab.press("Delete the world");
  await page.waitForURL("**/?world=door-2");
  assert.deepEqual(await names(), ["door-2"]);
});

test("of 100,000 agents, all can be shown and only those on screen are sent", async (t) => {
  const agents = block({ columns: 400, rows: 250 }, ({ x }) => ({ layer: x < 0 ? 1 : 2 }));
  const { tab } = await show(t, { agents }, "--paused");
  await tab.untilText("#legend", /layer 150,000layer 250,000/);

  await tab.zoom({ x: 0, y: 0 }, 3);
  await tab.until("fewer are sent", ({ scene }) => scene.crowd.count < 10_000);
  await until("they are painted", async () => (await tab.colorAt({ x: 0.75, y: 0.75 })) === ORANGE);
  assert.equal(await tab.colorAt({ x: -0.75, y: 0.75 }), BLUE);

  const westmost = () => tab.main.evaluate(({ scene }) => Math.min(...scene.crowd.x));
  const before = await westmost();
  await tab.drag({ x: -15, y: 0 }, { x: 15, y: 0 }, "right");
  await until("a pan brings in others", async () => (await westmost()) < before - 28);
  await page.keyboard.press("f");
  await tab.untilShowing(agents.length);
});

test("the page comes back after the server does, and after throngctl does", async (t) => {
  const { server, viewer, tab } = await show(t, { agents: corners });
  await server.stop("SIGKILL");
  await tab.untilText("#banner", /UNAVAILABLE/);
  const restarted = await Server.start(t, { listen: server.address });
  await tab.untilText("#banner", /NOT_FOUND/);
  await restarted.create("arena", { agents: [agent(1, 0, 0)] });
  await tab.untilShowing(1);

  assert.equal(await viewer.stop("SIGTERM"), 0);
  await tab.untilText("#banner", /throngctl view does not answer/);
  await Viewer.start(t, server.address, "--listen", new URL(viewer.url).host);
  await tab.untilText("#state", /Live/);
  assert.equal(await page.locator("#banner").isVisible(), false);
});

test("a page whose stream was closed, as a hidden one's is, opens another", async (t) => {
  const { tab } = await show(t, { agents: corners });
  const old = (await page.waitForRequest(/NextFrame/)).url();
  const headers = { "Content-Type": "application/json" };
  await fetch(old.replace("NextFrame", "CloseStream"), { method: "POST", headers, body: "{}" });
  await page.waitForResponse((answer) => /NextFrame/.test(answer.url()) && answer.url() !== old);
  assert.equal(await tab.main.evaluate(({ scene }) => scene.feed.trouble), undefined);
});

test("--world chooses the first world", async (t) => {
  const server = await Server.start(t);
  await server.create("alpha", { agents: corners });
  await server.create("beta", { agents: [agent(1, 0, 0)] });
  const viewer = await Viewer.start(t, server.address, "--world", "beta");
  const tab = await Tab.open(t, page, viewer.url);
  await tab.untilShowing(1);
  assert.equal(await page.title(), "beta · Throng");
});

test("a refused order shows the server's reason", async (t) => {
  const { tab } = await show(t, { agents: corners });
  await page.keyboard.press("Control+a");
  await page.getByLabel("Speed", { exact: true }).fill("1e9");
  await tab.click({ x: 0, y: 0 }, "right");
  await tab.untilText("#notices", /^INVALID_ARGUMENT: .*speed/);
});

test("a name and a server's refusal are shown as text", async (t) => {
  const refusing = createServer().on("stream", (stream) => {
    const status = { "grpc-status": 7, "grpc-message": encodeURIComponent(MARKUP) };
    stream.on("error", () => {});
    stream.respond({ "content-type": "application/grpc", ...status }, { endStream: true });
  });
  await once(refusing.listen(0, "127.0.0.1"), "listening");
  t.after(() => void refusing.close());
  const { port } = /** @type {{port: number}} */ (refusing.address());
  const viewer = await Viewer.start(t, `127.0.0.1:${port}`, "--world", `${MARKUP}&a=b`);
  const tab = await Tab.open(t, page, viewer.url);

  await tab.untilText("#banner", /The server refused/);
  assert.equal(await page.textContent("#banner-text"), `PERMISSION_DENIED: ${MARKUP}`);
  assert.equal(await page.textContent("#worlds"), `${MARKUP}&a=b`);
  assert.equal(await page.locator("img[src=x]").count(), 0);
});

// The browser game, played with keys and the mouse in headless Chromium. With SCREENSHOT set to a
// path, it saves a picture there.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const root = new URL("../../../", import.meta.url);
const { chromium } = createRequire(new URL("tests/viewer/", root))("playwright-core");
const script = fileURLToPath(new URL("clients/typescript/examples/dist/town/backend.js", root));
const viewport = { width: 1100, height: 900 };
const pixelsPerTile = 32;

test("a player of the town walks, is chased, and catches a mob", {
  timeout: 120_000,
}, async (t) => {
  const backend = spawn(process.execPath, [script, "0"], { stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => backend.kill());
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: ["--disable-gpu", "--disable-quic"],
  });
  t.after(() => browser.close());
  const [address] = /http\S+/.exec(await once(backend.stdout, "data"));
  const page = await browser.newPage({ viewport });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(address);
  const game = await page.evaluateHandle(() => import("/examples/dist/town/game.js"));
  const until = async (condition, value) =>
    (await page.waitForFunction(condition, { game, value })).jsonValue();
  const click = ({ x, y }) =>
    page.mouse.click(
      viewport.width / 2 + x * pixelsPerTile,
      viewport.height / 2 + y * pixelsPerTile,
    );
  const start = await until(({ game }) => game.drawn.has(game.me) && game.mirror.position(game.me));

  // It goes on for longer than an input lasts.
  await page.keyboard.down("KeyD");
  await until(({ game, value }) => game.mirror.position(game.me).x > value, start.x + 7);
  await page.keyboard.up("KeyD");
  await click({ x: -5, y: 0 });
  await until(({ game, value }) => game.mirror.position(game.me).x < value, start.x + 5);

  // Whichever mob is nearest comes for the player, once that is near enough.
  const nearestMob = ({ game: { drawn, me } }) =>
    [...drawn]
      .filter(([id]) => id !== me)
      .map(([, { x, y }]) => ({ x: x - drawn.get(me).x, y: y - drawn.get(me).y }))
      .sort((a, b) => Math.hypot(a.x, a.y) - Math.hypot(b.x, b.y))[0];
  const way = await until(nearestMob);
  const share = 1 - 2.5 / Math.hypot(way.x, way.y);
  await click({ x: way.x * share, y: way.y * share });
  await until(({ game: { drawn, me } }) =>
    [...drawn].some(
      ([id, { x, y }]) => id !== me && Math.hypot(x - drawn.get(me).x, y - drawn.get(me).y) < 1.2,
    ),
  );
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
  // A mob may move between the look and the click.
  while (/Caught: 0/.test(await page.getByRole("status").textContent())) {
    const tick = await game.evaluate(({ mirror }) => Number(mirror.tick));
    await click(await until(nearestMob));
    await until(({ game, value }) => game.mirror.tick > value, tick + 5);
  }
  assert.deepEqual(faults, []);
});

// Makes docs/viewer.png: two crowds pass through each other in a square, and a third cuts across.

import { launchPage, Tab } from "./browser.js";
import { Server, until, Viewer, withCleanUp } from "./programs.js";
import { block } from "./scenes.js";

const TICK_SHOWN = 600;
const QUADRANTS = [
  { x: 1, y: 1 },
  { x: 1, y: -1 },
  { x: -1, y: 1 },
  { x: -1, y: -1 },
];

const crowds = [
  { columns: 30, rows: 12, center: { x: -40, y: 0 }, travel: { x: 100, y: 0 } },
  { columns: 30, rows: 12, center: { x: 40, y: 0 }, travel: { x: -100, y: 0 } },
  { columns: 5, rows: 18, center: { x: 0, y: 50 }, travel: { x: 0, y: -100 } },
];

const agents = crowds.flatMap(({ travel, ...shape }, crowd) =>
  block({ ...shape, spacing: 2, firstId: 1000 * crowd + 1 }, ({ x, y }) => {
    // Out of their ranks, the same way every time.
    const scatter = (/** @type {number} */ seed) => 0.55 * Math.sin(seed * (7 * x + 13 * y));
    const position = { x: x + scatter(37), y: y + scatter(59) };
    const goal = { x: position.x + travel.x, y: position.y + travel.y };
    const layer = 1 << crowd;
    const destination = { position: goal, speed: 2.4 };
    return { position, destination, layer, contact_event_mask: 7 - layer };
  }),
);

const obstacles = QUADRANTS.flatMap((side) => {
  const at = (/** @type {number} */ x, /** @type {number} */ y) => ({
    x: x * side.x,
    y: y * side.y,
  });
  return [
    { polygon: { points: [at(11, 70), at(11, 21), at(18, 14), at(80, 14), at(80, 70)] } },
    { circle: { center: at(9, 7), radius: 1.4 } },
  ];
}).map((shape, i) => ({ id: i + 1, ...shape }));

await withCleanUp(async (owner) => {
  const server = await Server.start(owner);
  await server.create("crossroads", { agents, obstacles }, "--paused");
  const viewer = await Viewer.start(owner, server.address);
  const page = await launchPage(owner, { width: 1400, height: 830 });
  const tab = await Tab.open(owner, page, viewer.url);
  await tab.untilShowing(agents.length);
  await tab.click(agents[80].position);
  await tab.main.evaluate(({ scene }) => {
    Object.assign(scene.camera, { center: { x: 0, y: -1 }, scale: 17 });
  });
  await tab.press("Ray");
  await tab.drag({ x: -6, y: 18 }, { x: -27, y: -16 });
  await tab.press("Select");
  await tab.press("Resume");
  await until("the crowds have met", async () => {
    return (await tab.main.evaluate(({ scene }) => Number(scene.frame?.tick))) >= TICK_SHOWN;
  });
  await page.screenshot({ path: "docs/viewer.png" });
});

// Makes docs/viewer.png: what `./dev run --agents 1500` shows, with one agent inspected.

import { launchPage, Tab } from "./browser.js";
import { Program, Server, until, Viewer, withCleanUp } from "./programs.js";

const AGENTS = 1500;
const TICK_SHOWN = 600;

await withCleanUp(async (owner) => {
  const server = await Server.start(owner);
  const flags = ["--map", "docs/maps/town.tmx", "--world", "town", "--server", server.address];
  const demo = new Program(owner, "throngctl", ["demo", ...flags, "--agents", `${AGENTS}`]);
  await demo.says(/(\d+) agents of radius/);
  const viewer = await Viewer.start(owner, server.address);
  const page = await launchPage(owner, { width: 1400, height: 800 });
  const tab = await Tab.open(owner, page, viewer.url);
  await tab.untilShowing(AGENTS);
  await until("the crowd has found its ways", async () => {
    return (await tab.main.evaluate(({ scene }) => Number(scene.frame?.tick))) >= TICK_SHOWN;
  });
  await tab.main.evaluate(({ scene }) => scene.select(BigUint64Array.of(7n)));
  await tab.until("its route shows", ({ scene }) => scene.route.length > 0);
  await page.screenshot({ path: "docs/viewer.png" });
});

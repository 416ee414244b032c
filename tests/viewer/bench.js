// How fast the page draws, with the server and the viewer on the same machine and no GPU.

import { launchPage, Tab } from "./browser.js";
import { Server, throngctl, Viewer, withCleanUp } from "./programs.js";
import { multitude, rubble } from "./scenes.js";

const SECONDS = 6;

/**
 * @param {Tab} tab
 * @param {string} name
 * @param {number} [sway] Pans to and fro by this many pixels meanwhile.
 */
async function measure(tab, name, sway = 0) {
  const figures = await tab.main.evaluate(
    async ({ scene, stage }, { seconds, sway }) => {
      const { x } = scene.camera.center;
      const paintsBefore = stage.paints;
      const ticks = new Set();
      for (const end = performance.now() + 1000 * seconds; performance.now() < end;) {
        await new Promise(requestAnimationFrame);
        scene.camera.center.x = x + (sway * Math.sin(performance.now() / 300)) / scene.camera.scale;
        scene.changed ||= sway > 0;
        ticks.add(scene.frame?.tick);
      }
      return {
        "agents in view": scene.crowd.count,
        "pictures a second": Math.round((stage.paints - paintsBefore) / seconds),
        "frames a second": Math.round((ticks.size - 1) / seconds),
      };
    },
    { seconds: SECONDS, sway },
  );
  return { name, ...figures };
}

await withCleanUp(async (owner) => {
  const scenario = multitude();
  const server = await Server.start(owner, { flags: ["--threads", "1"] });
  await server.create("multitude", scenario);
  const viewer = await Viewer.start(owner, server.address);
  const page = await launchPage(owner, { width: 1440, height: 860 });
  const tab = await Tab.open(owner, page, viewer.url);
  await tab.untilShowing(scenario.agents.length);

  const rows = [await measure(tab, "the whole world")];
  for (const zoom of [2, 4, 8, 16]) {
    await tab.zoom({ x: 0, y: 0 }, 1);
    rows.push(await measure(tab, `${zoom} times nearer`));
  }
  await throngctl("delete", "multitude", "--server", server.address);

  for (const [kind, map] of Object.entries(rubble())) {
    await server.create(kind, map);
    const mapTab = await Tab.open(owner, page, `${viewer.url}/?world=${kind}`);
    await mapTab.untilShowing(map.agents.length);
    rows.push(await measure(mapTab, `50,000 edges of ${kind}`));
    rows.push(await measure(mapTab, `50,000 edges of ${kind}, panning`, 200));
  }
  console.table(rows);
});

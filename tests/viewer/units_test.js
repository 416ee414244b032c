// Teams, headings and pursuit on the page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { agent, corners, page, show } from "./arena.js";
import { until } from "./programs.js";

const BLUE = "#38bdf8";
const ORANGE = "#fb7a55";

test("a standing agent shows its team and its heading", async (t) => {
  const agents = [
    agent(1, -4, 0, { radius: 2, team: 1, heading: Math.PI / 2 }),
    agent(2, 4, 0, { radius: 2, team: 2, heading: -Math.PI / 2 }),
    ...corners.map((each) => ({ ...each, radius: 2 })),
  ];
  const { tab } = await show(t, { agents });
  await tab.press("Team");
  await tab.untilText("#legend", /no team2team 11team 21/);
  // The arrow's tip covers a point ahead of the centre, and its notch leaves the one behind.
  await until("both have their colours", async () => {
    const behind = [await tab.colorAt({ x: -4, y: -0.7 }), await tab.colorAt({ x: 4, y: 0.7 })];
    return behind[0] === BLUE && behind[1] === ORANGE;
  });
  assert.notEqual(await tab.colorAt({ x: -4, y: 0.7 }), BLUE);
  assert.notEqual(await tab.colorAt({ x: 4, y: -0.7 }), ORANGE);
});

test("a right-click on an agent has the selection pursue it", async (t) => {
  const target = "18446744073709551615";
  const markup = Buffer.from("<img src=x onerror=alert(1)>").toString("base64");
  const agents = [agent(1, -8, 1, { data: markup }), ...corners, agent(target, 3, -2)];
  const { server, tab } = await show(t, { agents });
  await tab.click({ x: -8, y: 1 });
  await page.getByLabel("Speed", { exact: true }).fill("12");
  await tab.click({ x: 3, y: -2 }, "right");
  await tab.untilText("#outputs", new RegExp(`Pursueagent ${target}`));

  const { x, y } = await until("it is in range", async () => {
    const { agents } = await server.frame("arena");
    return agents.status[0] === "AGENT_STATUS_ARRIVED" && agents;
  });
  assert.ok(Math.hypot(x[0] - x[3], y[0] - y[3]) < 1.05);
  assert.equal(await page.locator("#selection img").count(), 0);
});

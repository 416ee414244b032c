// A page that shows a world of a real server, for the tests to start from.

/** @import {TestContext} from "node:test" */
import assert from "node:assert/strict";
import { after } from "node:test";
import { launchPage, Tab } from "./browser.js";
import { Server, Viewer } from "./programs.js";

// One for all the tests, since a new page takes longer than most of them.
export const page = await launchPage({ after }, { width: 1000, height: 600 });

/**
 * A page that shows the whole of a world named "arena".
 * @param {TestContext} t
 * @param {{agents: object[]} & Record<string, unknown>} scenario
 * @param {string[]} flags Of throngctl create.
 */
export async function show(t, scenario, ...flags) {
  const server = await Server.start(t);
  await server.create("arena", scenario, ...flags);
  const viewer = await Viewer.start(t, server.address);
  const tab = await Tab.open(t, page, viewer.url);
  await tab.untilShowing(scenario.agents.length);
  return { server, viewer, tab };
}

/** @type {(id: number | string, x: number, y: number, fields?: object) => object} */
export const agent = (id, x, y, fields) => ({ id, position: { x, y }, radius: 0.4, ...fields });

/** Two that stand still, far enough apart to leave room on screen between them. */
export const corners = [agent(101, -10, -6), agent(102, 10, 6)];

/** @type {(actual: number, expected: number, tolerance: number) => void} */
export function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not near ${expected}`);
}

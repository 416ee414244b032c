// Joins the parts of the page, and keeps them up to date with the world that is open.

import { deleteObstacle, step, stopSelection, toggleMesh, togglePause } from "./input/actions.js";
import { watchKeys } from "./input/keys.js";
import { watchPointer } from "./input/pointer.js";
import { Stage } from "./paint/stage.js";
import { byId } from "./panels/elements.js";
import { Inspector } from "./panels/inspector.js";
import { Legend } from "./panels/legend.js";
import { LevelPanel } from "./panels/level.js";
import { report } from "./panels/notices.js";
import { SettingsPanel } from "./panels/settings.js";
import { showStatus } from "./panels/status.js";
import { showTickTimes } from "./panels/tick_graph.js";
import { Toolbar } from "./panels/toolbar.js";
import { WorldPicker } from "./panels/world_picker.js";
import { Scene } from "./scene/scene.js";

/**
 * @typedef {(scene: Scene) => void | Promise<void>} Action
 * @typedef {(action: Action) => void} Act Does it to the open world, and shows why if it fails.
 */

const PANEL_PERIOD_MS = 125;
const POLL_PERIOD_MS = 1000;

/** @type {Scene | undefined} */
export let scene;

/** @param {Action} action */
async function act(action) {
  if (!scene) return;
  scene.changed = true;
  try {
    await action(scene);
  } catch (error) {
    report(error);
  }
}

const canvas = byId("stage", HTMLCanvasElement);
export const stage = new Stage(canvas);
const picker = new WorldPicker(open, act);
const toolbar = new Toolbar();
const legend = new Legend((coloring) => scene?.colorBy(coloring));
const level = new LevelPanel(act);
const inspector = new Inspector();
const settings = new SettingsPanel(act);

/** @param {string | undefined} name */
function open(name) {
  scene?.feed.close();
  scene = name ? new Scene(name, legend.coloring, report) : undefined;
  stage.clear();
  document.title = name ? `${name} · Throng` : "Throng";
  history.replaceState(null, "", name ? `?${new URLSearchParams({ world: name })}` : "?world=");
}

let panelsShown = -Infinity;

/** @param {number} now */
function animate(now) {
  requestAnimationFrame(animate);
  if (scene) stage.show(scene, now);
  if (now - panelsShown < PANEL_PERIOD_MS) return;
  panelsShown = now;
  picker.show(scene?.world.name);
  showStatus(scene, picker);
  showTickTimes(scene);
  legend.show(scene);
  level.show(scene);
  inspector.show(scene);
  settings.show(scene?.settings ?? {});
}

/** Other clients make worlds, pause them and change their settings, and no frame tells of that. */
async function poll() {
  // Whatever stops the answer stops the feed too, and the page shows that.
  await Promise.allSettled([picker.refresh(), scene?.refreshInfo(), scene?.keepFramed()]);
  await scene?.surveyLevel();
  if (!scene && picker.names?.length) open(picker.names[0]);
  setTimeout(() => requestAnimationFrame(poll), POLL_PERIOD_MS);
}

/** @type {Record<string, Action>} */
const BUTTONS = {
  pause: togglePause,
  step,
  stop: stopSelection,
  "delete-obstacle": deleteObstacle,
  mesh: toggleMesh,
  fit: (scene) => scene.frameEverything(),
};
for (const [id, action] of Object.entries(BUTTONS)) {
  byId(id, HTMLButtonElement).onclick = () => act(action);
}
watchPointer(canvas, () => toolbar.tool, act);
watchKeys(toolbar.choose, act);

addEventListener("pagehide", () => {
  scene?.feed.close();
  inspector.close();
});
addEventListener("pageshow", (event) => event.persisted && open(scene?.world.name));

open(new URLSearchParams(location.search).get("world") ?? undefined);
requestAnimationFrame(animate);
void poll();

/** @import {Act, Action} from "../main.js" */
/** @import {Tool} from "./tools.js" */
import * as actions from "./actions.js";
import { TOOLS } from "./tools.js";

const ZOOM_STEP = 1.5;
const PAN_PIXELS = 80;

/** @type {(right: number, up: number) => Action} */
const panBy =
  (right, up) =>
  ({ camera }) =>
    camera.pin(camera.center, {
      x: camera.width / 2 - right * PAN_PIXELS,
      y: camera.height / 2 + up * PAN_PIXELS,
    });

/** @type {Record<string, Action | undefined>} By KeyboardEvent.key, in lower case. */
const SHORTCUTS = {
  " ": actions.togglePause,
  ".": actions.step,
  s: actions.stopSelection,
  f: (scene) => scene.frameEverything(),
  m: actions.toggleMesh,
  pageup: (scene) => actions.changeFloor(scene, 1),
  pagedown: (scene) => actions.changeFloor(scene, -1),
  delete: actions.deleteObstacle,
  backspace: actions.deleteObstacle,
  escape: actions.clearMarks,
  "ctrl+a": actions.selectVisible,
  "ctrl+z": actions.undoWall,
  "+": ({ camera }) => camera.zoom(ZOOM_STEP),
  "=": ({ camera }) => camera.zoom(ZOOM_STEP),
  "-": ({ camera }) => camera.zoom(1 / ZOOM_STEP),
  arrowleft: panBy(-1, 0),
  arrowright: panBy(1, 0),
  arrowup: panBy(0, 1),
  arrowdown: panBy(0, -1),
};

/**
 * The controls that keep a key for themselves: a field all of them, a slider or a list the arrows,
 * and a button that was reached by the keyboard the space bar.
 * @param {string} key
 */
function ownersOf(key) {
  const fields = "input:not([type=range])";
  if (key === " ") return `${fields}, button, summary`;
  return /^(Arrow|Page)/.test(key) ? "input, select" : fields;
}

/**
 * @param {(tool: Tool) => void} chooseTool
 * @param {Act} act
 */
export function watchKeys(chooseTool, act) {
  addEventListener("keydown", (event) => {
    const owners = ownersOf(event.key);
    if (event.altKey || (event.target instanceof Element && event.target.matches(owners))) return;
    const key = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase();
    const tool = TOOLS[Number(key) - 1];
    const action = SHORTCUTS[key];
    if (tool) chooseTool(tool);
    if (action) act(action);
    if (tool || action) event.preventDefault();
  });
  // Otherwise Space would press again whichever button was last clicked.
  addEventListener("mousedown", (event) => {
    if (!(event.target instanceof Element && event.target.closest("button, summary"))) return;
    event.preventDefault();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  });
}

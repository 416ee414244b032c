// What the left button does. The toolbar is made from this list, and the keys 1 and up choose.

/** @import {Vec2} from "../link/contract.js" */
/** @import {Scene} from "../scene/scene.js" */
import { Ray } from "../scene/ray.js";
import { buildWall, pursueOrSend, selectObstacle, sendSelection, unitOf } from "./actions.js";

/**
 * @typedef {object} Gesture
 * @property {Vec2} from Where in the world the button went down.
 * @property {Vec2} to Where in the world the pointer is.
 * @property {Vec2} pixel Where on the canvas it is.
 * @property {boolean} shift
 *
 * @typedef {(scene: Scene, gesture: Gesture) => void | Promise<void>} Reaction
 *
 * @typedef {object} Tool
 * @property {string} name
 * @property {string} icon An SVG path, 20 units square.
 * @property {string} hint
 * @property {string} cursor
 * @property {Reaction} [click] The button came up where it went down.
 * @property {Reaction} [drag] The pointer has moved with the button down.
 * @property {Reaction} [drop] The button came up after a drag.
 */

const PICK_PIXELS = 5;

/** @param {Gesture} gesture */
const boxOf = ({ from, to }) => ({
  low: { x: Math.min(from.x, to.x), y: Math.min(from.y, to.y) },
  high: { x: Math.max(from.x, to.x), y: Math.max(from.y, to.y) },
});

/** @type {(scene: Scene, ids: BigUint64Array, add: boolean) => void} */
function choose(scene, ids, add) {
  scene.selectedObstacle = undefined;
  scene.select(add ? BigUint64Array.from(new Set([...scene.selection, ...ids])).sort() : ids);
}

/** @param {Scene} scene */
const wallRadius = (scene) => unitOf(scene) / 2;

/** @type {Tool} */
const select = {
  name: "Select",
  icon: "M4.5 3.5l11 5.2-4.7 1.9-1.9 4.9z",
  hint: "Click or drag to select. Right-click a place to go to, or an agent to pursue.",
  cursor: "default",
  async click(scene, { to, shift }) {
    const reach = PICK_PIXELS / scene.camera.scale;
    choose(scene, scene.crowd.at(to, reach), shift);
    if (scene.selection.length === 0) await selectObstacle(scene, to, reach);
  },
  drag(scene, gesture) {
    scene.draft = { box: boxOf(gesture) };
  },
  drop: (scene, gesture) => choose(scene, scene.crowd.within(boxOf(gesture)), gesture.shift),
};

/** @type {Tool} */
const send = {
  name: "Send",
  icon: "M5 17V3.5M5 4h10l-2.5 3.3L15 10.5H5",
  hint: "Click where the selected agents should go.",
  cursor: "crosshair",
  click: (scene, { to }) => sendSelection(scene, to),
};

/** @type {Tool} */
const wall = {
  name: "Wall",
  icon: "M3 5h14v10H3zM3 10h14M10 5v5M6.5 10v5M13.5 10v5",
  hint: "Drag to build a wall. Ctrl+Z takes the last one away.",
  cursor: "crosshair",
  drag(scene, { from, to }) {
    scene.draft = { wall: { points: [from, to], radius: wallRadius(scene), closed: false } };
  },
  drop: (scene, { from, to }) => buildWall(scene, from, to, wallRadius(scene)),
};

/** @type {Tool} */
const ray = {
  name: "Ray",
  icon: "M6.5 13.5L16 4M11 4h5v5M3 15a2 2 0 104 0 2 2 0 10-4 0",
  hint: "Drag to cast a ray, which stays live. Click to put it away.",
  cursor: "crosshair",
  click(scene) {
    scene.ray = undefined;
  },
  drag(scene, { from, to }) {
    if (scene.ray?.from === from) scene.ray.to = to;
    else scene.ray = new Ray(scene.world, from, to);
    return scene.castRay();
  },
};

/** @type {Tool} */
export const pan = {
  name: "Pan",
  icon: "M10 3v14M3 10h14M8 5l2-2 2 2M8 15l2 2 2-2M5 8l-2 2 2 2M15 8l2 2-2 2",
  hint: "Drag to pan, as the right button does with any tool. Scroll to zoom.",
  cursor: "grab",
  drag: (scene, { from, pixel }) => scene.camera.pin(from, pixel),
};

/** @type {Tool} What the right button does, whatever the tool. */
export const rightButton = { ...pan, click: (scene, { to }) => pursueOrSend(scene, to) };

export const TOOLS = [select, send, wall, ray, pan];

// What the user can do to a world, by whichever button, key or tool.

/** @import {Message, Vec2} from "../link/contract.js" */
/** @import {Scene} from "../scene/scene.js" */
import { byId } from "../panels/elements.js";
import { notify } from "../panels/notices.js";
import * as orders from "./orders.js";

/**
 * Sends a command, and passes on what the server says of it.
 * @param {Scene} scene
 * @param {Message} command
 */
export async function submit(scene, command) {
  const result = await scene.world.submit(command);
  const { warnings, skipped, skipped_total } = result;
  if (result.settings) scene.notes.update({ settingsChange: result });
  for (const warning of warnings) notify(warning);
  if (skipped_total > 0) notify(`${skipped_total} skipped: ${skipped[0].error.message}`);
  if (scene.halted) notify("That takes effect with the next step.");
}

/**
 * The world's measure of length: a typical agent's radius, or what would look like one.
 * @param {Scene} scene
 */
export const unitOf = ({ typicalRadius, camera }) => typicalRadius ?? 8 / camera.scale;

const orderOptions = () => new FormData(byId("order-options", HTMLFormElement));

/**
 * @param {Scene} scene
 * @param {Vec2} point
 */
export async function sendSelection(scene, point) {
  if (scene.selection.length === 0) return notify("Select some agents first.");
  scene.beacon = { point, born: performance.now() };
  const { ground, floor } = scene.level;
  const place = { position: point, z: ground.heightAt(point, floor) };
  await submit(scene, orders.move(scene.selection, place, unitOf(scene), orderOptions()));
}

/**
 * Has the selection pursue the agent at a point. If none is there, or that one is selected too,
 * they go to the point.
 * @param {Scene} scene
 * @param {Vec2} point
 */
export async function pursueOrSend(scene, point) {
  const [target] = scene.crowd.at(point, 0);
  const { selection } = scene;
  if (target === undefined || selection.length === 0 || selection.includes(target)) {
    return sendSelection(scene, point);
  }
  scene.beacon = { point, born: performance.now(), hostile: true };
  await submit(scene, orders.pursue(selection, target, unitOf(scene), orderOptions()));
}

/** @param {Scene} scene */
export async function stopSelection(scene) {
  if (scene.selection.length > 0) await submit(scene, orders.stop(scene.selection));
}

/** @type {(scene: Scene, a: Vec2, b: Vec2, radius: number) => Promise<void>} */
export async function buildWall(scene, a, b, radius) {
  const id = orders.newWallId();
  await submit(scene, orders.putWall(id, { a, b, radius }, scene.heightOnFloor(a)));
  scene.notes.update({ drawnWalls: [...scene.notes.drawnWalls, id] });
}

/** @type {(scene: Scene, id: string) => Promise<void>} */
async function removeObstacle(scene, id) {
  await submit(scene, orders.removeObstacle(id));
  scene.notes.update({ drawnWalls: scene.notes.drawnWalls.filter((wall) => wall !== id) });
  if (scene.selectedObstacle === id) scene.selectedObstacle = undefined;
}

/** @type {Promise<unknown>} So that a second undo, pressed at once, finds the wall before. */
let undoing = Promise.resolve();

/** @param {Scene} scene */
export function undoWall(scene) {
  const undone = undoing.then(async () => {
    const id = scene.notes.drawnWalls.at(-1);
    if (id) await removeObstacle(scene, id);
  });
  undoing = Promise.allSettled([undone]);
  return undone;
}

/**
 * The server knows the inside of every shape, so it does the picking.
 * @type {(scene: Scene, center: Vec2, radius: number) => Promise<void>}
 */
export async function selectObstacle(scene, center, radius) {
  const overlap = {
    circle: { center, radius },
    include_obstacles: true,
    z: scene.heightOnFloor(center),
  };
  const { hits } = await scene.world.query({ overlap });
  // An edge of the ground is a hit too, but nothing to select.
  scene.selectedObstacle = hits.find((hit) =>
    scene.obstacles.byId.has(hit.obstacle ?? ""),
  )?.obstacle;
  scene.changed = true;
}

/** @param {Scene} scene */
export async function deleteObstacle(scene) {
  const id = scene.selectedObstacle;
  if (!id) return;
  const shape = scene.obstacles.byId.get(id);
  const what = shape?.cells ? "the whole tile grid" : shape?.inverted && "the map's bounds";
  if (!what || confirm(`Delete ${what}, for everyone?`)) await removeObstacle(scene, id);
}

/** @param {Scene} scene */
export async function togglePause(scene) {
  await scene.world.setPaused(!scene.halted);
  await scene.refreshInfo();
}

/**
 * Pauses first if it has to.
 * @param {Scene} scene
 */
export async function step(scene) {
  if (!scene.halted) await togglePause(scene);
  await scene.world.step();
}

/** @param {Scene} scene */
export function toggleMesh(scene) {
  scene.level.meshWanted = !scene.level.meshWanted;
  return scene.surveyLevel();
}

/**
 * Past the highest floor or the lowest, all are shown.
 * @param {Scene} scene
 * @param {1 | -1} way
 */
export function changeFloor({ level }, way) {
  const { floors } = level.ground;
  if (floors.length < 2) return;
  level.showFloor(
    level.floor ? floors[floors.indexOf(level.floor) + way] : floors.at(way > 0 ? 0 : -1),
  );
}

/** @param {Scene} scene */
export const selectVisible = (scene) => scene.select(scene.onScreen());

/** @param {Scene} scene */
export function clearMarks(scene) {
  scene.ray = scene.selectedObstacle = undefined;
  scene.select(new BigUint64Array());
}

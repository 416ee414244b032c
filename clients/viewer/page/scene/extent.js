/** @import {RemoteWorld} from "../link/api.js" */
/** @import {Rectangle} from "../link/contract.js" */
/** @import {Ground} from "./ground.js" */
/** @import {Scene} from "./scene.js" */
import { oneFrame } from "../link/feed.js";
import { sample } from "./crowd.js";
import { outlineOf } from "./outline.js";

const DESTINATIONS_SAMPLED = 200;
// In radii, so that a lone agent does not fill the screen.
const ROOM_ROUND_AN_AGENT = 4;

/** A rectangle that grows. */
class Extent {
  low = { x: Infinity, y: Infinity };
  high = { x: -Infinity, y: -Infinity };

  /** @type {(x: number, y: number, radius: number) => void} */
  include(x, y, radius) {
    this.low = { x: Math.min(this.low.x, x - radius), y: Math.min(this.low.y, y - radius) };
    this.high = { x: Math.max(this.high.x, x + radius), y: Math.max(this.high.y, y + radius) };
  }

  /**
   * Takes in where a sample of these agents is going.
   * @param {RemoteWorld} world
   * @param {BigUint64Array} ids
   */
  async includeDestinations(world, ids) {
    for (const { destination } of await world.listAgents(sample(ids, DESTINATIONS_SAMPLED))) {
      if (!destination) continue;
      const { position, offset = { x: 0, y: 0 }, waypoints } = destination;
      for (const { x, y } of [position, ...waypoints]) this.include(x + offset.x, y + offset.y, 0);
    }
  }
}

/**
 * The rectangle round a world's agents, its obstacles and ground, and where the agents are going.
 * @param {RemoteWorld} world
 * @param {Ground} ground
 * @returns {Promise<Rectangle | undefined>} Nothing for an empty world.
 */
export async function measureExtent(world, ground) {
  const extent = new Extent();
  const view = { columns: ["COLUMN_POSITION", "COLUMN_RADIUS"] };
  const { frame, ids, columns } = await oneFrame(world.name, view);
  for (let i = 0; i < ids.length; i++) {
    extent.include(columns.x[i], columns.y[i], ROOM_ROUND_AN_AGENT * columns.radius[i]);
  }
  for (const { points, radius } of frame.obstacles.map(outlineOf)) {
    for (const { x, y } of points) extent.include(x, y, radius);
  }
  for (const { x, y } of ground.empty ? [] : [ground.box.low, ground.box.high])
    extent.include(x, y, 0);
  await extent.includeDestinations(world, ids);
  return extent.low.x <= extent.high.x ? extent : undefined;
}

/**
 * @param {Rectangle} framed
 * @param {Scene} scene
 * @returns {Promise<Rectangle | undefined>} Nothing unless agents are bound for off the screen.
 */
export async function widenExtent(framed, { world, crowd, camera, typicalRadius = 0 }) {
  const extent = new Extent();
  await extent.includeDestinations(world, crowd.ids);
  const { low, high } = extent;
  const screen = camera.visible();
  const shown = low.x >= screen.low.x && low.y >= screen.low.y;
  if (shown && high.x <= screen.high.x && high.y <= screen.high.y) return undefined;
  for (const { x, y } of [low, high]) extent.include(x, y, ROOM_ROUND_AN_AGENT * typicalRadius);
  for (const { x, y } of [framed.low, framed.high]) extent.include(x, y, 0);
  return extent;
}

/** @import {RemoteWorld} from "../link/api.js" */
/** @import {Rectangle} from "../link/contract.js" */
import { oneFrame } from "../link/feed.js";
import { sample } from "./crowd.js";
import { outlineOf } from "./outline.js";

const DESTINATIONS_SAMPLED = 200;
// In radii, so that a lone agent does not fill the screen.
const ROOM_ROUND_AN_AGENT = 4;

/**
 * The rectangle round a world's agents, its obstacles, and where the agents are going.
 * @param {RemoteWorld} world
 * @returns {Promise<Rectangle | undefined>} Nothing for an empty world.
 */
export async function measureExtent(world) {
  const low = { x: Infinity, y: Infinity };
  const high = { x: -Infinity, y: -Infinity };
  /** @type {(x: number, y: number, radius: number) => void} */
  const include = (x, y, radius) => {
    low.x = Math.min(low.x, x - radius);
    low.y = Math.min(low.y, y - radius);
    high.x = Math.max(high.x, x + radius);
    high.y = Math.max(high.y, y + radius);
  };

  const view = { columns: ["COLUMN_POSITION", "COLUMN_RADIUS"] };
  const { frame, ids, columns } = await oneFrame(world.name, view);
  for (let i = 0; i < ids.length; i++) {
    include(columns.x[i], columns.y[i], ROOM_ROUND_AN_AGENT * columns.radius[i]);
  }
  for (const { points, radius } of frame.obstacles.map(outlineOf)) {
    for (const { x, y } of points) include(x, y, radius);
  }
  for (const { destination } of await world.listAgents(sample(ids, DESTINATIONS_SAMPLED))) {
    if (destination) include(destination.position.x, destination.position.y, 0);
  }
  return low.x <= high.x ? { low, high } : undefined;
}

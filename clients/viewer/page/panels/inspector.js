/** @import {Agent, Message} from "../link/contract.js" */
/** @import {Packet} from "../link/packet.js" */
/** @import {Scene} from "../scene/scene.js" */
import { STATUS_NAMES } from "../link/contract.js";
import { Feed } from "../link/feed.js";
import { findId } from "../scene/ids.js";
import { byId, element, formatCount, setText, toWords } from "./elements.js";
import { report } from "./notices.js";

const COLUMNS = ["POSITION", "VELOCITY", "STATUS", "CONTACTS", "CONSTRAINT"];
const UPDATES_A_SECOND = 5;
const INTENTS = ["desired_velocity", "destination", "follow", "flock", "pursue", "wander"];

/** Says how many agents are selected, and of a single one, everything. */
export class Inspector {
  /** @type {{scene: Scene, id: bigint, feed: Feed} | undefined} */
  #subject;

  /** @param {Scene | undefined} scene */
  show(scene) {
    const count = scene?.selection.length ?? 0;
    const id = count === 1 ? scene?.selection[0] : undefined;
    if (id !== this.#subject?.id || scene !== this.#subject?.scene) {
      this.close();
      if (scene && id !== undefined) this.#watch(scene, id);
    }
    const many = count === 0 ? "Selection" : `${formatCount(count)} agents`;
    const obstacle = count === 0 && scene?.selectedObstacle;
    const agents = id === undefined ? many : `Agent ${id}`;
    setText("selection-title", obstacle ? `Obstacle ${obstacle}` : agents);
    const size = ["none", "one"][count] ?? "many";
    byId("selection", HTMLElement).dataset.size = obstacle ? "obstacle" : size;
  }

  close() {
    if (!this.#subject) return;
    this.#subject.feed.close();
    this.#subject.scene.showRoute(undefined, []);
    this.#subject = undefined;
    list("outputs", {});
    list("inputs", {});
  }

  /**
   * On a stream of its own, so that one agent's many columns are not sent for the whole crowd, and
   * so that it can be followed off the screen.
   * @param {Scene} scene
   * @param {bigint} id
   */
  #watch(scene, id) {
    const columns = scene.level.ground.empty ? COLUMNS : [...COLUMNS, "Z"];
    const view = {
      columns: columns.map((name) => `COLUMN_${name}`),
      around: { agent: String(id), radius: 0 },
      frame_rate: UPDATES_A_SECOND,
    };
    /** @param {Packet} packet */
    const update = async (packet) => {
      const [agent] = await scene.world.listAgents([id]);
      if (this.#subject?.feed !== feed) return;
      list("outputs", outputsOf(packet, id, agent));
      list("inputs", agent ?? {});
      const route = await routeOf(scene, agent);
      if (this.#subject?.feed === feed) scene.showRoute(agent, route);
    };
    const feed = new Feed(
      scene.world.name,
      () => view,
      (packet) => void update(packet).catch(report),
    );
    this.#subject = { scene, id, feed };
  }
}

/**
 * @param {Packet} packet
 * @param {bigint} id
 * @param {Agent | undefined} agent
 * @returns {Message}
 */
function outputsOf({ ids, columns }, id, agent) {
  const i = findId(ids, id);
  if (!agent || i < 0) return { status: agent ? "inactive" : "despawned" };
  const { x, y, vx, vy, status, agent_contacts, obstacle_contacts, constraint_agent } = columns;
  const intent = INTENTS.find((name) => name in agent) ?? INTENTS[0];
  return {
    status: STATUS_NAMES[status[i]] ?? status[i],
    ...("team" in agent && { team: agent.team }),
    position: { x: x[i], y: y[i] },
    ...(columns.z && { height: columns.z[i] }),
    speed: Math.hypot(vx[i], vy[i]),
    [intent]: agent.destination?.position ?? targetOf(agent) ?? agent[intent],
    touching: `${agent_contacts[i]} agents, ${obstacle_contacts[i]} obstacles`,
    constrained_by: constraint_agent[i] ? `agent ${constraint_agent[i]}` : "nobody",
  };
}

/** @param {Agent} agent */
const targetOf = ({ pursue }) =>
  pursue && (pursue.agent ? `agent ${pursue.agent}` : `obstacle ${pursue.obstacle}`);

/**
 * @param {string} id
 * @param {Message} fields
 */
function list(id, fields) {
  byId(id, HTMLElement).replaceChildren(
    ...Object.entries(fields).flatMap(([name, value]) => [
      element("dt", {}, toWords(name)),
      element("dd", {}, format(value, name)),
    ]),
  );
}

/**
 * By shape, so that a field which is new to the API shows too.
 * @param {unknown} value
 * @param {string} [name]
 * @returns {string}
 */
function format(value, name = "") {
  if (typeof value === "number") {
    return name.endsWith("_mask") ? `0x${value.toString(16)}` : String(Number(value.toFixed(3)));
  }
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return String(value.length);
  if ("x" in value && "y" in value)
    return [value.x, value.y].map((n) => Number(n).toFixed(2)).join(", ");
  return Object.entries(value)
    .map(([key, field]) => `${key} ${format(field, key)}`)
    .join("\n");
}

/**
 * The points that an agent has yet to pass, as far as the API tells.
 * @param {Scene} scene
 * @param {Agent | undefined} agent
 */
async function routeOf(scene, agent) {
  if (
    agent?.destination?.navigate ||
    agent?.follow?.navigate ||
    agent?.pursue?.navigate ||
    agent?.wander
  ) {
    const { path } = await scene.world.query({ route: { agent: agent.id } });
    if (path && path.points.length > 1) return path.points.slice(1);
  }
  if (!agent?.destination) return [];
  const { position, offset, waypoints } = agent.destination;
  return [...waypoints, { x: position.x + (offset?.x ?? 0), y: position.y + (offset?.y ?? 0) }];
}

/** @import {RemoteWorld} from "../link/api.js" */
/** @import {Agent, Area, Link, NavigationMesh, World} from "../link/contract.js" */
/** @import {Camera} from "./camera.js" */
/** @import {Floor} from "./ground.js" */
import { FARTHEST } from "../link/contract.js";
import { Ground } from "./ground.js";

/** What agents find their way over: ground, areas, links and the mesh. No frame tells of these. */
export class Level {
  ground = new Ground();
  /** @type {Floor | undefined} The one that is shown. By default, all are. */
  floor;
  /** @type {Area[]} Those near the screen. */
  areas = [];
  /** @type {Link[]} Likewise. */
  links = [];
  meshWanted = false;
  /** @type {NavigationMesh | undefined} */
  mesh;
  /** Why not all of it is shown. */
  shortfall = "";
  /** Goes up with each change. */
  version = 0;

  #world;
  /** @type {{epoch: string, done: Promise<void>} | undefined} */
  #loading;
  #surveys = 0;
  #surveyed = "";

  /** @param {RemoteWorld} world */
  constructor(world) {
    this.#world = world;
  }

  /** @param {Floor | undefined} floor */
  showFloor(floor) {
    this.floor = floor;
    this.version++;
  }

  /**
   * The ground never changes, so it is read once for each history.
   * @param {World} info
   */
  loadGround({ epoch, config: { ground } }) {
    if (this.#loading?.epoch === epoch) return this.#loading.done;
    const load = async () => {
      const pieces = await (ground ? this.#world.listGround() : []);
      if (this.#loading?.epoch !== epoch) return;
      this.ground = new Ground(pieces, ground?.agent_height);
      this.showFloor(undefined);
    };
    const done = load().catch((error) => {
      this.#loading = undefined;
      throw error;
    });
    this.#loading = { epoch, done };
    return done;
  }

  /**
   * Asks again for what is on screen.
   * @param {World} info
   * @param {Camera} camera
   * @param {Partial<Agent>} walker The mesh is the one for its radius, layer and mask.
   */
  async survey({ area_count, link_count }, camera, { radius, layer, collision_mask }) {
    const survey = ++this.#surveys;
    const { center, width, height, scale } = camera;
    const distance = Math.min(Math.hypot(width, height) / 2 / scale, 3 * FARTHEST);
    const areas_and_links = { circle: { center, radius: distance } };
    const mesh = { near: center, distance, radius, layer, collision_mask };
    const answers = await Promise.allSettled([
      area_count + link_count > 0 ? this.#world.query({ areas_and_links }) : undefined,
      this.meshWanted ? this.#world.query({ mesh }) : undefined,
    ]);
    if (survey !== this.#surveys) return;

    const results = answers.map((answer) =>
      answer.status === "fulfilled" ? answer.value : undefined,
    );
    const refusal = answers.find((answer) => answer.status === "rejected")?.reason;
    const tooMuch =
      refusal?.code === "RESOURCE_EXHAUSTED" || results.some((result) => result?.truncated);
    this.shortfall = tooMuch ? "Zoom in to see all of it." : (refusal?.message ?? "");
    const found = {
      areas: results[0]?.areas ?? [],
      links: results[0]?.links ?? [],
      mesh: results[1]?.mesh,
    };
    const text = JSON.stringify(found);
    if (text === this.#surveyed) return;
    this.#surveyed = text;
    Object.assign(this, found);
    this.version++;
  }
}

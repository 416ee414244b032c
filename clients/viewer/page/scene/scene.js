/** @import {Agent, Message, Rectangle, Vec2, World} from "../link/contract.js" */
/** @import {Packet} from "../link/packet.js" */
/** @import {Coloring} from "./colorings.js" */
/** @import {Flash} from "./flashes.js" */
/** @import {Outline} from "./outline.js" */
/** @import {Ray} from "./ray.js" */
import { RemoteWorld } from "../link/api.js";
import { Feed } from "../link/feed.js";
import { Camera, clamp } from "./camera.js";
import { groupAgents } from "./colorings.js";
import { Crowd } from "./crowd.js";
import { measureExtent, widenExtent } from "./extent.js";
import { FLASH_MS, flashesOf } from "./flashes.js";
import { matchIds } from "./ids.js";
import { Level } from "./level.js";
import { Notes } from "./notes.js";
import { Obstacles } from "./obstacles.js";

/** Past this many in view, agents are drawn as plain dots, which need no velocities or headings. */
export const MOST_DETAILED_AGENTS = 2500;
export const TICK_TIMES_KEPT = 240;
export const BEACON_MS = 1200;

// So that a pan does not uncover empty ground before the next frame fills it.
const VIEW_MARGIN_PIXELS = 80;
// A glide that outlasts the usual gap between frames does not stop dead when one is late.
const GLIDE_SLACK = 1.25;
const STEP_GLIDE_MS = 90;

/** @param {number} agents In view. A larger crowd is further away, so fewer frames look as smooth. */
const frameRateFor = (agents) => (agents <= 20_000 ? 30 : agents <= 60_000 ? 15 : 10);

/** All that the page knows and shows of one world. */
export class Scene {
  camera = new Camera();
  crowd = new Crowd();
  obstacles = new Obstacles();
  /** @type {Flash[]} */
  flashes = [];
  /** @type {Packet["frame"] | undefined} The newest. */
  frame;
  /** @type {World | undefined} */
  info;
  notes = new Notes("");
  /** @type {number | undefined} Of the agents that were last in view. */
  typicalRadius;
  /** @type {number[]} In milliseconds, one for each of the latest frames. */
  tickTimes = [];

  /** @type {BigUint64Array} Rising. It keeps agents that leave the view. */
  selection = new BigUint64Array();
  /** @type {Int32Array} For each of the crowd, its index in the selection, or -1. */
  selected = new Int32Array();
  /** @type {string | undefined} */
  selectedObstacle;
  /** @type {Vec2[]} What lies ahead of the inspected agent. */
  route = [];
  /** @type {Agent | undefined} */
  inspected;
  /** @type {Ray | undefined} */
  ray;
  /** @type {{point: Vec2, born: number, hostile?: boolean} | undefined} Where the last order pointed. */
  beacon;
  /** @type {{box?: Rectangle, wall?: Outline}} What is being dragged out. */
  draft = {};

  /** The camera has been pointed at the world. */
  framed = false;
  /** It must be painted again, though nothing glides or fades. */
  changed = true;

  #coloring;
  #report;
  #levelShown = 0;
  #lastArrival = 0;
  #frameGap = 33;
  #infoAsked = 0;
  #infoAnswered = 0;
  /** @type {{extent: Rectangle, camera: string} | undefined} What was last framed, and how. */
  #framing;

  /**
   * @param {string} name
   * @param {Coloring} coloring
   * @param {(error: unknown) => void} report Gets the failures of what the scene does by itself.
   */
  constructor(name, coloring, report) {
    this.#coloring = coloring;
    this.#report = report;
    this.grouping = groupAgents(coloring, {}, 0);
    this.world = new RemoteWorld(name);
    this.level = new Level(this.world);
    this.feed = new Feed(
      name,
      () => this.#view(),
      (packet) => this.#take(packet),
    );
  }

  /** It has no clock, or its clock is stopped. */
  get halted() {
    return this.info !== undefined && (this.info.paused || this.info.config.manual_step);
  }

  /** Those of the next step, which in a paused world may not be in force yet. */
  get settings() {
    const { info } = this;
    const change = this.notes.settingsChange;
    if (!info) return {};
    const pending =
      change?.epoch === info.epoch && BigInt(change.applied_tick) >= BigInt(info.tick);
    return { ...info.settings_in_force, ...(pending ? change.settings : {}) };
  }

  /** @param {Coloring} coloring */
  colorBy(coloring) {
    this.#coloring = coloring;
  }

  /** @param {BigUint64Array} ids Rising. */
  select(ids) {
    this.selection = ids;
    this.selected = matchIds(this.crowd.ids, ids);
    this.changed = true;
  }

  /**
   * @param {Agent | undefined} agent
   * @param {Vec2[]} route
   */
  showRoute(agent, route) {
    this.inspected = agent;
    this.route = route;
    this.changed = true;
  }

  async refreshInfo() {
    // Answers may overtake each other, and an old one would undo a pause on screen.
    const asked = ++this.#infoAsked;
    const info = await this.world.describe();
    if (asked > this.#infoAnswered) [this.info, this.#infoAnswered] = [info, asked];
    const up = info.config.y_down ? -1 : 1;
    if (up !== this.camera.up) [this.camera.up, this.changed] = [up, true];
    await this.level.loadGround(info);
  }

  async surveyLevel() {
    const walker = this.inspected ?? { radius: this.typicalRadius ?? 1 };
    if (this.info && this.framed) await this.level.survey(this.info, this.camera, walker);
  }

  async frameEverything() {
    try {
      await this.refreshInfo();
      const extent = await measureExtent(this.world, this.level.ground);
      if (extent) this.#frame(extent);
    } finally {
      this.framed = this.changed = true;
    }
    await this.surveyLevel();
  }

  /** Until the user moves the camera, it widens to where the agents are going. */
  async keepFramed() {
    const framing = this.#framing;
    const untouched = () => framing === this.#framing && framing?.camera === this.#cameraPose();
    if (!framing || !untouched()) return;
    const wider = await widenExtent(framing.extent, this);
    if (wider && untouched()) this.#frame(wider);
  }

  /** The ids of the agents whose centres are on screen. */
  onScreen() {
    return this.crowd.within(this.camera.visible());
  }

  /**
   * @param {Vec2} point
   * @returns {number | undefined} Nothing while all floors are shown.
   */
  heightOnFloor(point) {
    const { ground, floor } = this.level;
    return floor && ground.heightAt(point, floor);
  }

  async castRay() {
    try {
      await this.ray?.cast((point) => this.heightOnFloor(point));
    } catch (error) {
      this.ray = undefined;
      this.#report(error);
    }
    this.changed = true;
  }

  /**
   * @param {number} now
   * @returns {boolean} Whether it looks different from the last time.
   */
  advance(now) {
    void this.feed.updateView();
    const fading = this.flashes.length > 0 || this.beacon !== undefined;
    this.flashes = this.flashes.filter((flash) => now - flash.born < FLASH_MS);
    if (this.beacon && now - this.beacon.born >= BEACON_MS) this.beacon = undefined;
    const surveyed = this.level.version !== this.#levelShown;
    this.#levelShown = this.level.version;
    const different = this.crowd.advance(now) || fading || surveyed || this.changed;
    this.changed = false;
    return different;
  }

  #cameraPose() {
    return JSON.stringify([this.camera.center, this.camera.scale]);
  }

  /** @param {Rectangle} extent */
  #frame(extent) {
    this.camera.frame(extent);
    this.#framing = { extent, camera: this.#cameraPose() };
    this.changed = true;
  }

  /** @returns {Message} */
  #view() {
    const columns = ["COLUMN_POSITION", "COLUMN_RADIUS", this.#coloring.column];
    if (this.crowd.count <= MOST_DETAILED_AGENTS) columns.push("COLUMN_VELOCITY", "COLUMN_HEADING");
    const { floor } = this.level;
    return {
      columns,
      heights: floor && { low: floor.low, high: floor.high },
      rectangle: this.camera.visible(VIEW_MARGIN_PIXELS),
      margin: 0,
      frame_rate: frameRateFor(this.crowd.count),
    };
  }

  /** @param {Packet} packet */
  #take(packet) {
    const now = performance.now();
    const { frame } = packet;
    if (!this.frame) this.frameEverything().catch(this.#report);
    if (frame.first) this.refreshInfo().catch(this.#report);
    if (frame.epoch !== this.frame?.epoch) this.#startHistory(frame.epoch);
    if (frame.tick !== this.frame?.tick) this.#noteTick(frame, now);
    this.frame = frame;

    this.obstacles.take(frame);
    this.crowd.take(packet, now, this.halted ? STEP_GLIDE_MS : GLIDE_SLACK * this.#frameGap);
    this.typicalRadius = this.crowd.typicalRadius() ?? this.typicalRadius;
    this.grouping = groupAgents(this.#coloring, packet.columns, this.crowd.count);
    this.select(this.selection);
    this.flashes.push(...flashesOf(packet, now));
    void this.castRay();
  }

  /** @param {string} epoch In another history, the same ids are other agents and other walls. */
  #startHistory(epoch) {
    this.selection = new BigUint64Array();
    this.selectedObstacle = undefined;
    this.notes = new Notes(epoch);
    this.tickTimes = [];
  }

  /**
   * @param {Packet["frame"]} frame
   * @param {number} now
   */
  #noteTick(frame, now) {
    this.tickTimes = [...this.tickTimes, frame.stats?.step_ms ?? 0].slice(-TICK_TIMES_KEPT);
    // The gap across a pause says nothing of the pace.
    const gap = clamp(now - this.#lastArrival, 1, 4 * this.#frameGap);
    if (!this.halted) this.#frameGap += (gap - this.#frameGap) / 5;
    this.#lastArrival = now;
  }
}

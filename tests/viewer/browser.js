// The viewer's page in headless Chromium, worked with the mouse and keys as a user would.

/** @import {JSHandle, Page} from "playwright-core" */
/** @import {Vec2} from "../../clients/viewer/page/link/contract.js" */
/** @import {Stage} from "../../clients/viewer/page/paint/stage.js" */
/** @import {Scene} from "../../clients/viewer/page/scene/scene.js" */
/** @import {Owner} from "./programs.js" */
import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { until } from "./programs.js";

/**
 * @param {Owner} owner
 * @param {{width: number, height: number}} viewport
 */
export async function launchPage(owner, viewport) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
  owner.after(() => browser.close());
  return browser.newPage({ viewport });
}

export class Tab {
  /**
   * When the owner ends, it fails if the page has thrown or has asked anyone but the viewer.
   * @param {Owner} owner
   * @param {Page} page
   * @param {string} url
   */
  static async open(owner, page, url) {
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    owner.after(async () => {
      await page.goto("about:blank");
      page.removeAllListeners("pageerror").removeAllListeners("console");
      assert.deepEqual(faults, []);
    });
    await page.goto(url);
    /** @type {JSHandle} */
    const main = await page.evaluateHandle((path) => import(path), "/main.js");
    return new Tab(page, main);
  }

  /**
   * @param {Page} page
   * @param {JSHandle<{scene: Scene, stage: Stage}>} main
   */
  constructor(page, main) {
    this.page = page;
    this.main = main;
  }

  /**
   * @param {string} what
   * @param {(main: {scene: Scene, stage: Stage}) => unknown} condition Runs in the page.
   */
  until(what, condition) {
    return until(what, () => this.main.evaluate(condition));
  }

  /** @param {number} count */
  async untilShowing(count) {
    await until(`${count} agents are shown`, () =>
      this.main.evaluate(
        ({ scene }, count) => scene?.framed && scene.info && scene.crowd.count === count,
        count,
      ),
    );
  }

  /**
   * @param {string} selector
   * @param {RegExp} text
   */
  untilText(selector, text) {
    const target = this.page.locator(selector).filter({ hasText: text });
    return target.waitFor({ state: "visible" });
  }

  /** @param {string} name */
  press(name) {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  /**
   * @param {Vec2} point Of the world.
   * @returns {Promise<[number, number]>} Of the window.
   */
  pixelOf(point) {
    return this.main.evaluate(({ scene }, point) => {
      const { left, top } = /** @type {Element} */ (
        document.querySelector("#stage")
      ).getBoundingClientRect();
      const [x, y] = scene.camera.toScreen(point);
      return /** @type {[number, number]} */ ([left + x, top + y]);
    }, point);
  }

  /**
   * @param {Vec2} point
   * @returns {Promise<string>} What is painted there, as #rrggbb.
   */
  colorAt(point) {
    return this.main.evaluate(({ scene }, point) => {
      const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("#stage"));
      const pixel = canvas.getContext("2d")?.getImageData(...scene.camera.toScreen(point), 1, 1);
      const channels = Array.from(pixel?.data.slice(0, 3) ?? []);
      return `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
    }, point);
  }

  /**
   * @param {Vec2} point
   * @param {"left" | "right"} [button]
   */
  async click(point, button = "left") {
    await this.page.mouse.click(...(await this.pixelOf(point)), { button });
  }

  /**
   * @param {Vec2} from
   * @param {Vec2} to
   * @param {"left" | "right"} [button]
   */
  async drag(from, to, button = "left") {
    const [start, end] = [await this.pixelOf(from), await this.pixelOf(to)];
    await this.page.mouse.move(...start);
    await this.page.mouse.down({ button });
    await this.page.mouse.move(...end, { steps: 3 });
    await this.page.mouse.up({ button });
  }

  /**
   * @param {Vec2} point
   * @param {number} doublings
   */
  async zoom(point, doublings) {
    const before = await this.main.evaluate(({ scene }) => scene.camera.scale);
    await this.page.mouse.move(...(await this.pixelOf(point)));
    await this.page.mouse.wheel(0, -400 * doublings);
    await until("the camera zooms", () =>
      this.main.evaluate(({ scene }, before) => scene.camera.scale !== before, before),
    );
  }
}

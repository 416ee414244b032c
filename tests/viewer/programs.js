// Real servers and viewers on loopback.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** @typedef {{after: (cleanUp: () => unknown) => void}} Owner A test, for one. */

const PATIENCE_MS = 30_000;
const POLL_MS = 20;
// Bounds a program that a test forgets to stop.
const LIFETIME_MS = 300_000;

/** @param {string} name */
const pathOf = (name) => join(process.env.THRONG_BIN ?? "build/bin", name);

/**
 * @template T
 * @param {string} what
 * @param {() => T | Promise<T>} condition
 * @returns {Promise<NonNullable<T>>} Its first truthy result.
 */
export async function until(what, condition) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline;) {
    const result = await condition();
    if (result) return result;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  throw new Error(`gave up waiting until ${what}`);
}

/** @param {string[]} flags */
export function throngctl(...flags) {
  return promisify(execFile)(pathOf("throngctl"), flags, { timeout: PATIENCE_MS });
}

export class Program {
  log = "";
  #ended = false;

  /**
   * @param {Owner} owner
   * @param {string} name
   * @param {string[]} flags
   */
  constructor(owner, name, flags) {
    this.process = spawn(pathOf(name), flags, { timeout: LIFETIME_MS });
    this.exit = once(this.process, "close").finally(() => (this.#ended = true));
    for (const output of [this.process.stdout, this.process.stderr]) {
      output.on("data", (text) => (this.log += text));
    }
    owner.after(() => this.stop("SIGKILL"));
  }

  /** @param {RegExp} line With one group, which is returned. */
  says(line) {
    return until(`the program says ${line}`, () => {
      const said = line.exec(this.log)?.[1];
      if (!said && this.#ended) throw new Error(`the program failed: ${this.log}`);
      return said;
    });
  }

  /**
   * @param {NodeJS.Signals} signal
   * @returns {Promise<number | null>} The exit status.
   */
  async stop(signal) {
    this.process.kill(signal);
    return (await this.exit)[0];
  }
}

/** A server, and what it says when asked without the viewer. */
export class Server extends Program {
  address = "";

  /**
   * @param {Owner} owner
   * @param {{listen?: string, flags?: string[]}} [options]
   */
  static async start(owner, { listen = "127.0.0.1:0", flags = [] } = {}) {
    const server = new Server(owner, "throng", ["serve", "--listen", listen, ...flags]);
    server.address = await server.says(/listening on (\S+)\s/);
    return server;
  }

  /**
   * @param {string} name
   * @param {object} scenario
   * @param {string[]} flags
   */
  async create(name, scenario, ...flags) {
    const folder = await mkdtemp(join(tmpdir(), "throng-viewer-"));
    try {
      const file = join(folder, "scenario.json");
      await writeFile(file, JSON.stringify(scenario));
      await throngctl("create", name, "--scenario", file, "--server", this.address, ...flags);
    } finally {
      await rm(folder, { recursive: true });
    }
  }

  /** @returns {Promise<any[]>} */
  async worlds() {
    return JSON.parse((await throngctl("worlds", "--json", "--server", this.address)).stdout)
      .worlds;
  }

  /**
   * @param {string} world
   * @returns {Promise<any>} The newest, with positions and statuses.
   */
  async frame(world) {
    const flags = ["--json", "--frames", "1", "--columns", "position,status"];
    return JSON.parse((await throngctl("watch", world, ...flags, "--server", this.address)).stdout);
  }
}

export class Viewer extends Program {
  url = "";

  /**
   * @param {Owner} owner
   * @param {string} server Its address.
   * @param {string[]} flags
   */
  static async start(owner, server, ...flags) {
    const listen = flags.includes("--listen") ? [] : ["--listen", "127.0.0.1:0"];
    const viewer = new Viewer(owner, "throngctl", [
      "view",
      "--server",
      server,
      ...listen,
      ...flags,
    ]);
    viewer.url = await viewer.says(/viewer on (http:\S+)\s/);
    return viewer;
  }
}

/**
 * Runs a script that is not a test, and stops what it started.
 * @param {(owner: Owner) => Promise<void>} script
 */
export async function withCleanUp(script) {
  /** @type {(() => unknown)[]} */
  const cleanUps = [];
  try {
    await script({ after: (cleanUp) => cleanUps.unshift(cleanUp) });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

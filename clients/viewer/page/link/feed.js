// A view of a world, kept open through whatever happens to the server or to throngctl.

/** @import {Message} from "./contract.js" */
/** @import {Packet} from "./packet.js" */
import { call, post, Refusal } from "./api.js";
import { decodePacket } from "./packet.js";

const RETRY_MS = 500;

class Stream {
  /**
   * @param {string} world
   * @param {Message} view
   */
  static async open(world, view) {
    // With a wider window, frames would grow old in a queue whenever drawing is slow.
    return new Stream((await call("OpenStream", { world, view, frame_window: 1 })).stream);
  }

  /** @param {string} id */
  constructor(id) {
    this.query = `?stream=${id}`;
  }

  /** @returns {Promise<Packet | undefined>} Nothing if no frame came soon. */
  async next() {
    const bytes = await (await post(`NextFrame${this.query}`, {})).arrayBuffer();
    return bytes.byteLength > 0 ? decodePacket(bytes) : undefined;
  }

  /** @param {Message} view */
  async setView(view) {
    await call(`SetView${this.query}`, view);
  }

  close() {
    // If this fails, the stream is closed anyway once it has been silent for long enough.
    post(`CloseStream${this.query}`, {}, { keepalive: true }).catch(() => {});
  }
}

/**
 * @param {string} world
 * @param {Message} view
 */
export async function oneFrame(world, view) {
  const stream = await Stream.open(world, view);
  try {
    for (;;) {
      const packet = await stream.next();
      if (packet) return packet;
    }
  } finally {
    stream.close();
  }
}

export class Feed {
  /** @type {Error | undefined} Why no frames come. It keeps trying. */
  trouble;

  #world;
  #wanted;
  #onPacket;
  /** @type {Stream | undefined} */
  #stream;
  #subscribed = "";
  #changing = false;
  #closed = false;

  /**
   * @param {string} world
   * @param {() => Message} wanted The view that it should have now.
   * @param {(packet: Packet) => void} onPacket
   */
  constructor(world, wanted, onPacket) {
    this.#world = world;
    this.#wanted = wanted;
    this.#onPacket = onPacket;
    void this.#run();
  }

  /** Subscribes to the wanted view if that has changed. Cheap enough for every animation frame. */
  async updateView() {
    const stream = this.#stream;
    const view = this.#wanted();
    if (!stream || this.#changing || JSON.stringify(view) === this.#subscribed) return;
    this.#subscribed = JSON.stringify(view);
    this.#changing = true;
    // Opening again with a view that was refused puts the reason in `trouble`.
    await stream.setView(view).catch(() => stream.close());
    this.#changing = false;
  }

  close() {
    this.#closed = true;
    this.#stream?.close();
  }

  async #run() {
    while (!this.#closed) {
      try {
        await this.#follow();
      } catch (error) {
        this.trouble = /** @type {Error} */ (error);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  async #follow() {
    const view = this.#wanted();
    const stream = await Stream.open(this.#world, view);
    this.#stream = stream;
    this.#subscribed = JSON.stringify(view);
    try {
      while (!this.#closed) {
        // A hidden page gets no animation frames, so it costs the server nothing.
        const [packet] = await Promise.all([stream.next(), new Promise(requestAnimationFrame)]);
        this.trouble = undefined;
        if (packet && !this.#closed) this.#onPacket(packet);
      }
    } catch (error) {
      // throngctl closes the stream of a page that has been hidden, and that is no news.
      if (!(error instanceof Refusal && error.code === "ABORTED")) throw error;
    } finally {
      this.#stream = undefined;
      stream.close();
    }
  }
}

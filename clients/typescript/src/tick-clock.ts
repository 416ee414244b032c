import type * as v1 from "./gen/index.js";

/** A world that has fallen behind, or a route that has got slower, is believed after this long. */
const windowMs = 2000;

/**
 * Relates a world's ticks to this machine's time. A frame can be late but never early, so the
 * clock goes by the least delayed of the recent frames.
 */
export class TickClock {
  /** Ticks a second, and 0 until a frame has come. */
  rate = 0;
  #samples: { arrivalMs: number; offset: number }[] = [];
  #offset = 0;

  observe(frame: v1.Frame, rate: number, arrivalMs: number): void {
    if (!(rate > 0)) throw new TypeError("the server's frames have no tick rate");
    this.rate = rate;
    if (frame.first) this.#samples = [];
    this.#samples = this.#samples.filter((sample) => arrivalMs - sample.arrivalMs < windowMs);
    this.#samples.push({ arrivalMs, offset: Number(frame.tick) - this.ticksIn(arrivalMs) });
    this.#offset = Math.max(...this.#samples.map(({ offset }) => offset));
  }

  ticksIn(ms: number): number {
    return (ms / 1000) * this.rate;
  }

  /** The tick, with its fraction, whose frame could be arriving at that time. */
  tickAt(ms: number): number {
    return this.ticksIn(ms) + this.#offset;
  }
}

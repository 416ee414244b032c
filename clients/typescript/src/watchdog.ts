import { isMessage, type Message } from "@bufbuild/protobuf";
import { ThrongError } from "./error.js";
import * as v1 from "./gen/index.js";

const mostSilentPeriods = 3;

function isHeartbeat(response: Message): boolean {
  if (isMessage(response, v1.JoinResponseSchema)) return response.kind.case === "heartbeat";
  return isMessage(response, v1.WatchResponseSchema) && response.heartbeat !== undefined;
}

/**
 * Cancels a stream whose reader has waited three heartbeat periods for a message. It starts with
 * the first heartbeat, since an older server sends none.
 */
export class Watchdog {
  /** Set if it has cancelled the stream. */
  verdict: ThrongError | undefined;
  readonly #periodMs: number;
  readonly #cancel: () => void;
  #timer: ReturnType<typeof setInterval> | undefined;
  #silentPeriods: number | undefined;

  constructor(periodSeconds: number, cancel: () => void) {
    this.#periodMs = 1000 * periodSeconds;
    this.#cancel = cancel;
  }

  /** Only the time from here to `heard` counts, so a reader that is busy blames nobody. */
  waiting(): void {
    this.#silentPeriods = 0;
  }

  heard(response: Message): void {
    this.#silentPeriods = undefined;
    if (this.#timer || !isHeartbeat(response)) return;
    this.#timer = setInterval(() => this.#periodPassed(), this.#periodMs);
    this.#timer.unref?.(); // Only in Node.
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #periodPassed(): void {
    if (this.#silentPeriods === undefined || ++this.#silentPeriods <= mostSilentPeriods) return;
    this.verdict = new ThrongError("UNAVAILABLE", "the server has stopped sending heartbeats");
    this.#cancel();
  }
}

import type { CommandBatch, JoinRequest, QueryBatchResult, QueryResult } from "./gen/index.js";

/** How many of a client's sequences a world remembers. An older resend would be refused. */
const remembered = 256n;

export interface Entry {
  request: JoinRequest;
  resolve(result: unknown): void;
  reject(reason: unknown): void;
}

class Sender {
  // A page that is not served over TLS has no `randomUUID`.
  readonly #clientId = crypto.getRandomValues(new Uint32Array(4)).join("-");
  #sequence = 0n;

  sign(batch: CommandBatch): void {
    batch.clientId = this.#clientId;
    batch.sequence = ++this.#sequence;
  }
}

/** A session's requests, kept until they are answered so that a new stream can send them again. */
export class Outbox {
  readonly #entries = new Map<bigint, Entry>();
  #lastId = 0n;
  #nextId = 1n;

  // Batches that name a tick can wait for long, and the rest must not crowd them out of the world's
  // memory meanwhile.
  readonly #prompt = new Sender();
  readonly #scheduled = new Sender();
  readonly #unanswered = new Map<bigint, bigint>(); // Prompt sequences, by request id.
  readonly #chunks = new Map<bigint, QueryResult[]>(); // Of answers that are not yet whole.

  /** Gives a batch a clientId and sequence, unless it has its own. */
  add(entry: Entry): void {
    const { request } = entry;
    request.requestId = ++this.#lastId;
    const batch = request.kind.case === "commands" ? request.kind.value : undefined;
    if (batch && !batch.clientId && !batch.sequence) {
      if (batch.tick !== undefined) {
        this.#scheduled.sign(batch);
      } else {
        this.#prompt.sign(batch);
        this.#unanswered.set(request.requestId, batch.sequence);
      }
    }
    this.#entries.set(request.requestId, entry);
  }

  /** The next to send, unless there is none or it must wait for answers. */
  next(): JoinRequest | undefined {
    while (this.#nextId <= this.#lastId && !this.#entries.has(this.#nextId)) this.#nextId++;
    const entry = this.#entries.get(this.#nextId);
    const sequence = this.#unanswered.get(this.#nextId);
    const [oldest = 0n] = this.#unanswered.values();
    if (!entry || (sequence && sequence - oldest >= remembered)) return undefined;
    this.#nextId++;
    return entry.request;
  }

  /** Joins the chunks of an answer. False while more are to come; the last then has them all. */
  assemble(requestId: bigint, chunk: QueryBatchResult): boolean {
    chunk.results = this.#chunks.get(requestId)?.concat(chunk.results) ?? chunk.results;
    this.#chunks.delete(requestId);
    if (chunk.more) this.#chunks.set(requestId, chunk.results);
    return !chunk.more;
  }

  /** Removes one that has been answered. */
  take(requestId: bigint): Entry | undefined {
    const entry = this.#entries.get(requestId);
    this.#entries.delete(requestId);
    this.#unanswered.delete(requestId);
    return entry;
  }

  /** Starts again from the oldest. */
  rewind(): void {
    this.#chunks.clear();
    [this.#nextId = this.#lastId + 1n] = this.#entries.keys();
  }

  failAll(reason: unknown): void {
    for (const requestId of this.#entries.keys()) this.take(requestId)?.reject(reason);
  }
}

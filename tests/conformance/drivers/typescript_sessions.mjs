// The session operations of the TypeScript drivers, which run both in Node and in a page.
import {
  build,
  Interpolator,
  Mirror,
  Predictor,
  ThrongError,
  v1,
} from "../../../clients/typescript/dist/web.js";

export const text = (bytes) => new TextDecoder().decode(bytes);
const number = (bytes) => Number(text(bytes));
const pair = (point) => (point ? [point.x, point.y] : null);

/** A game loop on a session, or without one, on the time and the messages that it is given. */
class Game {
  #mirror = new Mirror();
  #answers = [];
  #unsent = [];
  #ms = 0;
  #interpolator;
  #predictor;

  constructor(session, agent, radius) {
    const now = session ? undefined : () => this.#ms;
    const ask = (plain) =>
      new Promise((resolve, reject) => {
        const requestId = BigInt(this.#answers.push({ resolve, reject }));
        this.#unsent.push(build(v1.JoinRequestSchema, { ...plain, requestId }));
      });
    const channel = session ?? {
      submit: (commands) => ask({ commands: { commands } }),
      query: (queries) => ask({ queries: { queries } }),
    };
    this.respawn = (newAgent, newRadius) => {
      this.#interpolator = new Interpolator({ now, teleportSpeed: 50 });
      this.#predictor = new Predictor(channel, { agent: newAgent, radius: newRadius, now });
    };
    this.respawn(agent, radius);
    if (session) this.#follow(session);
  }

  async receive(seconds, { requestId, kind }) {
    this.#ms = 1000 * seconds;
    const answer = this.#answers[Number(requestId) - 1];
    if (kind.case === "frame") this.#take(kind.value);
    else if (kind.case === "error") answer.reject(kind.value);
    else answer.resolve(kind.value);
  }

  render(seconds, velocity) {
    this.#ms = 1000 * seconds;
    this.#predictor.steer(velocity);
    const own = this.#predictor.update();
    const tick = this.#interpolator.renderTick();
    const all = (part) =>
      Object.fromEntries(
        this.#mirror.agents.ids.map((id) => [id, part(this.#interpolator.pose(id, tick))]),
      );
    const picture = {
      own: pair(own),
      predicted_tick: this.#predictor.predicted?.tick ?? null,
      predicted: pair(this.#predictor.predicted?.position),
      render_tick: tick,
      agents: all(pair),
      headings: all((pose) => pose?.heading),
    };
    return [JSON.stringify(picture), ...this.#unsent.splice(0)];
  }

  async #follow(session) {
    for await (const frame of session) this.#take(frame);
  }

  #take(frame) {
    this.#mirror.apply(frame);
    this.#interpolator.add(frame, this.#mirror);
    this.#predictor.reconcile(frame, this.#mirror);
  }
}

/** `join(world, view, options)` opens a session. */
export function sessionOperations({ fromBinary }, join) {
  let session;
  let mirror;
  let answers;
  let game;
  return {
    async join(open, reconnectForMs, startAfresh) {
      const { world, view, resume, frameWindow, presence } = fromBinary(v1.OpenSchema, open);
      session = await join(world, view, {
        resume,
        frameWindow,
        presence,
        reconnectForMs: number(reconnectForMs),
        startAfresh: text(startAfresh) === "1",
      });
      mirror = new Mirror();
      answers = [];
    },
    send(request) {
      const { kind } = fromBinary(v1.JoinRequestSchema, request);
      const method = { commands: "submit", queries: "query", view: "setView" }[kind.case];
      answers.push(session[method ?? kind.case](kind.value.token ?? kind.value));
    },
    answer: () => answers.shift(),
    async next_frame() {
      const frame = await session.nextFrame();
      mirror.apply(frame);
      const mirrored = build(v1.FrameSchema, { ...mirror, obstacles: mirror.obstacles.values() });
      return [frame, mirrored, String(session.reconnects)];
    },
    leave: () => session?.close(),
    play(agent, radius, simulated) {
      game = new Game(number(simulated) ? undefined : session, BigInt(text(agent)), number(radius));
    },
    respawn: (agent, radius) => game.respawn(BigInt(text(agent)), number(radius)),
    async render(seconds, x, y, ...arrived) {
      for (let at = 0; at < arrived.length; at += 2) {
        await game.receive(number(arrived[at]), fromBinary(v1.JoinResponseSchema, arrived[at + 1]));
      }
      return game.render(number(seconds), { x: number(x), y: number(y) });
    },
  };
}

/** The line that answers `line`. */
export async function perform({ toBinary }, { base64Decode, base64Encode }, operations, line) {
  const encode = (result) => {
    if (typeof result === "string") return base64Encode(new TextEncoder().encode(result));
    const schema = result.$typeName && v1[`${result.$typeName.split(".").pop()}Schema`];
    return base64Encode(schema ? toBinary(schema, result) : result);
  };
  const [operation, ...words] = line.split(" ");
  try {
    const result = await operations[operation](...words.map((word) => base64Decode(word)));
    return ["OK", ...[result ?? []].flat().map(encode)].join(" ");
  } catch (error) {
    if (!(error instanceof ThrongError)) throw error;
    return `${error.code} ${encode(error.message)}`;
  }
}

// The player's side: keys are predicted, clicks are orders, and everyone else is interpolated.

import { Interpolator, join, Mirror, type Point, Predictor, v1 } from "@throng/client/web";
import {
  inputTimeoutSeconds,
  type Login,
  mobs,
  playerSpeed,
  radius,
  viewRadius,
  world,
} from "./rules.js";
import { Stage } from "./stage.js";

const status = document.querySelector("#status") as HTMLElement;
window.addEventListener("error", ({ message }) => status.replaceChildren(message));

const reply = await fetch("/login", { method: "POST" });
if (!reply.ok) throw new Error(await reply.text());
const { url, token, agent }: Login = await reply.json();
export const me = BigInt(agent);

const view = {
  around: { agent: me, radius: viewRadius },
  columns: [v1.Column.POSITION, v1.Column.TEAM],
  delta: { precision: 0.01 },
};
const session = await join(url, world, view, { token, frameWindow: 8 });
export const mirror = new Mirror();
const others = new Interpolator();
const own = new Predictor(session, {
  agent: me,
  radius,
  repeatMs: (1000 * inputTimeoutSeconds) / 3,
});
const stage = new Stage();

/** Where each agent was last drawn. */
export const drawn = new Map<bigint, Point>();
const held = new Set<string>();
/** After a click the server steers, so there is nothing to predict until the next key. */
let ordered = false;
let caught = 0;

function steer(): void {
  const axis = (...codes: string[]) => Number(codes.some((code) => held.has(code)));
  const x = axis("KeyD", "ArrowRight") - axis("KeyA", "ArrowLeft");
  const y = axis("KeyS", "ArrowDown") - axis("KeyW", "ArrowUp");
  if (ordered && !x && !y) return;
  ordered = false;
  const scale = playerSpeed / (Math.hypot(x, y) || 1);
  own.steer({ x: x * scale, y: y * scale });
}

function isMob(id: bigint): boolean {
  return mirror.agents.team[mirror.find(id) ?? -1] === mobs;
}

function order({ x, y }: Point): void {
  const [mob] =
    [...drawn].find(([id, at]) => isMob(id) && Math.hypot(at.x - x, at.y - y) < 2 * radius) ?? [];
  const pace = { speed: playerSpeed, navigate: true };
  const intent = mob
    ? { pursue: { agent: mob, range: 0.5, ...pace } }
    : { destination: { position: { x, y }, ...pace } };
  own.release();
  ordered = true;
  session.submit([{ update: { id: me, ...intent } }]);
}

function render(): void {
  requestAnimationFrame(render);
  const predicted = own.update();
  const tick = others.renderTick();
  drawn.clear();
  for (const id of mirror.agents.ids) {
    const place = id === me && !ordered ? predicted : others.pose(id, tick);
    if (place) drawn.set(id, place);
  }
  const center = drawn.get(me);
  if (!center) return;
  stage.drawMap(center, mirror.obstacles.values());
  for (const [id, place] of drawn) {
    stage.drawAgent(place, id === me ? "#ffd84d" : isMob(id) ? "#e5484d" : "#4da3ff");
  }
}

async function follow(): Promise<void> {
  for await (const frame of session) {
    mirror.apply(frame);
    others.add(frame, mirror);
    own.reconcile(frame, mirror);
    caught += frame.events.filter(
      ({ kind, agent }) => kind === v1.EventKind.IN_RANGE && agent === me,
    ).length;
    status.textContent = `Mobs in sight: ${mirror.agents.ids.filter(isMob).length}. Caught: ${caught}.`;
  }
}

for (const type of ["keydown", "keyup"] as const) {
  window.addEventListener(type, ({ code }) => {
    type === "keydown" ? held.add(code) : held.delete(code);
    steer();
  });
}
window.addEventListener("blur", () => {
  held.clear();
  steer();
});
stage.canvas.addEventListener("mousedown", (event) => order(stage.pointAt(event)));
render();
follow().catch((error) => status.replaceChildren(`Disconnected: ${error.message}`));

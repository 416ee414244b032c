// Turns a mouse, a pen or a finger on the canvas into gestures.

/** @import {Vec2} from "../link/contract.js" */
/** @import {Act} from "../main.js" */
/** @import {Tool} from "./tools.js" */
import { pan, rightButton } from "./tools.js";

// A hand moves this far in a click.
const LEAST_DRAG_PIXELS = 4;
const PIXELS_IN_A_WHEEL_LINE = 30;
const WHEEL_PIXELS_TO_DOUBLE = 400;

/** @param {MouseEvent} event */
const pixelOf = (event) => ({ x: event.offsetX, y: event.offsetY });

/**
 * @param {HTMLCanvasElement} canvas
 * @param {() => Tool} chosenTool
 * @param {Act} act
 */
export function watchPointer(canvas, chosenTool, act) {
  /** @type {{tool: Tool, start: Vec2, from: Vec2, dragging: boolean} | undefined} */
  let held;

  /** @type {(reaction: "click" | "drag" | "drop", event: PointerEvent) => void} */
  const react = (reaction, event) =>
    act((scene) => {
      if (!held) return;
      const pixel = pixelOf(event);
      const to = scene.camera.toWorld(pixel);
      return held.tool[reaction]?.(scene, { from: held.from, to, pixel, shift: event.shiftKey });
    });

  canvas.addEventListener("pointerdown", (event) =>
    act(({ camera }) => {
      const tool = [chosenTool(), pan, rightButton][event.button];
      if (!tool || !event.isPrimary) return;
      canvas.setPointerCapture(event.pointerId);
      held = { tool, start: pixelOf(event), from: camera.toWorld(pixelOf(event)), dragging: false };
    }),
  );
  canvas.addEventListener("pointermove", (event) => {
    if (!held || !event.isPrimary) return;
    const { x, y } = pixelOf(event);
    held.dragging ||= Math.hypot(x - held.start.x, y - held.start.y) >= LEAST_DRAG_PIXELS;
    if (held.dragging) react("drag", event);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (event.isPrimary) react(held?.dragging ? "drop" : "click", event);
  });
  // This follows a release and a cancellation alike.
  canvas.addEventListener("lostpointercapture", () => {
    held = undefined;
    act((scene) => void (scene.draft = {}));
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const inLines = event.deltaMode === WheelEvent.DOM_DELTA_LINE;
      const pixels = event.deltaY * (inLines ? PIXELS_IN_A_WHEEL_LINE : 1);
      act(({ camera }) => camera.zoom(2 ** (-pixels / WHEEL_PIXELS_TO_DOUBLE), pixelOf(event)));
    },
    { passive: false },
  );
}

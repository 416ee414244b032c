// How long the server's steps take, against the time that it has for each.

/** @import {Scene} from "../scene/scene.js" */
import { fill, stroke } from "../paint/shapes.js";
import { blankContext } from "../paint/stage.js";
import { TICK_TIMES_KEPT } from "../scene/scene.js";
import { byId, formatCount, setText } from "./elements.js";

const WITHIN_BUDGET = "#5eead4";
const OVER_BUDGET = "#fb5570";

/** @param {number} ms */
const formatMs = (ms) => ms.toFixed(ms < 10 ? 2 : 1);

/** @param {Scene | undefined} scene */
export function showTickTimes(scene) {
  const canvas = byId("tick-graph", HTMLCanvasElement);
  const context = blankContext(canvas);
  const { tickTimes: times = [], info, frame } = scene ?? {};
  setText("agents", info ? formatCount(info.agent_count) : "–");
  setText("in-view", scene && frame ? formatCount(scene.onScreen().length) : "–");
  setText("late", frame?.stats ? formatCount(BigInt(frame.stats.late_ticks)) : "–");
  if (!info || times.length === 0) {
    setText("tick-time", "–");
    setText("budget", "");
    return;
  }

  const budget = 1000 / info.config.tick_rate;
  const recent = times.slice(-15).sort((a, b) => a - b);
  const typical = recent[recent.length >> 1];
  const share = Math.ceil((100 * typical) / budget);
  setText("tick-time", formatMs(typical));
  setText("budget", frame?.stats?.piled_up ? "piled up" : `${share}% of ${formatMs(budget)} ms`);
  plot(context, canvas, times, budget, typical > budget ? OVER_BUDGET : WITHIN_BUDGET);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {{clientWidth: number, clientHeight: number}} size
 * @param {number[]} times
 * @param {number} budget
 * @param {string} color
 */
function plot(context, { clientWidth: width, clientHeight: height }, times, budget, color) {
  const peak = Math.max(...times);
  // With room above for the caption.
  const yOf = (/** @type {number} */ ms) => height - ((height - 18) * ms) / (peak || 1);
  const xOf = (/** @type {number} */ i) =>
    width - ((times.length - 1 - i) * width) / (TICK_TIMES_KEPT - 1);

  context.beginPath();
  times.forEach((ms, i) => context.lineTo(xOf(i), yOf(ms)));
  stroke(context, color, 1.25);
  context.lineTo(width, height);
  context.lineTo(xOf(0), height);
  fill(context, `${color}26`);

  if (budget <= peak) {
    context.fillStyle = OVER_BUDGET;
    context.fillRect(0, Math.round(yOf(budget)), width, 1);
  }
  context.fillStyle = "#7f8ca8";
  context.fillText(`peak ${formatMs(peak)} ms`, 8, 14);
}

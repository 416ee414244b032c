// The clock's controls, and what is wrong when there is nothing to see.

/** @import {Scene} from "../scene/scene.js" */
/** @import {WorldPicker} from "./world_picker.js" */
import { Refusal } from "../link/api.js";
import { byId, formatCount, setText } from "./elements.js";

/**
 * @param {Scene | undefined} scene
 * @param {WorldPicker} picker
 */
export function showStatus(scene, picker) {
  const trouble = scene ? scene.feed.trouble : picker.trouble;
  const empty = !scene && picker.names !== undefined;
  const state = trouble ? "Retrying" : stateOf(scene);
  document.body.dataset.state = state;
  setText("state", state);
  setText("tick", scene?.frame ? formatCount(BigInt(scene.frame.tick)) : "–");

  byId("banner", HTMLElement).hidden = !trouble && !empty;
  setText("banner-title", trouble ? titleOf(trouble) : "No worlds yet");
  const lost = scene && trouble instanceof Refusal && trouble.code === "NOT_FOUND";
  const advice = "Load a scenario, or make one with throngctl create.";
  setText("banner-text", lost ? `${trouble.message}. ${advice}` : (trouble?.message ?? advice));
  const next = lost ? picker.stepAfterLosing(scene.world.name) : undefined;
  const action = byId("banner-action", HTMLButtonElement);
  action.hidden = !next;
  action.onclick = next?.take ?? null;
  setText("banner-action", next?.label ?? "");

  const usable = scene?.info !== undefined && !trouble;
  const pause = byId("pause", HTMLButtonElement);
  pause.disabled = !usable || state === "Manual";
  pause.ariaLabel = scene?.halted ? "Resume" : "Pause";
  for (const id of ["step", "fit", "delete"]) byId(id, HTMLButtonElement).disabled = !usable;
}

/** @param {Error} trouble */
function titleOf(trouble) {
  if (!(trouble instanceof Refusal) || trouble.code === "UNAVAILABLE") return "Reconnecting";
  return trouble.code === "NOT_FOUND" ? "Waiting for the world" : "The server refused";
}

/** @param {Scene | undefined} scene */
function stateOf(scene) {
  if (!scene?.frame || !scene.info) return "Idle";
  if (scene.info.config.manual_step) return "Manual";
  return scene.info.paused ? "Paused" : "Live";
}

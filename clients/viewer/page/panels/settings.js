/** @import {Message} from "../link/contract.js" */
/** @import {Act} from "../main.js" */
import { submit } from "../input/actions.js";
import { changeSetting, resetSettings } from "../input/orders.js";
import { clamp } from "../scene/camera.js";
import { byId, element, toWords } from "./elements.js";
import { notify } from "./notices.js";
import { describeRange, parseSetting, RANGES } from "./setting_ranges.js";

/**
 * The settings whose effect is easiest to see, and the part of each one's range that is worth a
 * slider. Every setting that the server reports gets a field, which takes any value.
 * @type {Record<string, {min: string, max: string, step: string} | undefined>}
 */
const SLIDERS = {
  collision_prediction_time: { min: "0.1", max: "4", step: "0.1" },
  velocity_response: { min: "1", max: "30", step: "0.5" },
  lateral_speed_ratio: { min: "0", max: "2", step: "0.05" },
  contact_slowdown: { min: "0", max: "1", step: "0.05" },
};

/** Shows the settings, and changes them. */
export class SettingsPanel {
  /** @type {Map<string, HTMLInputElement[]>} */
  #inputs = new Map();
  /** Until a change is answered, the old value is not put back. */
  #unanswered = 0;
  #act;

  /** @param {Act} act */
  constructor(act) {
    this.#act = act;
    byId("reset-settings", HTMLButtonElement).onclick = () => this.#send(resetSettings());
  }

  /** @param {Record<string, number>} settings */
  show(settings) {
    if (Object.keys(settings).join() !== [...this.#inputs.keys()].join()) this.#build(settings);
    byId("settings", HTMLElement).hidden = this.#inputs.size === 0;
    if (this.#unanswered > 0) return;
    for (const [name, inputs] of this.#inputs) {
      if (inputs.some((input) => input.matches(":active, [type=text]:focus"))) continue;
      for (const input of inputs) input.value = String(Number(settings[name].toPrecision(6)));
    }
  }

  /** @param {Record<string, number>} settings */
  #build(settings) {
    const [featured, others] = [byId("sliders", HTMLElement), byId("fields", HTMLElement)];
    featured.replaceChildren();
    others.replaceChildren();
    this.#inputs.clear();
    for (const name of Object.keys(settings)) {
      // A field of type number would drop a comma, and hide what it cannot read.
      const field = element("input", { type: "text", inputmode: "decimal", name });
      const slider = element("input", { type: "range", "aria-label": name, ...SLIDERS[name] });
      const inputs = SLIDERS[name] ? [field, slider] : [field];
      slider.oninput = () => (field.value = slider.value);
      for (const input of inputs) {
        input.onchange = () => {
          this.#change(name, input.value);
          // The server may clamp the value, and a field with the focus is not written to.
          field.blur();
        };
      }
      const title = `${name}: ${describeRange(name)}`;
      const row = element("label", { title }, element("span", {}, toWords(name)), ...inputs);
      (SLIDERS[name] ? featured : others).append(row);
      this.#inputs.set(name, inputs);
    }
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  #change(name, text) {
    const typed = parseSetting(name, text);
    const rule = `${name} takes ${describeRange(name)}`;
    if (typed === undefined) {
      const hint = text.includes(",") ? " Write decimals with a point." : "";
      return notify(`${rule}, not "${text}".${hint}`, "failure");
    }
    const { low = typed, high = typed } = RANGES[name] ?? {};
    const value = clamp(typed, low, high);
    if (value !== typed) notify(`${rule}, so it is now ${value}.`);
    this.#send(changeSetting(name, value));
  }

  /** @param {Message} command */
  #send(command) {
    this.#act(async (scene) => {
      this.#unanswered++;
      try {
        await submit(scene, command);
      } finally {
        this.#unanswered--;
      }
    });
  }
}

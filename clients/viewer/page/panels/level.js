/** @import {Act} from "../main.js" */
/** @import {Ground} from "../scene/ground.js" */
/** @import {Scene} from "../scene/scene.js" */
import { byId, element, setText } from "./elements.js";

/** Chooses the floor, and says whether the mesh is shown. */
export class LevelPanel {
  #floors = byId("floor", HTMLSelectElement);
  /** @type {Ground | undefined} Whose floors are listed. */
  #ground;

  /** @param {Act} act */
  constructor(act) {
    this.#floors.onchange = () =>
      act(({ level }) => level.showFloor(level.ground.floors[Number(this.#floors.value)]));
  }

  /** @param {Scene | undefined} scene */
  show(scene) {
    const { ground, floor, meshWanted = false, shortfall = "" } = scene?.level ?? {};
    const floors = ground?.floors ?? [];
    if (ground !== this.#ground) {
      this.#ground = ground;
      const options = floors.map(({ z }, i) =>
        element(
          "option",
          { value: String(i) },
          `Floor ${i + 1}, at height ${Number(z.toFixed(1))}`,
        ),
      );
      this.#floors.replaceChildren(element("option", { value: "-1" }, "All floors"), ...options);
      this.#floors.hidden = floors.length < 2;
    }
    const value = String(floor ? floors.indexOf(floor) : -1);
    if (this.#floors.value !== value) this.#floors.value = value;
    byId("mesh", HTMLButtonElement).ariaPressed = String(meshWanted);
    setText("level-note", shortfall);
  }
}

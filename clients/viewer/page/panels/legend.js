/** @import {Coloring} from "../scene/colorings.js" */
/** @import {Scene} from "../scene/scene.js" */
import { COLORINGS } from "../scene/colorings.js";
import { byId, chooser, element, formatCount } from "./elements.js";

const MOST_LINES = 8;

/** Chooses the colouring, and says what each colour means. */
export class Legend {
  coloring = COLORINGS.Layer;

  /** @param {(coloring: Coloring) => void} onChoice */
  constructor(onChoice) {
    const buttons = new Map(
      Object.entries(COLORINGS).map(([name, coloring]) => [coloring, element("button", {}, name)]),
    );
    chooser("colorings", buttons, (coloring) => onChoice((this.coloring = coloring)));
  }

  /** @param {Scene | undefined} scene */
  show(scene) {
    const groups = (scene?.grouping.groups ?? []).filter((group) => group.count > 0);
    groups.sort((a, b) => a.key - b.key);
    const listed = groups.length > MOST_LINES ? MOST_LINES - 1 : MOST_LINES;
    const items = groups.slice(0, listed).map(({ label, color, count }) => {
      const swatch = element("i", {});
      swatch.style.background = color;
      return element("li", {}, swatch, label, element("b", {}, formatCount(count)));
    });
    if (groups.length > listed) {
      items.push(element("li", {}, `and ${formatCount(groups.length - listed)} more`));
    }
    byId("legend", HTMLElement).replaceChildren(...items);
  }
}

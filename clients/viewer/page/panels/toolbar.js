/** @import {Tool} from "../input/tools.js" */
import { TOOLS } from "../input/tools.js";
import { byId, chooser, element, setText } from "./elements.js";

const SVG = "http://www.w3.org/2000/svg";

/** @param {Tool} tool */
function buttonFor(tool) {
  const icon = document.createElementNS(SVG, "svg");
  icon.setAttribute("viewBox", "0 0 20 20");
  icon.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", tool.icon);
  return element("button", { title: `${tool.name} (${TOOLS.indexOf(tool) + 1})` }, icon, tool.name);
}

export class Toolbar {
  tool = TOOLS[0];

  choose = chooser("tools", new Map(TOOLS.map((tool) => [tool, buttonFor(tool)])), (tool) => {
    this.tool = tool;
    byId("stage", HTMLCanvasElement).style.cursor = tool.cursor;
    setText("hint", tool.hint);
  });

  constructor() {
    byId("order-options", HTMLFormElement).onsubmit = (event) => event.preventDefault();
  }
}

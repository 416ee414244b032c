// Passing messages, over the canvas.

import { byId, element } from "./elements.js";

const SHOWN_MS = { note: 3500, failure: 9000 };
const MOST_SHOWN = 4;

/**
 * @param {string} text
 * @param {keyof SHOWN_MS} [kind]
 */
export function notify(text, kind = "note") {
  const list = byId("notices", HTMLElement);
  for (const shown of [...list.children]) if (shown.textContent === text) shown.remove();
  if (list.children.length >= MOST_SHOWN) list.children[0].remove();
  const notice = list.appendChild(element("p", { class: kind }, text));
  setTimeout(() => notice.remove(), SHOWN_MS[kind]);
}

/** @param {unknown} error */
export function report(error) {
  notify(error instanceof Error ? error.message : String(error), "failure");
}

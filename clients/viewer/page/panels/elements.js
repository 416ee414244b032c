// The page is changed only through these and textContent, so no name or message can become markup.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new TypeError(`the page has no ${type.name} with id ${id}`);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * Leaves the same text alone, so that it can be selected and is not read aloud again.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  const target = byId(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Fills a container with buttons of which one is pressed, at first the first.
 * @template T
 * @param {string} id
 * @param {Map<T, HTMLButtonElement>} buttons
 * @param {(choice: T) => void} onChoice
 * @returns {(choice: T) => void} Presses one.
 */
export function chooser(id, buttons, onChoice) {
  /** @param {T} chosen */
  const choose = (chosen) => {
    for (const [choice, button] of buttons) button.ariaPressed = String(choice === chosen);
    onChoice(chosen);
  };
  for (const [choice, button] of buttons) button.addEventListener("click", () => choose(choice));
  byId(id, HTMLElement).append(...buttons.values());
  choose([...buttons.keys()][0]);
  return choose;
}

/** @param {number | bigint} count */
export const formatCount = (count) => count.toLocaleString("en");

/** @param {string} name In snake_case. */
export const toWords = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

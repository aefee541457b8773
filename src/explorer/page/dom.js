// Builds the page from nodes. A string always becomes text, so no data can become markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties, ...children) {
  const element = document.createElement(tag);
  fill(Object.assign(element, properties), ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.map((child) => child || ""));
}

/** @param {string} selector of something in index.html */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
export function button(label, onclick, className = "") {
  return el("button", { type: "button", className, onclick }, label);
}

/**
 * A row of buttons, of which one is pressed.
 * @param {string[]} labels
 * @param {number} chosen
 * @param {(index: number) => void} choose
 */
export function chooser(labels, chosen, choose) {
  const buttons = labels.map((label, index) => button(label, () => pick(index)));
  /** @param {number} index */
  const press = (index) => {
    for (const each of buttons) each.ariaPressed = String(each === buttons[index]);
  };
  /** @param {number} index */
  const pick = (index) => {
    press(index);
    choose(index);
  };
  press(chosen);
  return el("div", { className: "chooser", role: "group" }, ...buttons);
}

/**
 * A page served over plain HTTP to another machine has no clipboard.
 * @param {string} text
 */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/** @param {number} ms */
export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

// A tab's row of things to open, and the one that is open.

import { chooser, el } from "./dom.js";
import { state } from "./state.js";
import { text } from "./text.js";

/** @import { Child } from "./dom.js" */
/** @typedef {{ key: string, label: string, show: () => Child[] }} Item */

/**
 * @param {string} name under which the choice is kept
 * @param {Item[]} items
 * @param {(key: string) => Child[]} [showMissing] for a choice that is no longer among them
 */
export function menu(name, items, showMissing) {
  const { chosen } = state.settings;
  const missing =
    Object.hasOwn(chosen, name) && !items.some(({ key }) => key === chosen[name]) && showMissing?.(chosen[name]);
  const open = missing ? undefined : (items.find(({ key }) => key === chosen[name]) ?? items[0]);
  // From now on this one stays open, whatever joins the list ahead of it.
  if (open && showMissing) chosen[name] = open.key;
  const choose = (/** @type {string} */ key) => Object.assign(chosen, { [name]: key });
  return el(
    "div",
    { key: name },
    chooser(
      items.map(({ key, label }) => [key, label]),
      open?.key ?? "",
      choose,
    ),
    el(
      "div",
      { key: open?.key ?? chosen[name] ?? "" },
      ...(missing || (open?.show() ?? [el("p", {}, text().nothing)])),
    ),
  );
}

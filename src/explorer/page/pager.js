// Says which part of something is shown, and leads to the rest.

import { el, typed } from "./dom.js";
import { redraw } from "./state.js";
import { text } from "./text.js";

/** @typedef {{ offset: number, count: number, total: number, size?: number, before?: Map<number, number> }} Page */

/**
 * @param {string} caption
 * @param {Page} page
 * @param {((offset: number) => unknown) | undefined} turn
 */
export function pager(caption, { offset, count, total, size = count, before }, turn) {
  const status = el("span", { className: "caption", role: "status" }, caption);
  if (!turn || count === total) return el("div", { className: "pager" }, status);
  // Not `disabled`, which would drop the keyboard's focus on the last page.
  /** @type {(label: string, to: number, isPossible: boolean) => import("./dom.js").View} */
  const step = (label, to, isPossible) =>
    el(
      "button",
      { type: "button", ariaDisabled: String(!isPossible), onclick: () => void (isPossible && turn(to)) },
      label,
    );
  const jump = el("input", {
    type: "number",
    min: "1",
    max: String(total),
    placeholder: text().goTo,
    ariaLabel: text().goTo,
    onchange: (event) => {
      if (!typed(event)) return;
      turn(Math.min(Math.max(Math.trunc(Number(typed(event))), 1), total) - 1);
      // The same number, typed again, must count as a change.
      /** @type {HTMLInputElement} */ (event.target).value = "";
      redraw();
    },
  });
  // A page ends at a size in bytes, so pages differ in length, and Previous retraces the steps of Next.
  if (count > 0) before?.set(offset + count, offset);
  const previous = step(text().previous, before?.get(offset) ?? Math.max(offset - (size || offset), 0), offset > 0);
  return el(
    "div",
    { className: "pager" },
    status,
    previous,
    step(text().next, offset + count, offset + count < total),
    jump,
  );
}

// A button that copies, and shows what to select where it cannot.

import { button, el } from "./dom.js";
import { redraw, state } from "./state.js";
import { text } from "./text.js";

/**
 * @param {string} key
 * @param {string} label
 * @param {() => string} write
 * @param {() => string} [show] what to put on the screen after copying, which may be a projector
 * @param {string} [of] what was copied, so that the notice can go when that changes
 */
export function copyButton(key, label, write, show = () => "", of = "") {
  return button(label, async () => {
    // A page served over plain HTTP to another machine has no clipboard.
    const isCopied = await Promise.resolve()
      .then(() => navigator.clipboard.writeText(write()))
      .then(
        () => true,
        () => false,
      );
    state.copied = { key, of, isCopied, text: isCopied ? show() : write() };
    redraw();
  });
}

/** @param {string} key */
export function copied(key, of = "") {
  const copy = state.copied?.key === key && state.copied.of === of ? state.copied : undefined;
  const words = copy && (copy.isCopied ? text().copied : text().copyByHand);
  return el(
    "div",
    { className: "command", role: "status" },
    words,
    copy?.text && el("pre", { tabIndex: 0 }, copy.text),
  );
}

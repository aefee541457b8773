// Asks the user before anyone else, such as a tool's page, calls a tool that is not read-only.

import { button, el, hint } from "./dom.js";
import { pretty } from "./source.js";
import { nextId, redraw } from "./state.js";
import { text } from "./text.js";

/** @typedef {{ name: string, annotations?: { readOnlyHint?: unknown } }} Tool */
/** @typedef {{ key: string, name: string, json: string, decide: (isAllowed: boolean) => void }} Wish one call */
/**
 * What the user has allowed one caller, and what that caller is still asking for.
 * @typedef {{ allowed: Set<string>, waiting: Wish[] }} Approvals
 */

/** @returns {Approvals} */
export function newApprovals() {
  return { allowed: new Set(), waiting: [] };
}

/**
 * Says whether a call may go ahead. If the user must decide, it waits for a click in `approvalForm`.
 * @param {Approvals} approvals
 * @param {Tool} tool
 * @param {unknown} args
 * @returns {Promise<boolean>}
 */
export async function isApproved(approvals, { name, annotations }, args) {
  if (annotations?.readOnlyHint === true || approvals.allowed.has(name)) return true;
  return new Promise((decide) => {
    approvals.waiting.push({ key: `approval ${nextId()}`, name, json: JSON.stringify(args ?? {}), decide });
    redraw();
  });
}

/**
 * The question about the call that has waited longest, if there is one.
 * @param {Approvals} approvals
 * @param {(tool: string) => string} asks the sentence that says who wants to call the tool
 */
export function approvalForm(approvals, asks) {
  const [first] = approvals.waiting;
  if (!first) return undefined;
  /** @type {(isAllowed: boolean, wishes: Wish[]) => void} */
  const decide = (isAllowed, wishes) => {
    approvals.waiting = approvals.waiting.filter((wish) => !wishes.includes(wish));
    for (const wish of wishes) wish.decide(isAllowed);
  };
  const ofThisTool = () => approvals.waiting.filter(({ name }) => name === first.name);
  const allow = () => {
    approvals.allowed.add(first.name);
    decide(true, ofThisTool());
  };
  return el(
    "div",
    // It takes no focus, since a key that was meant for something else could then say yes.
    { key: first.key, className: "question approval", onShown: (form) => form.scrollIntoView({ block: "nearest" }) },
    el("p", { className: "description", role: "alert" }, el("b", {}, asks(first.name)), ` ${text().mayChangeData}`),
    pretty(first.key, first.json),
    el(
      "div",
      { className: "actions" },
      button(text().allow, allow, "primary"),
      button(text().allowOnce, () => decide(true, [first])),
      button(text().refuse, () => decide(false, ofThisTool())),
    ),
    hint(text().allowCovers(first.name)),
  );
}

// Asks for a token. The dialog opens by itself once at most, and closes when the server takes one.

import { stopCall } from "./call.js";
import { newChat } from "./chat-loop.js";
import { get } from "./client.js";
import { button, el, focusOn, onSubmit, typed } from "./dom.js";
import { parse } from "./json.js";
import { pollServer, sendQuietly } from "./server.js";
import { redraw, state } from "./state.js";
import { text } from "./text.js";

export function tokenDialog() {
  const dialog = state.tokenDialog;
  if (!dialog) return undefined;
  const close = () => {
    state.tokenDialog = undefined;
    focusOn(document.querySelector(".exchange") ? ".exchange .primary" : "nav [aria-current]");
    redraw();
  };
  const submit = async () => {
    const token = dialog.typed.trim().replace(/^Bearer\s+/i, "");
    dialog.complaint = /^[!-~]+$/.test(token) ? undefined : "tokenOdd";
    if (dialog.complaint) return;
    const tried = { ...get("/explorer/about"), headers: { Authorization: `Bearer ${token}` } };
    // With the server away, the token is kept for when it is back.
    const about = await sendQuietly(tried).then(
      (response) => response.json(),
      () => ({ isAdmitted: true }),
    );
    if (!about.isAdmitted) {
      dialog.complaint = "tokenWrong";
      return redraw();
    }
    useToken(token);
    close();
  };
  const drop = () => {
    useToken("");
    // A route's request may hold the password with which the token was got.
    for (const key of state.work.keys()) if (key.startsWith("route ")) state.work.delete(key);
    close();
  };
  const oninput = (/** @type {Event} */ event) => void Object.assign(dialog, { typed: typed(event) });
  return el(
    "dialog",
    { onclose: close, onShown: (element) => /** @type {HTMLDialogElement} */ (element).showModal() },
    el(
      "form",
      { onsubmit: onSubmit(submit) },
      el(
        "label",
        {},
        text().tokenNeeded,
        el("input", { type: "password", required: true, autocomplete: "off", oninput }),
      ),
      el("p", { className: "bad", role: "alert" }, dialog.complaint && text()[dialog.complaint]),
      el(
        "div",
        { className: "actions" },
        el("button", { className: "primary" }, text().enter),
        button(text().cancel, close),
        state.token && button(text().dropToken, drop),
      ),
    ),
  );
}

/**
 * Offers to use the token that a route has given.
 * @param {import("./call.js").Call} call
 */
export function tokenOffer(call) {
  const { token = undefined, access_token = token } = (call.request.path !== "/mcp" && parse(call.reply ?? "")) || {};
  if (typeof access_token !== "string" || !/^[!-~]+$/.test(access_token)) return undefined;
  const use = () => {
    useToken(access_token);
    focusOn(".exchange .primary");
  };
  return el("p", {}, access_token === state.token ? text().tokenInUse : button(text().useToken, use));
}

/**
 * What one user was shown is not for the next, so this clears every reply but the one with the token.
 * @param {string} token
 */
function useToken(token) {
  for (const work of state.work.values()) {
    if (token && work.call?.request.path !== "/mcp" && work.call?.reply?.includes(token)) continue;
    stopCall(work.call);
    Object.assign(work, { call: undefined, completions: {}, beforeReset: undefined });
  }
  newChat();
  state.trace.entries = state.trace.entries.filter(({ kind }) => kind !== "model");
  // With a token the page would open on another tab, and so hide the reply that gave the token.
  if (!location.hash && [...state.work.values()].some(({ call }) => call)) location.hash = "routes";
  Object.assign(state, { token, agreed: undefined, fetched: new Map() });
  for (const entry of state.trace.entries) Object.assign(entry, { isOpen: false, details: undefined });
  pollServer();
}

// Asks for a token. The dialog opens by itself once at most, and closes when the server takes one.

import { stopCall } from "./call.js";
import { get } from "./client.js";
import { button, el, onSubmit, typed } from "./dom.js";
import { pollServer, sendQuietly } from "./server.js";
import { redraw, state } from "./state.js";
import { text } from "./text.js";

export function tokenDialog() {
  const dialog = state.tokenDialog;
  if (!dialog) return undefined;
  const close = () => {
    state.tokenDialog = undefined;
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
    // What one user was shown is not for the next.
    for (const work of state.work.values()) {
      stopCall(work.call);
      Object.assign(work, { call: undefined, completions: {} });
    }
    Object.assign(state, { token, session: "", fetched: new Map() });
    for (const entry of state.trace.entries) Object.assign(entry, { isOpen: false, details: undefined });
    close();
    pollServer();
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
      ),
    ),
  );
}

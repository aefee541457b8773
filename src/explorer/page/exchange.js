// A request that can be edited, sent and copied, beside its reply.

import { post, send, shakeHands, withToken } from "./client.js";
import { button, copy, el, fill } from "./dom.js";
import { parse, pretty, tables } from "./json.js";
import { asCurl, asPowerShell } from "./shell.js";
import { text } from "./text.js";

/** @import { HttpRequest } from "./client.js" */

/** @param {object | undefined} message undefined for the health check, which is a plain GET */
export function exchange(message, { bare = false } = {}) {
  const editor = el("textarea", { spellcheck: false, ariaLabel: text().request, hidden: !message });
  const head = el("pre", { className: "head" });
  const reply = el("div", { className: "reply" }, el("p", { className: "hint" }, text().noReply));
  const status = el("span", { role: "status" });
  const [command, decoded] = [el("div", { className: "command" }), el("div", { className: "decoded" })];

  /** @returns {HttpRequest} */
  const request = () => (message ? post(editor.value, { bare }) : { path: "/health", headers: {} });

  const showHead = () => {
    const { path, headers } = withToken(request(), "***");
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
    head.textContent = [`${message ? "POST" : "GET"} ${path}`, ...lines].join("\n");
    editor.rows = Math.min(editor.value.split("\n").length + 1, 18);
  };

  /** @param {object} [next] */
  const edit = (next) => {
    editor.value = JSON.stringify(next, null, 2) ?? "";
    showHead();
  };

  const run = async () => {
    fill(decoded);
    try {
      if (!bare) await shakeHands();
      showHead();
      const started = performance.now();
      const response = await send(request());
      const body = await firstMessage(response);
      const { result, error } = parse(body) ?? {};
      status.className = response.ok && !error && !result?.isError ? "badge good" : "badge bad";
      status.textContent = `${response.status} · ${(performance.now() - started).toFixed(1)} ms`;
      fill(reply, body ? pretty(body) : el("p", { className: "hint" }, text().noBody));
      const inner = (result?.contents?.[0] ?? result?.content?.[0] ?? result?.messages?.[0]?.content)?.text;
      if (inner) fill(decoded, el("h3", {}, text().decoded), ...tables(inner));
    } catch {
      status.className = "badge bad";
      status.textContent = text().offline;
      fill(reply, el("p", { className: "hint" }, text().restart));
    }
  };

  /** @param {(request: HttpRequest) => string} write */
  const copyAs = async (write) => {
    const isCopied = await copy(write(withToken(request())));
    // The screen may be a projector, so the token shows only when it must be copied by hand.
    const shown = write(isCopied ? withToken(request(), "***") : withToken(request()));
    fill(
      command,
      el("p", { role: "status" }, isCopied ? text().copied : text().copyByHand),
      el("pre", { tabIndex: 0 }, shown),
    );
  };

  editor.oninput = showHead;
  editor.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  };
  edit(message);
  const actions = el(
    "div",
    { className: "actions" },
    button(text().send, run, "primary"),
    button(text().copyAs("curl"), () => copyAs(asCurl)),
    button(text().copyAs("PowerShell"), () => copyAs(asPowerShell)),
  );
  const sides = el(
    "div",
    { className: "sides" },
    el("section", {}, el("h3", {}, text().request), head, editor),
    el("section", {}, el("h3", {}, text().reply, status), reply),
  );
  return { element: el("div", { className: "exchange" }, actions, command, sides, decoded), edit, run };
}

/**
 * A stream never ends, so only its first event is read.
 * @param {Response} response
 */
async function firstMessage(response) {
  if (response.headers.get("Content-Type") !== "text/event-stream") return response.text();
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  const chunk = await reader?.read();
  await reader?.cancel();
  return chunk?.value?.match(/^data: (.*)/m)?.[1] ?? "";
}

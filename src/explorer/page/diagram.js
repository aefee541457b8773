// The sequence diagram: lifelines for the clients and the server, and time running down.

import { copied, copyButton } from "./copy.js";
import { button, el, hint, typed } from "./dom.js";
import { asMermaid } from "./mermaid.js";
import { plain } from "./source.js";
import { state } from "./state.js";
import { text } from "./text.js";
import { arrowsOf, clearTrace, failureOf, loadDetails, namesIn } from "./trace.js";

/** @import { View } from "./dom.js" */
/** @import { Body, Entry } from "./trace.js" */

/** With more clients than this, the last lifeline is that of all the others. */
const MAX_LANES = 4;

/** @type {WeakMap<Entry, { drawnWith: string, view: View }>} so that 2,000 rows cost little to draw again */
const rows = new WeakMap();

export function diagram() {
  const { trace, settings } = state;
  const { filter } = settings;
  const names = namesIn(trace.entries);
  const methods = [...new Set(trace.entries.map(({ method }) => method))].sort();
  // A choice from an earlier visit may name what is no longer there.
  const [client, method] = [
    names.has(filter.client) ? filter.client : "",
    methods.includes(filter.method) ? filter.method : "",
  ];
  const shown = trace.entries.filter(
    (entry) =>
      (!client || entry.client.id === client) &&
      (!method || entry.method === method) &&
      (!filter.onlyFailures || failureOf(entry)),
  );
  const ids = [...new Set(shown.map((entry) => entry.client.id))];
  const lanes = ids.slice(0, MAX_LANES).map((id) => names.get(id) ?? "");
  if (ids.length > MAX_LANES) lanes[MAX_LANES - 1] = text().others(ids.length - MAX_LANES + 1);
  const laneOf = new Map(ids.map((id, index) => [id, Math.min(index, MAX_LANES - 1)]));

  /** @type {(name: "client" | "method", value: string, all: string, choices: string[][]) => View} */
  const select = (name, value, all, choices) => {
    const options = [["", all], ...choices].map(([value, label]) =>
      el("option", { key: value, value }, label.slice(0, 60)),
    );
    return el(
      "select",
      { name, value, ariaLabel: all, oninput: (event) => void Object.assign(filter, { [name]: typed(event) }) },
      ...options,
    );
  };
  const failures = el("input", {
    type: "checkbox",
    checked: filter.onlyFailures,
    onclick: () => void Object.assign(filter, { onlyFailures: !filter.onlyFailures }),
  });
  const list = {
    tabIndex: 0,
    onscroll: (/** @type {Event} */ event) => {
      const { scrollHeight, scrollTop, clientHeight } = /** @type {HTMLElement} */ (event.target);
      trace.isAtEnd = scrollHeight - scrollTop - clientHeight < 40;
    },
    onDrawn: (/** @type {HTMLElement} */ element) => {
      if (trace.isAtEnd && !shown.some((entry) => entry.isOpen)) element.scrollTop = element.scrollHeight;
    },
  };
  const advice = trace.isRefused
    ? text().traceElsewhere
    : trace.entries.length === 0
      ? text().traceEmpty
      : text().traceOpen(shown.length, trace.entries.length);
  return el(
    "aside",
    { className: `of-${Math.max(lanes.length, 1)}` },
    el(
      "div",
      { className: "actions" },
      el("h2", {}, text().traceTitle),
      copyButton("trace", text().copyAs("Mermaid"), () => asMermaid(shown, names)),
      button(text().clear, clearTrace),
    ),
    copied("trace"),
    el(
      "div",
      { className: "actions filters" },
      select("client", client, text().allClients, [...names]),
      select(
        "method",
        method,
        text().allMethods,
        methods.map((each) => [each, each]),
      ),
      el("label", {}, failures, ` ${text().onlyFailures}`),
    ),
    el(
      "div",
      { className: "lanes" },
      ...lanes.map((title, lane) => el("span", { className: `lane-${lane}`, title }, title)),
      el("span", { key: "server", className: "server" }, text().server),
    ),
    el(
      "ol",
      list,
      trace.dropped > 0 && el("li", { className: "mark" }, text().dropped(trace.dropped)),
      ...shown.map((entry) => row(entry, names.get(entry.client.id) ?? "", laneOf.get(entry.client.id) ?? 0)),
    ),
    hint(advice),
  );
}

/**
 * @param {Entry} entry
 * @param {string} name
 * @param {number} lane
 */
function row(entry, name, lane) {
  const drawnWith = entry.isOpen ? "" : `${state.settings.language} ${lane} ${name}`;
  const known = rows.get(entry);
  if (known && drawnWith && known.drawnWith === drawnWith) return known.view;

  const arrows = arrowsOf(entry).flatMap(({ from, look, verb, rest, hasFailed }, index) => {
    const who = index === 0 && el("span", { className: "who" }, `${from === "server" ? "→ " : ""}${name} `);
    const className = `${look} from-${from}${hasFailed ? " failed" : ""}`;
    return [
      el("span", { className: `label ${className}` }, who, el("b", {}, verb), ` ${rest}`),
      el("span", { className: `arrow ${className}` }),
    ];
  });
  const toggle = () => {
    entry.isOpen = !entry.isOpen;
    if (entry.isOpen && typeof entry.details !== "object") loadDetails(entry);
  };
  const key = `${entry.run} ${entry.number}`;
  const view = el(
    "li",
    { key, className: `lane-${lane}` },
    entry.followsRestart && el("p", { className: "mark" }, text().restarted),
    entry.missed > 0 && el("p", { className: "mark" }, text().dropped(entry.missed)),
    el("button", { className: "message", ariaExpanded: String(!!entry.isOpen), onclick: toggle }, ...arrows),
    entry.isOpen && el("div", { className: "raw" }, ...raw(key, entry)),
  );
  rows.set(entry, { drawnWith, view });
  return view;
}

/**
 * Both sides as they were sent, but for secrets.
 * @param {string} key
 * @param {Entry} entry
 */
function raw(key, { time, address, details }) {
  const when = hint(`${new Date(time).toLocaleTimeString(state.settings.language)} · ${address}`);
  if (typeof details !== "object") return [when, hint(details ? text().noLongerKept : text().waiting)];
  const { request, replyHeaders = [], sent } = details;
  if (!sent) return [when, hint(text().withheld)];
  /** @type {(title: string, head: string[], body: Body) => import("./dom.js").Child[]} */
  const side = (title, head, body) => [
    el("h3", {}, title),
    head.length > 0 && el("pre", { className: "head" }, head.join("\n")),
    body.text ? plain(`${key} ${title}`, body.text) : hint(text().noBody),
    body.cut && hint(text().cut(body.bytes)),
  ];
  if (!request) return [when, ...side(text().fromServer, [], sent)];
  return [
    when,
    ...side(text().request, [request.line, ...request.headers], request.body),
    ...side(text().reply, replyHeaders, sent),
  ];
}

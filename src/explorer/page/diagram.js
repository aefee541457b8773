// The sequence diagram: lifelines for the clients and the server, and time running down.

import { copied, copyButton } from "./copy.js";
import { button, el, hint, typed } from "./dom.js";
import { parse } from "./json.js";
import { asMermaid } from "./mermaid.js";
import { plain, printed } from "./source.js";
import { state } from "./state.js";
import { explained, inOurLanguage, text } from "./text.js";
import { arrowsOf, clearTrace, failureOf, lifelinesIn, loadDetails, MAX_LANES, namesIn, titleOf } from "./trace.js";

/** @import { View } from "./dom.js" */
/** @import { Body, Entry } from "./trace.js" */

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
  if (trace.entries.length > 0) Object.assign(filter, { client, method });
  const shown = trace.entries.filter(
    (entry) =>
      (!client || entry.lifeline?.id === client) &&
      (!method || entry.method === method) &&
      (!filter.onlyFailures || failureOf(entry)),
  );
  const ids = lifelinesIn(shown);
  const lanes = ids.slice(0, MAX_LANES).map((id) => names.get(id) ?? "");
  if (ids.length > MAX_LANES) lanes[MAX_LANES - 1] = text().others(ids.length - MAX_LANES + 1);
  const hasModel = shown.some(({ kind }) => kind === "model");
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
      if (scrollTop !== trace.placedAt) trace.isAtEnd = scrollHeight - scrollTop - clientHeight < 40;
    },
    onDrawn: (/** @type {HTMLElement} */ element) => {
      if (trace.isAtEnd) element.scrollTop = element.scrollHeight;
    },
  };
  const advice = trace.isRefused
    ? text().traceElsewhere
    : !state.about.isAdmitted
      ? text().traceNeedsToken
      : trace.entries.length === 0
        ? text().traceEmpty
        : text().traceOpen(shown.length, trace.entries.length);
  return el(
    "aside",
    { className: hasModel ? `of-${lanes.length + 1} with-model` : `of-${Math.max(lanes.length, 1)}` },
    el(
      "div",
      { className: "actions" },
      el("h2", {}, text().traceTitle),
      copyButton(
        "trace",
        text().copyAs("Mermaid"),
        () => asMermaid(shown, names).text,
        () => asMermaid(shown, names).leftOut,
      ),
      button(text().clear, clearTrace),
    ),
    copied("trace"),
    el(
      "div",
      { className: "actions filters" },
      select(
        "client",
        client,
        text().allClients,
        [...names].sort(([, a], [, b]) => a.localeCompare(b, settings.language, { numeric: true })),
      ),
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
      hasModel && el("span", { key: "model", className: "model" }, text().chat.model),
      ...lanes.map((title, lane) => el("span", { className: `lane-${lane}`, title }, title)),
      el("span", { key: "server", className: "server" }, text().server),
    ),
    el(
      "ol",
      list,
      trace.dropped > 0 && el("li", { className: "mark" }, text().dropped(trace.dropped)),
      ...shown.map((entry, index) => {
        const id = entry.lifeline?.id ?? "";
        const followsStderr = shown[index - 1]?.method === "stderr" && shown[index - 1].process === entry.process;
        return row(entry, names.get(id) ?? "", laneOf.get(id) ?? 0, followsStderr);
      }),
    ),
    hint(advice),
  );
}

/**
 * @param {Entry} entry
 * @param {string} name
 * @param {number} lane
 * @param {boolean} followsStderr a stop then need not repeat what the server printed
 */
function row(entry, name, lane, followsStderr) {
  const drawnWith = entry.isOpen ? "" : `${state.settings.language} ${lane} ${name} ${followsStderr}`;
  const known = rows.get(entry);
  if (known && drawnWith && known.drawnWith === drawnWith) return known.view;

  const process = !!entry.process && el("span", { className: "process" }, ` [${text().processNumber(entry.process)}]`);
  const arrows = (entry.kind === "event" ? [] : arrowsOf(entry)).flatMap(
    ({ from, look, verb, rest, hasFailed }, index) => {
      const ends = entry.kind === "app" ? text().appEnds[from] : `${from === "server" ? "→ " : ""}${name}`;
      const who = index === 0 && entry.kind !== "model" && el("span", { className: "who" }, `${ends} `);
      const className = `${look} from-${from}${hasFailed ? " failed" : ""}`;
      return [
        el("span", { className: `label ${className}` }, who, el("b", {}, verb), ` ${rest}`, process),
        el("span", { className: `arrow ${className}` }),
      ];
    },
  );
  const toggle = () => {
    entry.isOpen = !entry.isOpen;
    state.trace.isAtEnd &&= !entry.isOpen;
    if (entry.isOpen && typeof entry.details !== "object") loadDetails(entry);
  };
  const key = `${entry.run} ${entry.number}`;
  const view = el(
    "li",
    { key, className: entry.kind === "app" ? "of-app" : `lane-${lane}${entry.kind === "model" ? " of-model" : ""}` },
    entry.followsRestart && el("p", { className: "mark" }, text().restarted),
    entry.missed > 0 && el("p", { className: "mark" }, text().dropped(entry.missed)),
    entry.kind === "event"
      ? el(
          "div",
          { className: "event" },
          name && el("span", { className: "who" }, `${name} `),
          el("b", {}, titleOf(entry)),
          process,
          !(followsStderr && entry.method === "stop") && outputOf(entry),
        )
      : el("button", { className: "message", ariaExpanded: String(!!entry.isOpen), onclick: toggle }, ...arrows),
    entry.remark && el("p", { className: entry.isFault ? "remark fault" : "remark" }, inOurLanguage(entry.remark)),
    entry.cause && printed(entry.cause, "remark fault"),
    entry.isOpen && el("div", { key: typeof entry.details, className: "raw", onShown: reveal }, ...raw(key, entry)),
  );
  rows.set(entry, { drawnWith, view });
  return view;
}

/** @param {Entry} event */
function outputOf({ method, output = "" }) {
  const refusal = method === "refused" && parse(output);
  if (refusal) return el("p", {}, explained(refusal.message, refusal.explanation));
  return output && printed(output);
}

/**
 * Scrolls a message that was just opened into view. That must not make the list follow again.
 * @param {HTMLElement} details
 */
function reveal(details) {
  details.parentElement?.scrollIntoView({ block: "nearest" });
  state.trace.placedAt = details.closest("ol")?.scrollTop ?? -1;
}

/**
 * Both sides as they were sent, but for secrets.
 * @param {string} key
 * @param {Entry} entry
 */
function raw(key, { kind, from, time, address = "postMessage", details, isOneWay, isPrivate }) {
  const when = hint(
    `${new Date(time).toLocaleTimeString(state.settings.language)} · ${address || text().chat.youAsModel}`,
  );
  if (typeof details !== "object") return [when, hint(details ? text().noLongerKept : text().waiting)];
  const { request, replyHeaders = [], sent } = details;
  if (!sent) return [when, hint(text().withheld)];
  /** @type {(title: string, head: string[], body: Body) => import("./dom.js").Child[]} */
  const side = (title, head, body) => [
    el("h3", {}, title),
    head.length > 0 && el("pre", { className: "head" }, head.join("\n")),
    body.text ? plain(`${key} ${title}`, body.text) : hint(isPrivate ? text().bodyWithheld : text().noBody),
    body.cut && hint(text().cut(body.bytes)),
  ];
  if (kind === "app") return [when, ...side(text().appEnds[from], [], sent)];
  if (kind === "model") return [when, ...side(text().chat.ends[from], [], sent)];
  if (!request) return [when, ...side(isOneWay ? text().server : text().fromServer, replyHeaders, sent)];
  if (isOneWay) return [when, ...side(text().request, [request.line, ...request.headers], request.body)];
  return [
    when,
    ...side(text().request, [request.line, ...request.headers], request.body),
    ...side(text().reply, replyHeaders, sent),
  ];
}

// The live sequence diagram: one lifeline for each client, one for the server, and time running down.

import { CLIENT_INFO, sendQuietly } from "./client.js";
import { button, el, fill, find } from "./dom.js";
import { parse, pretty } from "./json.js";
import { text } from "./text.js";

/** @typedef {{ text: string, bytes: number, cut: boolean }} Message */
/**
 * @typedef {object} Asked
 * @property {string} line
 * @property {string[]} headers
 * @property {string} method
 * @property {string} [target]
 * @property {number} status
 * @property {number} [error]
 * @property {number} ms
 * @property {Message} body
 */
/** @typedef {{ time: string, address: string, agent: string, session?: string, sent: Message, request?: Asked }} Entry */

/** Further clients share these, and each message still names its own. */
const LANES = 4;
const MAX_ROWS = 200;
const MAX_REMEMBERED = 1000;

const heads = el("div", { className: "lanes" });
const rows = el("ol", { tabIndex: 0 });
const hint = el("p", { className: "hint" });
/** @type {Map<string, string>} a client's name, by its session and by its program */
const names = new Map();
/** @type {Map<string, number>} */
const lanes = new Map();
let last = 0;

/** Draws the frame in the current language. The next poll fills it again. */
export function showTrace() {
  const title = el("div", { className: "actions" }, el("h2", {}, text().traceTitle), button(text().clear, clear));
  fill(find("#trace"), title, heads, rows, hint);
  last = 0;
  clear();
}

export async function pollTrace() {
  const after = last;
  const response = await sendQuietly({ path: `/trace?after=${after}`, headers: {} });
  if (response.status === 403) hint.textContent = text().traceElsewhere;
  if (!response.ok) return;
  /** @type {{ last: number, entries: Entry[] }} */
  const trace = await response.json();
  if (after !== last) return;
  // A smaller number means that the server has restarted.
  last = trace.last < last ? 0 : trace.last;
  if (trace.entries.length === 0) return;
  const isAtEnd = rows.scrollHeight - rows.scrollTop - rows.clientHeight < 40;
  rows.append(...trace.entries.map(row));
  while (rows.children.length > MAX_ROWS) rows.firstChild?.remove();
  if (isAtEnd) rows.scrollTop = rows.scrollHeight;
  hint.textContent = text().traceOpen;
}

function clear() {
  lanes.clear();
  rows.style.removeProperty("--used");
  fill(rows);
  fill(heads, ...Array.from({ length: LANES }, () => el("span")), el("span", { className: "server" }, text().server));
  hint.textContent = text().traceEmpty;
}

/** @param {Entry} entry */
function row(entry) {
  // One client may use both loopback addresses.
  if (["::1", "127.0.0.1"].includes(entry.address)) entry.address = "localhost";
  const { request, sent } = entry;
  const name = nameOf(entry);
  const who = el("span", { className: "who" }, name);
  const summary = el("summary");
  if (request) {
    const hasFailed = request.status >= 400 || request.error || /"isError":true/.test(sent.text);
    const outcome = [request.status, request.error, `${request.ms.toFixed(2)} ms`].filter(Boolean).join(" · ");
    summary.append(
      ...arrow("request", who, el("b", {}, request.method), ` ${request.target ?? ""}`),
      ...arrow(hasFailed ? "response failed" : "response", outcome),
    );
  } else {
    const { method, params } = parse(sent.text) ?? {};
    summary.append(...arrow("notification", who, el("b", {}, method), ` ${params?.uri ?? ""}`));
  }
  const details = el("details", {}, summary);
  details.addEventListener("toggle", () => details.append(raw(entry)), { once: true });
  return el("li", { className: `lane-${laneOf(entry.address, name)}` }, details);
}

/**
 * @param {string} kind
 * @param {(Node | string)[]} label
 */
function arrow(kind, ...label) {
  return [el("span", { className: `label ${kind}` }, ...label), el("span", { className: `arrow ${kind}` })];
}

/** @param {Entry} entry */
function raw({ time, address, request, sent }) {
  /** @param {Message} message */
  const show = (message) => [
    message.text && pretty(message.text),
    message.cut && el("p", { className: "hint" }, text().cut(message.bytes)),
  ];
  const head = request && el("pre", { className: "head" }, [request.line, ...request.headers].join("\n"));
  const asked = request ? [el("h3", {}, text().request), head, ...show(request.body)] : [];
  const when = el("p", { className: "hint" }, `${new Date(time).toLocaleTimeString()} · ${address}`);
  const title = el("h3", {}, request ? text().reply : text().notification);
  const empty = !sent.text && el("p", { className: "hint" }, text().noBody);
  return el("div", { className: "raw" }, when, ...asked, title, ...show(sent), empty);
}

/**
 * A client gives its name in `initialize` or in each request's metadata. Until then it goes by
 * its program's name.
 * @param {Entry} entry
 */
function nameOf({ address, agent, session, request }) {
  const params = parse(request?.body.text ?? "")?.params;
  const given = (params?.clientInfo ?? params?._meta?.["io.modelcontextprotocol/clientInfo"])?.name;
  const keys = [session ?? "", `${address} ${agent}`].filter(Boolean);
  if (names.size > MAX_REMEMBERED) names.clear();
  if (typeof given === "string") for (const key of keys) names.set(key, given.slice(0, 40));
  const program = agent === navigator.userAgent ? CLIENT_INFO.name : agent.split(" ").at(-1)?.split("/")[0];
  return keys.map((key) => names.get(key)).find(Boolean) || program || address;
}

/**
 * @param {string} address
 * @param {string} name
 */
function laneOf(address, name) {
  const key = `${address} ${name}`;
  if (lanes.size > MAX_REMEMBERED) lanes.clear();
  const lane = lanes.get(key) ?? lanes.size % LANES;
  lanes.set(key, lane);
  rows.style.setProperty("--used", `${(100 * Math.min(lanes.size, LANES)) / (LANES + 1)}%`);
  Object.assign(heads.children[lane], { className: `lane-${lane}`, textContent: name, title: key });
  return lane;
}

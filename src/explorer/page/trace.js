// The page's copy of the server's trace, and what each entry means. The server says who sent each
// message and what became of it, so nothing here is guessed from a message's text.

import { get, readable } from "./client.js";
import { sendQuietly } from "./server.js";
import { redraw, state } from "./state.js";
import { text } from "./text.js";

/** @typedef {{ text: string, bytes: number, cut: boolean }} Body */
/** @typedef {{ sent?: Body, request?: { line: string, headers: string[], body: Body }, replyHeaders?: string[] }} Details */
/**
 * @typedef {object} Entry
 * @property {string} run
 * @property {number} number
 * @property {string} time
 * @property {{ id: string, name?: string, user?: string }} client
 * @property {string} address
 * @property {string} agent
 * @property {"client" | "server"} from
 * @property {"http" | "request" | "notification" | "answer" | "batch"} kind
 * @property {string} method
 * @property {string} [target]
 * @property {number} status
 * @property {number} [error]
 * @property {boolean} isError
 * @property {boolean} isQuestion
 * @property {boolean} isStream
 * @property {number} ms
 * @property {boolean} followsRestart
 * @property {number} missed how many the server had dropped just before this one
 * @property {boolean} [isOpen]
 * @property {Details | "gone"} [details]
 */
/** @typedef {{ from: "client" | "server", look: "request" | "response" | "notification", verb: string, rest: string, hasFailed?: boolean }} Arrow */

/** As many as the server keeps. */
const MAX_ENTRIES = 2000;
/** Each poll is work for the server's one thread. */
const MAX_AT_ONCE = 500;

/** @returns {Promise<boolean>} whether there is more to come at once */
export async function pollTrace() {
  const { trace, about, settings } = state;
  if (!about.isAdmitted || trace.isRefused) return false;
  const start = settings.cleared.run === about.run ? settings.cleared.upTo : 0;
  const after = trace.run === about.run ? trace.last : start;
  const response = await sendQuietly(get(`/trace?brief=1&limit=${MAX_AT_ONCE}&after=${after}`));
  trace.isRefused = response.status === 403;
  if (trace.isRefused) redraw();
  /** @type {{ run: string, entries: Entry[] }} */
  const { run, entries } = await response.json();
  if (run !== about.run || entries.length === 0) return false;

  const followsRestart = trace.run !== run && trace.entries.length > 0;
  for (const entry of entries) Object.assign(entry, { run, followsRestart: false, missed: 0 });
  Object.assign(entries[0], { followsRestart, missed: entries[0].number - after - 1 });
  const all = [...trace.entries, ...entries];
  const isKept = (/** @type {Entry} */ entry, /** @type {number} */ index) =>
    entry.isOpen || index >= all.length - MAX_ENTRIES;
  for (const [index, entry] of all.entries()) if (!isKept(entry, index)) trace.dropped += 1 + entry.missed;
  Object.assign(trace, { entries: all.filter(isKept), run, last: entries[entries.length - 1].number });
  redraw();
  return entries.length === MAX_AT_ONCE;
}

export function clearTrace() {
  const { trace } = state;
  state.settings.cleared = { run: trace.run, upTo: trace.last };
  Object.assign(trace, { entries: [], dropped: 0, isAtEnd: true });
}

/** @param {Entry} entry */
export async function loadDetails(entry) {
  const response = await sendQuietly(get(`/trace?limit=1&after=${entry.number - 1}`)).catch(() => undefined);
  const { run, entries } = response?.ok ? await response.json() : { run: "", entries: [] };
  entry.details = run === entry.run && entries[0]?.number === entry.number ? entries[0] : "gone";
  redraw();
}

/**
 * Each client's name, by its id. Those of one name are numbered.
 * @param {Entry[]} entries
 */
export function namesIn(entries) {
  /** @type {Map<string, string>} */
  const names = new Map();
  const uses = new Map();
  for (const { client, agent, address } of entries) {
    if (names.has(client.id)) continue;
    const program = agent.split(" ").at(-1)?.split("/")[0];
    const name = [(client.name || program || address).slice(0, 40), client.user].filter(Boolean).join(" · ");
    uses.set(name, (uses.get(name) ?? 0) + 1);
    names.set(client.id, uses.get(name) > 1 ? `${name} (${uses.get(name)})` : name);
  }
  return names;
}

/**
 * A few words for why it failed, if it did.
 * @param {Entry} entry
 */
export function failureOf({ status, error, isError }) {
  /** @type {Record<number, string>} */
  const words = text().failures;
  const code = status === 401 ? status : error;
  if (code) return `${code} ${words[code] ?? text().refused}`;
  if (isError) return text().toolError;
  return status >= 400 ? (words[status] ?? text().refused) : "";
}

/**
 * @param {Entry} entry
 * @returns {Arrow[]}
 */
export function arrowsOf(entry) {
  const { from, kind, method, status, isQuestion } = entry;
  const [target, failure] = [readable(entry.target ?? ""), failureOf(entry)];
  const look = kind === "notification" ? kind : kind === "answer" ? "response" : "request";
  const verb =
    kind === "batch"
      ? text().batch
      : kind !== "answer"
        ? method
        : from === "client"
          ? text().answerNoun
          : text().result;
  const question = isQuestion && text().question;
  if (from === "server")
    return [
      { from, look, verb, rest: failure || question ? `· ${failure || question}` : target, hasFailed: !!failure },
    ];

  /** @type {Arrow} */
  const sent = { from, look, verb, rest: kind === "batch" ? target.replaceAll(",", ", ") : target };
  // A notification and an answer get no reply, unless they are refused.
  if (look !== "request" && status < 400) return [sent];
  const outcome = entry.isStream ? text().streamOpens : failure.replace(`${status} `, "") || question;
  const rest = [status, outcome, `${entry.ms.toFixed(2)} ms`].filter(Boolean).join(" · ");
  return [sent, { from: "server", look: "response", verb: "", rest, hasFailed: !!failure }];
}

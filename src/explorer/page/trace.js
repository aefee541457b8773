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
 * @property {"http" | "request" | "notification" | "answer" | "batch" | "event" | "app" | "model"} kind the last two are the page's own
 * @property {keyof ReturnType<typeof text>["chat"]["steps"]} [step] for a message to or from a model
 * @property {string} method
 * @property {string} [target]
 * @property {number} status
 * @property {number} [error]
 * @property {boolean} isError
 * @property {boolean} isQuestion
 * @property {boolean} isStream
 * @property {number} ms
 * @property {boolean} isPrivate whether its bodies were left out
 * @property {boolean} [isOneWay] under --inspect, a reply is an entry of its own
 * @property {boolean} [isReply] for a message of an app
 * @property {boolean} [isFault]
 * @property {string[]} [remark] in English and in Spanish
 * @property {string} [output] what an inspected server printed
 * @property {string} [cause] what it printed just before a reply that failed
 * @property {boolean} [hasClient] whether a client caused an event
 * @property {string} [tab]
 * @property {number} [process] of a stdio server
 * @property {string} [requestId]
 * @property {Lifeline} [lifeline]
 * @property {boolean} followsRestart
 * @property {number} missed how many the server had dropped just before this one
 * @property {boolean} [isOpen]
 * @property {Details | "gone"} [details]
 */
/** @typedef {{ id: string, name: string, isNamed: boolean, seenAfter: number }} Lifeline seenAfter counts restarts */
/** @typedef {{ from: "client" | "server", look: "request" | "response" | "notification", verb: string, rest: string, hasFailed?: boolean }} Arrow */

/** With more clients than this, the last lifeline is that of all the others. */
export const MAX_LANES = 4;
/** As many as the server keeps. */
const MAX_ENTRIES = 2000;
/** Each poll is work for the server's one thread. */
const MAX_AT_ONCE = 500;

const MAX_CHARS = { app: 16_000, model: 200_000 };
let ownMessages = 0;

/** @type {Promise<unknown>} */
let lastPoll = Promise.resolve();

/**
 * Each poll waits for the one before it, or both would add the same entries.
 * @returns {Promise<boolean>} whether there is more to come at once
 */
export function pollTrace() {
  const poll = lastPoll.then(addNewEntries);
  lastPoll = poll.catch(() => {});
  return poll;
}

async function addNewEntries() {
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

  const followsRestart = trace.run !== run && trace.entries.some((entry) => entry.run === trace.run);
  for (const entry of entries) Object.assign(entry, { run, followsRestart: false, missed: 0 });
  Object.assign(entries[0], { followsRestart, missed: entries[0].number - after - 1 });
  if (trace.run !== run) trace.restarts += 1;
  for (const entry of entries) {
    if (entry.kind !== "event" || entry.hasClient) entry.lifeline = lifelineOf(entry);
    if (entry.lifeline && entry.tab === state.tabId) adopt(entry.lifeline);
    // When one process of a stdio server starts again, the other clients are still there.
    if (entry.kind === "event" && entry.method === "start" && !entry.process) trace.restarts += 1;
  }
  const all = [...trace.entries];
  for (const entry of entries) {
    // The messages of an app or a model are added at once, and the server's only when they are polled.
    let place = all.length;
    while (all[place - 1]?.run === "page" && all[place - 1].time > entry.time) place -= 1;
    all.splice(place, 0, entry);
  }
  const isKept = (/** @type {Entry} */ entry, /** @type {number} */ index) =>
    entry.isOpen || index >= all.length - MAX_ENTRIES;
  for (const [index, entry] of all.entries()) if (!isKept(entry, index)) trace.dropped += 1 + entry.missed;
  Object.assign(trace, { entries: all.filter(isKept), run, last: entries[entries.length - 1].number });
  redraw();
  return entries.length === MAX_AT_ONCE;
}

/**
 * A question may go to the model before the server has given this tab a lifeline.
 * @param {Lifeline} lifeline
 */
function adopt(lifeline) {
  const { trace } = state;
  if (trace.own === lifeline) return;
  for (const entry of trace.entries) if (entry.kind === "model") entry.lifeline = lifeline;
  trace.own = lifeline;
}

/**
 * Adds a message between a tool's app and this page.
 * @param {"client" | "server"} from the app is the client, and the page its host
 * @param {string} method
 * @param {any} message
 */
export function traceApp(from, method, message) {
  const outcome = { error: message.error?.code, isError: !!message.result?.isError };
  traceOwn({ kind: "app", from, method, isReply: message.method === undefined, ...outcome }, message);
}

/**
 * Adds a message that the server never sees.
 * @param {Partial<Entry> & { kind: "app" | "model" }} facts
 * @param {object} message
 */
export function traceOwn(facts, message) {
  const { trace } = state;
  const isModel = facts.kind === "model";
  const [json, most] = [JSON.stringify(message, null, isModel ? 2 : 0), MAX_CHARS[facts.kind]];
  const details = { sent: { text: json.slice(0, most), bytes: json.length, cut: json.length > most } };
  const lifeline = isModel ? trace.own : undefined;
  const entry = { ...facts, run: "page", number: ++ownMessages, time: new Date().toISOString(), lifeline, details };
  trace.entries = [...trace.entries, /** @type {Entry} */ (entry)].slice(-MAX_ENTRIES);
  redraw();
}

export function clearTrace() {
  const { trace } = state;
  // After a reload there may be nothing new to clear, and the earlier mark must then stay.
  if (trace.run) state.settings.cleared = { run: trace.run, upTo: trace.last };
  Object.assign(state.settings.filter, { client: "", method: "" });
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
 * After a restart, a client comes back with a new session. It then takes over its old lifeline.
 * @param {Entry} entry
 */
function lifelineOf({ client, agent, address }) {
  const { lifelines, restarts } = state.trace;
  const program = agent.split(" ").at(-1)?.split("/")[0];
  const name = [(client.name || program || address).slice(0, 40), client.user].filter(Boolean).join(" · ");
  const lifeline =
    lifelines.get(client.id) ??
    [...lifelines.values()].find((old) => old.name === name && old.seenAfter < restarts) ??
    /** @type {Lifeline} */ ({ id: client.id, name, isNamed: false });
  if (client.name && !lifeline.isNamed) Object.assign(lifeline, { name, isNamed: true });
  lifeline.seenAfter = restarts;
  lifelines.set(client.id, lifeline);
  if (lifelines.size > MAX_ENTRIES) lifelines.delete(lifelines.keys().next().value ?? "");
  return lifeline;
}

/**
 * Each lifeline's name, by its id. Those of one name are numbered.
 * @param {Entry[]} entries
 */
export function namesIn(entries) {
  /** @type {Map<string, string>} */
  const names = new Map();
  const uses = new Map();
  for (const { lifeline } of entries) {
    if (!lifeline || names.has(lifeline.id)) continue;
    const { id, name } = lifeline;
    uses.set(name, (uses.get(name) ?? 0) + 1);
    names.set(id, uses.get(name) > 1 ? `${name} (${uses.get(name)})` : name);
  }
  return names;
}

/**
 * The ids of the lifelines. Clients that have spoken since the last restart come first.
 * @param {Entry[]} entries
 */
export function lifelinesIn(entries) {
  const all = [...new Set(entries.flatMap(({ lifeline }) => lifeline ?? []))];
  const isLive = (/** @type {Lifeline} */ lifeline) => lifeline.seenAfter === state.trace.restarts;
  // While all of them fit, none moves.
  const ordered = all.length > MAX_LANES ? [...all.filter(isLive), ...all.filter((each) => !isLive(each))] : all;
  return ordered.map(({ id }) => id);
}

/**
 * The title of something that happened to an inspected server.
 * @param {Entry} entry
 */
export function titleOf({ method, target }) {
  const title = /** @type {Record<string, string>} */ (text().events)[method] ?? method;
  return target ? `${title} · ${readable(target)}` : title;
}

/**
 * A few words for why it failed, if it did.
 * @param {Entry} entry
 */
export function failureOf({ status, error, isError, isFault, remark }) {
  if (isFault) return text().faulty;
  // The inspector remarks on a refusal that is normal, such as a 405 to a GET.
  if (remark) return "";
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
  if (entry.step) {
    const [verb, rest] = [text().chat.steps[entry.step], entry.target ?? ""];
    return [{ from, look: from === "client" ? "request" : "response", verb, rest, hasFailed: !!failure }];
  }
  if (kind === "app") {
    const rest = entry.isReply ? `· ${failure || text().result}` : "";
    const look = entry.isReply ? "response" : method.includes("notifications/") ? "notification" : "request";
    return [{ from, look, verb: method, rest, hasFailed: !!failure }];
  }
  const verb =
    kind === "batch"
      ? text().batch
      : kind !== "answer"
        ? method
        : from === "client"
          ? text().answerNoun
          : text().result;
  const question = isQuestion && text().question;
  if (from === "server" && entry.isOneWay && look === "response") {
    const rest = [status, failure || question, entry.ms > 0 && `${entry.ms.toFixed(2)} ms`].filter(Boolean).join(" · ");
    const label = `${target} ${rest && `· ${rest}`}`.trim();
    return [{ from, look, verb: method === "HTTP" ? "" : method, rest: label, hasFailed: !!failure }];
  }
  if (from === "server") {
    const rest = [target, failure || question].filter(Boolean).join(" · ");
    return [{ from, look, verb, rest, hasFailed: !!failure }];
  }

  /** @type {Arrow} */
  const sent = { from, look, verb, rest: kind === "batch" ? target.replaceAll(",", ", ") : target };
  // A notification and an answer get no reply, unless they are refused.
  if (entry.isOneWay || (look !== "request" && status < 400)) return [sent];
  const outcome = entry.isStream ? text().streamOpens : failure.replace(`${status} `, "") || question;
  const rest = [status, outcome, `${entry.ms.toFixed(2)} ms`].filter(Boolean).join(" · ");
  return [sent, { from: "server", look: "response", verb: "", rest, hasFailed: !!failure }];
}

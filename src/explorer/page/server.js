// Keeps the page's knowledge of the server fresh. It polls and holds no stream, since a browser
// has only six connections for all its tabs.

import { get, message, post, send } from "./client.js";
import { hint, notice } from "./dom.js";
import { parse } from "./json.js";
import { redraw, STATELESS, state } from "./state.js";
import { text } from "./text.js";

/** @import { HttpRequest } from "./client.js" */

const PATIENCE_MS = 4000;
const SLOW_MS = 800;
const MAX_FETCHED = 200;

/** Counts the times that the server came back, after each of which everything is asked again. */
let returns = 0;

/**
 * A request that only keeps the page up to date.
 * @param {HttpRequest} request
 */
export function sendQuietly(request, patience = PATIENCE_MS) {
  return send(request, AbortSignal.timeout(patience), "X-Explorer-Background");
}

export async function pollServer() {
  const { token } = state;
  const slow = setTimeout(() => update({ status: state.status === "offline" ? "offline" : "waiting" }), SLOW_MS);
  try {
    const { status, server, problems } = await (await sendQuietly(get("/health"))).json();
    const about = await (await sendQuietly(get("/explorer/about"))).json();
    if (token !== state.token) return;
    if (state.status === "offline") returns += 1;
    if (about.run !== state.about.run) state.session = "";
    if (!about.isAdmitted && !state.about.run && about.routes.length === 0) askForToken();
    state.lastHeard = Date.now();
    update({ status, health: { server, problems }, about });
  } catch (error) {
    // A tool that is sending progress keeps the server from answering anything else.
    const isBusy = /** @type {Error} */ (error).name === "TimeoutError" && Date.now() - state.lastHeard < PATIENCE_MS;
    update({ status: isBusy ? "waiting" : "offline" });
  } finally {
    clearTimeout(slow);
  }
}

export function askForToken() {
  state.tokenDialog ??= { typed: "" };
}

/**
 * The last answer to a request, which is sent again whenever the answer may have changed.
 * @param {string} key
 * @param {HttpRequest} request
 * @returns {{ value?: string, error?: string }} neither, until the first answer
 */
export function fetched(key, request, followsData = true) {
  const { run, dataVersion, isAdmitted } = state.about;
  const version = JSON.stringify([run, returns, state.token, followsData && dataVersion, request]);
  const known = state.fetched.get(key) ?? { version: "" };
  state.fetched.delete(key);
  state.fetched.set(key, known);
  if (state.fetched.size > MAX_FETCHED) state.fetched.delete(state.fetched.keys().next().value ?? "");
  if (known.version === version || known.isLoading || !run || !isAdmitted) return known;

  known.isLoading = true;
  const load = async () => {
    try {
      const response = await sendQuietly(request, 10 * PATIENCE_MS);
      const body = await response.text();
      const error = parse(body)?.error;
      Object.assign(known, { value: error ? undefined : body, error: error?.message ?? error, version });
    } catch {
      Object.assign(known, { version });
      state.status = "offline";
    }
    known.isLoading = false;
    redraw();
  };
  load();
  return known;
}

/**
 * What the server lists. Asked with no handshake, so as not to take the lesson's first step.
 * @param {"tools" | "prompts" | "resources" | "resources/templates"} kind
 * @returns {any[] | undefined}
 */
export function listed(kind) {
  const { value } = fetched(kind, quietPost(`${kind}/list`, {}), kind === "resources");
  return value && parse(value).result[kind === "resources/templates" ? "resourceTemplates" : kind];
}

/**
 * @param {string} method
 * @param {Record<string, unknown>} params
 */
export function quietPost(method, params) {
  return post(message(1, method, params, { revision: STATELESS }), STATELESS);
}

/**
 * @typedef {{ name: string, type: string, each?: string, min?: any, max?: any, readAs?: string, common?: { value: unknown }[] }} Field
 * @param {string} table or a file, for all its tables
 * @returns {{ tables?: { name: string, count: number, fields?: Field[] }[], isWholeFile?: boolean, error?: string }}
 */
export function described(table) {
  const { value, error } = fetched(`fields ${table}`, get(`/explorer/fields?${new URLSearchParams({ table })}`));
  return { ...parse(value ?? ""), error };
}

/** Stands in for what has not come yet. */
export function awaited() {
  return state.status === "offline" ? notice(adviceWhenOffline()) : hint(text().waiting);
}

export function adviceWhenOffline() {
  return state.about.isRunByCargo ? text().restartWithCargo : text().restart;
}

/** @param {Partial<typeof state>} news */
function update(news) {
  const now = Object.keys(news).map((key) => state[/** @type {keyof typeof state} */ (key)]);
  if (JSON.stringify(now) === JSON.stringify(Object.values(news))) return;
  Object.assign(state, news);
  redraw();
}

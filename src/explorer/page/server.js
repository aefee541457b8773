// Keeps the page's knowledge of the server fresh. It polls and holds no stream, since a browser
// has only six connections for all its tabs.

import { get, message, post, replyIn, send, serverRun, shakeHands } from "./client.js";
import { button, hint, notice } from "./dom.js";
import { parse } from "./json.js";
import { HANDSHAKE, redraw, STATELESS, state } from "./state.js";
import { explained, inOurLanguage, text } from "./text.js";

/** @import { HttpRequest } from "./client.js" */
/** @import { Failure } from "./state.js" */

const TIMEOUT_MS = 4000;
const SLOW_MS = 800;
const MAX_FETCHED = 200;
const MAX_PAGES = 30;

/** Counts the times that the server came back, after each of which everything is asked again. */
let returns = 0;

/**
 * A request that only keeps the page up to date.
 * @param {HttpRequest} request
 */
export function sendQuietly(request, timeout = TIMEOUT_MS) {
  return send(request, AbortSignal.timeout(timeout), "X-Explorer-Background");
}

export async function pollServer() {
  const { token } = state;
  const slow = setTimeout(() => ["offline", "busy"].includes(state.status) || update({ status: "waiting" }), SLOW_MS);
  try {
    const { status, server, problems } = await (await sendQuietly(get("/health"))).json();
    const about = await (await sendQuietly(get("/explorer/about"))).json();
    if (token !== state.token) return;
    if (state.status === "offline") returns += 1;
    if (state.agreed?.with !== serverRun(about)) state.agreed = undefined;
    if (!about.isAdmitted && !state.about.run && about.routes.length === 0) askForToken();
    update({ status, health: { server, problems }, about });
  } catch (error) {
    // A stopped server refuses the connection. One that takes it and is silent is running a handler.
    update({ status: /** @type {Error} */ (error).name === "TimeoutError" ? "busy" : "offline" });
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
 * @returns {{ value?: string, lastValue?: string, error?: Failure }} neither, until the first answer
 */
export function fetched(key, request, followsData = true) {
  const version = [followsData && state.about.dataVersion, request];
  return loaded(key, version, async () => (await sendQuietly(request, 10 * TIMEOUT_MS)).text());
}

/**
 * @param {string} key
 * @param {unknown} dependsOn it is loaded again when this changes
 * @param {() => Promise<string>} load
 */
function loaded(key, dependsOn, load) {
  const { run, isAdmitted } = state.about;
  const version = JSON.stringify([run, returns, state.token, dependsOn]);
  const known = state.fetched.get(key) ?? { version: "" };
  state.fetched.delete(key);
  state.fetched.set(key, known);
  if (state.fetched.size > MAX_FETCHED) state.fetched.delete(state.fetched.keys().next().value ?? "");
  if (known.version === version || known.isLoading || !run || !isAdmitted) return known;

  known.isLoading = true;
  const keep = (/** @type {string} */ body) => {
    const error = failureIn(body);
    Object.assign(known, { value: error ? undefined : body, lastValue: error ? known.lastValue : body, error });
  };
  const fail = (/** @type {Error} */ error) => {
    if (state.about.inspected) known.error = { message: text().noReply, isOurs: true };
    else if (error.name !== "TimeoutError") state.status = "offline";
  };
  load()
    .then(keep, fail)
    .finally(() => {
      Object.assign(known, { version, isLoading: false });
      redraw();
    });
  return known;
}

/**
 * The error of a JSON-RPC reply, or of a plain route.
 * @param {string} body
 * @returns {Failure | undefined}
 */
export function failureIn(body) {
  const { error, explanation } = parse(body) ?? {};
  if (error?.data?.inspect) return { message: inOurLanguage(error.data.inspect), isOurs: true };
  return error
    ? { message: String(error.message ?? error), explanation: error.data?.explanation ?? explanation }
    : undefined;
}

/** @typedef {"tools" | "prompts" | "resources" | "resources/templates"} Kind */

/**
 * What the server lists. Our own is asked with no handshake, so as not to take the lesson's first step.
 * @param {Kind} kind
 * @returns {any[] | undefined}
 */
export function listed(kind) {
  const { inspected } = state.about;
  const { value } = inspected
    ? loaded(kind, [inspected.starts, inspected.changes, state.refreshes, state.settings.revision], () =>
        allPages(kind),
      )
    : fetched(kind, quietPost(`${kind}/list`, {}), kind === "resources");
  const items = parse(value ?? "")?.result?.[memberFor(kind)];
  return Array.isArray(items) ? items : undefined;
}

/**
 * What the server wants a model to be told, or "" if it says nothing.
 * @returns {string | undefined} undefined until that is known
 */
export function instructions() {
  const { inspected } = state.about;
  const { revision } = state.settings;
  const discover = quietPost("server/discover", {});
  const ofInspected = async () => {
    if (revision === STATELESS) return replyIn(await sendQuietly(discover, 10 * TIMEOUT_MS));
    await shakeHands();
    return JSON.stringify({ result: { instructions: state.agreed?.instructions } });
  };
  const { value, error } = inspected
    ? loaded("instructions", [inspected.starts, inspected.changes, state.refreshes, revision], ofInspected)
    : fetched("instructions", discover);
  if (value === undefined && !error) return undefined;
  const given = parse(value ?? "")?.result?.instructions;
  return typeof given === "string" ? given : "";
}

/** @param {Kind} kind */
function memberFor(kind) {
  return kind === "resources/templates" ? "resourceTemplates" : kind;
}

/**
 * Reads a list of an inspected server, which may need a handshake and may give the list in pages.
 * @param {Kind} kind
 */
async function allPages(kind) {
  const [member, items] = [memberFor(kind), /** @type {unknown[]} */ ([])];
  // The user may choose another revision while this waits for the handshake.
  const { revision } = state.settings;
  let cursor;
  for (let page = 1; page <= MAX_PAGES; page++) {
    const body = message(`${kind} ${page}`, `${kind}/list`, { cursor }, { revision });
    const response = await inSession(() => sendQuietly(post(body, revision), 10 * TIMEOUT_MS), revision === HANDSHAKE);
    const reply = await replyIn(response);
    const { result, error } = parse(reply) ?? {};
    if (error?.code === -32601) break;
    if (error) return reply;
    if (!Array.isArray(result?.[member])) return JSON.stringify({ error: text().noList(response.status) });
    const named = kind === "resources" ? "uri" : kind === "resources/templates" ? "uriTemplate" : "name";
    items.push(...result[member].filter((/** @type {any} */ item) => typeof item?.[named] === "string"));
    cursor = result.nextCursor;
    if (typeof cursor !== "string") break;
  }
  return JSON.stringify({ result: { [member]: items } });
}

/**
 * Sends a request after the handshake. If a restart has ended the session, it shakes hands again.
 * @param {() => Promise<Response>} request
 */
export async function inSession(request, needsOne = state.settings.revision === HANDSHAKE) {
  if (!needsOne) return request();
  const failure = await shakeHands();
  if (failure) return failure;
  const { agreed } = state;
  const response = await request();
  const hasEnded =
    response.status === 404 || (response.status === 400 && /session/i.test(await response.clone().text()));
  if (!agreed?.session || !state.about.inspected || !hasEnded) return response;
  if (state.agreed === agreed) state.agreed = undefined;
  return (await shakeHands()) ?? request();
}

/** The process of an inspected stdio server that this tab is using. */
export function ownProcess() {
  const isStateless = state.settings.revision === STATELESS;
  return state.about.inspected?.processes?.filter((process) => process.isStateless === isStateless).at(-1);
}

/** @param {boolean} isForAll whether the other clients' processes restart too */
export async function restart(isForAll) {
  await send({ method: "POST", path: `/explorer/restart${isForAll ? "?all" : ""}`, headers: {} }).catch(() => {});
  await pollServer();
}

export function refreshButton() {
  return button(text().refresh, () => Object.assign(state, { refreshes: state.refreshes + 1 }));
}

/**
 * Stands in for a list that has not come.
 * @param {Kind} kind
 */
export function unlisted(kind) {
  const error = state.about.inspected && state.fetched.get(kind)?.error;
  return error
    ? notice(
        `${text().listFailed(`${kind}/list`)} `,
        error.isOurs ? error.message : explained(error.message, error.explanation),
        " ",
        refreshButton(),
      )
    : awaited();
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
 * @returns {{ tables?: { name: string, count: number, fields?: Field[] }[], isWholeFile?: boolean, fileName?: string, error?: Failure }}
 */
export function described(table) {
  if (state.about.inspected) return { error: { message: "An inspected server has no tables." } };
  const { value, error } = fetched(`fields ${table}`, get(`/explorer/fields?${new URLSearchParams({ table })}`));
  return { ...parse(value ?? ""), error };
}

/** Stands in for what has not come yet. */
export function awaited() {
  return state.status === "offline"
    ? notice(adviceWhenOffline())
    : hint(state.status === "busy" ? text().busyAdvice : text().waiting);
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

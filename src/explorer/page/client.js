// The page's side of MCP: messages and headers, for both eras of the protocol.

import { parse } from "./json.js";
import { HANDSHAKE, redraw, STATELESS, state } from "./state.js";

/** @typedef {{ method: string, path: string, headers: Record<string, string>, body?: string }} HttpRequest */

/** A server that `npx` or `cargo run` starts may take this long to answer. */
const HANDSHAKE_MS = 60_000;

export const APP_TYPE = "text/html;profile=mcp-app";
export const HELLO = {
  capabilities: {
    elicitation: {},
    sampling: {},
    roots: {},
    extensions: { "io.modelcontextprotocol/ui": { mimeTypes: [APP_TYPE] } },
  },
  clientInfo: { name: "Explorer", version: "1.0.0" },
};

/**
 * @param {string | number} id
 * @param {string} method
 * @param {Record<string, unknown>} params
 */
export function message(id, method, params, { revision = state.settings.revision, wantsReports = false } = {}) {
  const stateless = revision === STATELESS && {
    "io.modelcontextprotocol/protocolVersion": STATELESS,
    "io.modelcontextprotocol/clientInfo": HELLO.clientInfo,
    "io.modelcontextprotocol/clientCapabilities": HELLO.capabilities,
    "io.modelcontextprotocol/logLevel": wantsReports ? "debug" : undefined,
  };
  const _meta = stateless || wantsReports ? { ...stateless, progressToken: wantsReports ? id : undefined } : undefined;
  return JSON.stringify({ jsonrpc: "2.0", id, method, params: { ...params, _meta } }, null, 2);
}

/**
 * The POST that carries a message. A bare one has no header of MCP's, as in the lesson.
 * @param {string} body
 * @returns {HttpRequest}
 */
export function post(body, revision = state.settings.revision, isBare = false) {
  /** @type {Record<string, string>} */
  const headers = { "Content-Type": "application/json" };
  if (revision === STATELESS || !isBare) {
    headers.Accept = "application/json, text/event-stream";
    headers["MCP-Protocol-Version"] = revision === STATELESS ? revision : (state.agreed?.revision ?? revision);
  }
  if (revision !== STATELESS && parse(body)?.method === "initialize") {
    // This message begins a session, so it can name neither a session nor its revision.
    delete headers["MCP-Protocol-Version"];
  } else if (revision === STATELESS) {
    const { method, params } = parse(body) ?? {};
    const name = params?.uri ?? params?.name;
    if (typeof method === "string") headers["Mcp-Method"] = method;
    if (typeof name === "string") headers["Mcp-Name"] = nameAsHeader(name);
  } else if (!isBare && state.agreed?.session) {
    headers["Mcp-Session-Id"] = state.agreed.session;
  }
  return { method: "POST", path: "/mcp", headers, body };
}

/**
 * @param {string} path
 * @returns {HttpRequest}
 */
export function get(path) {
  return { method: "GET", path, headers: {} };
}

/**
 * @param {HttpRequest} request
 * @returns {HttpRequest}
 */
export function withToken(request, shown = state.token) {
  return state.token ? { ...request, headers: { Authorization: `Bearer ${shown}`, ...request.headers } } : request;
}

/**
 * The mark tells the server which tab speaks, or to leave the page's own upkeep out of the diagram.
 * @param {HttpRequest} request
 * @param {AbortSignal} [signal]
 */
export function send(request, signal, mark = "X-Explorer-Tab") {
  const { method, path, headers, body } = withToken(request);
  return fetch(path, { method, headers: { ...headers, [mark]: state.tabId }, body, signal, cache: "no-store" });
}

/**
 * Sends a notification that must arrive even if the page is closing.
 * @param {HttpRequest} request
 */
export function sendLastWord(request) {
  const { method, path, headers, body } = withToken(request);
  fetch(path, { method, headers: { ...headers, "X-Explorer-Tab": state.tabId }, body, keepalive: true }).catch(
    () => {},
  );
}

/** @type {Promise<Response | undefined> | undefined} */
let handshake;

/**
 * Opens a session, if there is none yet. Requests that need one at the same time share it.
 * @returns {Promise<Response | undefined>} the inspector's response, if it could not reach the server
 */
export async function shakeHands() {
  if (state.agreed && !handshake) return undefined;
  handshake ??= initialize().finally(() => {
    handshake = undefined;
  });
  return (await handshake)?.clone();
}

async function initialize() {
  const tell = (/** @type {object} */ rest) =>
    send(post(JSON.stringify({ jsonrpc: "2.0", ...rest }), HANDSHAKE), AbortSignal.timeout(HANDSHAKE_MS));
  const response = await tell({ id: "hello", method: "initialize", params: { protocolVersion: HANDSHAKE, ...HELLO } });
  const reply = await replyIn(response);
  const { result, error } = parse(reply) ?? {};
  if (error?.data?.inspect || response.status === 503) return new Response(reply, { status: 502 });
  if (!response.ok) return undefined;
  const { protocolVersion, capabilities, instructions } = result ?? {};
  const revision = /^[\d-]+$/.test(protocolVersion) ? protocolVersion : HANDSHAKE;
  const session = response.headers.get("Mcp-Session-Id") ?? "";
  state.agreed = { session, revision, completes: !!capabilities?.completions, instructions, with: serverRun() };
  redraw();
  await tell({ method: "notifications/initialized" });
  if (capabilities?.logging)
    await replyIn(await tell({ id: "logs", method: "logging/setLevel", params: { level: "debug" } }));
  return undefined;
}

/** This changes when the server restarts, and its sessions end. */
export function serverRun(about = state.about) {
  return `${about.run} ${about.inspected?.starts}`;
}

/**
 * Each message of a response as it arrives, whether that is a stream or one body.
 * @param {Response} response
 */
export async function* messagesIn(response) {
  if (!response.body || !response.headers.get("Content-Type")?.startsWith("text/event-stream")) {
    yield await response.text();
    return;
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [unfinished, data] = ["", ""];
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("data:")) data += `${line.slice("data:".length)}\n`;
      if (line.trim()) continue;
      if (data.trim()) yield data.trim();
      data = "";
    }
  }
}

/**
 * The reply in a response, without the messages that came before it.
 * @param {Response} response
 */
export async function replyIn(response) {
  for await (const json of messagesIn(response)) if (!parse(json)?.method) return json;
  return "";
}

/** @param {string} name */
function nameAsHeader(name) {
  if (/^[!-~]+$/.test(name) && !name.startsWith("=?base64?")) return name;
  const bytes = Array.from(new TextEncoder().encode(name), (byte) => String.fromCharCode(byte));
  return `=?base64?${btoa(bytes.join(""))}?=`;
}

/** @param {string} uri to show with its accents, and not as %C3%B1 */
export function readable(uri) {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}

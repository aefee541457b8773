// A whole MCP client, for both eras of the protocol.

import { parse } from "./json.js";

export const HANDSHAKE = "2025-11-25";
export const STATELESS = "2026-07-28";
export const CLIENT_INFO = { name: "Explorer", version: "1.0.0" };

/** @typedef {{ path: string, headers: Record<string, string>, body?: string }} HttpRequest */

export const client = {
  revision: HANDSHAKE,
  session: "",
  token: sessionStorage.getItem("token") ?? "",
  onUnauthorized: () => {},
};

/**
 * @param {string | number} id
 * @param {string} method
 * @param {object} params
 */
export function message(id, method, params, revision = client.revision) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": STATELESS,
    "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return { jsonrpc: "2.0", id, method, params: revision === STATELESS ? { ...params, _meta } : params };
}

/**
 * The POST that carries a message. A bare one has no header of MCP's, as in the lesson.
 * @param {string} body
 * @returns {HttpRequest}
 */
export function post(body, { revision = client.revision, bare = false } = {}) {
  /** @type {Record<string, string>} */
  const headers = { "Content-Type": "application/json" };
  if (revision === STATELESS || !bare) {
    headers.Accept = "application/json, text/event-stream";
    headers["MCP-Protocol-Version"] = revision;
  }
  if (revision === STATELESS) {
    const { method, params } = parse(body) ?? {};
    const name = params?.uri ?? params?.name;
    if (typeof method === "string") headers["Mcp-Method"] = headerValue(method);
    if (typeof name === "string") headers["Mcp-Name"] = headerValue(name);
  } else if (!bare && client.session) {
    headers["Mcp-Session-Id"] = client.session;
  }
  return { path: "/mcp", headers, body };
}

/**
 * @param {HttpRequest} request
 * @returns {HttpRequest}
 */
export function withToken(request, token = client.token) {
  return client.token ? { ...request, headers: { ...request.headers, Authorization: `Bearer ${token}` } } : request;
}

/**
 * @param {HttpRequest} request
 * @param {AbortSignal} [signal]
 */
export async function send(request, signal) {
  const { path, headers, body } = withToken(request);
  const response = await fetch(path, { method: body === undefined ? "GET" : "POST", headers, body, signal });
  if (response.status === 401) client.onUnauthorized();
  return response;
}

/** Opens a session, if the chosen revision needs one and there is none yet. */
export async function shakeHands() {
  if (client.revision === STATELESS || client.session) return;
  const params = { protocolVersion: HANDSHAKE, capabilities: {}, clientInfo: CLIENT_INFO };
  const response = await send(post(JSON.stringify(message(0, "initialize", params))));
  client.session = response.headers.get("Mcp-Session-Id") ?? "";
  await send(post(JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" })));
}

/**
 * A request that only keeps the page up to date. The server leaves it out of the trace.
 * @param {HttpRequest} request
 * @param {AbortSignal} [signal]
 */
export function sendQuietly(request, signal) {
  return send({ ...request, headers: { ...request.headers, "X-Explorer-Background": "1" } }, signal);
}

/**
 * A method's result, for the page's own use.
 * @param {string} method
 * @param {AbortSignal} signal
 * @returns {Promise<any>}
 */
export async function ask(method, signal, params = {}) {
  const reply = await (await sendQuietly(statelessPost(method, params), signal)).json();
  if (reply.error) throw new Error(reply.error.message);
  return reply.result;
}

/**
 * Calls `onEvent` when the stream opens and for each notification, until the stream ends.
 * @param {object} notifications
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} onEvent
 */
export async function listen(notifications, signal, onEvent) {
  const response = await sendQuietly(statelessPost("subscriptions/listen", { notifications }), signal);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    const lines = (pending + chunk.value).split("\n");
    pending = lines.pop() ?? "";
    if (lines.some((line) => line.startsWith("data:"))) await onEvent();
  }
}

/**
 * Always stateless, so that the page never takes the lesson's first step for the student.
 * @param {string} method
 * @param {object} params
 */
function statelessPost(method, params) {
  return post(JSON.stringify(message(1, method, params, STATELESS)), { revision: STATELESS });
}

/** @param {string} value */
function headerValue(value) {
  if (/^[!-~]+$/.test(value) && !value.startsWith("=?base64?")) return value;
  const bytes = Array.from(new TextEncoder().encode(value), (byte) => String.fromCharCode(byte));
  return `=?base64?${btoa(bytes.join(""))}?=`;
}

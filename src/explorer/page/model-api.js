// The OpenAI-compatible chat API, which Ollama, llama.cpp and LM Studio all have.

import { messagesIn } from "./client.js";
import { parse } from "./json.js";
import { baseUrl, connection } from "./model-address.js";
import { redraw } from "./state.js";

/** @typedef {{ id: string, type: "function", function: { name: string, arguments: string } }} ToolCall */
/** @typedef {{ role: string, content: string, tool_calls?: ToolCall[], tool_call_id?: string }} Message */
/** @typedef {{ model?: string, messages: Message[], tools?: object[], stream: true, max_tokens?: number }} ChatRequest */
/** @typedef {{ content: string, thoughts: string, calls: ToolCall[], finish?: string }} Reply */
/** @typedef {keyof typeof import("./chat-words.js").en.failures} Cause */

const LIST_MS = 15_000;
const MAX_QUOTED_CHARS = 600;

export class ChatFailure extends Error {
  /**
   * @param {Cause} kind
   * @param {string} said the words of the model's server, which may repeat the key
   */
  constructor(kind, said = "") {
    const key = connection.key.trim();
    super((key ? said.replaceAll(key, "***") : said).slice(0, MAX_QUOTED_CHARS));
    this.kind = kind;
  }
}

/** @param {unknown} error */
export function asFailure(error) {
  return error instanceof ChatFailure ? error : new ChatFailure("notTheApi", String(error));
}

/** Asks the address which models it has. */
export async function listModels() {
  const signal = AbortSignal.timeout(LIST_MS);
  const listed = parse(await (await fetchFromModel(`${baseUrl()}/models`, signal)).text())?.data;
  // Ollama lists null when it has no model yet.
  if (listed === null || listed?.length === 0) throw new ChatFailure("noModels");
  if (!Array.isArray(listed)) throw new ChatFailure("notTheApi");
  const lacksTools = listed[0].owned_by === "llamacpp" && (await dropsTools(signal));
  return { models: listed.map(({ id }) => String(id)), lacksTools };
}

/**
 * llama.cpp gives no error when a model has no place for tools, and says so only at /props.
 * @param {AbortSignal} signal
 */
async function dropsTools(signal) {
  const response = await fetchFromModel(`${baseUrl().replace(/\/v1$/, "")}/props`, signal).catch(() => undefined);
  return parse((await response?.text()) ?? "")?.chat_template_caps?.supports_tools === false;
}

/**
 * Sends the conversation, and adds each piece of the model's reply to `reply` as it arrives.
 * @param {ChatRequest} request
 * @param {Reply} reply
 * @param {AbortSignal} signal
 */
export async function streamReply(request, reply, signal, onPiece = redraw) {
  const response = await fetchFromModel(`${baseUrl()}/chat/completions`, signal, JSON.stringify(request));
  /** @type {Map<number, ToolCall>} */
  const byIndex = new Map();
  try {
    for await (const json of messagesIn(response)) {
      if (json === "[DONE]") return;
      const chunk = parse(json);
      if (chunk?.error) throw failureIn(response.status, json);
      if (!Array.isArray(chunk?.choices)) throw new ChatFailure("notTheApi", json);
      const [choice] = chunk.choices;
      // A server that cannot stream sends the whole message at once.
      const piece = choice?.delta ?? choice?.message ?? {};
      reply.content += piece.content ?? "";
      reply.thoughts += piece.reasoning_content ?? piece.reasoning ?? "";
      for (const part of piece.tool_calls ?? []) addToCall(reply, byIndex, part);
      reply.finish = choice?.finish_reason ?? reply.finish;
      onPiece();
    }
  } catch (error) {
    throw error instanceof ChatFailure ? error : new ChatFailure("brokenOff");
  }
  if (!reply.finish) throw new ChatFailure("brokenOff");
}

/**
 * A call comes in parts that share an index. A new id always starts a new call.
 * @param {Reply} reply
 * @param {Map<number, ToolCall>} byIndex
 * @param {{ index: number, id?: string, function?: { name?: string, arguments?: unknown } }} part
 */
function addToCall(reply, byIndex, { index, id, function: given }) {
  let call = byIndex.get(index);
  if (!call || (id && id !== call.id)) {
    call = { id: id ?? "", type: "function", function: { name: "", arguments: "" } };
    byIndex.set(index, call);
    reply.calls.push(call);
  }
  const more = given?.arguments ?? "";
  call.function.name ||= String(given?.name ?? "");
  call.function.arguments += typeof more === "string" ? more : JSON.stringify(more);
}

/**
 * This is the only place that sends the key. It follows no redirect, which could take the key elsewhere.
 * @param {string} url
 * @param {AbortSignal} signal
 * @param {string} [body]
 */
async function fetchFromModel(url, signal, body) {
  const headers = new Headers(body ? { "Content-Type": "application/json" } : {});
  if (connection.key.trim()) headers.set("Authorization", `Bearer ${connection.key.trim()}`);
  /** @type {RequestInit} */
  const common = { signal, credentials: "omit", referrerPolicy: "no-referrer", cache: "no-store" };
  const method = body ? "POST" : "GET";
  const response = await fetch(url, { ...common, method, headers, body, redirect: "manual" }).catch(() => undefined);
  if (!response) {
    // A browser does not say why a request failed. One whose reply we do not ask to read needs no permission.
    const isThere = await fetch(url, { ...common, mode: "no-cors" }).catch(() => false);
    throw new ChatFailure(isThere ? "refusedOrigin" : "nothingThere");
  }
  if (response.type === "opaqueredirect") throw new ChatFailure("redirected");
  if (!response.ok) throw failureIn(response.status, await response.text());
  return response;
}

/**
 * @param {number} status
 * @param {string} body
 */
function failureIn(status, body) {
  const error = parse(body)?.error;
  const said = `HTTP ${status}: ${error?.message ?? (typeof error === "string" ? error : body)}`;
  if (status === 401) return new ChatFailure("wrongKey", said);
  if (/context[ _](size|length|window)/i.test(body)) return new ChatFailure("fullContext", said);
  if (/does not support tools|requires --jinja/.test(body)) return new ChatFailure("noTools", said);
  return new ChatFailure(status === 404 && !error ? "notTheApi" : "otherError", said);
}

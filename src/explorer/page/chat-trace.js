// The messages between this page and the model, for the diagram. The server never sees them.

import { startOf } from "./source.js";
import { pollTrace, traceOwn } from "./trace.js";

/** @import { ChatRequest, Message } from "./model-api.js" */

const MAX_LABEL_CHARS = 70;
const METHOD = "chat/completions";

/**
 * @param {"asks" | "results" | "sampling"} step
 * @param {ChatRequest} request
 * @param {string} target what is new in it
 * @param {string} address
 */
export async function traceRequest(step, request, target, address) {
  // The server's latest messages came first, and so must their arrows.
  await pollTrace().catch(() => {});
  traceOwn({ kind: "model", from: "client", method: METHOD, step, target: short(target), address }, request);
}

/**
 * @param {Message} message
 * @param {string} address
 */
export function traceReply(message, address) {
  const names = message.tool_calls?.map((call) => call.function.name).join(", ");
  const [step, target] = /** @type {const} */ ([message.tool_calls ? "calls" : "answers", names ?? message.content]);
  traceOwn({ kind: "model", from: "server", method: METHOD, step, target: short(target), address }, message);
}

/**
 * @param {import("./model-api.js").ChatFailure} failure
 * @param {string} address
 */
export function traceFailure({ kind, message }, address) {
  const facts = { method: METHOD, target: short(message), address, isError: true };
  traceOwn({ kind: "model", from: "server", step: "fails", ...facts }, { failure: kind, message });
}

/** @param {string} words */
function short(words) {
  return words.length > MAX_LABEL_CHARS ? `${startOf(words, MAX_LABEL_CHARS)}…` : words;
}

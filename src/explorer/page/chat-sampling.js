// A server's request for sampling, passed to the chat's model. The user sees both what goes and what comes back.

import { failureNotice } from "./chat-setup.js";
import { textOf } from "./chat-tools.js";
import { traceFailure, traceReply, traceRequest } from "./chat-trace.js";
import { button, el, hint } from "./dom.js";
import { baseUrl, connection } from "./model-address.js";
import { asFailure, streamReply } from "./model-api.js";
import { redraw } from "./state.js";
import { text } from "./text.js";

/** @import { Call, Question } from "./call.js" */

/** @type {WeakMap<Question, { isWaiting: boolean, failure?: import("./model-api.js").ChatFailure }>} */
const attempts = new WeakMap();

/**
 * A button that has the model fill in the question's form.
 * @param {Call} call
 * @param {Question} question
 */
export function samplingOffer(call, question) {
  if (question.method !== "sampling/createMessage" || !connection.model) return undefined;
  const { isWaiting, failure } = attempts.get(question) ?? {};
  return el(
    "div",
    { className: "sampling" },
    isWaiting ? hint(text().waiting) : button(text().chat.letModelWrite, () => sample(call, question)),
    failure && failureNotice(failure),
  );
}

/**
 * @param {Call} call
 * @param {Question} question
 */
async function sample(call, question) {
  const { systemPrompt, maxTokens, messages: given } = question.params;
  const messages = given.map((/** @type {any} */ { role, content }) => ({ role, content: textOf(content) }));
  if (systemPrompt) messages.unshift({ role: "system", content: systemPrompt });
  const request = { model: connection.model, messages, max_tokens: maxTokens, stream: /** @type {const} */ (true) };
  const [address, reply] = [`${baseUrl()}/chat/completions`, { content: "", thoughts: "", calls: [] }];
  const gone = new AbortController();
  const show = () => {
    if (!call.questions.includes(question)) return gone.abort();
    question.values.text = reply.content;
    question.model = request.model;
    redraw();
  };
  const signal = AbortSignal.any([call.stop.signal, gone.signal]);
  attempts.set(question, { isWaiting: true });
  try {
    await traceRequest("sampling", request, messages.at(-1)?.content ?? "", address);
    await streamReply(request, reply, signal, show);
    traceReply({ role: "assistant", content: reply.content }, address);
    attempts.delete(question);
  } catch (error) {
    if (!signal.aborted) traceFailure(asFailure(error), address);
    attempts.set(question, { isWaiting: false, failure: asFailure(error) });
  }
  redraw();
}

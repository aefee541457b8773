// A request and its reply, as a step of a teacher's assignment.

import { members, parse, parts, tokens } from "./json.js";
import { state } from "./state.js";

/** @import { Call } from "./call.js" */

/** @type {Record<string, string>} */
const KINDS = { "tools/call": "tool", "resources/read": "resource", "prompts/get": "prompt" };

/** A missing method and an internal error do not meet a step's `error`. */
const FAULTS = [-32601, -32603];

/** @param {Call} call */
export function canBeCheck({ stage, request, reply = "", questions }) {
  const { result, error } = parse(reply) ?? {};
  const isRefusal = error && !error.data?.inspect && !FAULTS.includes(error.code);
  const isAnswered = stage === "done" && questions.length === 0 && (result || isRefusal);
  return !!isAnswered && Object.hasOwn(KINDS, parse(request.body ?? "")?.method);
}

/**
 * The step is put together from pieces of JSON text, so that every digit stays as it was.
 * @param {Call} call
 */
export function asCheck({ request: { body = "" }, reply = "", given }) {
  const [kind, params] = [KINDS[parse(body).method], members(members(body).get("params") ?? "{}")];
  const further = [...params].filter(([key]) => !["uri", "_meta", "inputResponses", "requestState"].includes(key));
  const sent = kind === "resource" ? objectOf(further) : (params.get("arguments") ?? "{}");
  const { result, error } = parse(reply);
  return objectOf([
    [kind, params.get(kind === "resource" ? "uri" : "name")],
    ["arguments", parts(sent).length > 0 ? sent.replace(/\n\s*/g, " ") : undefined],
    ["token", state.token ? '"YOUR_TOKEN"' : undefined],
    ["answers", given.length > 0 ? JSON.stringify(given) : undefined],
    error || result.isError ? ["error", "true"] : expectationOf(members(reply).get("result") ?? "{}", sent),
  ]);
}

/**
 * @param {string} result
 * @param {string} sent the arguments
 * @returns {[key: string, json: string]}
 */
function expectationOf(result, sent) {
  const answer = answerIn(result);
  if (answer === undefined) return ["resultIncludes", JSON.stringify(kindsIn(parse(result)))];
  const number = answer.startsWith('"') ? onlyNumberIn(parse(answer), sent) : undefined;
  return number === undefined ? ["equals", answer] : ["number", number];
}

/**
 * The answer as JSON, or undefined if it has no text, as with an image.
 * @param {string} result
 */
function answerIn(result) {
  const structured = members(result).get("structuredContent") ?? "null";
  if (structured !== "null") {
    const inner = structured.startsWith("{") ? members(structured) : new Map();
    return (inner.size === 1 && inner.get("result")) || structured;
  }
  const { content, contents, messages } = parse(result);
  const blocks = /** @type {any[]} */ (content ?? contents ?? messages ?? []).map((each) => each.content ?? each);
  const texts = blocks.map((block) => (block.resource ?? block).text).filter((text) => typeof text === "string");
  if (texts.length === 0 && blocks.length > 0) return undefined;
  const values = texts.map((text) => (parse(text) === undefined ? JSON.stringify(text) : text.trim()));
  return (values.length === 1 ? values[0] : `[${values.join(", ")}]`).replace(/\n\s*/g, " ");
}

/**
 * What kind of thing each block is. Another right server would not send the very same bytes.
 * @param {{ content?: any[], contents?: any[], messages?: any[] }} result
 */
function kindsIn({ content, contents, messages }) {
  if (content) return { content: content.map(({ type }) => ({ type })) };
  if (contents) return { contents: contents.map(({ mimeType }) => ({ mimeType })) };
  return { messages: messages?.map((message) => ({ content: { type: message.content?.type } })) };
}

/**
 * The one number of a sentence, beside those that were sent. It is undefined if there is any doubt.
 * @param {string} sentence
 * @param {string} sent the arguments
 */
function onlyNumberIn(sentence, sent) {
  if (/\d\s\d/.test(sentence) || parse(sentence) !== undefined) return undefined;
  const known = [...tokens(sent)].map(([start, end]) => Number(sent.slice(start, end)));
  const found = [];
  for (const word of sentence.split(/\s/).filter((word) => /\d/.test(word))) {
    const number = plainNumber(word.replace(/^[($€£]+|[%€).,;:!?]+$/g, ""));
    if (number === undefined) return undefined;
    if (!known.includes(Number(number))) found.push(number);
  }
  return found.length === 1 ? found[0] : undefined;
}

/**
 * A number in JSON's spelling. `1,831` could be either of two, so it gives undefined.
 * @param {string} word
 */
function plainNumber(word) {
  const values = new Set();
  if (/^-?(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$/.test(word)) values.add(word.replaceAll(",", ""));
  if (/^-?(0|[1-9]\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$/.test(word))
    values.add(word.replaceAll(".", "").replace(",", "."));
  return values.size === 1 ? [...values][0] : undefined;
}

/** @param {[key: string, json: string | undefined][]} pairs */
function objectOf(pairs) {
  const given = pairs.filter(([, json]) => json !== undefined);
  return `{${given.map(([key, json]) => `${JSON.stringify(key)}: ${json}`).join(", ")}}`;
}

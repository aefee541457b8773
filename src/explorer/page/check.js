// A request and its reply, as a step of a teacher's assignment.

import { members, parse, parts } from "./json.js";
import { state } from "./state.js";

/** @import { Call } from "./call.js" */

/** @type {Record<string, string>} */
const KINDS = { "tools/call": "tool", "resources/read": "resource", "prompts/get": "prompt" };

/** @param {Call} call */
export function canBeCheck({ stage, request, reply = "", questions }) {
  const { result, error } = parse(reply) ?? {};
  const isAnswered = stage === "done" && questions.length === 0 && (result || (error && !error.data?.inspect));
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
    error || result.isError ? ["error", "true"] : ["equals", answerIn(members(reply).get("result") ?? "{}")],
  ]);
}

/** @param {string} result */
function answerIn(result) {
  const structured = members(result).get("structuredContent");
  if (structured?.startsWith("{")) {
    const inner = members(structured);
    return (inner.size === 1 && inner.get("result")) || structured;
  }
  const { content, contents, messages } = parse(result);
  const blocks = /** @type {any[]} */ (content ?? contents ?? messages ?? []).map((each) => each.content ?? each);
  const texts = blocks.map((block) => (block.resource ?? block).text).filter((text) => typeof text === "string");
  const values = texts.map((text) => (parse(text) === undefined ? JSON.stringify(text) : text.replace(/\n\s*/g, " ")));
  return values.length === 1 ? values[0] : `[${values.join(", ")}]`;
}

/** @param {[key: string, json: string | undefined][]} pairs */
function objectOf(pairs) {
  const given = pairs.filter(([, json]) => json !== undefined);
  return `{${given.map(([key, json]) => `${JSON.stringify(key)}: ${json}`).join(", ")}}`;
}

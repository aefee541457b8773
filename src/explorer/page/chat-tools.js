// Turns MCP's tools and results into what the chat API gives a model.

import { needsTask } from "./call.js";
import { parse } from "./json.js";
import { listed } from "./server.js";

/** @typedef {{ type: "function", function: { name: string, description?: string, parameters: object } }} Definition */
/** @typedef {{ tool: any, definition: Definition }} Offer a tool of the server's, and what the model gets for it */

/** @returns {Offer[] | undefined} */
export function offers() {
  const isForModel = (/** @type {any} */ tool) => tool._meta?.ui?.visibility?.includes?.("model") ?? true;
  const tools = listed("tools")?.filter((tool) => isForModel(tool) && !needsTask(tool));
  const taken = new Set(tools?.map(({ name }) => name));
  return tools?.map((tool) => {
    const name = nameForApi(tool.name, taken);
    const { description, inputSchema: parameters } = tool;
    return { tool, definition: { type: "function", function: { name, description, parameters } } };
  });
}

/**
 * MCP allows names that the chat API does not, such as one with a dot.
 * @param {string} name
 * @param {Set<string>} taken
 */
function nameForApi(name, taken) {
  if (/^[\w-]{1,64}$/.test(name)) return name;
  const plain = name.replace(/[^\w-]/g, "_").slice(0, 60);
  let free = plain;
  for (let number = 2; taken.has(free); number++) free = `${plain}_${number}`;
  taken.add(free);
  return free;
}

/** @param {string | object} value */
export function sizeOf(value) {
  return new TextEncoder().encode(typeof value === "string" ? value : JSON.stringify(value)).length;
}

/**
 * The text that a model gets for a call that has ended. It is in English, as the tools' own errors are.
 * @param {import("./call.js").Call} call
 */
export function resultFor({ stage, reply = "" }) {
  if (stage === "stopped") return "Error: The user stopped this call. It may have run.";
  const { result, error } = parse(reply) ?? {};
  if (!result) return `Error: ${error?.message ?? error ?? "The server gave no reply."}`;
  const whole = textOf(result.content ?? []) || JSON.stringify(result.structuredContent ?? {});
  return result.isError ? `Error: ${whole}` : whole;
}

/** @param {any} content one block of MCP's, or a list of them */
export function textOf(content) {
  const lines = [content].flat().map((block) => {
    if (block?.type === "resource_link") return `A link to the resource ${block.uri}`;
    return block?.text ?? block?.resource?.text ?? `[The host left out content of type ${block?.type}.]`;
  });
  return lines.join("\n");
}

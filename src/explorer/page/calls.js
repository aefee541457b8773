// Tools and prompts: pick one, fill in its form, and watch the request take shape.

import { ask, message } from "./client.js";
import { chooser, el, fill, find } from "./dom.js";
import { exchange } from "./exchange.js";
import { control } from "./forms.js";
import { text } from "./text.js";

/** @import { Schema } from "./forms.js" */
/** @typedef {{ name: string, description: string, inputSchema: Schema }} Callable */
/** @typedef {{ name: string, description: string, required: boolean }} PromptArgument */

/** @type {Map<string, number>} */
const chosen = new Map();

/**
 * @param {HTMLElement} panel
 * @param {AbortSignal} signal
 */
export async function showTools(panel, signal) {
  await show(panel, signal, "tools/call", (await ask("tools/list", signal)).tools);
}

/**
 * @param {HTMLElement} panel
 * @param {AbortSignal} signal
 */
export async function showPrompts(panel, signal) {
  /** @type {{ prompts: (Callable & { arguments: PromptArgument[] })[] }} */
  const { prompts } = await ask("prompts/list", signal);
  for (const prompt of prompts) {
    const properties = prompt.arguments.map(({ name, description }) => [name, { type: "string", description }]);
    const required = prompt.arguments.filter((argument) => argument.required).map(({ name }) => name);
    prompt.inputSchema = { type: "object", properties: Object.fromEntries(properties), required };
  }
  await show(panel, signal, "prompts/get", prompts);
}

/**
 * @param {HTMLElement} panel
 * @param {AbortSignal} signal
 * @param {string} method
 * @param {Callable[]} callables
 */
async function show(panel, signal, method, callables) {
  if (callables.length === 0) return fill(panel, el("p", {}, text().nothing));
  const stage = el("div");
  /** @param {number} index */
  const choose = (index) => {
    chosen.set(method, index);
    const { name, description, inputSchema } = callables[index];
    const fields = control("", inputSchema);
    const request = () => message(1, method, { name, arguments: fields.value() });
    const { element, edit, run } = exchange(request());
    const form = el("form", { oninput: () => edit(request()) }, fields.element, el("button", { hidden: true }));
    form.onsubmit = (event) => {
      event.preventDefault();
      run();
    };
    fill(stage, el("h2", {}, name), el("p", { className: "description" }, description), form, element);
  };
  const first = Math.min(chosen.get(method) ?? 0, callables.length - 1);
  const names = callables.map(({ name }) => name);
  fill(panel, chooser(names, first, choose), stage);
  choose(first);
  await suggestTables(signal);
}

/** @param {AbortSignal} signal */
async function suggestTables(signal) {
  const params = { ref: { type: "ref/resource", uri: "mcp://{table}/{id}" }, argument: { name: "table", value: "" } };
  /** @type {{ completion?: { values: string[] } }} */
  const { completion } = await ask("completion/complete", signal, params).catch(() => ({}));
  fill(find("#tables"), ...(completion?.values ?? []).map((value) => el("option", { value })));
}

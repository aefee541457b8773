// Tools, prompts and the author's routes: pick one, fill in its form, and watch the request take shape.

import { needsTask } from "./call.js";
import { message, post } from "./client.js";
import { el, warning } from "./dom.js";
import { exchange } from "./exchange.js";
import { fields } from "./forms.js";
import { menu } from "./menu.js";
import { simplified } from "./schema.js";
import { listed, unlisted } from "./server.js";
import { state, workOn } from "./state.js";
import { complete, forQuery } from "./suggestions.js";
import { description, text } from "./text.js";
import { doubtIn, jsonOf } from "./values.js";

/** @import { Schema } from "./forms.js" */
/** @typedef {{ name: string, description?: string, required?: boolean }} Argument */

const BUILT_IN = ["describe_data", "query_records", "aggregate_records"];

/** @returns {{ name: string, description: string, inputSchema: Schema, execution?: object }[] | undefined} the author's first */
function tools() {
  const rank = (/** @type {{ name: string }} */ { name }) => BUILT_IN.indexOf(name);
  return listed("tools")
    ?.slice()
    .sort((a, b) => rank(a) - rank(b));
}

export function hasOwnTools() {
  return tools()?.some(({ name }) => !BUILT_IN.includes(name));
}

/**
 * Our own query tools take a blank field and an empty one alike.
 * @param {string} name
 * @param {Schema} schema
 */
export function mayNeedEmpty(name, { properties }) {
  return !(properties?.table && properties.readAs) && name !== "describe_data";
}

export function toolsTab() {
  const items = tools()?.map((tool) => {
    const { name, description: about, inputSchema: declared } = tool;
    const show = () => {
      if (needsTask(tool)) return [...heading(name, about), warning(text().needsTask(name))];
      const inputSchema = simplified(declared);
      const key = `tool ${name}`;
      const { values } = workOn(key);
      const { table, readAs } = inputSchema.properties ?? {};
      const form = fields(inputSchema, values, {
        id: "tool",
        offersEmpty: mayNeedEmpty(name, inputSchema),
        paths: table && readAs ? [name, "query"] : [name],
        suggest: table && !state.about.inspected ? forQuery(values) : undefined,
      });
      const body = (/** @type {number} */ id) =>
        message(id, "tools/call", { name, arguments: jsonOf(inputSchema, values) }, { wantsReports: true });
      return [
        ...heading(name, description(about, name)),
        exchange({
          key,
          form,
          body,
          request: post,
          takes: Object.keys(inputSchema.properties ?? {}),
          mistake: doubtIn(inputSchema, values),
        }),
      ];
    };
    return { key: name, label: name, show };
  });
  return items ? menu("tools", items) : unlisted("tools");
}

export function promptsTab() {
  const items = listed("prompts")?.map(({ name, description: about, arguments: declared = [] }) => {
    const params = (/** @type {object} */ given) => ({ name, arguments: given });
    const show = () => [
      ...heading(name, description(about, name)),
      completing({ type: "ref/prompt", name }, declared ?? [], "prompts/get", params),
    ];
    return { key: name, label: name, show };
  });
  return items ? menu("prompts", items) : unlisted("prompts");
}

export function routesTab() {
  const items = state.about.routes.map((route) => {
    const show = () => {
      const [key, [method, path]] = [`route ${route}`, route.split(" ")];
      const { values } = workOn(key);
      const form = fields({ properties: { query: { description: text().routeQuery } } }, values, { id: "route" });
      const body = method === "GET" ? undefined : () => "{}";
      /** @type {Record<string, string>} */
      const headers = body ? { "Content-Type": "application/json" } : {};
      const request = (/** @type {string} */ typed) => ({
        method,
        path: values.query ? `${path}?${values.query}` : path,
        headers,
        body: body && typed,
      });
      return [...heading(route, text().routeIntro), exchange({ key, form: body ? undefined : form, body, request })];
    };
    return { key: route, label: route, show };
  });
  return menu("routes", items);
}

/**
 * The form of a prompt or a template, whose arguments the server completes.
 * @param {{ type: string, name?: string, uri?: string }} ref
 * @param {Argument[]} declared
 * @param {string} method
 * @param {(given: Record<string, string>) => Record<string, unknown>} params
 */
export function completing(ref, declared, method, params) {
  const key = `${ref.type} ${ref.name ?? ref.uri}`;
  const work = workOn(key);
  const schema = {
    properties: Object.fromEntries(
      declared.map((each) => [each.name, { type: "string", description: each.description }]),
    ),
    required: declared.filter(({ required }) => required).map(({ name }) => name),
  };
  const form = fields(schema, work.values, {
    id: "argument",
    paths: [ref.name ?? ""],
    suggest: (name) => (Object.hasOwn(work.completions, name) ? work.completions[name] : []),
    onTyping: (name) => complete(ref, work, name),
  });
  const body = (/** @type {number} */ id) =>
    message(id, method, params(jsonOf({ ...schema, required: [] }, work.values)), { wantsReports: true });
  // With a blank part, a template's URI would name another resource.
  const blank = ref.uri && schema.required.find((name) => !work.values[name]);
  return exchange({ key, form, body, request: post, mistake: blank && text().needsValue(blank) });
}

/**
 * @param {string} name
 * @param {string} [about]
 */
export function heading(name, about = "") {
  return [el("h2", {}, name), el("p", { className: "description" }, about)];
}

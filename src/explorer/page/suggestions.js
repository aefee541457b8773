// What to offer in a form's fields: a query's from the data, and the rest from MCP's completion.

import { message, post, replyIn, send } from "./client.js";
import { parse } from "./json.js";
import { described, fetched, inSession, quietPost, sendQuietly } from "./server.js";
import { HANDSHAKE, nextId, redraw, state } from "./state.js";

/** @import { Field } from "./server.js" */
/** @import { Work } from "./state.js" */

const TYPING_MS = 200;
let typing = 0;

/**
 * Asks the server how to go on, once the typing pauses.
 * @param {object} ref the prompt or template
 * @param {Work} work
 * @param {string} name
 */
export function complete(ref, work, name) {
  const ask = async () => {
    const params = { ref, argument: { name, value: work.values[name] }, context: { arguments: work.values } };
    const request = () => post(message(`complete-${nextId()}`, "completion/complete", params));
    // An inspected server may have no completions, and that is no failure for the diagram to show.
    const isKnown = () => !state.about.inspected || (state.settings.revision === HANDSHAKE && state.agreed?.completes);
    const response = await inSession(() => (isKnown() ? send : sendQuietly)(request()));
    const values = parse(await replyIn(response))?.result?.completion?.values;
    work.completions = { ...work.completions, [name]: Array.isArray(values) ? values : [] };
    redraw();
  };
  clearTimeout(typing);
  // With no suggestions the form still works, and the header says if the server is gone.
  typing = setTimeout(() => ask().catch(() => {}), TYPING_MS);
}

/**
 * For a tool that takes a table, as the query tools do.
 * @param {Record<string, any>} query the whole form
 * @returns {(name: string, neighbours: Record<string, any>, list?: string) => string[]}
 */
export function forQuery(query) {
  return (name, neighbours, list) => {
    if (name === "table") return tableNames(neighbours.table);
    if (name === "to") return fieldsOf(neighbours.table).map((field) => field.name);
    /** @type {Record<string, string>[]} */
    const joins = Array.isArray(query.join) ? query.join : [];
    const joined = joins.flatMap((join) =>
      fieldsOf(join.table).map((field) => ({ ...field, name: `${join.as || join.table}.${field.name}` })),
    );
    const fields = [...fieldsOf(query.table), ...joined];
    if (name === "each") return fields.flatMap((field) => (field.type === "array" ? field.name : (field.each ?? [])));
    if (list === "where" && name.startsWith("value")) {
      const { common = [], min = [], max = [] } = fields.find((field) => field.name === neighbours.field) ?? {};
      return [common.map(({ value }) => value), min, max].flat().map(String);
    }
    if (name === "sort" && Array.isArray(query.metrics)) return [...query.groupBy, ...metricNames(query.metrics)];
    return ["field", "fields", "groupBy", "on", "sort"].includes(name) ? fields.flatMap(withParts) : [];
  };
}

/**
 * @param {string} start
 * @returns {string[]}
 */
function tableNames(start) {
  const ask = (/** @type {string} */ value) => {
    const params = { ref: { type: "ref/resource", uri: "mcp://{table}/{id}" }, argument: { name: "table", value } };
    return parse(fetched(`tables ${value}`, quietPost("completion/complete", params)).value ?? "")?.result.completion;
  };
  const all = ask("");
  return (all?.hasMore ? ask(start) : all)?.values ?? [];
}

/** @param {unknown} table */
function fieldsOf(table) {
  const found = typeof table === "string" && table ? described(table).tables : [];
  return (
    found?.find(({ name }) => name.toLowerCase() === String(table).toLowerCase())?.fields ?? found?.[0]?.fields ?? []
  );
}

/** @param {Field} field */
function withParts({ name, type, readAs }) {
  const isTime = type.startsWith("date") || readAs?.startsWith("date");
  return [name, ...(isTime ? ["year", "month", "day"].map((part) => `${name}.${part}`) : [])];
}

/** @param {Record<string, string>[]} metrics */
function metricNames(metrics) {
  const names = metrics.map(({ op, field, as }) => as || [op || "count", field].filter(Boolean).join("_"));
  return names.length > 0 ? names : ["count"];
}

// Turns the JSON Schema that any SDK writes into the few kinds that a form can show.

/** @import { Schema } from "./forms.js" */

/** A schema can refer to itself, so anything deeper than this is typed as JSON. */
const MAX_DEPTH = 4;

/**
 * @param {any} schema
 * @param {any} root the whole schema, which `$ref` points into
 * @returns {Schema} whose type is "json" if no control fits it
 */
export function simplified(schema, root = schema, depth = 0) {
  if (typeof schema !== "object" || schema === null) return { type: "json" };
  const { $ref, anyOf, oneOf, allOf, properties, items, required, ...rest } = schema;
  if (depth > MAX_DEPTH) return { description: rest.description, type: "json" };
  if (typeof $ref === "string") {
    const target = $ref
      .split("/")
      .slice(1)
      .reduce((part, key) => part?.[key], root);
    return { ...simplified(target, root, depth + 1), ...rest };
  }
  const choices = [anyOf ?? oneOf ?? allOf ?? []].flat().filter((choice) => choice?.type !== "null");
  if (choices.length > 0 && choices.every((choice) => choice?.const !== undefined)) {
    return { ...rest, enum: choices.map((choice) => choice.const) };
  }
  // Python writes an optional argument as a choice between its type and null.
  if (choices.length === 1) return { ...simplified(choices[0], root, depth + 1), ...rest };
  if (properties && typeof properties === "object") {
    const inner = Object.entries(properties).map(([name, each]) => [name, simplified(each, root, depth + 1)]);
    return { ...rest, properties: Object.fromEntries(inner), required: Array.isArray(required) ? required : [] };
  }
  if (items) return { ...rest, items: simplified(items, root, depth + 1) };
  const types = [rest.type].flat().filter((type) => type !== "null");
  const isPlain = types.length === 1 && ["string", "number", "integer", "boolean"].includes(types[0]);
  return { ...rest, type: isPlain ? types[0] : "json" };
}

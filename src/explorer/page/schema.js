// Turns the JSON Schema that any SDK writes into the few kinds that a form can show.

/** @import { Schema } from "./forms.js" */

/** Past this many fields, the rest of a schema is typed as JSON. */
const MAX_FIELDS = 1000;

/**
 * @param {any} root a whole schema
 * @returns {Schema} in which a field has the type "json" if no control fits it
 */
export function simplified(root) {
  let room = MAX_FIELDS;

  /** @type {(schema: any, followed: string[]) => Schema} */
  const simplify = (schema, followed) => {
    if (typeof schema !== "object" || schema === null) return { type: "json" };
    const { $ref, anyOf, oneOf, allOf, properties, items, prefixItems, required, type, ...rest } = schema;
    // A model that holds itself would make a form with no end.
    if (room-- < 0 || followed.includes($ref)) return { description: rest.description, type: "json" };
    if (typeof $ref === "string") return { ...simplify(targetOf($ref, root), [...followed, $ref]), ...rest };

    // Python and zod write an optional value as a choice between its type and null.
    const [all, types] = [[anyOf ?? oneOf ?? allOf ?? []].flat(), [type ?? []].flat()];
    if (all.some((choice) => choice?.type === "null") || types.includes("null")) rest.isNullable = true;
    const choices = all.filter((choice) => choice?.type !== "null");
    if (choices.length > 0 && choices.every((choice) => choice?.const !== undefined)) {
      const labels = choices.map((choice) => choice.title ?? String(choice.const));
      return { ...rest, enum: choices.map((choice) => choice.const), enumNames: labels };
    }
    if (choices.length === 1 && !properties) return { ...simplify(choices[0], followed), ...rest };
    if (rest.const !== undefined) return { ...rest, enum: [rest.const] };
    if (properties && typeof properties === "object" && (schema === root || Object.keys(properties).length > 0)) {
      const inner = Object.entries(properties).map(([name, each]) => [name, simplify(each, followed)]);
      return { ...rest, properties: Object.fromEntries(inner), required: Array.isArray(required) ? required : [] };
    }
    if (items && !Array.isArray(items) && !prefixItems) return { ...rest, items: simplify(items, followed) };
    const [only, ...others] = types.filter((each) => each !== "null");
    const isPlain = others.length === 0 && ["string", "number", "integer", "boolean"].includes(only);
    return { ...rest, type: isPlain ? only : "json" };
  };
  return { properties: {}, ...simplify(root, []) };
}

/**
 * @param {string} reference such as #/$defs/Address
 * @param {any} root
 */
function targetOf(reference, root) {
  const keys = reference.split("/").slice(1);
  return keys.reduce((part, key) => part?.[key.replaceAll("~1", "/").replaceAll("~0", "~")], root);
}

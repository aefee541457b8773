// What is typed in a form, and the JSON that it becomes. It is kept as text, in the schema's shape.

import { parse } from "./json.js";
import { text } from "./text.js";

/** @import { Schema } from "./forms.js" */

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
/** 1.000 is a thousand to one reader and one to another. Whoever means a decimal needs no last zero. */
const THOUSANDS_OR_DECIMALS = /^[-+]?[1-9]\d{0,2}\.\d\d0$/;

/**
 * Gives a value the shape of its schema, which may have changed since it was typed.
 * @param {Schema} schema
 * @param {any} value
 * @returns {any}
 */
export function fitted(schema, value) {
  const isObject = typeof value === "object" && !Array.isArray(value);
  if (schema.properties) return isObject ? value : {};
  const single = isObject ? (isBlank(value) ? "" : JSON.stringify(value)) : (value ?? "");
  if (schema.items) return Array.isArray(single) ? single : single === "" ? [] : [single];
  return Array.isArray(single) ? single.map((item) => fitted(schema, item)).join(", ") : single;
}

/**
 * @param {any} value
 * @returns {boolean} whether the user has neither typed nor chosen anything in it
 */
export function isBlank(value) {
  if (Array.isArray(value)) return value.length === 0;
  return typeof value === "object" ? Object.values(value).every(isBlank) : !value;
}

/**
 * The key under which an object keeps what the user chose to send for a field that is blank.
 * @param {string} name
 */
export function choiceFor(name) {
  return `\n${name}`;
}

/**
 * The JSON text of the values that a blank field can stand for.
 * @param {Schema} schema
 */
export function emptyValuesOf({ properties, items, type, enum: choices, isNullable }) {
  const empty = properties ? "{}" : items ? "[]" : type === "string" && !choices ? '""' : [];
  return [empty, isNullable ? "null" : []].flat();
}

/**
 * The JSON for what was typed. A blank field is left out, unless it is required.
 * @param {Schema} schema
 * @param {any} typed
 * @returns {any}
 */
export function jsonOf(schema, typed, isRequired = true) {
  const [{ items, properties, type, required }, value] = [schema, fitted(schema, typed)];
  if (isBlank(value) && !(isRequired && properties && !schema.isNullable)) {
    return isRequired ? parse(emptyValuesOf(schema).at(-1) ?? "") : undefined;
  }
  if (properties) {
    const members = Object.entries(properties).map(([name, inner]) => {
      const [own, chosen] = [Object.hasOwn(value, name) ? value[name] : undefined, value[choiceFor(name)]];
      const isChosen = isBlank(own) && emptyValuesOf(inner).includes(chosen);
      return [name, isChosen ? parse(chosen) : jsonOf(inner, own, !!required?.includes(name))];
    });
    return Object.fromEntries(members);
  }
  if (items)
    return /** @type {any[]} */ (value).map((item) => jsonOf(items, item)).filter((item) => item !== undefined);
  const choice = schema.enum?.find((each) => String(each) === value);
  if (choice !== undefined) return choice;
  if (type === "boolean" && ["true", "false"].includes(value)) return value === "true";
  if (type === "json" && parse(value) !== undefined) return exactly(value);
  // Anything else goes as it was typed, for the server to read or refuse.
  const isNumber = (type === "number" || type === "integer") && NUMBER.test(value.trim());
  return isNumber && !THOUSANDS_OR_DECIMALS.test(value.trim()) ? numberOf(value.trim()) : value;
}

/**
 * Names the first number of a form that has two readings, at any depth.
 * @param {Schema} schema
 * @param {any} typed
 * @returns {string | undefined}
 */
export function doubtIn(schema, typed, name = "") {
  const [{ items, properties, type }, value] = [schema, fitted(schema, typed)];
  if (properties) {
    const given = Object.entries(properties).filter(([key]) => Object.hasOwn(value, key));
    return given.map(([key, inner]) => doubtIn(inner, value[key], key)).find(Boolean);
  }
  if (items) return /** @type {any[]} */ (value).map((item) => doubtIn(items, item, name)).find(Boolean);
  const digits = type === "number" || type === "integer" ? value.trim() : "";
  if (!THOUSANDS_OR_DECIMALS.test(digits)) return undefined;
  return text().twoReadings(name, digits.replace(".", ""), String(Number(digits)));
}

/** @param {string} digits */
function numberOf(digits) {
  return digits.length <= 15 || parse(digits) === undefined ? Number(digits) : exactly(digits);
}

/**
 * A double would round a long id, so its digits are kept as they are, in a browser that can.
 * @param {string} json
 */
export function exactly(json) {
  const { rawJSON, parse: parseWithSource } = /** @type {any} */ (JSON);
  /** @type {(key: string, value: unknown, context?: { source: string }) => unknown} */
  const keep = (_, value, context) => (typeof value === "number" && context ? rawJSON(context.source) : value);
  return parseWithSource(json, keep);
}

/**
 * Says what is wrong with a question's form. The server would only ask again, or fail.
 * @param {Schema} schema
 * @param {Record<string, any>} values
 */
export function mistakeIn({ properties = {} }, values) {
  const doubt = doubtIn({ properties }, values);
  if (doubt) return doubt;
  for (const [name, { type, minimum = -Infinity, maximum = Infinity, enum: choices }] of Object.entries(properties)) {
    if ((type !== "number" && type !== "integer") || choices || isBlank(values[name])) continue;
    const number = NUMBER.test(values[name].trim()) ? Number(values[name]) : Number.NaN;
    if (Number.isNaN(number)) return text().needsNumber(name);
    if (type === "integer" && !Number.isInteger(number)) return text().needsInteger(name);
    if (number < minimum || number > maximum) return text().outOfRange(name);
  }
  return "";
}

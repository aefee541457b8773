// Makes a form from a JSON Schema.

import { el, typed } from "./dom.js";
import { redraw } from "./state.js";
import { description, text } from "./text.js";
import { choiceFor, emptyValuesOf, fitted, isBlank } from "./values.js";

/** @import { View } from "./dom.js" */
/**
 * @typedef {object} Schema
 * @property {string} [type]
 * @property {string} [title]
 * @property {string} [description]
 * @property {any} [default]
 * @property {unknown[]} [enum]
 * @property {string[]} [enumNames]
 * @property {boolean} [isNullable]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {Schema} [items]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 */
/**
 * @typedef {object} Options
 * @property {string} id
 * @property {string[]} [paths] where the Spanish for these fields may be, in descriptions.js
 * @property {boolean} [offersEmpty] whether a blank field can be sent as "", [] or null
 * @property {boolean} [isQuestion] its defaults are filled in, and the browser checks it
 * @property {(name: string, neighbours: Record<string, any>, list?: string) => string[]} [suggest]
 * @property {(name: string) => unknown} [onTyping]
 * @property {string} [list] the name of the list that these fields are an item of
 */

/** @type {{ id: string, at: number } | undefined} where the typing goes on, when a field changes its element */
let caret;

/**
 * @param {Schema} schema of an object
 * @param {Record<string, any>} values
 * @param {Options} options
 * @returns {View}
 */
export function fields({ properties = {}, required = [] }, values, options) {
  const all = Object.entries(properties).map(([name, schema], index) => {
    if (!Object.hasOwn(values, name))
      Object.defineProperty(values, name, { value: blank(schema, options), writable: true, enumerable: true });
    values[name] = fitted(schema, values[name]);
    const isRequired = required.includes(name);
    const title = el("span", { className: "name" }, (options.isQuestion && schema.title) || name, isRequired && " *");
    const paths = (options.paths ?? []).map((path) => `${path} ${name}`);
    const inner = { ...options, id: `${options.id}-${index}`, paths };
    const element = control(name, schema, values, name, inner, isRequired, values);
    const about = el("span", { className: "hint" }, description(schema.description ?? "", ...paths), rangeOf(schema));
    const empty = options.offersEmpty && isBlank(values[name]) && emptyChoice(name, schema, values, isRequired);
    return schema.items || schema.properties
      ? el("div", { className: "field", role: "group", ariaLabel: name }, title, element, about, empty)
      : el("label", { className: "field" }, title, element, about, empty);
  });
  return el("div", { className: "fields" }, ...all);
}

/**
 * Lets the user say what a blank field stands for, if there is more than one thing.
 * @param {string} name
 * @param {Schema} schema
 * @param {Record<string, any>} values
 * @param {boolean} isRequired
 */
function emptyChoice(name, schema, values, isRequired) {
  const choices = isRequired ? emptyValuesOf(schema).reverse() : ["", ...emptyValuesOf(schema)];
  const oninput = (/** @type {Event} */ event) => void Object.assign(values, { [choiceFor(name)]: typed(event) });
  const options = choices.map((value) => el("option", { value }, value ? text().sendAs(value) : text().leaveOut));
  const value = choices.includes(values[choiceFor(name)]) ? values[choiceFor(name)] : choices[0];
  return (
    choices.length > 1 &&
    el("select", { className: "empty", ariaLabel: text().ifBlank(name), value, oninput }, ...options)
  );
}

/**
 * @param {Schema} schema
 * @param {Options} options
 */
function blank(schema, { isQuestion }) {
  if (schema.properties) return {};
  if (schema.items) return isQuestion ? [...(schema.default ?? [])] : [];
  return isQuestion ? String(schema.default ?? (schema.type === "boolean" ? false : "")) : "";
}

/**
 * The control for `holder[slot]`.
 * @param {string} name
 * @param {Schema} schema
 * @param {any} holder
 * @param {string | number} slot
 * @param {Options} options
 * @param {boolean} isRequired
 * @param {Record<string, any>} neighbours
 * @returns {View}
 */
function control(name, schema, holder, slot, options, isRequired, neighbours) {
  holder[slot] = fitted(schema, holder[slot]);
  const value = holder[slot];
  if (schema.properties) return fields(schema, value, { ...options, list: name });
  if (schema.items) return listControl(name, schema.items, value, options, neighbours);
  const set = (/** @type {string} */ to) => {
    holder[slot] = to;
    options.onTyping?.(name);
  };
  if (schema.type === "boolean" && options.isQuestion) {
    return el("input", {
      type: "checkbox",
      name,
      checked: value === "true",
      onclick: () => set(String(value !== "true")),
    });
  }
  const common = {
    name,
    ariaLabel: name,
    value,
    required: isRequired && !!options.isQuestion,
    oninput: (/** @type {Event} */ event) => set(typed(event)),
  };
  const choices = choicesOf(schema);
  if (choices)
    return el("select", common, ...[["", ""], ...choices].map(([value, label]) => el("option", { value }, label)));
  const placeholder =
    schema.type === "json" ? (JSON.stringify(schema.default ?? undefined) ?? "JSON") : String(schema.default ?? "");
  const onfocus = () => void options.onTyping?.(name);
  const suggested = new Set(options.suggest?.(name, neighbours, options.list));
  const lines = schema.type === "string" || schema.type === "json" ? lineBreaks(options.id, value, set) : {};
  const props = { ...common, ...lines, placeholder, onfocus, spellcheck: false };
  return el(
    "span",
    { className: "input" },
    value.includes("\n")
      ? el("textarea", { ...props, rows: Math.min(value.split("\n").length, 12) })
      : el("input", { ...props, suggestions: options.id, autocomplete: "off" }),
    el("datalist", { id: options.id }, ...[...suggested].map((value) => el("option", { value }))),
  );
}

/**
 * An `<input>` turns a line break into a space. These handlers keep it, and the field becomes a `<textarea>`.
 * @param {string} id
 * @param {string} value
 * @param {(value: string) => void} set
 */
function lineBreaks(id, value, set) {
  /** @type {(event: Event, added?: string) => void} */
  const insert = (event, added = "") => {
    if (!(event.target instanceof HTMLInputElement) || !/[\r\n]/.test(added)) return;
    event.preventDefault();
    const start = value.slice(0, event.target.selectionStart ?? 0) + added.replace(/\r\n?/g, "\n");
    set(start + value.slice(event.target.selectionEnd ?? 0));
    caret = { id, at: start.length };
    redraw();
  };
  return {
    onpaste: (/** @type {ClipboardEvent} */ event) => insert(event, event.clipboardData?.getData("text")),
    ondrop: (/** @type {DragEvent} */ event) => insert(event, event.dataTransfer?.getData("text")),
    onkeydown: (/** @type {KeyboardEvent} */ event) =>
      insert(event, event.key === "Enter" && event.shiftKey ? "\n" : ""),
    oninput: (/** @type {Event} */ event) => {
      const field = /** @type {HTMLInputElement} */ (event.target);
      if (value.includes("\n") && !field.value.includes("\n")) caret = { id, at: field.selectionStart ?? 0 };
      set(field.value);
    },
    onShown: (/** @type {HTMLElement} */ field) => {
      if (caret?.id !== id) return;
      field.focus();
      /** @type {HTMLInputElement} */ (field).setSelectionRange(caret.at, caret.at);
      caret = undefined;
    },
  };
}

/**
 * @param {string} name
 * @param {Schema} schema of one item
 * @param {any[]} items
 * @param {Options} options
 * @param {Record<string, any>} neighbours
 */
function listControl(name, schema, items, options, neighbours) {
  const choices = choicesOf(schema);
  if (choices) {
    const boxes = choices.map(([value, label]) => {
      const checked = items.includes(value);
      const onclick = () => void (checked ? items.splice(items.indexOf(value), 1) : items.push(value));
      return el("label", {}, el("input", { type: "checkbox", checked, onclick }), ` ${label}`);
    });
    return el("div", { className: "actions" }, ...boxes);
  }
  /** The button that was pressed may be gone, or behind the new item. @type {(event: Event, selector: string) => void} */
  const focusNext = (event, selector) => {
    const list = /** @type {HTMLElement} */ (event.target).closest(".list");
    requestAnimationFrame(() => /** @type {HTMLElement} */ (list?.querySelector(selector))?.focus());
  };
  const rows = items.map((_, index) => {
    const onclick = (/** @type {Event} */ event) => {
      items.splice(index, 1);
      focusNext(event, ":scope > button");
    };
    const item = control(name, schema, items, index, { ...options, id: `${options.id}-${index}` }, false, neighbours);
    return el("div", { className: "item" }, item, el("button", { type: "button", onclick }, text().remove));
  });
  const onclick = (/** @type {Event} */ event) => {
    items.push(blank(schema, options));
    focusNext(event, ":scope > .item:last-of-type :is(input, select)");
  };
  return el("div", { className: "list" }, ...rows, el("button", { key: "add", type: "button", onclick }, text().add));
}

/**
 * @param {Schema} schema
 * @returns {string[][] | undefined} each value, with its label
 */
function choicesOf(schema) {
  const values = schema.type === "boolean" ? [true, false] : schema.enum;
  return values?.map((value, index) => [String(value), schema.enumNames?.[index] ?? String(value)]);
}

/** @param {Schema} schema */
function rangeOf({ minimum = -Infinity, maximum = Infinity }) {
  // zod gives every integer these widest bounds, which tell the user nothing.
  const [hasLeast, hasMost] = [minimum > Number.MIN_SAFE_INTEGER, maximum < Number.MAX_SAFE_INTEGER];
  const bounds = [hasLeast && `≥ ${minimum}`, hasMost && `≤ ${maximum}`].filter(Boolean);
  return bounds.length > 0 && ` (${bounds.join(", ")})`;
}

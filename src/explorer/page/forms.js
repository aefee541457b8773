// Makes a form from a JSON Schema.

import { button, el } from "./dom.js";
import { text } from "./text.js";

/**
 * @typedef {object} Schema
 * @property {string} type
 * @property {string} [description]
 * @property {string[]} [enum]
 * @property {Schema} [items]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 */

/** @typedef {{ element: HTMLElement, value: () => unknown }} Control an empty one gives undefined */

/**
 * @param {string} name
 * @param {Schema} schema
 * @returns {Control}
 */
export function control(name, schema) {
  if (schema.items) return listControl(name, schema.items);
  if (schema.properties) return objectControl(schema.properties, schema.required ?? []);
  const choices = schema.type === "boolean" ? ["true", "false"] : schema.enum;
  const element = choices
    ? el("select", { name, ariaLabel: name }, ...["", ...choices].map((choice) => el("option", {}, choice)))
    : el("input", { name, ariaLabel: name, autocomplete: "off", spellcheck: false });
  if (name === "table") element.setAttribute("list", "tables");
  const value = () => {
    if (element.value === "") return undefined;
    if (schema.type === "boolean") return element.value === "true";
    // What a double cannot hold goes as text, for the server to read or refuse.
    const isNumber = schema.type !== "string" && String(Number(element.value)) === element.value;
    return isNumber && Number.isFinite(Number(element.value)) ? Number(element.value) : element.value;
  };
  return { element, value };
}

/**
 * @param {Record<string, Schema>} properties
 * @param {string[]} required
 * @returns {Control}
 */
function objectControl(properties, required) {
  const members = Object.entries(properties).map(([name, schema]) => {
    const { element, value } = control(name, schema);
    const title = el("span", { className: "name" }, name, required.includes(name) && " *");
    const hint = el("span", { className: "hint" }, schema.description);
    const isGroup = schema.items || schema.properties;
    const field = isGroup
      ? el("div", { className: "field", role: "group", ariaLabel: name }, title, element, hint)
      : el("label", { className: "field", title: schema.description ?? "" }, title, element, hint);
    return { name, field, value };
  });
  return {
    element: el("div", { className: "fields" }, ...members.map(({ field }) => field)),
    value: () => Object.fromEntries(members.map(({ name, value }) => [name, value()])),
  };
}

/**
 * @param {string} name
 * @param {Schema} schema of one item
 * @returns {Control}
 */
function listControl(name, schema) {
  /** @type {Set<Control>} */
  const items = new Set();
  const changed = () => element.dispatchEvent(new Event("input", { bubbles: true }));
  const add = button(text().add, () => {
    const item = control(name, schema);
    const remove = button(text().remove, () => {
      items.delete(item);
      row.remove();
      add.focus();
      changed();
    });
    const row = el("div", { className: "item" }, item.element, remove);
    items.add(item);
    add.before(row);
    row.querySelector("input")?.focus();
    changed();
  });
  const element = el("div", { className: "list" }, add);
  const value = () => {
    const values = [...items].map((item) => item.value()).filter((value) => value !== undefined);
    return values.length > 0 ? values : undefined;
  };
  return { element, value };
}

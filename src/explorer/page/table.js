// The one table, for files and for results. It is given a page of records, each as its JSON text.

import { button, el, hint, warning } from "./dom.js";
import { fieldsOf, members, parse, parts } from "./json.js";
import { pager } from "./pager.js";
import { plain, pretty, startOf } from "./source.js";
import { placeIn, scrolling } from "./state.js";
import { explained, explanationsIn, text } from "./text.js";

/** @import { Child, View } from "./dom.js" */
/** @import { Explanation } from "./text.js" */
/** @typedef {{ turn?: (offset: number) => unknown, sort?: (field: string) => unknown, isUnsorted?: boolean, mayBeQuery?: boolean, explanations?: Explanation[] }} Controls */

const PAGE_RECORDS = 50;
const PAGE_FIELDS = 100;
const CELL_CHARS = 40;
const MAX_INNER_TABLES = 5;

/**
 * Any text, as tables if it is JSON that has records. Nothing of it is left out.
 * @param {string} key
 * @param {string} whole
 * @param {Controls} controls for the answer to a query, which is one page of more
 * @returns {View}
 */
export function anyValue(key, whole, controls = {}) {
  const [value, json] = [parse(whole), whole.trim()];
  if (typeof value !== "object" || value === null) return plain(key, whole);
  if (Array.isArray(value)) return list(key, parts(json));
  const rest = members(json);
  /** @type {Child[]} */
  const shown = [];
  if (
    controls.mayBeQuery &&
    Array.isArray(value.records) &&
    Number.isInteger(value.total) &&
    Number.isInteger(value.offset)
  ) {
    shown.push(
      notes(value, controls.explanations ?? explanationsIn(value)),
      table(key, parts(rest.get("records") ?? ""), value, controls),
    );
    for (const name of ["records", "total", "offset", "count", "nextOffset", "notes", "stale", "_meta"])
      rest.delete(name);
  }
  for (const [name, member] of rest) {
    if (!/^\[\s*\{/.test(member) || shown.length >= 2 * MAX_INNER_TABLES || rest.has("id")) continue;
    shown.push(el("h4", {}, name), list(`${key}.${name}`, parts(member)));
    rest.delete(name);
  }
  const others = [...rest].map(
    ([field, member]) => `{"${text().field}":${JSON.stringify(field)},"${text().value}":${member}}`,
  );
  const title = shown.length > 0 && others.length > 0 && el("h4", {}, text().otherMembers);
  return el("div", { key }, ...shown, title, (others.length > 0 || !shown.length) && list(`${key} rest`, others, true));
}

/**
 * @param {{ notes?: unknown, stale?: unknown }} answer
 * @param {Explanation[]} explanations one for each note
 */
export function notes({ notes, stale }, explanations) {
  const all = Array.isArray(notes) ? notes : [];
  return el(
    "div",
    {},
    !!stale && warning(text().stale),
    ...all.map((note, index) => warning(el("b", {}, text().note), " ", explained(note, explanations[index]))),
  );
}

/**
 * @param {string} key
 * @param {string[]} records all of them
 */
export function list(key, records, areMembers = false) {
  const place = placeIn(key);
  const offset = place.offset < records.length ? place.offset : 0;
  const page = { offset, total: records.length, size: PAGE_RECORDS, areMembers };
  const turn = (/** @type {number} */ to) => Object.assign(place, { offset: to });
  return table(key, records.slice(offset, offset + PAGE_RECORDS), page, { turn });
}

/**
 * @param {string} key
 * @param {string[]} records
 * @param {{ offset: number, total: number, size?: number, areMembers?: boolean }} where
 * @param {Controls} controls
 */
function table(key, records, { offset, total, size, areMembers }, { turn, sort, isUnsorted }) {
  const place = placeIn(key);
  const rows = records.map(fieldsOf);
  // An open cell stays with its record, also when a row above it is removed.
  const names = rows.map((row, index) => row.get("id") ?? row.get("_key") ?? records[index]);
  const allFields = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const first = place.firstField < allFields.length ? place.firstField : 0;
  const fields = allFields.slice(first, first + PAGE_FIELDS);
  if (offset + rows.length < total) place.pageSize = rows.length;
  const page = {
    offset,
    count: rows.length,
    total,
    size: size ?? place.pageSize ?? PAGE_RECORDS,
    before: place.before,
  };
  const across = { offset: first, count: fields.length, total: allFields.length, size: PAGE_FIELDS };

  /** @param {string} field */
  const heading = (field) => {
    const ariaSort = field !== place.sort || isUnsorted ? null : place.descending ? "descending" : "ascending";
    return el("th", { scope: "col", title: field, ariaSort }, sort ? button(field, () => sort(field)) : field);
  };
  const body = rows.map((row, index) => {
    const open = (/** @type {string} */ field) => Object.assign(place, { cell: { record: names[index], field } });
    const cells = fields.map((field) => cell(row.get(field), () => open(field)));
    return el("tr", {}, !areMembers && el("th", { scope: "row" }, String(offset + index + 1)), ...cells);
  });
  const head = el("thead", {}, el("tr", {}, !areMembers && el("td"), ...fields.map(heading)));
  const [index, field] = [names.indexOf(place.cell?.record ?? ""), place.cell?.field ?? ""];
  const opened = rows[index]?.get(field);
  const close = () => {
    /** @type {HTMLElement | null | undefined} */ (
      document.activeElement?.closest(".table")?.querySelector(".scroller")
    )?.focus();
    delete place.cell;
  };
  /** Another page starts at its top, in the same column. @param {HTMLElement} scroller */
  const onDrawn = (scroller) => {
    const shown = JSON.stringify([offset, place.sort, place.descending, place.search]);
    if (shown !== (place.shown ?? shown)) scroller.scrollTop = 0;
    place.shown = shown;
  };
  return el(
    "div",
    { key, className: "table" },
    (!areMembers || rows.length < total) && pager(areMembers ? text().fields(page) : text().records(page), page, turn),
    fields.length < allFields.length &&
      pager(text().fields(across), across, (to) => Object.assign(place, { firstField: to })),
    rows.length > 0 &&
      el(
        "div",
        { ...scrolling(`${key} rows`), className: "scroller", onDrawn },
        el("table", {}, head, el("tbody", {}, ...body)),
      ),
    opened !== undefined &&
      wholeCell(`${key} ${names[index]} ${field}`, text().cellOf(field, offset + index + 1), opened, close),
  );
}

/**
 * @param {string | undefined} json
 * @param {() => unknown} open
 */
function cell(json = "", open) {
  const string = json.startsWith('"') ? JSON.parse(json) : undefined;
  // Text keeps its quotes where it could be taken for something else.
  const shown = string === undefined || /^(null|true|false|[-\d.,]*|\s.*|.*\s)$/.test(string) ? json : string;
  const className =
    string !== undefined ? "" : /^[-\d]/.test(json) ? "number" : /^[[{]/.test(json) ? "nested" : "literal";
  const isClipped = shown.length > CELL_CHARS || shown.includes("\n");
  const start = isClipped && startOf(shown.slice(0, 8 * CELL_CHARS).replace(/\s+/g, " "), CELL_CHARS);
  return el("td", { className }, isClipped ? button(`${start}…`, open) : shown);
}

/**
 * @param {string} key
 * @param {string} title
 * @param {string} json
 * @param {() => unknown} close
 */
function wholeCell(key, title, json, close) {
  const whole = json.startsWith('"')
    ? plain(key, JSON.parse(json))
    : /^\[\s*\{/.test(json)
      ? anyValue(key, json)
      : pretty(key, json);
  const onShown = (/** @type {HTMLElement} */ element) => element.scrollIntoView({ block: "nearest" });
  return el(
    "div",
    { key, className: "cell", onShown },
    el("div", { className: "actions" }, hint(title), button(text().close, close)),
    whole,
  );
}

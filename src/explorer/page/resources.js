// Resources: each file's tables, which follow the file, and forms for the templates.

import { completing, heading } from "./calls.js";
import { addChoice, withChoices } from "./choices.js";
import { get, message, post, readable } from "./client.js";
import { button, el, hint, notice, typed, warning } from "./dom.js";
import { exchange } from "./exchange.js";
import { parse } from "./json.js";
import { menu } from "./menu.js";
import { awaited, described, fetched, listed, unlisted } from "./server.js";
import { placeIn, redraw, state } from "./state.js";
import { anyValue } from "./table.js";
import { description, isSpanish, text } from "./text.js";

const VARIABLES = /\{([+?]?)([^}]*)\}/g;

export function resourcesTab() {
  const items = listed("resources")?.map(({ uri, name, description: about }) => ({
    key: uri,
    label: readable(uri),
    show: () => [...heading(name, aboutResource(uri, about)), resource(uri)],
  }));
  // An editor may take a file away for a moment while it saves.
  return items ? menu("resources", items, (uri) => [warning(text().gone(readable(uri)))]) : unlisted("resources");
}

export function templatesTab() {
  const items = listed("resources/templates")?.map(({ uriTemplate, name, description: about }) => {
    const declared = [...uriTemplate.matchAll(VARIABLES)].flatMap(([, operator, names]) =>
      names.split(",").map((/** @type {string} */ name) => ({ name, required: operator !== "?" })),
    );
    const params = (/** @type {Record<string, string>} */ given) => ({ uri: expand(uriTemplate, given) });
    const show = () => [
      ...heading(name, description(about, uriTemplate)),
      completing({ type: "ref/resource", uri: uriTemplate }, declared, "resources/read", params),
    ];
    return { key: uriTemplate, label: readable(uriTemplate), show };
  });
  return items ? menu("templates", items) : unlisted("resources/templates");
}

/**
 * A file that the catalog does not describe has a description of the server's, which is in English.
 * @param {string} uri
 * @param {string} about
 */
function aboutResource(uri, about) {
  const { fileName } = isSpanish() && uri.startsWith("mcp://") ? described(readable(uri.slice("mcp://".length))) : {};
  return fileName ? text().theFile(fileName) : about;
}

/** @param {string} uri */
function resource(uri) {
  const whole = () =>
    exchange({
      key: `read ${uri}`,
      body: (id) => message(id, "resources/read", { uri }, { wantsReports: true }),
      request: post,
    });
  if (!uri.startsWith("mcp://")) return whole();
  const file = readable(uri.slice("mcp://".length));
  const { tables, isWholeFile, error } = described(file);
  if (!tables) return error ? whole() : awaited();
  const items = tables.map(({ name }) => ({
    key: name,
    label: name,
    show: () => [liveTable(name), hint(isWholeFile && name === file ? text().live : text().partOfFile)],
  }));
  // A file that wraps its records opens on those. It does not open on a list inside one of them.
  const keyed = tables.find(({ name }) => name.endsWith(".*"));
  const others = tables.filter(
    ({ name }) => !keyed || name === keyed.name || !name.startsWith(keyed.name.slice(0, -1)),
  );
  const largest = others.reduce((best, table) => (table.count > best.count ? table : best), tables[0]);
  if (tables[0]?.count === 1) state.settings.chosen[uri] ??= largest.name;
  return menu(uri, [...items, { key: uri, label: text().wholeFile, show: () => [whole()] }]);
}

/** @param {string} table */
function liveTable(table) {
  const key = `table ${table}`;
  const place = placeIn(key);
  const { search, sort, descending, offset } = place;
  const readAs = JSON.stringify(place.readAs);
  /** @type {(key: string, order: object) => ReturnType<typeof fetched>} */
  const ask = (key, order) => {
    const given = Object.entries({ table, search, ...order, offset, readAs }).filter(([, value]) => value);
    return fetched(key, get(`/explorer/records?${new URLSearchParams(given.map((pair) => pair.map(String)))}`));
  };
  const sorted = ask(key, { sort, descending });
  const { error } = sorted;
  // A column with two readings cannot be sorted until one is chosen. Meanwhile the rows are in the file's order.
  const isUnsorted = !!error && !!sort;
  const rows = isUnsorted ? ask(`${key} unsorted`, {}) : sorted;
  const value = rows.value ?? (rows.error ? undefined : sorted.lastValue);
  const page = parse(value ?? "");
  if (page?.offset === offset && offset > 0 && offset >= page.total) {
    // The file has shrunk, so this goes to the last page that is left.
    place.offset = Math.max(page.total - (place.pageSize ?? 1), 0);
    redraw();
  }
  const controls = {
    mayBeQuery: true,
    isUnsorted,
    turn: (/** @type {number} */ to) => Object.assign(place, { offset: to }),
    // Up, then down, then as in the file.
    sort: (/** @type {string} */ field) =>
      Object.assign(place, {
        offset: 0,
        cell: undefined,
        sort: sort === field && descending ? "" : field,
        descending: sort === field && !descending,
      }),
  };
  const oninput = (/** @type {Event} */ event) =>
    void Object.assign(place, { search: typed(event), offset: 0, cell: undefined });
  const reset = button(text().reset, () => state.places.delete(key));
  /** @type {import("./choices.js").Chooser} */
  const chooser = { takes: ["readAs"], choose: (choice) => addChoice(place, choice) };
  return el(
    "div",
    {},
    el("input", {
      type: "search",
      className: "search",
      value: search,
      placeholder: text().search,
      ariaLabel: text().search,
      oninput,
    }),
    error && notice(withChoices(error.message, error.explanation, chooser), " ", reset),
    value ? anyValue(key, value, controls) : !error && awaited(),
  );
}

/**
 * @param {string} template
 * @param {Record<string, string>} given
 */
function expand(template, given) {
  return template.replace(VARIABLES, (_, operator, /** @type {string} */ names) => {
    if (operator !== "?") return (operator === "+" ? encodeURI : encodeURIComponent)(given[names] ?? "");
    const pairs = names
      .split(",")
      .filter((name) => given[name])
      .map((name) => `${name}=${encodeURIComponent(given[name])}`);
    return pairs.length > 0 ? `?${pairs.join("&")}` : "";
  });
}

// Shows JSON as the server wrote it. JSON.parse would round 64-bit ids and turn 19.90 into 19.9,
// so these functions work on its tokens.

import { button, el, fill } from "./dom.js";
import { text } from "./text.js";

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[{}[\],:]|[^\s"{}[\],:]+/g;
const MAX_SHOWN_CHARS = 100_000;
/** Their long values would push the rest of a reply out of sight. */
const FOLDED_KEYS = ['"text"', '"instructions"', '"description"'];
const FOLDED_CHARS = 64;
const MAX_ROWS = 200;
const MAX_COLUMNS = 40;

/** @typedef {{ source: string, items?: Tree[], members?: Map<string, Tree> }} Tree */

/**
 * @param {string} json
 * @returns {any} undefined if it is not JSON
 */
export function parse(json) {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/**
 * Indented and coloured. The text may be malformed or cut short.
 * @param {string} json
 */
export function pretty(json) {
  const block = el("pre", { tabIndex: 0 });
  const tokens = json.slice(0, MAX_SHOWN_CHARS).match(TOKEN) ?? [];
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(Math.max(depth, 0), 20))}`;
  tokens.forEach((token, index) => {
    const [before, after] = [tokens[index - 1] ?? "", tokens[index + 1] ?? ""];
    if (isOpening(token)) {
      depth += 1;
      block.append(token, isClosing(after) ? "" : newLine());
    } else if (isClosing(token)) {
      depth -= 1;
      block.append(isOpening(before) ? "" : newLine(), token);
    } else if (token === "," || token === ":") {
      block.append(token, token === "," ? newLine() : " ");
    } else {
      const className = after === ":" ? "key" : token.startsWith('"') ? "string" : "literal";
      const isFolded = token.length > 2 * FOLDED_CHARS && FOLDED_KEYS.includes(tokens[index - 2]);
      block.append(isFolded ? folded(token) : el("span", { className }, token), /^[,:\]}]?$/.test(after) ? "" : " ");
    }
  });
  if (json.length > MAX_SHOWN_CHARS) block.append("…");
  return block;
}

/** @param {string} string */
function folded(string) {
  const unfold = button(text().showAll, () => fill(span, string));
  const span = el("span", { className: "string" }, `${string.slice(0, FOLDED_CHARS)}… `, unfold);
  return span;
}

/**
 * The records in a JSON text as tables, or else the text itself.
 * @param {string} json
 */
export function tables(json) {
  if (parse(json) === undefined) return [el("pre", { tabIndex: 0 }, json.slice(0, MAX_SHOWN_CHARS))];
  const root = toTree(json);
  /** @param {Tree} tree */
  const holdsRecords = (tree) => tree.items?.every((item) => item.members);
  if (!root.members) return [holdsRecords(root) ? table("", root.items ?? []) : pretty(json)];
  const lists = [...root.members].filter(([, tree]) => holdsRecords(tree) && tree.items?.length);
  const hasId = [...root.members.keys()].some((key) => key.toLowerCase() === "id");
  if (hasId || lists.length === 0) return [table("", [root])];
  return lists.map(([key, tree]) => table(key, tree.items ?? []));
}

/**
 * @param {string} name
 * @param {Tree[]} records
 */
function table(name, records) {
  const shown = records.slice(0, MAX_ROWS);
  const allKeys = new Set(shown.flatMap((record) => [...(record.members?.keys() ?? [])]));
  const keys = [...allKeys].slice(0, MAX_COLUMNS);
  /** @param {Tree | undefined} value */
  const cell = (value) => {
    const source = value?.source ?? "";
    const className = /^[-\d]/.test(source) ? "number" : "";
    return el("td", { className }, source.startsWith('"') ? JSON.parse(source) : source);
  };
  const rows = shown.map((record) => el("tr", {}, ...keys.map((key) => cell(record.members?.get(key)))));
  const caption = [name, text().records(shown.length, records.length)];
  if (allKeys.size > keys.length) caption.push(text().columns(keys.length, allKeys.size));
  const head = el("tr", {}, ...keys.map((key) => el("th", { scope: "col" }, key)));
  const parts = [
    el("caption", {}, caption.filter(Boolean).join(" · ")),
    el("thead", {}, head),
    el("tbody", {}, ...rows),
  ];
  return el("div", { className: "scroller", tabIndex: 0 }, el("table", {}, ...parts));
}

/** @param {string} json which must be valid */
function toTree(json) {
  const tokens = json.matchAll(TOKEN);
  const next = () => /** @type {RegExpExecArray} */ (tokens.next().value);
  /** @type {(first: RegExpExecArray) => Tree} */
  const read = (first) => {
    if (!isOpening(first[0])) return { source: first[0] };
    const parts = [];
    let token = next();
    for (; !isClosing(token[0]); token = next()) {
      if (token[0] !== "," && token[0] !== ":") parts.push(read(token));
    }
    const source = json.slice(first.index, token.index + 1);
    if (first[0] === "[") return { source, items: parts };
    const members = new Map();
    for (let i = 0; i < parts.length; i += 2) members.set(JSON.parse(parts[i].source), parts[i + 1]);
    return { source, members };
  };
  return read(next());
}

/** @param {string} token */
function isOpening(token) {
  return token === "{" || token === "[";
}

/** @param {string} token */
function isClosing(token) {
  return token === "}" || token === "]";
}

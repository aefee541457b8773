// A message or a long text, a page at a time.

import { button, el } from "./dom.js";
import { parse, remembered, tokens } from "./json.js";
import { pager } from "./pager.js";
import { placeIn, scrolling } from "./state.js";
import { text } from "./text.js";

const PAGE_CHARS = 50_000;
const MAX_TOKENS = 10_000;
/** Their long values would push the rest of a reply out of sight. */
const FOLDED_KEYS = ['"text"', '"instructions"', '"description"', '"data"', '"blob"'];
const FOLDED_CHARS = 128;

const firstTokens = remembered((json) => {
  const found = [];
  for (const [start, end] of tokens(json)) if (found.push(json.slice(start, end)) > MAX_TOKENS) break;
  return found;
});

/**
 * Text exactly as it is.
 * @param {string} key
 * @param {string} whole
 */
export function plain(key, whole) {
  const place = placeIn(key);
  const offset = place.offset < whole.length ? place.offset : 0;
  const shown = whole.slice(offset, offset + PAGE_CHARS);
  const page = { offset, count: shown.length, total: whole.length, size: PAGE_CHARS };
  const turn = (/** @type {number} */ to) => Object.assign(place, { offset: to });
  return el(
    "div",
    { key },
    shown.length < whole.length && pager(text().characters(page), page, turn),
    el("pre", scrolling(key), shown),
  );
}

/**
 * Indented and coloured. What is not JSON stays as it is, so that an error's column is right.
 * @param {string} key
 * @param {string} json
 */
export function pretty(key, json) {
  const all = parse(json) === undefined ? [] : firstTokens(json);
  if (all.length === 0 || all.length > MAX_TOKENS) return plain(key, json);
  const { unfolded } = placeIn(key);
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(depth, 20))}`;
  const pieces = all.map((token, index) => {
    if ("{[".includes(token)) depth += 1;
    if ("}]".includes(token)) depth -= 1;
    if ("{[,".includes(token)) return "}]".includes(all[index + 1]) ? token : token + newLine();
    if ("}]".includes(token)) return "{[".includes(all[index - 1]) ? token : newLine() + token;
    if (token === ":") return ": ";
    const className = all[index + 1] === ":" ? "key" : token.startsWith('"') ? "string" : "literal";
    if (token.length <= (FOLDED_KEYS.includes(all[index - 2]) ? FOLDED_CHARS : 20 * FOLDED_CHARS)) {
      return el("span", { className }, token);
    }
    const isOpen = unfolded.has(index);
    const toggle = button(
      isOpen ? text().showLess : text().showAll,
      () => unfolded.delete(index) || unfolded.add(index),
    );
    const long = token.length > PAGE_CHARS && plain(`${key} ${index}`, token);
    return el("span", { className }, toggle, " ", isOpen ? long || token : `${startOf(token, FOLDED_CHARS / 2)}…`);
  });
  return el("pre", scrolling(key), ...pieces);
}

/**
 * The start of a text, which never ends in half of an emoji.
 * @param {string} whole
 * @param {number} length
 */
export function startOf(whole, length) {
  const next = new Intl.Segmenter().segment(whole.slice(0, length + 32)).containing(length);
  return whole.slice(0, next?.index ?? length);
}

/**
 * What a server printed, scrolled to the first line that names an error. Python prints the place above
 * that line, and Node below it.
 * @param {string} output
 */
export function printed(output, className = "") {
  const lines = output.split("\n");
  const isError = (/** @type {string} */ line) => /^[\w.]*(Error|Exception)\b/.test(line);
  const parts = lines.map((line) => el(isError(line) ? "b" : "span", {}, `${line}\n`));
  /** @param {HTMLElement} box */
  const onShown = (box) => {
    const cause = (box.querySelector("b") ?? box.lastElementChild ?? box).getBoundingClientRect();
    box.scrollTop = cause.top - box.getBoundingClientRect().top - box.clientHeight / 2;
  };
  return el("pre", { className, onShown }, ...parts);
}

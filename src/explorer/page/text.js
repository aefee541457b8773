// The page's words, and the server's, in the chosen language.

import * as chatWords from "./chat-words.js";
import { DESCRIPTIONS } from "./descriptions.js";
import * as diagramWords from "./diagram-words.js";
import { el } from "./dom.js";
import { en } from "./english.js";
import { EXPLANATIONS } from "./explanations.js";
import { es, SYSTEM_ERRORS } from "./spanish.js";
import { state } from "./state.js";

/** @import { Child } from "./dom.js" */
/** @typedef {{ code: string, values?: Record<string, string | Explanation[]> }} Explanation */

/** A result has the codes of its notes, or of its error, under this key of its `_meta`. */
const META_KEY = "mcp-aula/explanations";

const ENGLISH = { ...en, ...diagramWords.en, chat: chatWords.en };
const SPANISH = { ...es, ...diagramWords.es, chat: chatWords.es };

export function text() {
  return isSpanish() ? SPANISH : ENGLISH;
}

export function isSpanish() {
  return state.settings.language === "es";
}

/**
 * An error or a note. Ours has an explanation, from which the Spanish is made. Anyone else's is quoted.
 * @param {string} english
 * @param {Explanation} [explanation]
 * @returns {Child}
 */
export function explained(english, explanation) {
  if (!explanation || !Object.hasOwn(EXPLANATIONS, explanation.code)) return el("q", {}, withSystemErrors(english));
  return isSpanish() ? el("span", {}, ...inSpanish(explanation)) : english;
}

/**
 * The same as plain text.
 * @param {string} english
 * @param {Explanation} [explanation]
 */
export function inWords(english, explanation) {
  /** @type {(child: Child) => string} */
  const wordsIn = (child) => (typeof child === "string" ? child : child ? child.children.map(wordsIn).join("") : "");
  return explanation && isSpanish() ? inSpanish(explanation).map(wordsIn).join("") : String(english);
}

/**
 * The operating system's errors reach us inside other people's sentences, and with no code of ours.
 * @param {string} words
 */
function withSystemErrors(words) {
  if (!isSpanish() || typeof words !== "string") return words;
  const known = new RegExp(`\\b(${Object.keys(SYSTEM_ERRORS).join("|")})(?= \\(os error|[.)]|$)`, "gi");
  return words.replace(known, (english) => SYSTEM_ERRORS[english.toLowerCase()]);
}

/**
 * @param {any} result
 * @returns {Explanation[]}
 */
export function explanationsIn(result) {
  return [result?._meta?.[META_KEY] ?? []].flat();
}

/**
 * @param {Explanation} explanation
 * @returns {Child[]}
 */
function inSpanish({ code, values = {} }) {
  // The pieces are words and the names of values, by turns.
  return (EXPLANATIONS[code] ?? code).split(/\{(\w+)\}/).flatMap((piece, index) => {
    if (index % 2 === 0) return [piece];
    const value = values[piece];
    if (Array.isArray(value)) return value.flatMap((each, place) => [place > 0 && " ", ...inSpanish(each)]);
    // A value named error is in somebody else's words, such as the operating system's.
    return [piece === "error" ? el("q", {}, withSystemErrors(value)) : value];
  });
}

/**
 * A description of something that comes with the server. An author's own stays as it is.
 * @param {string} english
 * @param {string[]} keys under which its Spanish may be, with the best first
 */
export function description(english, ...keys) {
  const key = isSpanish() && !state.about.inspected && keys.find((each) => Object.hasOwn(DESCRIPTIONS, each));
  return key ? DESCRIPTIONS[key] : english;
}

/** @param {string[]} both a sentence of --verify's or --inspect's, in English and in Spanish */
export function inOurLanguage(both) {
  return withSystemErrors(both[isSpanish() ? 1 : 0]);
}

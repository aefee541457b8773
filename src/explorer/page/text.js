// The page's words, in the chosen language.

import { en } from "./english.js";
import { es } from "./spanish.js";
import { state } from "./state.js";
import { TRANSLATIONS } from "./translations.js";

export function text() {
  return state.settings.language === "es" ? es : en;
}

/** @param {string} english one of the server's own texts. An author's stays as it is. */
export function translated(english) {
  if (typeof english !== "string" || state.about.inspected) return english;
  for (const [start, spanish] of state.settings.language === "es" ? TRANSLATIONS : []) {
    const found = typeof start === "string" ? english.startsWith(start) && [] : english.match(start);
    if (found) return spanish.replace(/\$(\d)/g, (_, index) => found[index]);
  }
  return english;
}

/** @param {string[]} both a sentence of the server's, in English and in Spanish */
export function inOurLanguage(both) {
  return both[state.settings.language === "es" ? 1 : 0];
}

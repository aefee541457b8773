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
  for (const [start, spanish] of state.settings.language === "es" ? TRANSLATIONS : []) {
    const found = typeof start === "string" ? english.startsWith(start) && [] : english.match(start);
    if (found) return spanish.replace(/\$(\d)/g, (_, index) => found[index]);
  }
  return english;
}

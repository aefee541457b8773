// The diagram as Mermaid's text, for a report.

import { inOurLanguage, text } from "./text.js";
import { arrowsOf, titleOf } from "./trace.js";

/** @import { Entry } from "./trace.js" */

const LINES = { request: "->>", response: "-->>", notification: "-)" };

/** Mermaid refuses a longer text. */
const MAX_CHARS = 50_000;

/**
 * The latest messages that fit, and a sentence about any that do not.
 * @param {Entry[]} entries
 * @param {Map<string, string>} names
 */
export function asMermaid(entries, names) {
  for (let count = entries.length; ; count = Math.floor(count * 0.97)) {
    const leftOut = count < entries.length ? text().onlyLatest(count, entries.length) : "";
    const whole = diagramOf(entries.slice(entries.length - count), names, leftOut);
    if (whole.length <= MAX_CHARS) return { text: whole, leftOut };
  }
}

/**
 * @param {Entry[]} entries
 * @param {Map<string, string>} names
 * @param {string} leftOut
 */
function diagramOf(entries, names, leftOut) {
  const ids = [...new Set(entries.flatMap(({ lifeline }) => lifeline?.id ?? []))];
  const lines = ids.map((id, index) => `participant c${index} as ${asText(names.get(id) ?? "")}`);
  if (entries.some(({ kind }) => kind === "model")) lines.unshift(`participant m as ${text().chat.model}`);
  if (entries.some(({ kind }) => kind === "app")) lines.unshift("participant app as App", "participant host as Host");
  lines.push(`participant s as ${text().server}`);
  const note = (/** @type {string} */ words) => lines.push(`Note over s: ${asText(words)}`);
  if (leftOut) note(leftOut);
  for (const entry of entries) {
    const client = `c${ids.indexOf(entry.lifeline?.id ?? "")}`;
    if (entry.followsRestart) note(text().restarted);
    if (entry.missed > 0) note(text().dropped(entry.missed));
    if (entry.kind === "event") note(`${names.get(entry.lifeline?.id ?? "") ?? ""} ${titleOf(entry)}`.trim());
    for (const { from, look, verb, rest, hasFailed } of entry.kind === "event" ? [] : arrowsOf(entry)) {
      const ends = entry.kind === "app" ? ["app", "host"] : [client, entry.kind === "model" ? "m" : "s"];
      if (from === "server") ends.reverse();
      lines.push(`${ends.join(hasFailed ? "--x" : LINES[look])}: ${asText(`${verb} ${rest}`.trim())}`);
    }
    if (entry.remark) note(inOurLanguage(entry.remark));
  }
  return `sequenceDiagram\n${lines.map((line) => `    ${line}\n`).join("")}`;
}

/** @param {string} words in which anything that Mermaid could act on becomes its code for a character */
function asText(words) {
  return words.replace(/:(?!\/\/)|[^\p{L}\p{N} /._()·,:-]/gu, (char) => `#${char.codePointAt(0)};`);
}

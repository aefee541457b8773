// The diagram as Mermaid's text, for a report.

import { text } from "./text.js";
import { arrowsOf } from "./trace.js";

/** @import { Entry } from "./trace.js" */

const LINES = { request: "->>", response: "-->>", notification: "-)" };

/**
 * @param {Entry[]} entries
 * @param {Map<string, string>} names
 */
export function asMermaid(entries, names) {
  const ids = [...new Set(entries.map(({ client }) => client.id))];
  const lines = ids.map((id, index) => `participant c${index} as ${asText(names.get(id) ?? "")}`);
  lines.push(`participant s as ${text().server}`);
  for (const entry of entries) {
    const client = `c${ids.indexOf(entry.client.id)}`;
    if (entry.followsRestart) lines.push(`Note over s: ${text().restarted}`);
    if (entry.missed > 0) lines.push(`Note over s: ${asText(text().dropped(entry.missed))}`);
    for (const { from, look, verb, rest, hasFailed } of arrowsOf(entry)) {
      const ends = from === "client" ? [client, "s"] : ["s", client];
      lines.push(`${ends.join(hasFailed ? "--x" : LINES[look])}: ${asText(`${verb} ${rest}`.trim())}`);
    }
  }
  return `sequenceDiagram\n${lines.map((line) => `    ${line}\n`).join("")}`;
}

/** @param {string} words in which anything that Mermaid could act on becomes its code for a character */
function asText(words) {
  return words.replace(/:(?!\/\/)|[^\p{L}\p{N} /._()·,:-]/gu, (char) => `#${char.codePointAt(0)};`);
}

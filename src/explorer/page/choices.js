// A refusal of ours gives the arguments to add for each reading, as JSON. Here each becomes a button.

import { button, el } from "./dom.js";
import { parse } from "./json.js";
import { state } from "./state.js";
import { explained, inWords, text } from "./text.js";

/** @import { Child } from "./dom.js" */
/** @import { Explanation } from "./text.js" */
/** @typedef {{ field: string, as: string }} Reading */
/** @typedef {{ readAs?: Reading[], where?: { field: string, op?: string, value: string }[], each?: string }} Choice */
/** @typedef {{ takes: string[], choose: (choice: Choice) => unknown }} Chooser `takes` names the arguments that it can add */

/** The verb before the JSON, in either language. */
const VERB = /(add|send|añade|envía) $/i;

/**
 * The refusal's sentences, with a button in the place of each choice.
 * @param {string} english
 * @param {Explanation | undefined} explanation
 * @param {Chooser} [chooser]
 * @returns {Child}
 */
export function withChoices(english, explanation, chooser) {
  const values = valuesIn(explanation);
  /** @type {Child[]} */
  const pieces = [];
  let rest = inWords(english, explanation);
  for (const [name, json] of values.toSorted(([, a], [, b]) => rest.indexOf(a) - rest.indexOf(b))) {
    /** @type {Choice | undefined} */
    const choice = (name === "send" || name === "other") && json.startsWith('"') ? parse(`{${json}}`) : undefined;
    const at = rest.indexOf(json);
    if (!choice || !chooser || at < 0 || !Object.keys(choice).every((key) => chooser.takes.includes(key))) continue;
    const effect = effectOf(choice.readAs?.[0].as, Object.fromEntries(values));
    pieces.push(
      rest
        .slice(0, at)
        .replace(VERB, (verb) => `${verb === verb.toLowerCase() ? text().press.toLowerCase() : text().press} `),
      button(labelOf(choice), () => chooser.choose(choice), "once"),
      effect && ` (${effect})`,
    );
    rest = rest.slice(at + json.length);
  }
  return pieces.length > 0 ? el("span", { className: "choices" }, ...pieces, rest) : explained(english, explanation);
}

/**
 * Adds a choice to the values of a form, or of a table.
 * @param {Record<string, any>} values
 * @param {Choice} choice
 */
export function addChoice(values, { readAs = [], where = [], each }) {
  for (const reading of readAs) {
    const others = (values.readAs ?? []).filter((/** @type {Reading} */ { field }) => field !== reading.field);
    values.readAs = [...others, { ...reading }];
  }
  for (const condition of where) values.where = [...(values.where ?? []), { ...condition }];
  if (each) values.each = each;
}

/**
 * Every named text of an explanation, and of those inside it.
 * @param {Explanation} [explanation]
 * @returns {[name: string, value: string][]}
 */
function valuesIn(explanation) {
  const entries = Object.entries(explanation?.values ?? {});
  return entries.flatMap(([name, value]) => (Array.isArray(value) ? value.flatMap(valuesIn) : [[name, value]]));
}

/** @param {Choice} choice */
function labelOf({ readAs = [], where = [], each }) {
  const conditions = where.map(({ field, op, value }) =>
    text().onlyWhere(`${field} ${op === "ne" ? "≠" : "="} ${value}`),
  );
  return [each ? text().rowForEach(each) : [], conditions, readAs.map(({ as }) => text().readAs(as))]
    .flat()
    .join(" · ");
}

/**
 * What a reading makes of the value that the refusal quotes.
 * @param {string | undefined} reading
 * @param {Record<string, string>} values of the refusal. With both forms in the field, it quotes `one` and `other`
 */
function effectOf(reading, { number, date, one, other }) {
  const { language } = state.settings;
  if (reading === "decimal-point" || reading === "decimal-comma") {
    const [example, thousands] = reading === "decimal-point" ? [number ?? one, ","] : [number ?? other, "."];
    const digits = /-?\d([\d.,]*\d)?/.exec(example ?? "")?.[0];
    const value = Number(digits?.replaceAll(thousands, "").replace(",", "."));
    if (Number.isNaN(value)) return undefined;
    return `${digits} → ${value.toLocaleString(language, { useGrouping: false, maximumFractionDigits: 20 })}`;
  }
  if (reading === "date-day-first" || reading === "date-month-first") {
    const isDayFirst = reading === "date-day-first";
    const [whole, first, second] = /(\d\d?)[/.-](\d\d?)[/.-]\d+/.exec(date ?? (isDayFirst ? one : other) ?? "") ?? [];
    const [day, month] = (isDayFirst ? [first, second] : [second, first]).map(Number);
    if (!whole || month > 12) return undefined;
    // The year is not shown, and 2000 has every day.
    return `${whole} → ${new Date(2000, month - 1, day).toLocaleDateString(language, { day: "numeric", month: "long" })}`;
  }
  return undefined;
}

// The sentences around the chart: what was asked, which part is shown, and the server's notes.

import { NOTES } from "./notes.js";
import { fill, locale, words } from "./words.js";

/** @import { Answer } from "./answer.js" */
/** @import { Condition, Metric, Question } from "./question.js" */
/** @typedef {{ code: string, values?: Record<string, string | Note[]> }} Note */

/**
 * @param {Metric} metric
 * @param {Question} question
 */
export function metricInWords({ op, field, alias }, { each }) {
  const rows = each ? fill(words.items, { field: each }) : words.records;
  const meaning = field ? fill(words.metrics[op], { field }) : rows;
  return alias ? `${alias} (${meaning})` : meaning;
}

/**
 * @param {Answer} answer
 * @param {Question} question
 */
export function titleInWords({ columns, fields }, question) {
  const list = new Intl.ListFormat(locale);
  const metrics = list.format(columns.map((column) => metricInWords(column, question)));
  return [metrics, list.format(fields)].filter(Boolean).join(` ${words.by} `);
}

/** @param {Question} question */
export function selectionInWords({ table, each, conditions, search }) {
  const parts = [table, ...conditions.map(conditionInWords)];
  if (search) parts.push(fill(words.search, { value: quoted(search) }));
  if (each) parts.push(fill(words.each, { field: each }));
  return parts.join(" · ");
}

/** @param {Condition} condition */
function conditionInWords({ field, op, values, not }) {
  const isDate = /^\d{4}-\d\d/.test(values[0]);
  const verb = ((isDate && words.dateConditions[op]) || words.conditions[op])[not ? 1 : 0];
  if (op === "missing" || op === "present") return `${field} ${verb}`;
  return `${field} ${verb} ${new Intl.ListFormat(locale, { type: "disjunction" }).format(values.map(quoted))}`;
}

/** @param {string} value */
function quoted(value) {
  if (/^-?\d[\d.-]*$/.test(value)) return value;
  return locale.startsWith("es") ? `«${value}»` : `“${value}”`;
}

/**
 * Says which groups are shown, and how they were chosen.
 * @param {Answer} answer
 * @param {Question} question
 */
export function partInWords({ groups, total, offset, isWhole, columns }, question) {
  if (total === 0) return words.empty;
  if (groups.length === 0) return fill(words.pastTheEnd, { total });
  if (total === 1) return "";
  const part = groups.length === 1 ? words.onlyOne : words.part;
  const sentences = [fill(isWhole ? words.whole : part, { first: offset + 1, last: offset + groups.length, total })];
  if (question.sort) {
    const metric = columns.find(({ name }) => name === question.sort);
    const name = metric ? metricInWords(metric, question) : question.sort;
    sentences.push(fill(question.descending ? words.descending : words.ascending, { name }));
  } else if (!isWhole && columns.length > 0) {
    sentences.push(words.unranked);
  }
  return sentences.join(" ");
}

/**
 * @param {string} english
 * @param {Note} [note] its code and values, if the host passed them on
 */
export function noteInWords(english, note) {
  return locale.startsWith("es") && note && Object.hasOwn(NOTES, note.code) ? noteInSpanish(note) : english;
}

/**
 * A value may be other explanations. One whose Spanish only the explorer has is shortened to an ellipsis.
 * @param {Note} note
 * @returns {string}
 */
function noteInSpanish({ code, values = {} }) {
  if (!Object.hasOwn(NOTES, code)) return `${values.items ?? ""}…`;
  return NOTES[code].replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    return Array.isArray(value) ? value.map(noteInSpanish).join(" ") : value;
  });
}

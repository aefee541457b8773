// Turns the tool's JSON into groups, and a column of figures for each metric.

import { sizesOf, writeNumbers } from "./numbers.js";

/** @import { Metric, Question } from "./question.js" */
/** @typedef {{ text: string | null, size?: number }} Figure what to write, and how long to draw it */
/** @typedef {{ values: unknown[], labels: (string | null)[], figures: Figure[] }} Group */
/** @typedef {Metric & { isDrawn: boolean, hasNoScale: boolean, useGrouping: boolean }} Column */
/** @typedef {ReturnType<typeof readAnswer>} Answer */

/**
 * @param {string} json
 * @param {Question} question
 */
export function readAnswer(json, question) {
  /** @type {{ records: Record<string, unknown>[], total: number, offset: number, notes?: string[], stale?: string }} */
  const { records, total, offset, notes = [], stale } = JSON.parse(json);
  const written = JSON.parse(json, keepDigits).records;
  // If the host has not passed on the arguments, nothing says which keys are metrics, so all are labels.
  const keys = Object.keys(records[0] ?? {});
  const isKnown = records.length === 0 || keys.length === question.groupBy.length + question.metrics.length;
  const fields = isKnown ? question.groupBy : keys;

  /** @type {Group[]} */
  const groups = records.map((record, index) => ({
    values: fields.map((field) => record[field]),
    labels: fields.map((field) => asText(record[field], written[index][field])),
    figures: [],
  }));
  /** @type {Column[]} */
  const columns = [];
  for (const metric of isKnown ? question.metrics : []) {
    const values = records.map((record) => record[metric.name]);
    const figures = values.map((value, index) => ({ text: asText(value, written[index][metric.name]) }));
    for (const [index, figure] of figures.entries()) groups[index].figures.push(figure);
    columns.push(measure(metric, values, figures, hasOneUnit(metric, fields, groups)));
  }
  return { fields, groups, columns, total, offset, notes, stale, isWhole: records.length === total };
}

/**
 * Gives each figure of a metric its size, and writes those that are numbers in the host's language.
 * @param {Metric} metric
 * @param {unknown[]} values
 * @param {Figure[]} figures one for each value
 * @param {boolean} isOneUnit
 * @returns {Column}
 */
function measure(metric, values, figures, isOneUnit) {
  const present = values.filter((value) => value !== null);
  const known = figures.filter(({ text }) => text !== null);
  const sizes = isOneUnit ? sizesOf(present) : undefined;
  for (const [index, figure] of known.entries()) figure.size = sizes?.[index];

  // A lowest, highest or average of four digits may be a year, and any number that short reads well with no mark.
  const useGrouping = isAdditive(metric) || present.some((value) => Math.abs(Number(value)) >= 10_000);
  const numbers = known.filter((_, index) => typeof present[index] === "number");
  const texts = writeNumbers(
    numbers.map(({ text }) => String(text)),
    useGrouping,
  );
  for (const [index, figure] of numbers.entries()) figure.text = texts[index];
  return { ...metric, useGrouping, isDrawn: !!sizes && sizes.length > 0, hasNoScale: !sizes };
}

/**
 * These metrics are 0 over no records. An average, a minimum and a maximum have no value there.
 * @param {Metric} metric
 */
export function isAdditive({ op }) {
  return ["count", "sum", "distinct"].includes(op);
}

/**
 * The sums of weight by weight.unit are plain numbers, but one is in kg and another in g.
 * @param {Metric} metric
 * @param {string[]} fields
 * @param {Group[]} groups
 */
function hasOneUnit({ op, field }, fields, groups) {
  const position = fields.findIndex((name) => name.toLowerCase() === `${field.toLowerCase()}.unit`);
  if (position < 0 || op === "count" || op === "distinct") return true;
  return new Set(groups.map(({ labels }) => labels[position])).size <= 1;
}

/**
 * Keeps a number as its text, since a double would round a long id or an exact sum.
 * @param {string} _key
 * @param {unknown} value
 * @param {{ source: string }} [context]
 */
function keepDigits(_key, value, context) {
  return typeof value === "number" ? (context?.source ?? String(value)) : value;
}

/**
 * @param {unknown} value
 * @param {unknown} written the same value, with a number as its text
 */
function asText(value, written) {
  if (value === null) return null;
  return typeof value === "object" ? JSON.stringify(value) : String(written);
}

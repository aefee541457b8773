// Lists every year, month or day from the first group to the last, with or without a group of its own.

/** @import { Answer, Group } from "./answer.js" */
/** @import { Condition, Question } from "./question.js" */
/** @typedef {{ label: string, group?: Group, isEmpty: boolean }} Period `isEmpty` is true if it surely has no records */

const MOST_PERIODS = 20_000;
const PERIOD = /^\d{4}(-\d\d){0,2}$/;

/**
 * Gives nothing if the groups are not periods, or if a metric ranks them.
 * @param {Answer} answer
 * @param {Question} question
 * @param {boolean} isFileWhole false if the file itself is one page of more
 * @returns {Period[] | undefined}
 */
export function periodsOf({ fields, groups, isWhole }, question, isFileWhole) {
  const [field] = fields;
  if (fields.length !== 1 || (question.sort && question.sort !== field)) return undefined;
  const dated = new Map(groups.map((group) => [group.labels[0] ?? "", group]));
  // One group, such as null or n/a, may have no date.
  const labels = [...dated.keys()].filter((label) => /\d/.test(label)).sort();
  if (labels.length < 2 || labels.length < groups.length - 1 || !arePeriods(labels, field)) return undefined;

  // A page that is sorted by this field has every group between its first and its last.
  const hasEveryGroup = isFileWhole && (isWhole || question.sort === field);
  const conditions = question.conditions.filter((condition) => dateField(condition.field) === dateField(field));
  // A search also looks in the text of the dates.
  const maySearchDates = /\d/.test(question.search);
  const periods = [];
  for (let label = labels[0]; periods.length < MOST_PERIODS; label = nextPeriod(label)) {
    const group = dated.get(label);
    const isAskedFor = !maySearchDates && conditions.every((condition) => keepsPeriod(condition, label));
    periods.push({ label, group, isEmpty: !group && hasEveryGroup && isAskedFor });
    if (label === labels.at(-1)) return periods;
  }
  return undefined;
}

/**
 * @param {string[]} labels
 * @param {string} field
 */
function arePeriods(labels, field) {
  const isReal = (/** @type {string} */ label) => PERIOD.test(label) && new Date(label).toJSON()?.startsWith(label);
  if (!labels.every((label) => isReal(label) && label.length === labels[0].length)) return false;
  // Four digits are a year only if the field's name says so, as in year, birthYear or created.year.
  if (labels[0].length === 4) return /(^|[^a-z])(year|año|anio|anyo)([^a-z]|$)/i.test(field) || /[a-z]Year/.test(field);
  // 2010-11 and 2011-12 may be school years.
  const areSeasons = labels.every((label) => (Number(label.slice(0, 4)) + 1) % 100 === Number(label.slice(5)));
  return !areSeasons || /\.month$/i.test(field);
}

/** @param {string} label */
function nextPeriod(label) {
  const date = new Date(label);
  if (label.length === 4) date.setUTCFullYear(date.getUTCFullYear() + 1);
  else if (label.length === 7) date.setUTCMonth(date.getUTCMonth() + 1);
  else date.setUTCDate(date.getUTCDate() + 1);
  return date.toISOString().slice(0, label.length);
}

/**
 * A condition on created.year is also one on created.month.
 * @param {string} field
 */
function dateField(field) {
  return field.toLowerCase().replace(/\.(year|month|day)$/, "");
}

/**
 * Says whether a condition on the dates surely keeps all of a period that lies between two groups.
 * @param {Condition} condition
 * @param {string} period
 */
function keepsPeriod({ op, values, not }, period) {
  // These keep one unbroken span, and the groups on both sides are in it.
  if (["lt", "lte", "gt", "gte", "missing", "present"].includes(op)) return true;
  if (op === "contains" || !values.every((value) => PERIOD.test(value))) return false;
  const keepsValues = not === (op === "ne");
  if (keepsValues) return values.some((value) => period.startsWith(value));
  return !values.some((value) => period.startsWith(value) || value.startsWith(period));
}

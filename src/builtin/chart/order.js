// Puts the groups in the order in which they are drawn.

import { sizesOf } from "./numbers.js";
import { locale } from "./words.js";

/** @import { Answer, Group } from "./answer.js" */
/** @import { Question } from "./question.js" */

const MONTHS = ["jan ene", "feb", "mar", "apr abr", "may", "jun", "jul", "aug ago", "sep set", "oct", "nov", "dec dic"];

/**
 * The server's order stands if one was asked for. Otherwise numbers and dates go in their own order.
 * Names go from the longest bar down, but only if all are here: a sorted part would pass for the top of the whole.
 * @param {Answer} answer
 * @param {Question} question
 */
export function inOrder({ groups, fields, columns, isWhole }, question) {
  if (question.sort) return groups;
  const places = fields.map((_, position) => placesOf(groups, position));
  if (fields.length === 1 && !places[0]) {
    const first = columns.findIndex(({ isDrawn }) => isDrawn);
    if (!isWhole || first < 0) return groups;
    const size = (/** @type {Group} */ group) => group.figures[first].size ?? -Infinity;
    return groups.toSorted((a, b) => size(b) - size(a) || 0);
  }
  const letters = new Intl.Collator(locale, { numeric: true });
  return groups.toSorted((a, b) => {
    for (const [position, place] of places.entries()) {
      const [one, other] = [a.labels[position], b.labels[position]];
      if (one === other) continue;
      if (one === null || other === null) return one === null ? 1 : -1;
      // Long ids can be equal as doubles, and then their digits decide.
      const difference = place ? (place.get(one) ?? Infinity) - (place.get(other) ?? Infinity) : 0;
      return difference || letters.compare(one, other);
    }
    return 0;
  });
}

/**
 * Gives each label of a field its place, if they are numbers or dates. One label with no digits, such as n/a, has none.
 * @param {Group[]} groups
 * @param {number} position
 */
function placesOf(groups, position) {
  const values = new Map(groups.map((group) => [group.labels[position], group.values[position]]));
  values.delete(null);
  const labels = [...values.keys()].map(String).filter((label) => /\d/.test(label));
  if (labels.length === 0 || labels.length < values.size - 1) return undefined;
  const places = sizesOf(labels.map((label) => values.get(label))) ?? timesOf(labels) ?? startsOf(labels);
  return places && new Map(labels.map((label, index) => [label, places[index]]));
}

/**
 * Reads dates with the day first and with the month first. It gives nothing unless they fit one way, or agree.
 * @param {string[]} labels
 */
function timesOf(labels) {
  const readings = [true, false].map((isDayFirst) => labels.map((label) => timeOf(label, isDayFirst)));
  const [one, other = one] = readings.filter((times) => times.every(Number.isFinite));
  return String(one) === String(other) ? one : undefined;
}

/**
 * @param {string} label
 * @param {boolean} isDayFirst
 */
function timeOf(label, isDayFirst) {
  if (/^\d{4}-\d\d-\d\dT.*(Z|[-+]\d\d:?\d\d)$/.test(label)) return Date.parse(label);
  const [clock = "", hours = 0, minutes = 0, seconds = 0, half] =
    /(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([ap]m)?/i.exec(label) ?? [];
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : Number(hours);
  const time = ((hour * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
  const date = label.replace(clock, "").toLowerCase();
  if (date.trim() === "") return time;

  const numbers = (date.match(/\d+/g) ?? []).map(Number);
  const name = /[a-z]{3}/.exec(date)?.[0];
  let [year, month, day] = numbers;
  if (name) [day, year, month] = [numbers[0], numbers[1], 1 + MONTHS.findIndex((names) => names.includes(name))];
  else if (year < 1000 && isDayFirst) [day, month, year] = numbers;
  else if (year < 1000) [month, day, year] = numbers;
  const isDate = year >= 1000 && month >= 1 && month <= 12 && day <= 31;
  return isDate ? Date.UTC(year, month - 1, day) + time : NaN;
}

/**
 * Ranges such as 9-12, months such as 2025-03 and codes such as 007 go by their first number.
 * @param {string[]} labels
 */
function startsOf(labels) {
  const areRanges = labels.every((label) => /^\d+(\s*[-–/]\s*\d+|\+)?$/.test(label) && !/^\d\d?\D\d{4}$/.test(label));
  return areRanges ? labels.map((label) => Number.parseInt(label, 10)) : undefined;
}

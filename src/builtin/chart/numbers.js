// Reads amounts, and writes numbers.

import { locale } from "./words.js";

const AMOUNT = /^([$€£¥]|[A-Z]{3} )?\s*([-+]?\d[\d.,]*)\s*(\D*)$/;
const WITH_POINT = /^[-+]?(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$/;
const WITH_COMMA = /^[-+]?(0|[1-9]\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$/;
const MOST_EXTRA_DIGITS = 17;

/**
 * Gives the size of each value, such as 16 for "16 GB". It gives nothing unless all of them are
 * numbers in one unit, with one reading: "1.500" alone could be 1.5 or 1500.
 * @param {unknown[]} values
 * @returns {number[] | undefined}
 */
export function sizesOf(values) {
  const [units, withPoint, withComma] = [new Set(), /** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
  for (const value of values) {
    const [, before = "", digits = "", after = ""] = AMOUNT.exec(String(value).trim()) ?? [];
    if (typeof value === "number") {
      units.add("");
      withPoint.push(value);
      withComma.push(value);
    } else {
      units.add(before + after);
      withPoint.push(WITH_POINT.test(digits) ? Number(digits.replaceAll(",", "")) : NaN);
      withComma.push(WITH_COMMA.test(digits) ? Number(digits.replaceAll(".", "").replace(",", ".")) : NaN);
    }
  }
  const readings = [withPoint, withComma].filter((sizes) => sizes.every(Number.isFinite));
  const isAmbiguous = readings.length === 2 && String(withPoint) !== String(withComma);
  return units.size > 1 || isAmbiguous ? undefined : readings[0];
}

/**
 * Writes the numbers of one metric, with enough digits that different numbers never read the same.
 * A number that was rounded starts with ≈.
 * @param {string[]} numbers as the server wrote them, since a double would lose digits
 * @param {boolean} useGrouping whether to mark the thousands
 */
export function writeNumbers(numbers, useGrouping) {
  const least = numbers.every((number) => Number.isInteger(Number(number))) ? 0 : 2;
  const write = numberWriter(least, useGrouping);
  const exact = numbers.map((number) => write(number, 60));
  for (let extra = 0; extra <= MOST_EXTRA_DIGITS; extra++) {
    const rounded = numbers.map((number) => write(number, extra));
    if (new Set(rounded).size < new Set(exact).size) continue;
    return rounded.map((text, index) => (text === exact[index] ? text : `≈\u00a0${text}`));
  }
  return exact;
}

/**
 * Gives a function that writes a number with two decimals or three significant digits, and `extra` more.
 * @param {number} minimumFractionDigits
 * @param {boolean} useGrouping
 */
function numberWriter(minimumFractionDigits, useGrouping) {
  // Making a format is slow, and a page may have thousands of numbers.
  const formats = new Map();
  return (/** @type {string} */ number, /** @type {number} */ extra) => {
    if (!Number.isFinite(Number(number))) return number;
    const power = Math.floor(Math.log10(Math.abs(Number(number)) || 1));
    const notation = power < -6 || power > 20 ? "scientific" : "standard";
    const maximumFractionDigits = extra + (notation === "standard" ? Math.max(2, 2 - power) : 2);
    const key = notation + maximumFractionDigits;
    if (!formats.has(key)) {
      formats.set(
        key,
        new Intl.NumberFormat(locale, { notation, useGrouping, minimumFractionDigits, maximumFractionDigits }),
      );
    }
    return String(formats.get(key).format(number));
  };
}

/**
 * Writes a round number briefly, for an axis.
 * @param {number} tick
 * @param {boolean} useGrouping
 */
export function writeTick(tick, useGrouping) {
  const size = Math.abs(tick);
  const notation = size >= 1e7 || (size > 0 && size < 1e-4) ? "scientific" : "standard";
  const isMillions = size >= 1e6 && size < 1e9;
  return tick.toLocaleString(locale, {
    notation: isMillions ? "compact" : notation,
    useGrouping,
    maximumSignificantDigits: 3,
  });
}

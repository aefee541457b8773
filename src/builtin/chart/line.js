// One metric as a line over years, months or days.

import { isAdditive } from "./answer.js";
import { el } from "./dom.js";
import { writeTick } from "./numbers.js";

/** @import { Column } from "./answer.js" */
/** @import { Period } from "./periods.js" */
/** @typedef {{ label: string, text: string | null, size?: number, isAdded: boolean }} Point */

/** About how wide a character of an axis is, in pixels. */
const CHARACTER = 7;

/**
 * A period with no group is 0 only if it surely has no records, and the metric is 0 over none.
 * @param {Period[]} periods
 * @param {Column} column
 * @param {number} index which metric
 * @returns {Point[]}
 */
export function pointsOf(periods, column, index) {
  return periods.map(({ label, group, isEmpty }) => {
    if (isEmpty && isAdditive(column)) return { label, text: "0", size: 0, isAdded: true };
    return { label, text: null, ...group?.figures[index], isAdded: false };
  });
}

/**
 * @param {Point[]} points
 * @param {{ name: string, index: number, useGrouping: boolean, width: number, height: number }} options
 */
export function lineChart(points, { name, index, useGrouping, width, height }) {
  const ticks = ticksFor(points.map(({ size }) => size ?? 0));
  const tickTexts = ticks.map((tick) => writeTick(tick, useGrouping));
  const labelWidth = CHARACTER * points[0].label.length;
  const left = Math.max(labelWidth / 2, 10 + CHARACTER * Math.max(...tickTexts.map((text) => text.length)));
  const [right, top, bottom] = [width - labelWidth / 2, 12, height - 24];
  const [last, lowest, highest] = [points.length - 1, ticks[0], ticks[ticks.length - 1]];
  const x = (/** @type {number} */ place) => left + ((right - left) * place) / last;
  const y = (/** @type {number} */ size) => bottom - (bottom - top) * ((size - lowest) / (highest - lowest));

  const svg = el("svg", { width, height, class: `color-${index % 4}`, role: "img", "aria-label": name });
  for (const [place, tick] of ticks.entries()) {
    svg.append(el("line", { x1: left, x2: right, y1: y(tick), y2: y(tick) }));
    svg.append(el("text", { class: "tick", x: left - 8, y: y(tick), dy: 4, "text-anchor": "end" }, tickTexts[place]));
  }
  // The first and last periods have labels, and so do as many between as fit.
  const every = Math.ceil((labelWidth + 12) / (x(1) - x(0)));
  for (const [place, { label }] of points.entries()) {
    if (place !== 0 && place !== last && (place % every !== 0 || place + every > last)) continue;
    svg.append(el("line", { x1: x(place), x2: x(place), y1: top, y2: bottom + 5 }));
    svg.append(el("text", { class: "period", x: x(place), y: height - 5, "text-anchor": "middle" }, label));
  }

  const [steps, dots] = [/** @type {string[]} */ ([]), /** @type {Element[]} */ ([])];
  const isCrowded = x(1) - x(0) < 7;
  for (const [place, { label, text, size, isAdded }] of points.entries()) {
    if (size === undefined) continue;
    // M starts the line again after a gap, and L continues it.
    steps.push(`${points[place - 1]?.size === undefined ? "M" : "L"}${x(place)} ${y(size)}`);
    if (isAdded && isCrowded) continue;
    dots.push(
      el("circle", { cx: x(place), cy: y(size), r: isCrowded ? 1.5 : 3 }, el("title", {}, `${label}: ${text}`)),
    );
  }
  svg.append(el("path", { d: steps.join(" ") }), ...dots);
  return svg;
}

/**
 * Gives about five round numbers that span the sizes, and zero.
 * @param {number[]} sizes
 */
function ticksFor(sizes) {
  const [low, high] = [Math.min(0, ...sizes), Math.max(0, ...sizes)];
  const rough = (high - low || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const round = power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10);
  const step = sizes.every(Number.isInteger) ? Math.max(round, 1) : round;
  const [from, to] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: Math.max(to - from, 1) + 1 }, (_, index) => (from + index) * step);
}

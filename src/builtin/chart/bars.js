// The table of the groups, with a bar for each figure.

import { metricInWords } from "./captions.js";
import { el } from "./dom.js";
import { words } from "./words.js";

/** @import { Answer, Group } from "./answer.js" */
/** @import { Question } from "./question.js" */

/**
 * @param {Answer} answer
 * @param {Question} question
 * @param {{ width: number, hasBars: boolean }} layout
 */
export function groupTable({ groups, fields, columns }, question, { width, hasBars }) {
  const names = columns.map((column) => metricInWords(column, question));
  const isBarred = columns.map(({ isDrawn }) => hasBars && isDrawn);
  const scales = columns.map((_, index) => scaleOf(groups, index));
  const hasNames = columns.length > 1;
  const rows = groups.map(({ labels, figures }) => {
    const row = el("tr", {});
    const parts = labels.flatMap((label, index) => [index > 0 ? " · " : "", shown(label)]);
    if (fields.length > 0) row.append(el("th", { class: "label", scope: "row" }, ...parts));
    for (const [index, { text, size }] of figures.entries()) {
      if (hasNames || fields.length === 0) row.append(el("td", { class: "name" }, names[index]));
      row.append(el("td", { class: "number" }, shown(text)));
      row.append(isBarred[index] ? bar(size, scales[index], index) : el("td", { class: "track" }));
    }
    return row;
  });

  // The table scrolls, but it is always tall enough for every metric of a group.
  const height = `max-height: ${Math.max(hasBars ? 440 : 170, 60 + 60 * columns.length)}px`;
  const body = el("tbody", {}, ...rows);
  // A row needs room for its label, and for each metric's longest number and its bar.
  const numberWidths = columns.map(
    (_, index) => 16 + 9 * Math.max(8, ...groups.map(({ figures }) => figures[index].text?.length ?? 0)),
  );
  const needed = numberWidths.reduce((sum, each, index) => sum + each + (isBarred[index] ? 130 : 14), 0);
  if (fields.length === 0 || needed > 0.7 * width) {
    return el("table", { class: hasNames ? "narrow several" : "narrow", style: height, tabindex: 0 }, body);
  }
  const headings = names.map((name) => el("th", { class: "heading", colspan: 2 }, name));
  const head = el("thead", {}, el("tr", {}, el("th", { class: "heading" }, fields.join(" · ")), ...headings));
  const tracks = isBarred.map((each) =>
    each || !isBarred.includes(true) ? "max-content minmax(0, 1fr)" : "max-content 14px",
  );
  const style = `${height}; grid-template-columns: fit-content(30%) ${tracks.join(" ")}`;
  return el("table", { class: "wide", style, tabindex: 0 }, head, body);
}

/** @param {string | null} text */
function shown(text) {
  return text === null ? el("span", { class: "absent" }, words.none) : text;
}

/**
 * A scale always includes zero, so that lengths are in proportion.
 * @param {Group[]} groups
 * @param {number} index which metric
 */
function scaleOf(groups, index) {
  const sizes = groups.map(({ figures }) => figures[index].size ?? 0);
  return { low: Math.min(0, ...sizes), high: Math.max(0, ...sizes) };
}

/**
 * @param {number | undefined} size
 * @param {{ low: number, high: number }} scale
 * @param {number} index which metric
 */
function bar(size, { low, high }, index) {
  const percent = (/** @type {number} */ length) => `${100 * (length / (high - low || 1))}%`;
  const track = el("td", { class: `track scale color-${index % 4}` });
  if (size !== undefined) {
    track.append(
      el("div", {
        class: "bar",
        style: `left: ${percent(Math.min(size, 0) - low)}; width: ${percent(Math.abs(size))}`,
      }),
    );
  }
  if (low < 0) track.append(el("div", { class: "zero", style: `left: min(${percent(-low)}, 100% - 1px)` }));
  return track;
}

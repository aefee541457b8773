// Talks to the host, and draws the tool's result whenever it, the language or the width changes.

import { readAnswer } from "./answer.js";
import { groupTable } from "./bars.js";
import { metricInWords, noteInWords, partInWords, selectionInWords, titleInWords } from "./captions.js";
import { el } from "./dom.js";
import { lineChart, pointsOf } from "./line.js";
import { inOrder } from "./order.js";
import { periodsOf } from "./periods.js";
import { readQuestion } from "./question.js";
import { fill, locale, setLocale, words } from "./words.js";

/** @import { Answer } from "./answer.js" */
/** @import { Note } from "./captions.js" */
/** @import { Period } from "./periods.js" */
/** @import { Question } from "./question.js" */

/** The padding on both sides of the page, in pixels. */
const PADDING = 32;

/** @type {{ sent: Record<string, unknown>, result?: any, drawnWidth: number }} */
const state = { sent: {}, drawnWidth: 0 };

// The page and its host talk in JSON-RPC.
addEventListener("message", ({ source, data }) => {
  if (source !== parent) return;
  const { id, method, params, result } = data;
  if (id === "hello" && result) {
    follow(result.hostContext ?? {});
    post({ method: "ui/notifications/initialized", params: {} });
  }
  if (method === "ui/notifications/host-context-changed") follow(params);
  if (method === "ui/notifications/tool-input") state.sent = params.arguments ?? {};
  if (method === "ui/notifications/tool-result") state.result = params;
  if (method && id !== undefined) post({ id, result: {} });
  else draw();
});
const appInfo = { name: "mcp-aula chart", version: "1.0.0" };
post({ id: "hello", method: "ui/initialize", params: { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" } });

new ResizeObserver(() => {
  if (state.drawnWidth !== document.body.clientWidth) draw();
  if (state.result) post({ method: "ui/notifications/size-changed", params: { height: document.body.offsetHeight } });
}).observe(document.body);

/** @param {object} message */
function post(message) {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

/** @param {{ theme?: string, locale?: string, styles?: { variables?: Record<string, string> } }} context */
function follow(context) {
  const root = document.documentElement;
  if (context.theme) root.style.colorScheme = context.theme;
  if (context.locale) setLocale(context.locale);
  root.lang = locale;
  for (const [name, value] of Object.entries(context.styles?.variables ?? {})) root.style.setProperty(name, value);
}

function draw() {
  state.drawnWidth = document.body.clientWidth;
  if (!state.result) return;
  const text = state.result.content?.[0]?.text ?? "";
  if (state.result.isError) return document.body.replaceChildren(el("p", {}, words.failed), el("p", {}, text));

  const question = readQuestion(state.sent);
  const answer = readAnswer(text, question);
  answer.groups = inOrder(answer, question);
  /** @type {Note[]} */
  const notes = state.result._meta?.["mcp-aula/explanations"] ?? [];
  const isFileWhole = !notes.some(({ code }) => code === "one-page" || code === "has-next-page");
  const drawn = answer.columns.filter(({ isDrawn }) => isDrawn);
  const periods = drawn.length > 0 ? periodsOf(answer, question, isFileWhole) : undefined;
  const width = Math.max(state.drawnWidth - PADDING, 150);

  /** @type {Element[]} */
  const page = [
    el("h1", {}, titleInWords(answer, question)),
    el("p", { class: "selection" }, selectionInWords(question)),
    el("p", { class: answer.isWhole ? "whole" : "part" }, partInWords(answer, question)),
  ];
  if (periods) page.push(...lines(periods, answer, question, width));
  if (answer.groups.length > 0)
    page.push(groupTable(answer, question, { width, hasBars: !periods && answer.total > 1 }));

  const remarks = [];
  if (answer.total > 1) {
    if (drawn.length > 1) remarks.push(words.ownScales);
    for (const column of answer.columns) {
      if (column.hasNoScale) remarks.push(fill(words.noScale, { name: `“${metricInWords(column, question)}”` }));
    }
  }
  remarks.push(...answer.notes.map((english, index) => noteInWords(english, notes[index])));
  if (answer.stale) remarks.push(locale.startsWith("es") ? words.stale : `${words.stale} ${answer.stale}`);
  document.body.replaceChildren(...page, ...remarks.map((remark) => el("p", { class: "remark" }, remark)));
}

/**
 * Gives a line for each metric that has sizes, and says what its zeros and gaps mean.
 * @param {Period[]} periods
 * @param {Answer} answer
 * @param {Question} question
 * @param {number} width
 */
function lines(periods, { columns, groups }, question, width) {
  const [parts, remarks] = [/** @type {Element[]} */ ([]), new Set()];
  const height = columns.length > 1 ? 140 : 200;
  for (const [index, column] of columns.entries()) {
    if (!column.isDrawn) continue;
    const [name, points] = [metricInWords(column, question), pointsOf(periods, column, index)];
    if (columns.length > 1) parts.push(el("h2", {}, name));
    parts.push(lineChart(points, { name, index, useGrouping: column.useGrouping, width, height }));
    if (points.some(({ isAdded }) => isAdded)) remarks.add(words.zeros);
    if (points.some(({ size }) => size === undefined)) remarks.add(words.gaps);
  }
  const dated = new Set(periods.map(({ group }) => group));
  const undated = groups.find((group) => !dated.has(group));
  if (undated) remarks.add(fill(words.undated, { name: undated.labels[0] ?? words.none }));
  return [...parts, el("p", { class: "remark" }, [...remarks].join(" "))];
}

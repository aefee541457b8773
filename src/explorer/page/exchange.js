// A request that can be edited, sent and copied, with what came of it.

import { badge, causeOf, contents, reports, trouble } from "./answer.js";
import { appOf } from "./apps.js";
import { outline, startCall, stopCall } from "./call.js";
import { asCheck, canBeCheck } from "./check.js";
import { addChoice } from "./choices.js";
import { withToken } from "./client.js";
import { copied, copyButton } from "./copy.js";
import { button, el, focusOn, hint, notice, onSubmit, orNothing, typed, warning } from "./dom.js";
import { parse, withValue } from "./json.js";
import { questionForm } from "./question.js";
import { asCurl, asPowerShell } from "./shell.js";
import { pretty } from "./source.js";
import { nextId, redraw, state, workOn } from "./state.js";
import { text } from "./text.js";
import { tokenOffer } from "./token.js";

/** @import { HttpRequest } from "./client.js" */
/** @import { View } from "./dom.js" */
/**
 * @typedef {object} Exchange
 * @property {string} key under which the page keeps its work
 * @property {(id: number) => string} [body] as the form has it
 * @property {(body: string, revision: string) => HttpRequest} request
 * @property {View} [form]
 * @property {boolean} [isLesson] there the messages matter most, and elsewhere their contents
 * @property {string[]} [takes] the names of a tool's arguments
 * @property {string} [mistake] why the form cannot be sent as it is
 */

/** @param {Exchange} exchange */
export function exchange({ key, body, request, form, isLesson, takes = [], mistake }) {
  const work = workOn(key);
  const { call, draft } = work;
  const formBody = () => body?.(work.id) ?? "";
  const current = () => request(work.draft?.body ?? formBody(), work.draft?.revision ?? state.settings.revision);
  const question = () => withValue(body?.(0) ?? "", ["params", "arguments", "offset"], 0);
  // A new question starts on its first page.
  if (work.pagedQuestion && work.pagedQuestion !== question()) {
    work.values.offset = "";
    work.pagedQuestion = undefined;
    redraw();
  }
  const run = () => {
    work.showsMistake = !!mistake && !work.draft;
    if (work.showsMistake) return;
    // The same request is already on its way. Stop comes first, for whoever wants it sent again.
    if (work.call?.stage === "waiting" && work.call.questions.length === 0 && work.call.asked === outline(current()))
      return;
    stopCall(work.call);
    // A stopped request may still be running, and only the id tells its reply from the next one's.
    if (work.isIdUsed) work.id = nextId();
    const [sent, revision] = [work.draft?.body ?? formBody(), work.draft?.revision ?? state.settings.revision];
    Object.assign(work, { call: startCall(() => request(sent, revision)), isIdUsed: true, beforeReset: undefined });
  };
  const reset = () => {
    stopCall(call);
    state.work.delete(key);
    workOn(key).beforeReset = work.beforeReset && !work.draft ? work.beforeReset : work;
  };
  const undo = () => {
    state.work.set(key, work.beforeReset ?? work);
    focusOn(".exchange .primary");
  };
  const dropEdit = () => {
    work.beforeReset = { ...work, beforeReset: undefined };
    delete work.draft;
    focusOn(".editor textarea");
  };
  /** @param {number} offset */
  const turn = (offset) => {
    if (draft && parse(draft.body)) draft.body = withValue(draft.body, ["params", "arguments", "offset"], offset);
    else {
      work.values.offset = String(offset);
      work.pagedQuestion = question();
    }
    run();
  };
  /** @param {import("./choices.js").Choice} choice */
  const choose = (choice) => {
    addChoice(work.values, choice);
    run();
    focusOn(".exchange");
  };
  /** @type {(name: string, write: (request: HttpRequest) => string) => View} */
  const copyAs = (name, write) =>
    copyButton(
      key,
      text().copyAs(name),
      () => write(withToken(current())),
      () => write(withToken(current(), "***")),
      outline(current()),
    );

  const actions = el(
    "div",
    { className: "actions" },
    button(text().send, run, "primary"),
    copyAs("curl", asCurl),
    copyAs("PowerShell", asPowerShell),
    call &&
      canBeCheck(call) &&
      copyButton(
        key,
        text().copyAsCheck,
        () => asCheck(call),
        () => asCheck(call).slice(0, 2000),
        outline(current()),
      ),
    button(text().reset, reset),
    work.beforeReset && button(text().undo, undo),
    call?.stage === "waiting" && button(text().stop, () => stopCall(call)),
    el("span", { role: "status" }, call && badge(call)),
  );
  const edited =
    draft &&
    (form || draft.revision !== state.settings.revision) &&
    warning(`${text().edited(draft.revision)} `, button(text().dropEdit, dropEdit));
  const edit = (/** @type {string} */ body) =>
    Object.assign(work, { draft: { revision: state.settings.revision, ...draft, body } });
  const { method, path, headers, body: shown } = withToken(current(), "***");
  const head = [`${method} ${path}`, ...Object.entries(headers).map((header) => header.join(": "))].join("\n");
  const isOld = call?.stage === "done" && call.asked !== outline(current());
  const reply = call?.reply
    ? pretty(`${key} reply`, call.reply)
    : hint(call?.stage === "done" ? text().noBody : call ? "…" : body ? text().editOrSend : text().pressSend);
  const sides = el(
    "div",
    { key: "sides", className: call ? "sides sent" : "sides" },
    el(
      "section",
      {},
      el("h3", {}, text().request),
      el("pre", { className: "head" }, head),
      body && editor(shown ?? "", edit, run),
    ),
    el("section", { className: "reply" }, el("h3", {}, text().reply), reply),
  );
  const decoded =
    call && orNothing(() => contents(key, call, { turn: takes.includes("offset") && !isOld ? turn : undefined }));
  /** @param {HTMLElement} element */
  const showNews = (element) => {
    if (!call || call.isSeen) return;
    call.isSeen = true;
    const { top, height } = element.getBoundingClientRect();
    if (top < 0 || top + Math.min(height, innerHeight / 2) > innerHeight) element.scrollIntoView();
  };
  return el(
    "div",
    // Undo would throw away whatever is typed after Reset.
    { key, oninput: () => void delete work.beforeReset },
    form && el("form", { onsubmit: onSubmit(run) }, form, el("button", { hidden: true })),
    el(
      "div",
      { className: isOld ? "exchange is-old" : "exchange", tabIndex: -1, onDrawn: showNews },
      actions,
      copied(key, outline(current())),
      edited,
      isOld && el("p", { className: "hint old" }, text().oldReply),
      call?.hasInitializedAgain && warning(text().greetedAgain),
      el(
        "div",
        { role: "alert" },
        work.showsMistake && mistake && notice(mistake),
        call && trouble(call, draft ? undefined : { takes, choose }),
        call && causeOf(call),
        call && tokenOffer(call),
      ),
      call && orNothing(() => reports(call)),
      el("div", {}, ...(call?.questions ?? []).map((question) => call && questionForm(call, question))),
      call && !isLesson && orNothing(() => appOf(call)),
      ...(isLesson ? [sides, decoded && el("h3", {}, text().decoded), decoded] : [decoded, sides]),
    ),
  );
}

/**
 * With line numbers, since errors give them. It does not wrap, so that they line up.
 * @param {string} value
 * @param {(value: string) => unknown} edit
 * @param {() => void} run
 */
function editor(value, edit, run) {
  const lines = value.split("\n");
  const area = el("textarea", {
    value,
    rows: lines.length + 1,
    wrap: "off",
    spellcheck: false,
    ariaLabel: text().request,
    oninput: (event) => void edit(typed(event)),
    onkeydown: (event) => void (event.key === "Enter" && (event.ctrlKey || event.metaKey) && run()),
  });
  const numbers = el("pre", { ariaHidden: "true" }, lines.map((_, index) => index + 1).join("\n"));
  return el("div", { className: "editor" }, numbers, area);
}

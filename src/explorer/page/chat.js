// The Chat tab: the conversation, with each call that the model makes and what it gets back.

import { badge, causeOf, reports, trouble } from "./answer.js";
import { approvalForm } from "./approval.js";
import { appOf } from "./apps.js";
import { ask, chat, stopChat } from "./chat-loop.js";
import { samplingOffer } from "./chat-sampling.js";
import { failureNotice, folded, setup, setupBar } from "./chat-setup.js";
import { studentTurn } from "./chat-student.js";
import { offers } from "./chat-tools.js";
import { button, el, hint, onSubmit, orNothing, typed } from "./dom.js";
import { connection } from "./model-address.js";
import { ChatFailure } from "./model-api.js";
import { questionForm } from "./question.js";
import { instructions, unlisted } from "./server.js";
import { plain } from "./source.js";
import { text } from "./text.js";

/** @import { Round, Turn, Use } from "./chat-loop.js" */

export function chatTab() {
  const [all, system] = [offers(), instructions()];
  const isReady = all !== undefined && system !== undefined;
  const intro = connection.model ? text().chat.introForModel : text().chat.introForStudent;
  return el(
    "div",
    { key: "chat", className: "chat" },
    setupBar(all ?? [], system ?? ""),
    el(
      "div",
      { className: "exchange", tabIndex: -1 },
      el(
        "div",
        { className: "conversation" },
        chat.turns.length === 0 && el("p", { className: "intro" }, intro),
        ...chat.turns.map(turnView),
        !isReady && el("div", { key: "unlisted" }, unlisted("tools")),
      ),
    ),
    composer(isReady && !setup.isConnecting),
  );
}

/** @param {boolean} isReady */
function composer(isReady) {
  const submit = () => {
    const question = chat.typed.trim();
    if (!question || chat.running || !isReady) return;
    chat.typed = "";
    setup.open = "";
    ask(question);
  };
  const box = el("input", {
    name: "chat-question",
    ariaLabel: text().chat.yourQuestion,
    placeholder: text().chat.yourQuestion,
    autocomplete: "off",
    value: chat.typed,
    oninput: (event) => void Object.assign(chat, { typed: typed(event) }),
  });
  return el(
    "form",
    { className: "composer", onsubmit: onSubmit(submit) },
    box,
    chat.running
      ? button(text().stop, stopChat, "once")
      : el("button", { className: "primary", disabled: !isReady }, text().chat.ask),
  );
}

/** @param {Turn} turn */
function turnView(turn) {
  const { key, question, model, rounds, failure, isStopped } = turn;
  const isRunning = !!chat.running && turn === chat.turns.at(-1);
  const hasAnswered = !isRunning && !failure && !isStopped;
  // A later question may well be answered from the results of an earlier one.
  const isFirst = hasAnswered && turn === chat.turns.find((each) => !each.failure && !each.isStopped);
  const usedNoTool = isFirst && model && rounds.length === 1 && rounds[0].offered.length > 0;
  return el(
    "section",
    { key, className: "turn", ariaBusy: String(isRunning && !!model), onShown: (turn) => turn.scrollIntoView(false) },
    el("p", { className: "bubble from-user" }, question),
    el("p", { className: "speaker" }, model || text().chat.youAsModel),
    ...rounds.map((round) => roundView(round, isRunning && round === rounds.at(-1))),
    el("div", { key: "failure", role: "alert" }, failure && failureNotice(failure)),
    isStopped && hint(text().chat.wasStopped),
    usedNoTool && hint(text().chat.usedNoTool),
  );
}

/**
 * @param {Round} round
 * @param {boolean} isRunning
 */
function roundView(round, isRunning) {
  const { key, reply, uses, finish } = round;
  // While the reply streams, its calls show as far as they have come.
  const shown = uses.length > 0 ? uses : reply.calls.map((asked) => ({ asked }));
  const isWriting = isRunning && !finish && uses.length === 0;
  return el(
    "div",
    { key },
    reply.thoughts && folded(text().chat.thoughts, `${key} thoughts`, reply.thoughts),
    reply.content.trim() && el("p", { className: "bubble from-model" }, reply.content.trim()),
    ...shown.map((use, index) => useView(use, `${key} ${index}`)),
    isWriting && el("p", { key: "writing", className: "hint", role: "status" }, text().chat.waitingForModel),
    isRunning && approvalForm(chat.approvals, text().chat.wantsToCall),
    finish && studentTurn(round),
  );
}

/**
 * @param {Use} use
 * @param {string} key
 */
function useView({ asked, call, mistake, result }, key) {
  const questions = call?.questions.map((each) => questionForm(call, each, samplingOffer(call, each))) ?? [];
  return el(
    "div",
    { key, className: "use" },
    el("div", { className: "actions" }, el("b", {}, asked.function.name), call && badge(call)),
    el("code", {}, asked.function.arguments),
    mistake && failureNotice(new ChatFailure(mistake)),
    call && trouble(call),
    call && causeOf(call),
    call && orNothing(() => reports(call)),
    el("div", {}, ...questions),
    result !== undefined &&
      el("div", { className: "result" }, hint(text().chat.modelGets), plain(`${key} result`, result)),
    call && orNothing(() => appOf(call)),
  );
}

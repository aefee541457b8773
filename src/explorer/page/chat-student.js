// The student's turn as the model: they get what a model gets, and call a tool or write the answer.

import { mayNeedEmpty } from "./calls.js";
import { folded } from "./chat-setup.js";
import { chooser, el, hint, notice, onSubmit, typed } from "./dom.js";
import { fields } from "./forms.js";
import { simplified } from "./schema.js";
import { plain } from "./source.js";
import { workOn } from "./state.js";
import { text } from "./text.js";
import { doubtIn, jsonOf } from "./values.js";

/** @import { Round } from "./chat-loop.js" */

/** No tool can have this name in the chat API. */
const ANSWER = "the answer";

/** @param {Round} round */
export function studentTurn(round) {
  const words = text().chat;
  const { values } = workOn(round.key);
  const [first] = round.request.messages;
  const tools = round.offered.map(({ definition }) => definition);
  const chosen = tools.find((tool) => tool.function.name === values.chosen);
  /** @type {[string, string][]} */
  const choices = tools.map((tool) => [tool.function.name, tool.function.name]);
  const choose = (/** @type {string} */ name) => Object.assign(values, { chosen: name });
  return el(
    "div",
    { key: "student", className: "student", tabIndex: -1, onShown: (card) => card.focus() },
    el("p", {}, el("b", {}, words.yourTurn), ` ${words.youGet}`),
    first.role === "system" &&
      el("div", { className: "system" }, hint(words.systemText), plain(`${round.key} system`, first.content)),
    folded(words.wholeRequest, `${round.key} request`, round.request),
    chooser([...choices, [ANSWER, words.writeAnswer]], values.chosen, choose),
    chosen && callForm(round, chosen),
    values.chosen === ANSWER && answerForm(round),
  );
}

/**
 * The descriptions are not translated here, since a model gets them as the server wrote them.
 * @param {Round} round
 * @param {import("./chat-tools.js").Definition} definition
 */
function callForm(round, definition) {
  const { name, description, parameters } = definition.function;
  const work = workOn(`${round.key} ${name}`);
  const schema = simplified(parameters);
  const doubt = doubtIn(schema, work.values);
  const submit = () => {
    work.showsMistake = !!doubt;
    if (doubt) return;
    const json = JSON.stringify(jsonOf(schema, work.values) ?? {});
    round.reply.calls = [{ id: "", type: "function", function: { name, arguments: json } }];
    round.finish?.();
  };
  return el(
    "form",
    {
      key: name,
      onsubmit: onSubmit(submit),
      onShown: (/** @type {HTMLElement} */ form) => form.previousElementSibling?.scrollIntoView(),
    },
    el("p", { className: "description" }, description),
    folded(text().chat.asApiGetsIt, `${round.key} ${name} definition`, definition),
    fields(schema, work.values, { id: "chat-tool", offersEmpty: mayNeedEmpty(name, schema) }),
    el("div", { role: "alert" }, work.showsMistake && doubt && notice(doubt)),
    el("div", { className: "pinned" }, el("button", { className: "primary" }, text().chat.callIt)),
  );
}

/** @param {Round} round */
function answerForm(round) {
  const { values } = workOn(round.key);
  const submit = () => {
    round.reply.content = values.answer;
    round.finish?.();
  };
  const box = el("input", {
    name: "chat-answer",
    ariaLabel: text().chat.writeAnswer,
    required: true,
    pattern: ".*\\S.*",
    autocomplete: "off",
    value: values.answer ?? "",
    oninput: (event) => void Object.assign(values, { answer: typed(event) }),
    onShown: (input) => input.focus(),
  });
  const send = el("button", { className: "primary" }, text().answer);
  return el("form", { key: ANSWER, className: "composer", onsubmit: onSubmit(submit) }, box, send);
}

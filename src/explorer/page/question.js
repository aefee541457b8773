// A server's question as a form. The student stands in for the user, the model and the host.

import { answer, stopCall } from "./call.js";
import { textOf } from "./chat-tools.js";
import { button, el, hint, notice, onSubmit } from "./dom.js";
import { fields } from "./forms.js";
import { simplified } from "./schema.js";
import { text } from "./text.js";
import { jsonOf, mistakeIn } from "./values.js";

/** @import { Call, Question } from "./call.js" */
/** @import { Schema } from "./forms.js" */

/**
 * @param {Call} call
 * @param {Question} question
 * @param {import("./dom.js").Child} [helper] another way to fill in the form
 */
export function questionForm(call, question, helper) {
  const { id, method, params, values } = question;
  const { asks, schema, result } = kindOf(question);
  const give = (/** @type {object} */ result) => {
    // The form is about to go. The focus stays near, and not on Send, where Enter would call again.
    /** @type {HTMLElement} */ (document.querySelector(".exchange")).focus({ preventScroll: true });
    answer(call, question, result);
  };
  const reply = (/** @type {string} */ action) => () => give({ action });
  const submit = () => {
    question.mistake = mistakeIn(schema, values);
    if (!question.mistake) give(result(jsonOf(schema, values)));
  };
  const isConfirmation = Object.keys(schema.properties ?? {}).length === 0;
  const refusals =
    method === "elicitation/create"
      ? [button(text().decline, reply("decline")), button(text().cancel, reply("cancel"))]
      : [button(text().cancel, () => stopCall(call))];
  return el(
    "form",
    {
      key: id,
      className: "question",
      onsubmit: onSubmit(submit),
      onShown: (/** @type {HTMLElement} */ form) => {
        // A button never gets the focus, since the Enter that sent the call could then also say yes.
        /** @type {HTMLElement} */ (form.querySelector("input, select, textarea") ?? form).focus();
      },
      tabIndex: -1,
    },
    hint(`${text().serverAsks} · ${method}`),
    el("p", { className: "description" }, el("b", {}, asks), params?.systemPrompt),
    fields(schema, values, { id: `question-${id}`, isQuestion: true }),
    helper,
    el("div", { role: "alert" }, question.mistake && notice(question.mistake)),
    el(
      "div",
      { className: "actions" },
      el("button", { className: "primary" }, isConfirmation ? text().yes : text().answer),
      ...refusals,
    ),
  );
}

/**
 * @param {Question} question
 * @returns {{ asks: string, schema: Schema, result: (filled: any) => object }}
 */
function kindOf({ method, params, model = "explorer" }) {
  if (method === "sampling/createMessage") {
    return {
      asks: params.messages.map((/** @type {any} */ message) => textOf(message.content)).join("\n"),
      schema: { properties: { text: { type: "string", description: text().playTheModel } }, required: ["text"] },
      result: (filled) => ({ role: "assistant", content: { type: "text", ...filled }, model }),
    };
  }
  if (method === "roots/list") {
    return {
      asks: text().whichRoots,
      schema: { properties: { roots: { items: { type: "string" }, description: "file:///home/ana/project" } } },
      result: ({ roots = [] }) => ({ roots: roots.map((/** @type {string} */ uri) => ({ uri })) }),
    };
  }
  return {
    asks: [params?.message, params?.url].filter(Boolean).join(" "),
    schema: simplified(params?.requestedSchema ?? {}),
    result: (content) => ({ action: "accept", content }),
  };
}

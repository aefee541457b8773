// The top of the Chat tab: who plays the model, and what it is told about the server.

import { chat, newChat } from "./chat-loop.js";
import { sizeOf } from "./chat-tools.js";
import { button, el, hint, notice, onSubmit, typed, warning } from "./dom.js";
import {
  changeConnection,
  connection,
  isInPolicy,
  mistakeInConnection,
  otherMachine,
  reloadWithPolicy,
  USUAL_ADDRESSES,
} from "./model-address.js";
import { asFailure, ChatFailure, listModels } from "./model-api.js";
import { plain } from "./source.js";
import { redraw } from "./state.js";
import { text } from "./text.js";

/** @import { Offer } from "./chat-tools.js" */

export const setup = {
  /** @type {"model" | "tools" | ""} */
  open: "",
  isConnecting: false,
  /** @type {ChatFailure | undefined} */
  failure: undefined,
};

if (connection.isPending) {
  changeConnection({ isPending: false });
  setup.open = "model";
  connect();
}

async function connect() {
  const mistake = mistakeInConnection();
  setup.failure = mistake && new ChatFailure(mistake);
  if (mistake) return;
  if (!isInPolicy()) return reloadWithPolicy();
  setup.isConnecting = true;
  try {
    const { models, lacksTools } = await listModels();
    changeConnection({ models, lacksTools, model: models.includes(connection.model) ? connection.model : models[0] });
  } catch (error) {
    changeConnection({ models: [], model: "" });
    setup.failure = asFailure(error);
  }
  setup.isConnecting = false;
  redraw();
}

/**
 * @param {Offer[]} offers
 * @param {string} system
 */
export function setupBar(offers, system) {
  const words = text().chat;
  const on = offers.filter(({ tool }) => !chat.off.has(tool.name));
  const bytes = on.reduce((sum, { definition }) => sum + sizeOf(definition), sizeOf(system));
  /** @type {(name: "model" | "tools", label: string) => import("./dom.js").View} */
  const opener = (name, label) => {
    const onclick = () => void Object.assign(setup, { open: setup.open === name ? "" : name });
    return el("button", { name: `open-${name}`, ariaExpanded: String(setup.open === name), onclick }, label);
  };
  const elsewhere = (connection.model || setup.open === "model") && otherMachine();
  return el(
    "div",
    { className: "setup" },
    el(
      "div",
      { className: "actions" },
      opener("model", `${words.model}: ${connection.model || words.yourself}`),
      opener("tools", `${text().tabs.tools}: ${words.some(on.length, offers.length)} · ${text().bytes(bytes)}`),
      chat.turns.length > 0 && button(words.newChat, newChat, "last"),
    ),
    setup.open === "model" && modelForm(),
    setup.open === "tools" && toolList(offers, system),
    elsewhere && warning(words.leavesMachine(elsewhere)),
    connection.model && connection.lacksTools && on.length > 0 && failureNotice(new ChatFailure("noTools")),
  );
}

function modelForm() {
  const words = text().chat;
  const { address, key, model, models } = connection;
  const change = (/** @type {Partial<typeof connection>} */ changes) => {
    changeConnection(changes);
    setup.failure = undefined;
  };
  /** @type {(label: string, control: import("./dom.js").View, about?: string) => import("./dom.js").View} */
  const field = (label, control, about) =>
    el("label", { className: "field" }, el("b", {}, label), control, el("span", { className: "hint" }, about));
  const addressBox = el("input", {
    name: "model-address",
    value: address,
    placeholder: USUAL_ADDRESSES.Ollama,
    spellcheck: false,
    oninput: (event) => change({ address: typed(event) }),
  });
  const keyBox = el("input", {
    name: "model-key",
    type: "password",
    autocomplete: "off",
    value: key,
    oninput: (event) => change({ key: typed(event), models: [], model: "" }),
  });
  const choice = el(
    "select",
    { name: "model-name", value: model, oninput: (event) => change({ model: typed(event) }) },
    el("option", { value: "" }, words.playItYourself),
    ...models.map((value) => el("option", { value }, value)),
  );
  return el(
    "form",
    { className: "sheet", onsubmit: onSubmit(connect) },
    el(
      "fieldset",
      // A request that is on its way must keep the address and the key that it began with.
      { className: "fields", disabled: !!chat.running || setup.isConnecting },
      hint(words.usualAddresses),
      el(
        "div",
        { className: "actions" },
        ...Object.entries(USUAL_ADDRESSES).map(([name, usual]) => button(name, () => change({ address: usual }))),
      ),
      field(words.address, addressBox),
      field(words.key, keyBox, words.aboutKey),
      el(
        "div",
        { className: "actions" },
        el("button", { className: "primary" }, words.connect),
        hint(chat.running ? words.stopFirst : setup.isConnecting ? text().waiting : !isInPolicy() && words.reloads),
      ),
      models.length > 0 && field(words.model, choice),
    ),
    el("div", { role: "alert" }, setup.failure && failureNotice(setup.failure)),
  );
}

/**
 * @param {Offer[]} offers
 * @param {string} system
 */
function toolList(offers, system) {
  const rows = offers.map(({ tool, definition }) => {
    const onclick = () => void (chat.off.delete(tool.name) || chat.off.add(tool.name));
    return el(
      "div",
      { key: tool.name, className: "offer" },
      el("input", { type: "checkbox", ariaLabel: tool.name, checked: !chat.off.has(tool.name), onclick }),
      folded(`${tool.name} · ${text().bytes(sizeOf(definition))}`, `offer ${tool.name}`, definition),
    );
  });
  const title = `${text().chat.systemText} · ${text().bytes(sizeOf(system))}`;
  return el("div", { className: "sheet" }, hint(text().chat.aboutTools), folded(title, "system", system), ...rows);
}

/**
 * A line that opens to show all of a text, or of some JSON.
 * @param {string} title
 * @param {string} key
 * @param {string | object} value
 */
export function folded(title, key, value) {
  const whole = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return el("details", {}, el("summary", {}, title), plain(`chat ${key}`, whole));
}

/** @param {ChatFailure} failure */
export function failureNotice({ kind, message }) {
  const [cause, fix] = text().chat.failures[kind];
  const origin = kind === "refusedOrigin" && el("code", {}, location.origin);
  return notice(el("b", {}, cause), ` ${fix} `, origin, message && hint(el("q", {}, message)));
}

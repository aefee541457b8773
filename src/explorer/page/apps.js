// The page as a host of MCP Apps. It shows a tool's own page in a sandbox, once for each call.

import { tell } from "./app-calls.js";
import { receive, updateContext } from "./app-messages.js";
import { approvalForm, newApprovals } from "./approval.js";
import { stopCall } from "./call.js";
import { APP_TYPE, message, post, replyIn, send } from "./client.js";
import { button, el, hint, notice, warning } from "./dom.js";
import { parse } from "./json.js";
import { questionForm } from "./question.js";
import { failureIn, inSession, listed } from "./server.js";
import { nextId, redraw } from "./state.js";
import { explained, text } from "./text.js";

/** @import { Call } from "./call.js" */
/** @import { Child } from "./dom.js" */
/**
 * @typedef {object} App
 * @property {any} tool
 * @property {Call} call the one whose result it shows
 * @property {{ html: string, policy: string }} [page]
 * @property {HTMLIFrameElement} [frame]
 * @property {boolean} [isReady] once its handshake is over
 * @property {boolean} [isLate]
 * @property {boolean} [wasRefused] once any of its requests has got an error
 * @property {string} [context] as it was last told
 * @property {import("./approval.js").Approvals} approvals
 * @property {(() => void)[]} queue each starts a request that waits for its turn
 * @property {number} running how many requests have their turn
 * @property {Set<Call>} calls its own, which may ask the user a question
 * @property {number} traced how many of its messages went to the diagram lately
 * @property {Map<string, () => Child>} notices
 */

/** @type {WeakMap<object, App>} by the window of its sandbox */
const apps = new WeakMap();

addEventListener("message", ({ source, data }) => {
  const app = source && apps.get(source);
  if (app && typeof data?.method === "string") receive(app, data);
});

/**
 * The page of the tool that was called, if it has one.
 * @param {Call} call
 */
export function appOf(call) {
  const { method, params } = parse(call.request.body ?? "") ?? {};
  const tool = method === "tools/call" && listed("tools")?.find(({ name }) => name === params.name);
  const uri = tool?._meta?.ui?.resourceUri ?? tool?._meta?.["ui/resourceUri"];
  const result = call.questions.length === 0 && parse(call.reply ?? "")?.result;
  if (typeof uri !== "string" || !result || result.isError) return undefined;
  if (!call.app) {
    const nothingYet = { approvals: newApprovals(), queue: [], running: 0, traced: 0 };
    call.app = { tool, call, ...nothingYet, calls: new Set(), notices: new Map() };
    load(call.app, uri);
  }
  const { app } = call;
  // A frame that leaves the page loses its script. A new one would run that again, on the old result.
  const isClosed = app.frame && !app.frame.isConnected;
  const reopen = () => {
    for (const each of app.calls) stopCall(each);
    delete call.app;
  };
  const frame = el("iframe", {
    title: text().app,
    height: "150",
    onShown: (element) => open(app, /** @type {HTMLIFrameElement} */ (element)),
    onDrawn: () => updateContext(app),
  });
  const notices = [...app.notices.values()].map((words) => words());
  const isSilent = app.isLate && !app.isReady && !app.wasRefused && !isClosed;
  const questions = [...app.calls].flatMap((each) => each.questions.map((question) => questionForm(each, question)));
  return el(
    "div",
    { key: call.sentAt, className: "app" },
    hint(`${text().app} · ${uri}`),
    el("div", { role: "alert" }, ...notices, isSilent && notice(text().appIsSilent)),
    el("div", {}, ...questions),
    !isClosed && approvalForm(app.approvals, text().appWantsToCall),
    isClosed ? warning(`${text().appIsClosed} `, button(text().appReopen, reopen)) : app.page && frame,
  );
}

/**
 * @param {App} app
 * @param {string} uri
 */
async function load(app, uri) {
  const request = () => send(post(message(`app-${nextId()}`, "resources/read", { uri })));
  const reply = await inSession(request)
    .then(replyIn)
    .catch(() => "");
  const [failure, page] = [failureIn(reply), parse(reply)?.result?.contents?.[0]];
  const fail = (/** @type {() => Child} */ cause) =>
    tell(app, "unreadable", () => notice(`${text().appUnreadable} `, cause()));
  if (failure) return fail(() => explained(failure.message, failure.explanation));
  if (!reply) return fail(() => text().noReply);
  const html = htmlIn(page);
  if (html === undefined) return fail(() => text().appHasNoHtml);
  if (page.mimeType !== APP_TYPE) return fail(() => text().appWrongType(APP_TYPE));
  const declared = page._meta?.ui ?? listed("resources")?.find((each) => each.uri === uri)?._meta?.ui;
  app.page = { html, policy: policyFor(declared?.csp ?? {}) };
  redraw();
}

/** @param {any} page the contents of a resource */
function htmlIn(page) {
  if (typeof page?.text === "string") return page.text;
  if (typeof page?.blob !== "string") return undefined;
  try {
    return new TextDecoder().decode(Uint8Array.from(atob(page.blob), (char) => char.charCodeAt(0)));
  } catch {
    return undefined;
  }
}

/**
 * An app may reach only the origins that it declares, and never this server.
 * @param {Record<string, unknown>} csp
 */
function policyFor(csp) {
  const isAllowed = (/** @type {any} */ origin) => {
    const [isValid, host, port = ""] = /^(?:https?|wss?):\/\/((?:\*\.)?[\w.-]+)(?::(\d+))?\/?$/.exec(origin) ?? [];
    return isValid && !(port === location.port && (port || location.hostname.endsWith(host.replace("*", ""))));
  };
  const origins = (/** @type {string} */ kind) => [csp[`${kind}Domains`] ?? []].flat().filter(isAllowed).join(" ");
  const [files, orNone] = [origins("resource"), (/** @type {string} */ kind) => origins(kind) || "'none'"];
  return [
    "default-src 'none'; form-action 'none'",
    `script-src 'unsafe-inline' ${files}; style-src 'unsafe-inline' ${files}; font-src ${orNone("resource")}`,
    `img-src data: ${files}; media-src data: ${files}`,
    `connect-src ${orNone("connect")}; frame-src ${orNone("frame")}; base-uri ${orNone("baseUri")}`,
  ].join("; ");
}

/**
 * @param {App} app
 * @param {HTMLIFrameElement} frame
 */
function open(app, frame) {
  app.frame = frame;
  // Neither this frame nor the app's own has `allow-same-origin`, so the app cannot read the token or the trace.
  frame.sandbox.add("allow-scripts", "allow-forms");
  frame.src = "/explorer/sandbox";
  if (frame.contentWindow) apps.set(frame.contentWindow, app);
}

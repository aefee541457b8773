// The page as a host of MCP Apps. It shows a tool's own page in a sandbox, and answers its messages.

import { startCall } from "./call.js";
import { APP_TYPE, HELLO, message, post, replyIn, send } from "./client.js";
import { el, hint, notice } from "./dom.js";
import { parse } from "./json.js";
import { questionForm } from "./question.js";
import { failureIn, inSession, listed } from "./server.js";
import { redraw, state } from "./state.js";
import { explained, text } from "./text.js";
import { traceApp } from "./trace.js";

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
 * @property {string} [context] as it was last told
 * @property {number} height
 * @property {{ call: Call, done: (reply: string) => void }[]} calls its own, which may ask the user a question
 * @property {(() => Child)[]} notices
 */

const PATIENCE_MS = 3000;
const MAX_HEIGHT = 640;
const MAX_NOTICES = 5;
const MAX_CALLS = 5;

/** @type {WeakMap<object, App>} by the window of its sandbox */
const apps = new WeakMap();
let lastId = 0;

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
    call.app = { tool, call, height: 150, calls: [], notices: [] };
    load(call.app, uri);
  }
  const { app } = call;
  for (const each of app.calls.filter(({ call }) => call.stage !== "waiting" && call.questions.length === 0)) {
    app.calls = app.calls.filter((other) => other !== each);
    each.done(each.call.reply ?? "");
  }
  const frame = el("iframe", {
    title: text().app,
    height: String(app.height),
    onShown: (element) => open(app, /** @type {HTMLIFrameElement} */ (element)),
    onDrawn: () => updateContext(app),
  });
  return el(
    "div",
    { key: call.sentAt, className: "app" },
    hint(`${text().app} · ${uri}`),
    el(
      "div",
      { role: "alert" },
      ...app.notices.map((words) => words()),
      app.isLate && !app.isReady && notice(text().appIsSilent),
    ),
    el("div", {}, ...app.calls.flatMap(({ call }) => call.questions.map((question) => questionForm(call, question)))),
    app.page && frame,
  );
}

/**
 * @param {App} app
 * @param {string} uri
 */
async function load(app, uri) {
  const request = () => send(post(message(`app-${++lastId}`, "resources/read", { uri })));
  const reply = await inSession(request).then(replyIn, () => "");
  const [failure, page] = [failureIn(reply), parse(reply)?.result?.contents?.[0]];
  if (!page) {
    const cause = () => (failure ? explained(failure.message, failure.explanation) : text().noReply);
    return tell(app, () => notice(`${text().appUnreadable} `, cause()));
  }
  if (page.mimeType !== APP_TYPE) return tell(app, () => notice(text().appWrongType(APP_TYPE)));
  const html = page.text ?? new TextDecoder().decode(Uint8Array.from(atob(page.blob), (char) => char.charCodeAt(0)));
  const declared = page._meta?.ui ?? listed("resources")?.find((each) => each.uri === uri)?._meta?.ui;
  app.page = { html, policy: policyFor(declared?.csp ?? {}) };
  redraw();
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
  Object.assign(app, { frame, isReady: false, isLate: false });
  frame.sandbox.add("allow-scripts", "allow-forms");
  frame.src = "/explorer/sandbox";
  if (frame.contentWindow) apps.set(frame.contentWindow, app);
}

/**
 * @param {App} app
 * @param {{ id?: unknown, method: string, params?: any }} request or notification
 */
async function receive(app, request) {
  const { id, method, params } = request;
  if (method === "ui/notifications/sandbox-proxy-ready") {
    const ready = { jsonrpc: "2.0", method: "ui/notifications/sandbox-resource-ready", params: app.page };
    app.frame?.contentWindow?.postMessage(ready, "*");
    await new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
    app.isLate = true;
    return redraw();
  }
  if (method === "explorer/trouble") {
    const kind = params?.kind === "appBlocked" ? "appBlocked" : "appThrew";
    return tell(app, () => notice(`${text()[kind]} `, explained(String(params?.text).slice(0, 300))));
  }
  if (method === "ui/notifications/size-changed") {
    // An app sends this at every change of its layout, so the diagram leaves it out.
    if (Number.isFinite(params?.height)) app.height = Math.min(Math.max(Math.ceil(params.height) + 2, 40), MAX_HEIGHT);
    return redraw();
  }
  traceApp("client", method.slice(0, 100), request);
  if (id !== undefined) return deliver(app, method, { id, ...(await outcomeOf(app, method, params)) });
  if (method !== "ui/notifications/initialized") return;
  app.isReady = true;
  notify(app, "ui/notifications/tool-input", { arguments: parse(app.call.request.body ?? "").params.arguments ?? {} });
  notify(app, "ui/notifications/tool-result", parse(app.call.reply ?? "").result);
}

/**
 * @param {App} app
 * @param {string} method
 * @param {any} params
 * @returns {Promise<{ result?: object, error?: object }>}
 */
async function outcomeOf(app, method, params) {
  const refusal = (/** @type {string} */ message, code = -32602) => ({ error: { code, message } });
  switch (method) {
    case "ui/initialize": {
      if (!params?.appInfo || !params.appCapabilities || !params.protocolVersion) {
        return refusal("ui/initialize needs appInfo, appCapabilities and protocolVersion.");
      }
      app.context = JSON.stringify(contextOf(app));
      const hostCapabilities = {
        serverTools: {},
        serverResources: {},
        logging: {},
        openLinks: {},
        message: { text: {} },
      };
      const hostContext = { ...contextOf(app), toolInfo: { tool: app.tool } };
      return { result: { protocolVersion: "2026-01-26", hostInfo: HELLO.clientInfo, hostCapabilities, hostContext } };
    }
    case "tools/call": {
      const tool = listed("tools")?.find(({ name }) => name === params?.name);
      const visibility = tool?._meta?.ui?.visibility ?? ["app"];
      if (!tool || !visibility.includes?.("app"))
        return refusal(`The server has no tool ${params?.name} that an app may call.`);
      return passOn(app, method, { name: params.name, arguments: params.arguments });
    }
    case "resources/read":
      return passOn(app, method, { uri: params?.uri });
    case "ui/message":
    case "ui/open-link":
    case "ui/update-model-context":
      // There is no chat here, so the student reads what a host would act on.
      tell(app, () => hint(`${text().appSays} `, el("code", {}, JSON.stringify(params).slice(0, 500))));
      return { result: {} };
    case "ui/request-display-mode":
      return { result: { mode: "inline" } };
    case "ping":
      return { result: {} };
    default:
      return refusal(`This host does not have the method ${method}.`, -32601);
  }
}

/**
 * Sends an app's request to the server as one of this page's own, with this page's token.
 * @param {App} app
 * @param {string} method
 * @param {Record<string, unknown>} params
 */
async function passOn(app, method, params) {
  if (app.calls.length >= MAX_CALLS) return { error: { code: -32603, message: "Too many requests are waiting." } };
  const body = message(`app-${++lastId}`, method, params);
  const reply = await new Promise((done) => app.calls.push({ call: startCall(() => post(body)), done }));
  const { result, error = { code: -32603, message: "No reply came from the server." } } = parse(reply) ?? {};
  return result ? { result } : { error };
}

/** @param {App} app */
function contextOf(app) {
  const { isDark, language } = state.settings;
  const containerDimensions = { width: app.frame?.clientWidth, maxHeight: MAX_HEIGHT };
  return { theme: isDark ? "dark" : "light", locale: language, displayMode: "inline", containerDimensions };
}

/** @param {App} app */
function updateContext(app) {
  const context = JSON.stringify(contextOf(app));
  if (!app.isReady || context === app.context) return;
  app.context = context;
  notify(app, "ui/notifications/host-context-changed", contextOf(app));
}

/** @type {(app: App, method: string, params: object) => void} */
function notify(app, method, params) {
  deliver(app, method, { method, params });
}

/** @type {(app: App, method: string, rest: object) => void} */
function deliver(app, method, rest) {
  const whole = { jsonrpc: "2.0", ...rest };
  traceApp("server", method.slice(0, 100), whole);
  app.frame?.contentWindow?.postMessage(whole, "*");
}

/** @type {(app: App, words: () => Child) => void} */
function tell(app, words) {
  app.notices = [...app.notices, words].slice(-MAX_NOTICES);
  redraw();
}

// The host's side of the messages of MCP Apps.

import { callTool, passOn, refuse, tell } from "./app-calls.js";
import { HELLO } from "./client.js";
import { el, hint, notice, warning } from "./dom.js";
import { parse } from "./json.js";
import { redraw, state } from "./state.js";
import { explained, text } from "./text.js";
import { traceApp } from "./trace.js";

/** @import { Outcome } from "./app-calls.js" */
/** @import { App } from "./apps.js" */

const TIMEOUT_MS = 3000;
const MAX_HEIGHT = 640;
/** The diagram takes this many of an app's messages at once, and after those, one a second. */
const MAX_TRACED = 100;

/**
 * @param {App} app
 * @param {{ id?: unknown, method: string, params?: any }} request or notification
 */
export async function receive(app, request) {
  const { id, method, params } = request;
  if (!isJson(request)) return tell(app, "not JSON", () => notice(text().appNotJson));
  if (method === "ui/notifications/sandbox-proxy-ready") {
    const ready = { jsonrpc: "2.0", method: "ui/notifications/sandbox-resource-ready", params: app.page };
    app.frame?.contentWindow?.postMessage(ready, "*");
    await new Promise((resolve) => setTimeout(resolve, TIMEOUT_MS));
    app.isLate = true;
    return redraw();
  }
  if (method === "explorer/trouble") {
    const kind = params?.kind === "appBlocked" ? "appBlocked" : app.wasRefused ? "appThrewAfterError" : "appThrew";
    const cause = String(params?.text).slice(0, 300);
    return tell(app, cause, () => notice(`${text()[kind]} `, explained(cause)));
  }
  if (method === "ui/notifications/size-changed") {
    // An app sends this at every change of its layout, so it is neither traced nor worth a drawing.
    if (!Number.isFinite(params?.height) || !app.frame) return;
    app.frame.height = String(Math.min(Math.max(Math.ceil(params.height) + 2, 40), MAX_HEIGHT));
    return;
  }
  trace(app, "client", method, request);
  if (id !== undefined) return deliver(app, method, { id, ...(await outcomeOf(app, method, params)) });
  if (!method.includes("notifications/")) {
    return tell(app, "no id", () => notice(text().appNeedsId(method.slice(0, 100))));
  }
  if (method !== "ui/notifications/initialized") return;
  app.isReady = true;
  notify(app, "ui/notifications/tool-input", { arguments: parse(app.call.request.body ?? "").params.arguments ?? {} });
  notify(app, "ui/notifications/tool-result", parse(app.call.reply ?? "").result);
}

/**
 * A frame can also send what JSON cannot hold, such as a BigInt or an object that contains itself.
 * @param {unknown} value
 */
function isJson(value) {
  try {
    return !!JSON.stringify(value);
  } catch {
    return false;
  }
}

/**
 * @param {App} app
 * @param {string} method
 * @param {any} params
 * @returns {Promise<Outcome>}
 */
async function outcomeOf(app, method, params) {
  switch (method) {
    case "ui/initialize":
      return initialize(app, params);
    case "tools/call":
      return callTool(app, params);
    case "resources/read":
      if (typeof params?.uri !== "string") return refuse(app, (words) => words.appNeeds(method, "uri"));
      return passOn(app, method, { uri: params.uri });
    case "ui/message":
    case "ui/open-link":
    case "ui/update-model-context":
      // There is no chat here, so the student reads what a host would act on.
      tell(app, method, () => hint(`${text().appSays} `, el("code", {}, JSON.stringify(params ?? {}).slice(0, 500))));
      return { result: {} };
    case "ui/request-display-mode":
      return { result: { mode: "inline" } };
    case "ping":
      return { result: {} };
    default:
      return refuse(app, (words) => words.appUnknownMethod(method.slice(0, 100)), -32601);
  }
}

/** @type {(app: App, params: any) => Outcome} */
function initialize(app, params) {
  const missing = ["appInfo", "appCapabilities", "protocolVersion"].filter((name) => !params?.[name]);
  if (missing.length > 0) return refuse(app, (words) => words.appNeeds("ui/initialize", missing.join(", ")));
  app.context = JSON.stringify(contextOf(app));
  const hostCapabilities = { serverTools: {}, serverResources: {}, logging: {}, openLinks: {}, message: { text: {} } };
  const hostContext = { ...contextOf(app), toolInfo: { tool: app.tool } };
  return { result: { protocolVersion: "2026-01-26", hostInfo: HELLO.clientInfo, hostCapabilities, hostContext } };
}

/** @param {App} app */
function contextOf(app) {
  const { isDark, language } = state.settings;
  const containerDimensions = { width: app.frame?.clientWidth, maxHeight: MAX_HEIGHT };
  return { theme: isDark ? "dark" : "light", locale: language, displayMode: "inline", containerDimensions };
}

/** @param {App} app */
export function updateContext(app) {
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
  if (!app.frame?.isConnected) return;
  const whole = { jsonrpc: "2.0", ...rest };
  trace(app, "server", method, whole);
  app.frame.contentWindow?.postMessage(whole, "*");
}

/**
 * An app that never stops talking would otherwise push every other message out of the diagram.
 * @type {(app: App, from: "client" | "server", method: string, message: object) => void}
 */
function trace(app, from, method, message) {
  if (app.traced < MAX_TRACED) {
    app.traced += 1;
    if (app.traced === 1) forgetOneEachSecond(app);
    traceApp(from, method.slice(0, 100), message);
  } else if (!app.notices.has("flood")) {
    tell(app, "flood", () => warning(text().appFloods));
  }
}

/** @param {App} app */
async function forgetOneEachSecond(app) {
  while (app.traced > 0) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    app.traced -= 1;
  }
}

// An app's requests for the server. Each waits for the user's approval if it needs that, and then for its turn.

import { trouble } from "./answer.js";
import { isApproved } from "./approval.js";
import { endOf, needsTask, startCall } from "./call.js";
import { message, post } from "./client.js";
import { el, hint, notice } from "./dom.js";
import { parse } from "./json.js";
import { listed } from "./server.js";
import { nextId, redraw } from "./state.js";
import { text } from "./text.js";

/** @import { App } from "./apps.js" */
/** @import { Child } from "./dom.js" */
/** @typedef {{ result?: object, error?: { code: number, message: string } }} Outcome */

const MAX_RUNNING = 2;
/** A turn lasts at least this long, so an app that calls in a loop cannot flood the server and the diagram. */
const TURN_MS = 200;
const MAX_WAITING = 500;
const MAX_NOTICES = 5;
/** MCP uses this code when the user turns down a request for sampling. */
const USER_REFUSED = -1;

/**
 * @param {App} app
 * @param {any} params
 * @returns {Promise<Outcome>}
 */
export async function callTool(app, params) {
  if (typeof params?.name !== "string") return refuse(app, (words) => words.appNeeds("tools/call", "name"));
  const name = params.name.slice(0, 200);
  const tool = listed("tools")?.find((each) => each.name === params.name);
  if (!tool) return refuse(app, (words) => words.appUnknownTool(name));
  const visibility = tool._meta?.ui?.visibility ?? ["app"];
  if (!visibility.includes?.("app")) return refuse(app, (words) => words.appHiddenTool(name));
  if (needsTask(tool)) return refuse(app, (words) => words.needsTask(name));
  if (app.approvals.waiting.length >= MAX_WAITING) return refuse(app, (words) => words.appQueueIsFull, -32603);
  if (!(await isApproved(app.approvals, tool, params.arguments))) {
    return refuse(app, (words) => words.appNotAllowed(name), USER_REFUSED);
  }
  return passOn(app, "tools/call", { name: tool.name, arguments: params.arguments });
}

/**
 * Sends an app's request to the server as one of this page's own, with this page's token.
 * @param {App} app
 * @param {string} method
 * @param {{ name?: string, uri?: string, arguments?: unknown }} params
 * @returns {Promise<Outcome>}
 */
export async function passOn(app, method, params) {
  if (app.queue.length >= MAX_WAITING) return refuse(app, (words) => words.appQueueIsFull, -32603);
  await new Promise((start) => {
    app.queue.push(() => start(undefined));
    startNext(app);
  });
  const body = message(`app-${nextId()}`, method, params);
  const call = startCall(() => post(body));
  app.calls.add(call);
  const turn = new Promise((resolve) => setTimeout(resolve, TURN_MS));
  await endOf(call);
  app.calls.delete(call);
  turn.then(() => {
    app.running -= 1;
    startNext(app);
  });

  const { result, error = { code: -32603, message: text().noReply } } = parse(call.reply ?? "") ?? {};
  if (!result || result.isError) {
    const what = `${method} ${params.name ?? params.uri}`.slice(0, 200);
    app.wasRefused = true;
    tell(app, what, () => el("div", {}, hint(text().appRequestFailed(what)), trouble(call) || notice(text().noReply)));
  }
  return result ? { result } : { error };
}

/** @param {App} app */
function startNext(app) {
  // Once the user has left an app, nothing more is done in its name.
  if (app.running >= MAX_RUNNING || app.queue.length === 0 || !app.frame?.isConnected) return;
  app.running += 1;
  app.queue.shift()?.();
}

/**
 * Gives the app an error, and shows the user the same sentence.
 * @param {App} app
 * @param {(words: ReturnType<typeof text>) => string} sentence
 * @returns {Outcome}
 */
export function refuse(app, sentence, code = -32602) {
  const message = sentence(text());
  app.wasRefused = true;
  tell(app, message, () => notice(`${text().appWasRefused} ${sentence(text())}`));
  return { error: { code, message } };
}

/**
 * Shows a notice above the app. It replaces an earlier one with the same key.
 * @type {(app: App, key: string, words: () => Child) => void}
 */
export function tell(app, key, words) {
  app.notices.set(key, words);
  if (app.notices.size > MAX_NOTICES) app.notices.delete([...app.notices.keys()][0]);
  redraw();
}

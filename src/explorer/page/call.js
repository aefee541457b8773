// One call from Send to its reply, with the progress and the questions on the way.

import { messagesIn, post, send, sendLastWord } from "./client.js";
import { withConnection } from "./connections.js";
import { parse, withValue } from "./json.js";
import { inSession } from "./server.js";
import { redraw, STATELESS, state } from "./state.js";

/** @import { HttpRequest } from "./client.js" */
/** @typedef {{ id: string, method: string, params: any, values: Record<string, any>, mistake?: string, model?: string }} Question */
/**
 * @typedef {object} Call
 * @property {"waiting" | "done" | "lost" | "stopped" | "unsendable" | "crowded"} stage "crowded" if no connection was free
 * @property {HttpRequest} request
 * @property {AbortController} stop
 * @property {number} started
 * @property {string} sentAt
 * @property {string} asked the request as it was on the screen when it was sent
 * @property {number} [status]
 * @property {number} [ms]
 * @property {string} [reply]
 * @property {{ progress: number, total?: number, message?: string }} [progress]
 * @property {string[]} reports log messages and other notifications
 * @property {Question[]} questions
 * @property {Record<string, unknown>} answers of this round, under 2026-07-28
 * @property {object[]} given every answer to a form, in order
 * @property {Record<string, Record<string, any>>} typed in each form, by its schema, in case it is asked again
 * @property {boolean} [hasInitializedAgain]
 * @property {import("./apps.js").App} [app] the tool's own page
 * @property {() => void} [onEnd]
 * @property {boolean} isSeen whether the page has scrolled to the latest news
 */

const MAX_REPORTS = 200;

/** @type {Set<Call>} */
const unfinished = new Set();
// After a reload nobody could answer a call's question, and the server would wait for it in vain.
addEventListener("pagehide", () => {
  for (const call of unfinished) stopCall(call);
});

/**
 * @param {() => HttpRequest} request asked for again after the handshake, which gives it a header
 * @returns {Call}
 */
export function startCall(request) {
  const [stop, started] = [new AbortController(), performance.now()];
  /** @type {Call} */
  const call = {
    stage: "waiting",
    request: request(),
    stop,
    started,
    sentAt: new Date().toISOString(),
    asked: outline(request()),
    reports: [],
    questions: [],
    answers: {},
    given: [],
    typed: {},
    isSeen: true,
  };
  if (/[^ -~]/.test(call.request.headers["Mcp-Method"] ?? "")) return { ...call, stage: "unsendable", isSeen: false };
  unfinished.add(call);
  const sendNow = () => {
    call.request = request();
    return send(call.request, stop.signal);
  };
  const revision = call.request.headers["MCP-Protocol-Version"];
  const talk = async () => {
    call.started = performance.now();
    await converse(call, await inSession(sendNow, !!revision && revision !== STATELESS));
    const { result, error } = parse(call.reply ?? "") ?? {};
    if (result?.serverInfo) state.hasInitialized = true;
    if (!state.hasInitialized || error?.data?.explanation?.code !== "not-initialized") return;
    // The student did shake hands, but the server has restarted since.
    Object.assign(call, { stage: "waiting", reply: undefined, hasInitializedAgain: true });
    state.agreed = undefined;
    await converse(call, await inSession(sendNow, true));
  };
  orLose(call, async () => {
    const wasSent = await withConnection(call, talk);
    if (!wasSent && call.stage === "waiting") Object.assign(call, { stage: "crowded", isSeen: false });
  });
  return call;
}

/**
 * Waits until a call has its last reply, or has failed or been stopped.
 * @param {Call} call
 * @returns {Promise<void>}
 */
export function endOf(call) {
  return new Promise((resolve) => {
    call.onEnd = resolve;
    reportIfOver(call);
  });
}

/** @param {Call} call */
function reportIfOver(call) {
  if (call.stage === "waiting" || call.questions.length > 0) return;
  unfinished.delete(call);
  call.onEnd?.();
}

/**
 * Such a tool refuses a plain call, and this page makes no other kind.
 * @param {{ execution?: { taskSupport?: string } }} tool
 */
export function needsTask(tool) {
  return tool.execution?.taskSupport === "required";
}

/**
 * The parts of a request that a student can change.
 * @param {HttpRequest} request
 */
export function outline({ path, body, headers }) {
  return JSON.stringify([path, body, headers["MCP-Protocol-Version"] === STATELESS]);
}

/** @param {Call | undefined} call */
export function stopCall(call) {
  if (!call || (call.stage !== "waiting" && call.questions.length === 0)) return;
  const { headers, body = "" } = call.request;
  const cancelled = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: parse(body)?.id } };
  if (headers["Mcp-Session-Id"]) sendLastWord({ ...call.request, body: JSON.stringify(cancelled) });
  // The inspector would notice a closed response only at its next write, up to two seconds later.
  const hasOwnProcess = state.about.inspected?.processes && headers["MCP-Protocol-Version"] === STATELESS;
  if (hasOwnProcess && call.stage === "waiting") sendLastWord(post(JSON.stringify(cancelled), STATELESS));
  call.stop.abort();
  Object.assign(call, { stage: "stopped", questions: [] });
  reportIfOver(call);
}

/**
 * @param {Call} call
 * @param {Question} question
 * @param {object} result
 */
export function answer(call, question, result) {
  call.questions = call.questions.filter((other) => other !== question);
  call.started = performance.now();
  if (question.method === "elicitation/create") call.given.push(result);
  const { headers, body = "" } = call.request;
  if (headers["MCP-Protocol-Version"] !== STATELESS) {
    const response = JSON.stringify({ jsonrpc: "2.0", id: question.id, result });
    return orLose(call, () => send({ ...call.request, body: response }, call.stop.signal));
  }
  // With no handshake, the answers go together in the same request, sent again under a new id.
  call.answers[question.id] = result;
  if (call.questions.length > 0) return;
  let again = withValue(body, ["id"], `${parse(body).id}+`);
  again = withValue(again, ["params", "inputResponses"], call.answers);
  again = withValue(again, ["params", "requestState"], parse(call.reply ?? "").result.requestState);
  Object.assign(call, { request: post(again, STATELESS), stage: "waiting", reply: undefined, answers: {} });
  return orLose(call, async () => converse(call, await send(call.request, call.stop.signal)));
}

/**
 * @param {Call} call
 * @param {Response} response
 */
async function converse(call, response) {
  call.status = response.status;
  for await (const json of messagesIn(response)) {
    const { id, method, params, result } = (call.request.path === "/mcp" && parse(json)) || {};
    if (method === "notifications/progress") {
      call.progress = params;
    } else if (method === "notifications/cancelled") {
      call.questions = call.questions.filter((question) => question.id !== params.requestId);
    } else if (method && id === undefined) {
      call.reports = [...call.reports, json].slice(-MAX_REPORTS);
    } else if (method === "ping") {
      await send({ ...call.request, body: JSON.stringify({ jsonrpc: "2.0", id, result: {} }) });
    } else if (method) {
      Object.assign(call, {
        questions: [...call.questions, { id, method, params, values: valuesFor(call, params) }],
        isSeen: false,
      });
    } else {
      const asked = Object.entries(result?.inputRequests ?? {});
      const questions = asked.map(([key, question]) => ({
        ...question,
        id: key,
        values: valuesFor(call, question.params),
      }));
      Object.assign(call, {
        stage: "done",
        reply: json,
        questions,
        ms: performance.now() - call.started,
        isSeen: false,
      });
    }
    redraw();
  }
  if (call.stage === "waiting") throw new Error("the stream ended with no reply");
}

/**
 * @param {Call} call
 * @param {() => Promise<unknown>} task
 */
async function orLose(call, task) {
  await task().catch(
    () => call.stage === "waiting" && Object.assign(call, { stage: "lost", questions: [], isSeen: false }),
  );
  reportIfOver(call);
  redraw();
}

/**
 * A form that the server asks again still has what was typed in it, but no box is ticked for the user.
 * @param {Call} call
 * @param {any} params
 */
function valuesFor(call, params) {
  const key = JSON.stringify([params?.message?.split?.("\n")[0], params?.requestedSchema]);
  const kept = Object.entries(call.typed[key] ?? {}).filter(([, value]) => value !== "true");
  call.typed[key] = Object.fromEntries(kept);
  return call.typed[key];
}

// The host's loop: ask the model, run the tools that it calls, give it the results, and ask again.

import { isApproved, newApprovals } from "./approval.js";
import { endOf, startCall, stopCall } from "./call.js";
import { offers, resultFor } from "./chat-tools.js";
import { traceFailure, traceReply, traceRequest } from "./chat-trace.js";
import { message, post, shakeHands } from "./client.js";
import { parse } from "./json.js";
import { baseUrl, connection } from "./model-address.js";
import { asFailure, ChatFailure, streamReply } from "./model-api.js";
import { instructions } from "./server.js";
import { HANDSHAKE, nextId, redraw, state } from "./state.js";
import { exactly } from "./values.js";

/** @import { Offer } from "./chat-tools.js" */
/** @import { ChatRequest, Message, Reply, ToolCall } from "./model-api.js" */
/**
 * One call that the model asked for, and what came of it.
 * @typedef {object} Use
 * @property {ToolCall} asked
 * @property {import("./call.js").Call} [call] if it went to the server
 * @property {"unknownTool" | "notJson"} [mistake]
 * @property {string} [result] as the model gets it
 */
/**
 * One request to the model, its reply, and the calls in that.
 * @typedef {object} Round
 * @property {string} key
 * @property {ChatRequest} request
 * @property {Offer[]} offered
 * @property {Reply} reply
 * @property {Use[]} uses
 * @property {() => void} [finish] while the student is writing the reply
 */
/** @typedef {{ key: string, question: string, model: string, rounds: Round[], failure?: ChatFailure, isStopped?: boolean }} Turn */

const MAX_ROUNDS = 8;
/** A model that gets the same results for the same calls this many times in a row is stuck. */
const MAX_REPEATS = 3;

export const chat = {
  /** @type {Turn[]} what the page shows */
  turns: [],
  /** @type {Message[]} what the model gets, after the system text */
  messages: [],
  approvals: newApprovals(),
  /** @type {Set<string>} the names of the tools that are switched off */
  off: new Set(),
  /** @type {AbortController | undefined} while a question is being answered */
  running: undefined,
  typed: "",
};

/** @param {string} question */
export async function ask(question) {
  const { messages } = chat;
  /** @type {Turn} */
  const turn = { key: `turn ${nextId()}`, question, model: connection.model, rounds: [] };
  chat.running = new AbortController();
  const { signal } = chat.running;
  chat.turns.push(turn);
  messages.push({ role: "user", content: question });
  try {
    await runRounds(turn, messages, signal);
  } catch (error) {
    if (signal.aborted) turn.isStopped = true;
    else turn.failure = asFailure(error);
  }
  // Some models refuse two questions in a row, so one that got no reply goes back to its box.
  if (messages.at(-1)?.role === "user") {
    messages.pop();
    if (messages === chat.messages) chat.typed ||= question;
  }
  chat.running = undefined;
  redraw();
}

/**
 * @param {Turn} turn
 * @param {Message[]} messages
 * @param {AbortSignal} signal
 */
async function runRounds(turn, messages, signal) {
  // A host shakes hands with its server before it talks to the model. If that fails, the first call says why.
  if (state.settings.revision === HANDSHAKE && state.status === "healthy") await shakeHands().catch(() => {});
  while (turn.rounds.length < MAX_ROUNDS) {
    const round = newRound(turn, messages);
    const said = await replyOfModel(turn, round, signal);
    messages.push(said);
    if (round.reply.calls.length === 0) return;

    round.uses = round.reply.calls.map((asked) => ({ asked }));
    // Every call needs a result, even after Stop, or the API refuses the next question.
    for (const use of round.uses) {
      use.result = signal.aborted ? "Error: The user stopped this call." : await useTool(use, round.offered);
      messages.push({ role: "tool", tool_call_id: use.asked.id, content: use.result });
      redraw();
    }
    signal.throwIfAborted();
    if (isGoingInCircles(turn)) throw new ChatFailure("circles");
  }
  throw new ChatFailure("tooManyRounds");
}

/**
 * @param {Turn} turn
 * @param {Message[]} messages
 */
function newRound(turn, messages) {
  const offered = (offers() ?? []).filter(({ tool }) => !chat.off.has(tool.name));
  const system = instructions();
  /** @type {ChatRequest} */
  const request = {
    model: turn.model || undefined,
    messages: system ? [{ role: "system", content: system }, ...messages] : [...messages],
    tools: offered.length > 0 ? offered.map(({ definition }) => definition) : undefined,
    stream: true,
  };
  const reply = { content: "", thoughts: "", calls: [] };
  /** @type {Round} */
  const round = { key: `round ${nextId()}`, request, offered, reply, uses: [] };
  turn.rounds.push(round);
  return round;
}

/**
 * @param {Turn} turn
 * @param {Round} round
 * @param {AbortSignal} signal
 * @returns {Promise<Message>}
 */
async function replyOfModel(turn, round, signal) {
  const { request, reply } = round;
  const address = turn.model ? `${baseUrl()}/chat/completions` : "";
  const used = turn.rounds.at(-2)?.uses.map(({ asked }) => asked.function.name);
  await traceRequest(used ? "results" : "asks", request, used?.join(", ") ?? turn.question, address);
  try {
    signal.throwIfAborted();
    await (turn.model ? streamReply(request, reply, signal) : replyOfStudent(round, signal));
    signal.throwIfAborted();
    if (reply.finish === "length") throw new ChatFailure("cutShort");
    if (!reply.content.trim() && reply.calls.length === 0) throw new ChatFailure("emptyReply");
  } catch (error) {
    if (!signal.aborted) traceFailure(asFailure(error), address);
    throw error;
  }
  for (const call of reply.calls) call.id ||= `call_${nextId()}`;
  const said = { role: "assistant", content: reply.content };
  traceReply(reply.calls.length > 0 ? { ...said, tool_calls: reply.calls } : said, address);
  if (reply.calls.length === 0) return said;
  // Ollama and llama.cpp refuse a conversation that holds arguments which are not JSON.
  const tool_calls = reply.calls.map((call) =>
    isObject(call.function.arguments) ? call : { ...call, function: { ...call.function, arguments: "{}" } },
  );
  return { ...said, tool_calls };
}

/**
 * @param {Round} round
 * @param {AbortSignal} signal
 */
async function replyOfStudent(round, signal) {
  await new Promise((resolve) => {
    round.finish = () => resolve(undefined);
    signal.addEventListener("abort", resolve);
    redraw();
  });
  round.finish = undefined;
}

/**
 * Runs one call of the model's, and gives the text of its result.
 * @param {Use} use
 * @param {Offer[]} offered
 */
async function useTool(use, offered) {
  const { name } = use.asked.function;
  const json = use.asked.function.arguments.trim() || "{}";
  const tool = offered.find(({ definition }) => definition.function.name === name)?.tool;
  if (!tool) {
    use.mistake = "unknownTool";
    const names = offered.map(({ definition }) => definition.function.name);
    return `Error: There is no tool named ${name}. The tools are: ${names.join(", ") || "none"}.`;
  }
  if (!isObject(json)) {
    use.mistake = "notJson";
    return `Error: The arguments must be one JSON object, and you wrote: ${json}`;
  }
  const args = exactly(json);
  const [running, isAllowed] = [chat.running, await isApproved(chat.approvals, tool, args)];
  if (!isAllowed || running?.signal.aborted) return "Error: The user did not allow this call.";
  const body = message(`chat-${nextId()}`, "tools/call", { name: tool.name, arguments: args }, { wantsReports: true });
  const { revision } = state.settings;
  use.call = startCall(() => post(body, revision));
  redraw();
  await endOf(use.call);
  return resultFor(use.call);
}

/** @param {string} json */
function isObject(json) {
  return parse(json) !== undefined && json.trim().startsWith("{");
}

/** @param {Turn} turn */
function isGoingInCircles({ rounds }) {
  const latest = rounds.slice(-MAX_REPEATS);
  const outlines = latest.map(({ uses }) => JSON.stringify(uses.map(({ asked, result }) => [asked.function, result])));
  return latest.length === MAX_REPEATS && new Set(outlines).size === 1;
}

export function stopChat() {
  chat.running?.abort();
  for (const wish of chat.approvals.waiting.splice(0)) wish.decide(false);
  for (const { call } of chat.turns.at(-1)?.rounds.at(-1)?.uses ?? []) stopCall(call);
}

/** Forgets the conversation, and what the user allowed in it. */
export function newChat() {
  stopChat();
  const uses = chat.turns.flatMap(({ rounds }) => rounds.flatMap((round) => round.uses));
  for (const { call } of uses) for (const ofApp of call?.app?.calls ?? []) stopCall(ofApp);
  Object.assign(chat, { turns: [], messages: [], approvals: newApprovals(), typed: "" });
}

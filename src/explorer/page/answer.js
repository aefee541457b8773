// What came of a call, in words and tables: its error, its reports, and each kind of content.

import { stopCall } from "./call.js";
import { withChoices } from "./choices.js";
import { MAX_HELD, waitingCalls } from "./connections.js";
import { button, el, hint, notice, warning } from "./dom.js";
import { members, parse, parts } from "./json.js";
import { adviceWhenOffline, askForToken, failureIn } from "./server.js";
import { plain, printed } from "./source.js";
import { HANDSHAKE, state } from "./state.js";
import { anyValue, list, notes } from "./table.js";
import { explained, explanationsIn, inOurLanguage, text } from "./text.js";

/** @import { Call } from "./call.js" */
/** @import { Child, View } from "./dom.js" */
/** @import { Controls } from "./table.js" */

const ADVICE_FOR_TERMINALS =
  /, and check that your shell keeps the double quotes| Send 'Authorization: Bearer .*|(?<= header is .*\.) Send .*, as the body says\./;

/** @param {Call} call */
export function badge(call) {
  const { stage, status = 0, ms = 0, reply = "", questions } = call;
  const isPartial = status === 202 || parse(reply)?.result?.metadata?.ignored;
  const hasFailed =
    status >= 400 || faultOf(call) || [parse(reply)].flat().some((each) => each?.error || each?.result?.isError);
  const [look, words] =
    questions.length > 0
      ? ["warm", text().asking]
      : stage === "done"
        ? [hasFailed ? "bad" : isPartial ? "warm" : "good", `${status} · ${ms.toFixed(1)} ms`]
        : stage === "waiting" && state.status !== "offline"
          ? ["warm", state.status === "busy" ? text().busy : text().waiting]
          : [
              "bad",
              {
                waiting: text().offline,
                lost: text().noReplyBadge,
                stopped: text().stopped,
                unsendable: text().notSent,
                crowded: text().notSent,
              }[stage],
            ];
  return el("span", { className: `badge ${look}` }, words);
}

/**
 * @param {Call} call
 * @param {import("./choices.js").Chooser} [chooser] for a call that a form has made
 */
export function trouble(call, chooser) {
  const { stage, status, reply = "", request } = call;
  if (stage === "lost") return notice(state.status === "offline" ? adviceWhenOffline() : text().sendAgain);
  if (stage === "crowded") return crowding();
  if (stage === "unsendable") return notice(text().accentedMethod);
  if (stage === "done" && status === 202 && request.path === "/mcp" && !faultOf(call))
    return warning(text().wasNotification);
  const { error, result } = parse(reply) ?? {};
  const fault = error?.data?.inspect ?? faultOf(call);
  if (fault) return notice(inOurLanguage(fault));
  if (result?.isError) {
    return notice(
      el("b", {}, text().toolFailed),
      " ",
      withChoices(result.content?.[0]?.text, explanationsIn(result)[0], chooser),
    );
  }
  const failure = failureIn(reply);
  if (!failure) {
    return status === 401 && notice(`${text().tokenMissing} `, button(text().giveToken, askForToken));
  }
  const toInitialize = () => {
    Object.assign(state.settings, { revision: HANDSHAKE }).chosen.lesson = "2";
    location.hash = "lesson";
  };
  const needsHandshake = failure.explanation?.code === "not-initialized";
  // An author's route has errors of its own, such as a wrong password.
  const isRouteError =
    request.path !== "/mcp" &&
    (typeof error === "string" || !failure.explanation) &&
    !failure.explanation?.code.match(/token|scope/);
  return notice(
    el("b", {}, needsHandshake ? text().notInitialized : isRouteError ? text().otherError : kindOf(error, status)),
    " ",
    // The page sets the headers, and there is no shell here, so advice about those would mislead.
    explained(failure.message.replace(ADVICE_FOR_TERMINALS, ""), failure.explanation),
    " ",
    (status === 401 || status === 403) && !isRouteError && button(text().giveToken, askForToken),
    needsHandshake && button(text().toInitialize, toInitialize),
  );
}

function crowding() {
  const stops = waitingCalls().map((call) => {
    const { method, params } = parse(call.request.body ?? "") ?? {};
    const name = params?.name ?? params?.uri ?? method ?? call.request.path;
    return button(`${text().stop} ${name}`, () => stopCall(call), "once");
  });
  return notice(text().crowded(MAX_HELD), el("div", { className: "actions" }, ...stops));
}

/** @param {any} error */
function kindOf(error, status = 0) {
  /** @type {Record<number, string>} */
  const kinds = text().errorKinds;
  if (typeof error.data?.scope === "string") return text().needsScope(error.data.scope);
  // From 2026-07-28 a missing resource has the code of a wrong parameter, and names its URI.
  const code = error.code === -32602 && typeof error.data?.uri === "string" ? -32002 : error.code;
  return kinds[status] ?? kinds[code] ?? text().otherError;
}

/**
 * The diagram's entry for this call's reply, on an inspected server.
 * @param {Call} call
 */
function entryOf({ stage, sentAt, request }) {
  if (!state.about.inspected || stage !== "done") return undefined;
  const { method, id } = parse(request.body ?? "") ?? {};
  const isReply = (/** @type {import("./trace.js").Entry} */ entry) =>
    entry.tab === state.tabId && entry.requestId === JSON.stringify(id) && entry.method === method;
  return state.trace.entries.find((entry) => isReply(entry) && entry.time >= sentAt);
}

/** @param {Call} call */
function faultOf(call) {
  const entry = entryOf(call);
  return entry?.isFault ? entry.remark : undefined;
}

/**
 * An SDK may keep an exception out of its reply, and print it.
 * @param {Call} call
 */
export function causeOf(call) {
  const cause = entryOf(call)?.cause;
  return cause && notice(text().printedBefore, printed(cause));
}

/** @param {Call} call */
export function reports({ progress, reports }) {
  const lines = reports.map((json) => {
    const { method, params } = parse(json);
    const data = method === "notifications/message" ? params.data : params;
    return el(
      "li",
      {},
      el("b", {}, params?.level ?? method),
      ` ${typeof data === "string" ? data : JSON.stringify(data)}`,
    );
  });
  const bar = progress && el("progress", progress.total ? { max: progress.total, value: progress.progress } : {});
  const figures = [progress?.progress, progress?.total].filter(Number.isFinite).join(" / ");
  return el(
    "div",
    { className: "reports", role: "log" },
    progress && el("label", {}, bar, ` ${figures} ${progress.message ?? ""}`),
    lines.length > 0 && el("ul", { tabIndex: 0 }, ...lines),
  );
}

/**
 * @param {string} key
 * @param {Call} call
 * @param {Controls} controls
 */
export function contents(key, { request, reply = "" }, controls) {
  const result = request.path === "/mcp" && parse(reply)?.result;
  if (!result || result.isError) return undefined;
  const isDescription = parse(request.body ?? "")?.params?.name === "describe_data" && result.structuredContent?.tables;
  // A file may have members named as those of a query's result, and is still only a file.
  const explanations = explanationsIn(result);
  const how = result.contents ? {} : { ...controls, mayBeQuery: true, explanations };
  const ignored = result.metadata?.ignored && warning(text().ignored(result.metadata.ignored.join(", ")));
  const blocks = /** @type {any[]} */ (result.contents ?? result.content ?? result.messages ?? []);
  const views = blocks.flatMap((each, index) => [
    each.role && el("h4", {}, each.role),
    isDescription ? description(key, each.text, explanations) : block(`${key} ${index}`, each.content ?? each, how),
  ]);
  return (
    blocks.length > 0 &&
    el("div", { className: "decoded" }, ignored, notes(result.metadata ?? {}, explanations), ...views)
  );
}

/**
 * A block of a tool's or a prompt's, or the contents of a resource.
 * @param {string} key
 * @param {any} content
 * @param {Controls} controls
 * @returns {View}
 */
function block(key, content, controls) {
  const { type, resource, uri, name, mimeType = "" } = content;
  if (type === "resource") return el("div", {}, hint(resource.uri), block(key, resource, {}));
  if (type === "resource_link") return el("p", {}, `${text().link} ${name ?? ""} `, el("code", {}, uri));
  if (typeof content.text === "string") return anyValue(key, content.text, controls);
  const base64 = content.data ?? content.blob;
  if (typeof base64 !== "string") return plain(key, JSON.stringify(content, null, 2));
  const bytes = Math.floor((base64.replace(/=+$/, "").length * 3) / 4);
  return el(
    "div",
    { className: "actions" },
    /^image\/[\w.+-]+$/.test(mimeType) && el("img", { src: `data:${mimeType};base64,${base64}`, alt: mimeType }),
    mimeType.startsWith("audio/") && button(text().play, () => play(base64)),
    hint(`${mimeType} · ${text().bytes(bytes)}`),
    // As plain bytes, so that the browser saves it and never opens it.
    el("a", { href: `data:application/octet-stream;base64,${base64}`, download: "content" }, text().save),
  );
}

/**
 * The page's policy allows no `<audio>`, but decoding the sound by hand fetches nothing.
 * @param {string} base64
 */
async function play(base64) {
  const sound = new AudioContext();
  const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  const buffer = await sound.decodeAudioData(bytes.buffer).catch(() => alert(text().cannotPlay));
  if (!buffer) return sound.close();
  const source = new AudioBufferSourceNode(sound, { buffer });
  source.onended = () => sound.close();
  source.connect(sound.destination);
  source.start();
}

/**
 * The answer of `describe_data`, as a table of fields for each table.
 * @param {string} key
 * @param {string} json
 * @param {import("./text.js").Explanation[]} explanations of all its notes, in their order
 */
function description(key, json, explanations) {
  const [rest, unused] = [members(json), [...explanations]];
  const tables = parts(rest.get("tables") ?? "").map((table) => {
    const about = parse(table);
    const fields = parts(members(table).get("fields") ?? "");
    const title = el(
      "h4",
      {},
      `${about.name} · ${text().records({ offset: 0, count: about.count, total: about.count })}`,
    );
    const omitted =
      about.omittedFields &&
      hint(text().fields({ offset: 0, count: fields.length, total: fields.length + about.omittedFields }));
    return el(
      "div",
      {},
      title,
      hint(about.description),
      notes(about, unused.splice(0, about.notes?.length ?? 0)),
      list(`${key} ${about.name}`, fields, true),
      omitted,
    );
  });
  const { stale, problems = [], skipped = [], omittedTables } = parse(json);
  const troubles = [problems, skipped].flat().map((english) => notice(explained(english, unused.shift())));
  return el(
    "div",
    {},
    notes({ stale }, []),
    ...tables,
    omittedTables && hint(text().others(omittedTables)),
    ...troubles,
  );
}

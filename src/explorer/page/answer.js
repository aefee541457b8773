// What came of a call, in words and tables: its error, its reports, and each kind of content.

import { button, el, hint, notice, warning } from "./dom.js";
import { members, parse, parts } from "./json.js";
import { adviceWhenOffline, askForToken } from "./server.js";
import { plain } from "./source.js";
import { HANDSHAKE, state } from "./state.js";
import { anyValue, list, notes } from "./table.js";
import { inOurLanguage, text } from "./text.js";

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
              }[stage],
            ];
  return el("span", { className: `badge ${look}` }, words);
}

/** @param {Call} call */
export function trouble(call) {
  const { stage, status, reply = "", request } = call;
  if (stage === "lost") return notice(state.status === "offline" ? adviceWhenOffline() : text().sendAgain);
  if (stage === "unsendable") return notice(text().accentedMethod);
  if (stage === "done" && status === 202 && request.path === "/mcp" && !faultOf(call))
    return warning(text().wasNotification);
  const { error, result } = parse(reply) ?? {};
  const fault = error?.data?.inspect ?? faultOf(call);
  if (fault) return notice(inOurLanguage(fault));
  if (result?.isError) return notice(el("b", {}, text().toolFailed), ` ${result.content?.[0]?.text}`);
  if (status === 401 && !error) return notice(`${text().tokenMissing} `, button(text().giveToken, askForToken));
  if (!error) return undefined;
  // The page sets the headers, and there is no shell here, so advice about those would mislead.
  const message = String(error.message ?? error).replace(ADVICE_FOR_TERMINALS, "");
  const toInitialize = () => {
    Object.assign(state.settings, { revision: HANDSHAKE }).chosen.lesson = "2";
    location.hash = "lesson";
  };
  /** @type {Record<number, string>} */
  const kinds = text().errorKinds;
  const needsHandshake = message.includes("Call initialize first");
  const kind = needsHandshake ? text().notInitialized : (kinds[status ?? 0] ?? kinds[error.code] ?? text().otherError);
  return notice(
    el("b", {}, typeof error.data?.scope === "string" ? text().needsScope(error.data.scope) : kind),
    ` ${message} `,
    (status === 401 || status === 403) && button(text().giveToken, askForToken),
    needsHandshake && button(text().toInitialize, toInitialize),
  );
}

/**
 * What the diagram says is wrong with this call's reply, on an inspected server.
 * @param {Call} call
 */
function faultOf({ stage, sentAt, request }) {
  if (!state.about.inspected || stage !== "done") return undefined;
  const method = parse(request.body ?? "")?.method;
  const isReply = (/** @type {import("./trace.js").Entry} */ entry) =>
    entry.kind === "answer" && entry.method === method && entry.client.name === "Explorer" && entry.time >= sentAt;
  return state.trace.entries.find(isReply)?.remark;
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
  const how = result.contents ? {} : { ...controls, mayBeQuery: true };
  const ignored = result.metadata?.ignored && warning(text().ignored(result.metadata.ignored.join(", ")));
  const blocks = /** @type {any[]} */ (result.contents ?? result.content ?? result.messages ?? []);
  const views = blocks.flatMap((each, index) => [
    each.role && el("h4", {}, each.role),
    isDescription ? description(key, each.text) : block(`${key} ${index}`, each.content ?? each, how),
  ]);
  return blocks.length > 0 && el("div", { className: "decoded" }, ignored, notes(result.metadata ?? {}), ...views);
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
 */
function description(key, json) {
  const rest = members(json);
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
      notes(about),
      list(`${key} ${about.name}`, fields, true),
      omitted,
    );
  });
  rest.delete("tables");
  return el("div", {}, ...tables, ...[...rest].map(([name, value]) => notice(`${name}: ${parse(value)}`)));
}

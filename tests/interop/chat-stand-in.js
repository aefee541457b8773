// A scripted stand-in for a model behind the OpenAI-compatible chat API.

import { once } from "node:events";
import { createServer } from "node:http";

/** The failures, as the real servers word them. */
export const ERRORS = {
  llamaKey: { status: 401, error: { code: 401, message: "Invalid API Key", type: "authentication_error" } },
  llamaContext: {
    status: 400,
    error: {
      code: 400,
      message: "request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it",
      type: "exceed_context_size_error",
    },
  },
  llamaJinja: { status: 500, error: { code: 500, message: "tools param requires --jinja flag", type: "server_error" } },
  ollamaTools: { status: 400, error: { message: "tiny:latest does not support tools", type: "api_error" } },
};

/**
 * Each request for a completion takes the next reply of `script`, which may have:
 * `text`; `calls`, as [name, arguments]; `whole`, to send each call in one chunk with index 0; `until`, a promise
 * to wait for before the end; `finish`; `lateError`; `breaks`; `status` and `error`; or `redirect`.
 */
export async function standIn(t, script = [], { key, allowsOrigin = true, supportsTools = true } = {}) {
  const model = { script, requests: [], bodies: [], abandoned: 0 };
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = Buffer.concat(await request.toArray()).toString();
    model.requests.push({ method, url, headers, body });
    const json = (status, value) =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(value));
    if (!allowsOrigin) return json(403, { error: { message: "Cross-origin request not allowed" } });
    response.setHeader("Access-Control-Allow-Origin", headers.origin ?? "*");
    response.setHeader("Access-Control-Allow-Headers", "Authorization, Content-Type");
    if (method === "OPTIONS") return response.end();
    if (key && headers.authorization !== `Bearer ${key}`) return json(401, { error: ERRORS.llamaKey.error });
    if (url === "/props") return json(200, { chat_template_caps: { supports_tools: supportsTools } });
    if (url === "/v1/models") return json(200, { data: ["tiny", "small"].map((id) => ({ id, owned_by: "llamacpp" })) });
    if (url !== "/v1/chat/completions") return response.writeHead(404).end("404 page not found");

    model.bodies.push(JSON.parse(body));
    const mistake = mistakeIn(JSON.parse(body));
    const reply = mistake ? { status: 400, error: { message: mistake } } : script.shift();
    if (!reply) return json(500, { error: { message: "The script has ended." } });
    if (reply.redirect) return response.writeHead(307, { Location: reply.redirect }).end();
    if (reply.error) return json(reply.status, { error: reply.error });
    response.on("close", () => {
      if (!response.writableEnded) model.abandoned += 1;
    });
    await stream(response, reply, model.bodies.length);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(model, { address: `http://127.0.0.1:${server.address().port}` });
}

async function stream(response, { text = "", calls = [], whole, until, finish, lateError, breaks }, round) {
  const event = (value) => response.write(`data: ${JSON.stringify(value)}\n\n`);
  const chunk = (delta, finish_reason = null) => event({ choices: [{ index: 0, delta, finish_reason }] });
  const piecesOf = (words) => words.match(/.{1,5}/gsu) ?? [];
  response.writeHead(200, { "Content-Type": "text/event-stream" });
  chunk({ role: "assistant", content: null });
  for (const content of piecesOf(text)) chunk({ content });
  for (const [index, [name, args]] of calls.entries()) {
    const [id, json] = [`call_${round}_${index}`, typeof args === "string" ? args : JSON.stringify(args)];
    const first = { index: whole ? 0 : index, id, type: "function", function: { name, arguments: whole ? json : "" } };
    chunk({ tool_calls: [first] });
    for (const piece of whole ? [] : piecesOf(json)) chunk({ tool_calls: [{ index, function: { arguments: piece } }] });
  }
  await until;
  if (lateError) event({ error: lateError });
  if (lateError || breaks) return response.end();
  chunk({}, finish ?? (calls.length > 0 ? "tool_calls" : "stop"));
  event({ choices: [], usage: { prompt_tokens: 1, completion_tokens: 1 } });
  response.end("data: [DONE]\n\n");
}

/** Says why a strict server would refuse this conversation. */
function mistakeIn({ messages, tools = [] }) {
  if (tools.some((tool) => !/^[\w-]{1,64}$/.test(tool.function.name))) return "invalid tool name";
  for (const [index, { role, tool_calls = [] }] of messages.entries()) {
    if (role === "user" && messages[index + 1]?.role === "user") return "roles must alternate";
    for (const [place, call] of tool_calls.entries()) {
      if (messages[index + 1 + place]?.tool_call_id !== call.id) return "a call has no result";
      try {
        JSON.parse(call.function.arguments);
      } catch {
        return "invalid tool call arguments";
      }
    }
  }
  return undefined;
}

// The Chat tab, with the student as the model and with a scripted stand-in.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ERAS, MARKUP, visit } from "./browser.js";
import { ERRORS, standIn } from "./chat-stand-in.js";
import { eventually, example, freePort, scratch } from "./support.js";

const BY_COUNTRY = ["aggregate_records", { table: "customers", groupBy: ["country"] }];
const KEY = "sk-never-anywhere-else";
const never = new Promise(() => {});
const lastResult = (model) => model.bodies.at(-1).messages.at(-1).content;

/** Opens the Chat tab. The page may call only the addresses that the test connects it to. */
async function openChat(t, { mayCall = [], ...options } = {}) {
  const explorer = await visit(t, { tab: "chat", mayCall, ...options });
  const { page, type, sees } = explorer;
  const connect = async (address, key = "") => {
    mayCall.push(address);
    if (!(await page.locator('[name="model-address"]').isVisible())) await page.click('[name="open-model"]');
    await type("model-address", address);
    await type("model-key", key);
    await page.click(".sheet .primary");
  };
  const use = async (model, key) => {
    await connect(model.address, key);
    await sees('[name="open-model"]', "tiny");
  };
  const ask = async (question) => {
    await type("chat-question", question);
    await page.click(".chat > .composer .primary");
  };
  const ends = (words) => sees('.turn:last-of-type[aria-busy="false"]', words);
  return { ...explorer, connect, use, ask, ends };
}

test("the student gets exactly what a model gets", async (t) => {
  const { page, post, press, type, sees, use, ask, ends } = await openChat(t);
  await ask("Who is first?");
  await press("query_records");
  await type("table", "customers");
  await type("limit", "1");
  await press("Call the tool");
  await sees(".result", "records");
  await page.getByText("The whole request").click();
  const seen = JSON.parse(await page.locator(".student > details pre").textContent());
  await press("Write the answer");
  await type("chat-answer", "The first one.");
  await press("Answer");
  await ends("The first one.");
  await sees(".of-model", "answer The first one.");

  const model = await standIn(t, [{ calls: [["query_records", { table: "customers", limit: 1 }]] }, { text: "Done" }]);
  await use(model);
  await ask("Who is first?");
  await ends("Done");
  const withoutIds = (request) => JSON.stringify(request).replace(/call_[\d_]+/g, "call");
  assert.equal(withoutIds({ model: "tiny", ...seen }), withoutIds(model.bodies[1]));
  assert.deepEqual(Object.keys(model.bodies[0]), ["model", "messages", "tools", "stream"]);

  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const { instructions } = (await (await post({ method: "initialize", params })).json()).result;
  assert.deepEqual(seen.messages[0], { role: "system", content: instructions });
  const { tools } = (await (await post({ method: "tools/list" })).json()).result;
  assert.deepEqual(
    seen.tools.map((tool) => Object.values(tool.function)),
    tools.map(({ name, description, inputSchema }) => [name, description, inputSchema]),
  );
});

test("a reply streams, its calls run in order, and the diagram has every step", async (t) => {
  let resolve;
  const until = new Promise((end) => {
    resolve = end;
  });
  const model = await standIn(t, [{ calls: [BY_COUNTRY] }, { text: "España has the most, with 4.", until }]);
  const { page, press, sees, find, clipboard, use, ask, ends } = await openChat(t);
  await use(model);
  await page.selectOption('[name="model-name"]', "small");
  await ask("Which country has the most customers?");
  await sees('[aria-busy="true"] .from-model', "with 4.");
  resolve();
  await ends("with 4.");
  assert.equal(model.bodies[0].model, "small");
  await page.frameLocator(".app iframe").frameLocator("iframe").locator(".bar").first().waitFor();
  assert.deepEqual(await page.locator(".lanes span").allTextContents(), ["Model", "Explorer", "Server"]);
  assert.equal(await page.getByText("The server restarted").count(), 0);
  await press("Copy as Mermaid");
  await sees(".command", "Copied");
  const arrows =
    /c0->>m: question Which.*m-->>c0: call aggr.*c0->>s: tools\/call.*c0->>m: result of.*m-->>c0: answer Esp/s;
  assert.match(await clipboard(), arrows);
  await find(".of-model .message", "result of").click();
  await sees(".of-model .raw", '"tool_call_id": "call_1_0"');

  await page.click('[name="open-tools"]');
  await sees(".offer", /describe_data · [\d,]+ bytes/);
  await page.getByRole("checkbox", { name: "describe_data" }).click();
  for (const whole of [false, true]) {
    const calls = ["products", "orders"].map((table) => ["query_records", { table, limit: 1 }]);
    model.script.push({ calls, whole }, { text: `Both ${whole}` });
    await ask("And these?");
    await ends(`Both ${whole}`);
    const [products, orders] = model.bodies.at(-1).messages.slice(-2);
    assert.match(products.content, /"price"/);
    assert.match(orders.content, /"totalAmount"/);
  }
  assert.ok(!model.bodies.at(-1).tools.some((tool) => tool.function.name === "describe_data"));
});

test("a call that may change data waits for approval, and Stop stops each stage", async (t) => {
  const drop = (id) => ({ calls: [["drop", { id }]] });
  const model = await standIn(t, [drop(1001), { text: "Kept" }, drop(1001), { text: "Gone" }, drop(1002)]);
  const { folder, press, sees, use, ask, ends } = await openChat(t, { program: example("ledger") });
  const before = folder.read("orders.json");
  await use(model);
  await ask("Drop it");
  await sees(".approval", /wants to call drop.*"id": 1001/s);
  await press("Do not allow");
  await ends("Kept");
  assert.match(lastResult(model), /did not allow/);
  assert.equal(folder.read("orders.json"), before);
  await ask("Do drop it");
  await press("Allow once");
  await ends("Gone");
  const after = folder.read("orders.json");
  assert.notEqual(after, before);

  await ask("And the next");
  await sees(".approval", '"id": 1002');
  await press("Stop");
  await ends("You stopped");
  model.script.push({ text: "Ready" }, { text: "Once upon", until: never }, { text: "Still here" });
  await ask("Ready?");
  await ends("Ready?tinyReady");
  await ask("Tell a story");
  await sees(".from-model", "Once upon");
  await press("Stop");
  await eventually(() => model.abandoned === 1);
  await ask("Hello?");
  await ends("Still here");
  assert.equal(folder.read("orders.json"), after);
});

test("a server's question appears in the chat, and its sampling can go to the model", async (t) => {
  const model = await standIn(t);
  const { page, press, type, sees, use, ask, ends } = await openChat(t, { program: example("conformance") });
  await use(model);
  for (const era of ERAS) {
    await press(era);
    const calls = [
      ["test_elicitation", { message: "Who are you?" }],
      ["test_sampling", { prompt: "Name a river" }],
    ];
    model.script.push({ calls }, { text: "Ebro" }, { text: "Finished" });
    await ask("Go");
    await press("Allow");
    await type("username", "ana");
    await type("email", "ana@example.com");
    await press("Answer");
    await sees(".approval", "test_sampling");
    await press("Allow");
    await press("Let the model write it");
    await eventually(async () => (await page.locator('[name="text"]').inputValue()) === "Ebro");
    const { messages, max_tokens, tools } = model.bodies.at(-1);
    assert.deepEqual([messages, max_tokens, tools], [[{ role: "user", content: "Name a river" }], 100, undefined]);
    await press("Answer");
    await ends("Finished");
    assert.match(model.bodies.at(-1).messages.at(-2).content, /ana@example.com/);
    assert.match(lastResult(model), /Ebro/);
    await press("New chat");
  }
  model.script.push({ calls: [["test_elicitation", { message: "Again?" }]] });
  await ask("Go");
  await press("Allow");
  await sees(".question", "Again?");
  await press("Stop");
  await ends("You stopped");
  assert.equal(await page.locator(".question").count(), 0);
});

test("each failure of a reply has its cause and its fix, in both languages", async (t) => {
  const model = await standIn(t);
  const { page, press, sees, use, ask, ends } = await openChat(t);
  await use(model);
  const read = (offset) => ({ calls: [["query_records", { table: "customers", limit: 1, offset }]] });
  const sorry = { text: "Sorry" };
  const cases = [
    [[ERRORS.ollamaTools], /cannot use tools.*Choose one/, /no sabe usar.*Elige uno/],
    [[ERRORS.llamaJinja], /cannot use tools.*--jinja/],
    [[ERRORS.llamaContext], /context is full.*-c 8192.*4096 tokens/, /está lleno.*chat nuevo/],
    [[{ lateError: { message: "Context size has been exceeded." } }], /context is full/],
    [[{ text: "Half", finish: "length" }], /cut short.*larger context/],
    [[{ text: "Half", breaks: true }], /broke off.*ask again/],
    [[{}], /is empty.*other words/],
    [
      [{ calls: [["query_records", '{"table":']] }, sorry],
      /not a JSON.*larger model.*Sorry/,
      /no son un objeto.*mayor/,
    ],
    [
      [{ calls: [["fly", {}]] }, sorry],
      /not given.*switched on.*tools are: .*query_records.*Sorry/,
      /no se le ha dado/,
    ],
    [[0, 0, 0].map(read), /in circles.*other words/, /dando vueltas.*otras palabras/],
    [[0, 1, 2, 3, 4, 5, 6, 7].map(read), /eight rounds.*narrower/, /ocho rondas.*más concreta/],
  ];
  for (const [index, [replies, english]] of cases.entries()) {
    const before = model.bodies.length;
    model.script.push(...replies);
    await ask(`Case ${index}`);
    await ends(new RegExp(`Case ${index}.*${english.source}`, "s"));
    assert.equal(model.bodies.length - before, replies.length, english.source);
  }
  await press("Español");
  await sees("nav", "Herramientas");
  const turns = await page.locator(".turn").allTextContents();
  for (const [index, [, , spanish]] of cases.entries()) if (spanish) assert.match(turns[index], spanish);
});

test("each failure to connect has its cause and its fix, in both languages", async (t) => {
  const { server, press, sees, connect } = await openChat(t, { mayLog: /blocked by CORS policy/ });
  const address = async (options) => (await standIn(t, [], options)).address;
  const locked = await address({ key: KEY });
  for (const [given, english, spanish] of [
    ["localhost 80", /cannot use that address.*Write it as/, /no puede usar/],
    [server.origin, /address of the MCP server/, /del servidor MCP/],
    [`http://127.0.0.1:${await freePort()}`, /Nothing answers.*ollama serve/, /Nada responde.*Arranca/],
    [await address({ allowsOrigin: false }), new RegExp(`refuses.*OLLAMA_ORIGINS.*${server.origin}`), /rechaza.*CORS/],
    [locked, /key is wrong.*type the key/, /clave es incorrecta.*escribe/],
    [await address({ supportsTools: false }), /cannot use tools.*Choose one/, /no sabe usar/],
  ]) {
    await connect(given, "wrong");
    await sees(".setup .notice", english);
    await press("Español");
    await sees(".setup .notice", spanish);
    await press("English");
  }
});

test("markup stays text, and a key goes only to its own address", async (t) => {
  const other = await standIn(t);
  const model = await standIn(
    t,
    [
      { text: MARKUP, calls: [[MARKUP, {}], BY_COUNTRY] },
      { status: 401, error: { message: `Incorrect key ${KEY} ${MARKUP}` } },
      { redirect: `${other.address}/v1/chat/completions` },
    ],
    { key: KEY },
  );
  // Chromium reports the target of a redirect as a request, even one that it does not follow.
  const { page, server, type, sees, use, ask, ends } = await openChat(t, { mayCall: [other.address] });
  const toUs = [];
  page.on("request", (request) => request.url().startsWith(server.origin) && toUs.push(request));
  await use(model, KEY);
  await ask(MARKUP);
  await ends(`Incorrect key *** ${MARKUP}`);
  await ask("Again");
  await ends("redirects to another");
  await page.frameLocator(".app iframe").frameLocator("iframe").locator(".bar").first().waitFor();
  for (const row of await page.locator(".of-model .message").all()) await row.dispatchEvent("click");
  assert.equal(await page.locator("#injected").count(), 0);
  const everywhere = [
    ...toUs.map((request) => [request.url(), request.headers(), request.postData()]),
    ...(await Promise.all(page.frames().map((frame) => frame.content()))),
    await page.evaluate(() => [{ ...localStorage }, document.cookie]),
    await (await fetch(`${server.origin}/trace`)).text(),
  ];
  assert.ok(!JSON.stringify(everywhere).includes(KEY));

  await page.click('[name="open-model"]');
  await type("model-address", "https://models.example");
  await sees(".setup .warning", "models.example is not this machine");
  assert.equal(await page.inputValue('[name="model-key"]'), "");
  assert.ok(!(await page.evaluate(() => JSON.stringify(sessionStorage))).includes(KEY));
  assert.deepEqual(other.requests, []);
});

test("the policy names one checked origin, and a link sends nothing", async (t) => {
  const model = await standIn(t);
  const { page, server, sees, ask } = await openChat(t);
  const policy = async (origin, path = "/") => {
    const url = `${server.origin}${path}?${new URLSearchParams({ model: origin })}`;
    return (await fetch(url, { headers: { Accept: "text/html" } })).headers.get("Content-Security-Policy");
  };
  assert.ok((await policy(model.address)).includes(`connect-src 'self' ${model.address};`));
  assert.ok(!(await policy(model.address, "/explorer/sandbox")).includes(model.address));
  const odd = [
    "",
    "*",
    "https:",
    "http://",
    "http://*.a",
    "http://a:*",
    "http://a b",
    "http://a;b",
    "http://a\r\nB: c",
  ];
  for (const origin of odd) assert.match(await policy(origin), /connect-src 'self';/, origin);

  await page.goto(`${server.origin}/?${new URLSearchParams({ model: model.address })}#chat`);
  await ask("Anyone there?");
  await sees(".student", "You are the model");
  assert.deepEqual(model.requests, []);
});

test("the chat works on a Python server under --inspect", async (t) => {
  const script = join(scratch(t), "sums.py");
  const lines = [
    "from mcp.server.mcpserver import MCPServer",
    'server = MCPServer("sums", instructions="Add with the tool.", log_level="ERROR")',
    '@server.tool(name="sums.add")',
    "def add(a: int, b: int) -> str:",
    "    return str(a + b)",
    '@server.tool(meta={"ui": {"visibility": ["app"]}})',
    "def for_apps() -> str:",
    '    return ""',
    "server.run()",
  ];
  writeFileSync(script, lines.join("\n"));
  const model = await standIn(t, [{ calls: [["sums_add", '{"a":9007199254740993,"b":2}']] }, { text: "Added" }]);
  const { page, press, sees, use, ask, ends } = await openChat(t, { inspecting: ["python3", script] });
  await use(model);
  await ask("Add them");
  await press("Allow once");
  await ends("Added");
  const { messages, tools } = model.bodies[1];
  assert.deepEqual([messages[0].content, tools.length], ["Add with the tool.", 1]);
  assert.equal(lastResult(model), "9007199254740995");
  await sees("aside", "tools/call sums.add");
  assert.deepEqual(await page.locator(".lanes span").allTextContents(), ["Model", "Explorer", "Server"]);
});

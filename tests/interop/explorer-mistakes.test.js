// The explorer when a student restarts the server, or makes a mistake.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ERAS, isInView, visit } from "./browser.js";
import { BINARY, eventually, example, runIn } from "./support.js";

const CURL = { "User-Agent": "curl/8" };
const hello = (name) => ({ method: "initialize", params: { protocolVersion: "2025-03-26", clientInfo: { name } } });
const inSession = (response) => ({ "Mcp-Session-Id": response.headers.get("Mcp-Session-Id") });
const numbered = (count) =>
  JSON.stringify(Array.from({ length: count }, (_, index) => ({ id: 7000 + index, price: index + 0.25 })));
const read = (params) => JSON.stringify({ jsonrpc: "2.0", id: 1, method: "resources/read", params });

test("clients keep their lifelines through restarts, and live ones come first", async (t) => {
  const { page, server, press, sees, post, startAgain } = await visit(t, { tab: "lesson" });
  const lanes = () => page.locator(".lanes span").allTextContents();
  const kept = inSession(await post(hello("Keeper")));
  let running = server;
  for (const round of ["a", "b", "c"]) {
    const terminal = inSession(await post(hello("Test Client"), CURL));
    await post({ method: "ping" }, { ...CURL, ...terminal });
    await post({ method: "ping" }, kept);
    await post(hello("Greeter"));
    await press("Send");
    await sees(".exchange .good", "200");
    await post({ method: `round-${round}` }, CURL);
    await sees(".message", `curl round-${round}`);
    assert.deepEqual(await lanes(), ["Keeper", "curl", "Greeter", "Explorer", "Server"]);
    await running.stop();
    running = await startAgain();
  }
  await post(hello("Alma"));
  await sees(".message", "Alma");
  assert.equal((await lanes())[0], "Alma");
  const choices = await page.getByLabel("All clients").locator("option").allTextContents();
  assert.deepEqual(choices.slice(1), ["Alma", "curl", "Explorer", "Greeter", "Keeper"]);
});

test("cleared messages and filters stay cleared", async (t) => {
  const { page, press, sees, post } = await visit(t);
  await post({ method: "old" });
  await sees(".message", "old");
  await page.getByLabel("All methods").selectOption("old");
  await press("Clear");
  await post({ method: "other" });
  await post({ method: "old" });
  await sees("aside .hint", "2 of 2");
  await press("Clear");
  await page.reload();
  await sees("#health", "healthy");
  await press("Clear");
  await page.reload();
  await post({ method: "new" });
  await sees(".message", "new");
  assert.equal(await page.locator(".message").count(), 1);
});

test("a reply that did not do what was meant says so", async (t) => {
  const { page, press, open, type, sees } = await visit(t, { tab: "lesson" });
  const send = async (body) => {
    await page.locator("textarea").fill(body);
    await press("Send");
  };
  await press("4 Customers");
  await send(read({ uri: "mcp://customers" }));
  await press("2026-07-28");
  await press("Go to step 2: initialize");
  await sees("h2", "Shake hands");
  await press("Send");
  await sees(".exchange .good", "200");
  await press("4 Customers");
  for (const filter of [{ pais: "Chile" }, { country: ["Chile"] }]) {
    await send(read({ uri: "mcp://customers", ...filter }));
    await sees(".warning", `ignored ${Object.keys(filter)}`);
    await sees(".exchange .warm", "200");
  }
  await press("Copy as curl");
  await sees(".command", "curl");
  await page.locator("textarea").fill('{"jsonrpc":"2.0","method":"resources/list"}');
  await sees(".old", "has changed since this reply");
  assert.equal(await page.locator(".exchange .command pre").count(), 0);
  await press("Send");
  await sees(".warning", "is a notification");

  await send("{");
  await sees(".notice", "This is not JSON");
  assert.doesNotMatch(await page.locator(".exchange .notice").innerText(), /shell/);
  await press("Reset");
  await press("Undo");
  assert.equal(await page.locator("textarea").inputValue(), "{");
  await press("Español");
  await sees(".notice", /^Esto no es JSON/);
  await press("English");

  await open("Templates");
  await page.locator("#panel .chooser button").last().click();
  await type("table", "customers");
  await type("field", "country");
  await press("Send");
  await sees(".warning", "ignored country");
  await page.locator("textarea").fill("{}");
  await press("Drop the edit");
  await eventually(() => page.evaluate(() => document.activeElement.tagName === "TEXTAREA"));
});

test("tables find numbers, turn by whole pages and follow a file that shrinks", async (t) => {
  const files = {
    "a.json": numbered(120),
    "page.json": '{"total":900,"offset":40,"records":[{"id":1},{"id":2}]}',
    "wrapped.json": '{"version":1,"items":[{"name":"inside"},{"name":"too"}]}',
  };
  const { page, folder, press, open, type, sees } = await visit(t, { tab: "resources", files });
  for (const [wanted, id] of [
    ["7113", "7113"],
    ["101.25", "7101"],
  ]) {
    await page.getByLabel("Search").fill(wanted);
    await sees(".table", new RegExp(`^1 record.*${id}`));
  }
  await page.getByLabel("Search").fill("");
  await sees(".caption", "50 of 120");
  await page.getByLabel("Go to no.").fill("120");
  await page.keyboard.press("Enter");
  await sees(".caption", "from no. 120");
  await press("Previous");
  await sees(".caption", "from no. 70");
  folder.write("a.json", numbered(60));
  await sees(".caption", "50 of 60 records, from no. 11");

  await press("mcp://wrapped");
  await sees("td", /^inside$/);
  await press("mcp://page");
  await press("The whole file");
  await press("Send");
  await sees(".decoded", /2 records.*total900/);

  await open("Tools");
  await press("query_records");
  await type("table", "a");
  await press("Send");
  await press("Next");
  await sees(".caption", "from no. 51");
  await type("table", "customers");
  await press("Send");
  await sees(".caption", /^15 records$/);
});

test("a double click answers one question, and a failure after a question is found", async (t) => {
  const { page, press, sees } = await visit(t, { program: example("office") });
  await press("count_off");
  await press("Send");
  await sees(".question", "Is 1 here?");
  const answer = page.getByRole("button", { name: "Yes", exact: true });
  await answer.click();
  await sees(".question", "Is 2 here?");
  await answer.dispatchEvent("click", { detail: 2 });
  await press("Decline");
  await sees(".notice", "declined");
  await page.getByLabel("Failures").check();
  await page.getByLabel("All methods").selectOption("tools/call");
  await sees(".message", "the tool failed");
  await page.getByLabel("Failures").uncheck();
  await page.getByLabel("All methods").selectOption("elicitation/create");
  await sees("aside .hint", /^2 of/);
});

test("a full diagram stays quick, opens its newest message in view, and fits Mermaid", async (t) => {
  const { page, press, sees, post, clipboard } = await visit(t, { tab: "lesson" });
  for (let count = 0; count < 2000; count++) await post({ method: "ping" });
  await sees("aside .hint", "2,000 of 2,000");
  await press("2 Initialize");
  await page.evaluate(() => {
    window.changes = 0;
    new MutationObserver(() => window.changes++).observe(document.documentElement, { attributes: true });
  });
  await page.locator("textarea").pressSequentially("abc");
  assert.equal(await page.evaluate(() => window.changes), 0, "a change to <html> restyles all 2,000 rows");

  await page.locator(".message").last().click();
  await sees(".raw", "ping");
  assert.ok(await isInView(page.locator(".raw .head").first()));
  await page.locator("ol").evaluate((list) => list.scrollTo(0, 0));
  await page.waitForTimeout(100);
  await page.locator("ol").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  for (let count = 0; count < 30; count++) await post({ method: `late-${count}` });
  await sees(".message", "late-29");
  assert.ok(await isInView(page.locator(".message").last()));

  await press("Copy as Mermaid");
  await sees(".command", /only the latest [\d,]+ of 2,00\d/);
  const copied = await clipboard();
  assert.ok(copied.length <= 50_000 && copied.length > 45_000 && copied.includes("late-29"));
});

test("a token comes from a route with one click, and can be dropped", async (t) => {
  const { page, press, sees, find } = await visit(t, { program: example("users_solution") });
  await sees("aside .hint", "Give a token");
  await page.locator("textarea").fill('{"name":"ana","password":"olive"}');
  await press("Send");
  await press("Use this token");
  await sees("header", "Token · ana");
  await sees(".reply", "token-of-ana");
  await find(".message", "/auth/token").click();
  await sees(".raw", "The body is withheld");
  await find("header button", "Token").click();
  await press("Forget the token");
  await sees(".warning", "needs a token");
  await eventually(() => page.evaluate(() => document.activeElement !== document.body));
});

test("a route copied as curl runs, whatever its query has", async (t) => {
  const { press, open, type, sees, clipboard } = await visit(t, { program: example("office") });
  await open("Routes");
  await press("GET /broken");
  await type("query", "name=Año nuevo&list[0]={x}");
  await press("Copy as curl");
  await sees(".command", "Copied");
  assert.match(await runIn("sh", await clipboard()), /The handler panicked/);
});

test("Connect has the real paths, and the token's variable", async (t) => {
  const { page, folder, sees } = await visit(t, { tab: "hosts", env: { MCP_AULA_TOKEN: "a-class-token" } });
  await page.getByLabel("Type the token").fill("a-class-token");
  await page.keyboard.press("Enter");
  await sees(".cards", BINARY);
  const { aula } = JSON.parse(await page.locator(".cards pre").last().innerText()).mcpServers;
  assert.deepEqual(aula, { command: BINARY, args: ["--stdio", folder.data], env: { MCP_AULA_TOKEN: "YOUR_TOKEN" } });
});

test("a route's own error is shown, and a forgotten token takes the password with it", async (t) => {
  const { page, press, open, sees, find } = await visit(t, { program: example("users_solution") });
  for (const [body, words] of [
    ['{"name":"ana",\n"password" "olive"}', /line 2,? column 12/],
    ['{"name":"ana","password":"wrong"}', /password is wrong|wrong name or password/i],
  ]) {
    await page.locator("textarea").fill(body);
    await press("Send");
    await sees(".exchange .notice", words);
    assert.doesNotMatch(await page.locator(".exchange .notice").innerText(), /valid token/);
  }
  await page.locator("textarea").fill('{"name":"ana","password":"olive"}');
  await press("Send");
  await press("Use this token");
  await find("header button", "Token").click();
  await press("Forget the token");
  await open("Routes");
  assert.doesNotMatch(await page.locator("textarea").inputValue(), /olive/);
});

test("typing after Reset is safe, a blank id is a mistake, and a restart needs no new handshake", async (t) => {
  const { page, server, press, open, type, sees, startAgain } = await visit(t, { tab: "templates" });
  await type("table", "customers");
  await press("Send");
  await sees(".exchange .notice", "Fill in id");
  await press("Reset");
  await type("table", "products");
  await page.getByRole("button", { name: "Undo" }).waitFor({ state: "detached" });

  await open("Lesson");
  await press("2 Initialize");
  await press("Send");
  await sees(".exchange .good", "200");
  await press("4 Customers");
  await server.stop();
  await sees("#health", "not answering");
  await startAgain();
  await sees("#health", "healthy");
  await press("Send");
  await sees(".decoded", "Lucía");
  await sees(".warning", "repeated the handshake");
});

test("a double click sends once, and no id is used twice", async (t) => {
  for (const options of [{ program: example("office") }, { inspecting: [example("office"), "--stdio"] }]) {
    const { page, press, sees } = await visit(t, { tab: "tools", ...options });
    const ids = [];
    page.on("request", (request) => {
      if (request.postData()?.includes('"tools/call"')) ids.push(request.postDataJSON().id);
    });
    const send = page.getByRole("button", { name: "Send", exact: true });
    for (const era of ERAS) {
      await press(era);
      await press("wind");
      await press("Reset");
      await send.dblclick();
      await sees(".exchange .good", "200");
      // This is the second half of a double click, when the first reply has already come.
      await send.dispatchEvent("click", { detail: 2 });
      await page.getByRole("button", { name: "Reset" }).dispatchEvent("click", { detail: 2 });
      await sees(".reply", `"id": ${ids.at(-1)}`);
    }
    await press("Handshake");
    await press("greet");
    for (const next of [() => press("Stop"), () => page.reload(), () => press("Stop")]) {
      await press("Send");
      await sees(".question", "your name");
      await next();
    }
    assert.deepEqual([ids.length, new Set(ids).size], [5, 5]);
  }
});

test("open questions never take the last connections, in one tab or in two", async (t) => {
  const { page, server, press, sees } = await visit(t, { program: example("office") });
  for (const tool of ["greet", "order", "pick", "count_off"]) {
    await press(tool);
    await press("Send");
    await sees(".question", "The server asks");
  }
  const other = await page.context().newPage();
  await other.goto(`${server.origin}/#lesson`);
  await other.getByRole("button", { name: "Send" }).click();
  await other.getByText("4 requests were waiting").waitFor();
  await other.close();
  await press("survey");
  await press("Send");
  await sees(".exchange .notice", "4 requests were waiting");
  await press("Stop order");
  await press("Send");
  await sees(".question", "Say something");
  await press("count_off");
  await press("Español");
  await press("Sí");
  await sees(".question", "Is 2 here?");
});

test("a form keeps line breaks, doubts 1.000, and can undo a dropped edit", async (t) => {
  const { page, press, type, sees } = await visit(t, { tab: "tools" });
  const editor = page.locator(".editor textarea");
  const sent = async () => JSON.parse(await editor.inputValue()).params.arguments;
  await press("query_records");
  await type("table", "customers");
  await type("search", "<>");
  await page.keyboard.press("ArrowLeft");
  await page.evaluate(() => navigator.clipboard.writeText("one\r\ntwo"));
  await page.keyboard.press("Control+V");
  await page.locator("textarea[name=search]:focus").waitFor();
  await page.keyboard.type("!");
  assert.equal((await sent()).search, "<one\ntwo!>");
  for (const _ of "\ntwo!") await page.keyboard.press("Backspace");
  await page.keyboard.type("?");
  assert.equal((await sent()).search, "<one?>");

  await type("search", "");
  await type("limit", "1.000");
  await press("Send");
  await sees(".exchange .notice", "In limit, the point may mark thousands or decimals. Write 1000 or 1.");
  assert.equal(await page.locator(".exchange .badge").count(), 0);
  await type("limit", "1000");
  await press("Send");
  await sees(".caption", "15 records");

  await editor.fill("my edit");
  await press("Drop the edit");
  assert.equal((await sent()).limit, 1000);
  await press("Undo");
  assert.equal(await editor.inputValue(), "my edit");
});

test("a tool that needs a task says that the page cannot run it", async (t) => {
  const script = `require("readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method } = JSON.parse(line);
    const tools = [{ name: "research", inputSchema: { type: "object" }, execution: { taskSupport: "required" } }];
    const hello = { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: method === "initialize" ? hello : { tools } }));
  })`;
  const { page, sees } = await visit(t, { inspecting: ["node", "-e", script] });
  await sees("#panel .warning", "research runs only as a task, and the explorer cannot run tasks");
  assert.equal(await page.getByRole("button", { name: "Send" }).count(), 0);
});

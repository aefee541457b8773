// The explorer's lesson, forms and words, and what it remembers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ERAS, isInView, MARKUP, visit } from "./browser.js";
import { eventually, runIn, scratch } from "./support.js";

test("the lesson, in both eras", async (t) => {
  const { page, folder, press, sees } = await visit(t, { orders: false });
  const step = async (name, expected) => {
    await press(name);
    await press("Send");
    await sees(".reply", expected);
  };
  await step("4 Customers", "Call initialize first");
  await press("Go to step 2: initialize");
  await sees("h2", "Shake hands");
  for (const [era, greeting, answer] of [
    ["Handshake", "2 Initialize", "2024-11-05"],
    ["2026-07-28", "2 Discover", "supportedVersions"],
  ]) {
    await press(era);
    await step("1 Health", "healthy");
    await step(greeting, answer);
    await step("3 List", "Customers Database");
    await step("4 Customers", "Lucía");
    await step("5 Products", "mcp://products");
    await sees("td", "19.90");
    await press("Show all");
    await sees(".reply", "Tableta");
    assert.equal(await page.locator(":focus").textContent(), "Show less");
    await press("Show less");
    await step("6 Orders", "Unknown resource");
    await step("8 Metadata", '"count": 1');
    await step("9 Tool", "structuredContent");
    await step("7 Filter", '"count": 4');
  }
  await page
    .locator("textarea")
    .fill((await page.locator("textarea").inputValue()).replace("customers", "orders?status=shipped"));
  folder.write("orders.json", folder.read("extensions/orders.json"));
  await sees(".head", "Mcp-Name: mcp://orders?status=shipped");
  await eventually(() => press("Send").then(() => page.getByText("3 records").isVisible()));
  await press("6 Orders");
  await sees("#panel", "has found orders.json, so this works");
});

test("copied commands run as pasted", async (t) => {
  const env = { MCP_AULA_TOKEN: "a'b$c`d" };
  const { page, folder, press, sees } = await visit(t, { env });
  await sees("dialog", "Type the token");
  assert.doesNotMatch(await page.locator("dialog").innerText(), /not the token/);
  await page.keyboard.press("Escape");
  await page.waitForTimeout(1500);
  assert.equal(await page.locator("dialog").count(), 0, "it stays closed");
  await press("Give a token");
  for (const [token, complaint] of [["a b", "no spaces"], ["wrong", "not the token"], [env.MCP_AULA_TOKEN]]) {
    await page.getByLabel("Type the token").fill(token);
    await page.keyboard.press("Enter");
    if (complaint) await sees("dialog", complaint);
  }

  const name = `O'Neill ’Ñ‘ "dos" “tres” $HOME \`x\` \\ ! 😀`;
  folder.write(
    "customers.json",
    JSON.stringify([
      { id: 4242, name },
      { id: 1717, country: "Chile" },
    ]),
  );
  await press("2 Initialize");
  await press("Send");
  await sees(".reply", "serverInfo");
  await press("7 Filter");
  for (const era of ["Handshake", "2026-07-28"]) {
    await press(era);
    await press("Reset");
    const message = JSON.parse(await page.locator("textarea").inputValue());
    message.params = { ...message.params, country: undefined, name, uri: "mcp://customers?name=" };
    await page.locator("textarea").fill(JSON.stringify(message, null, 2));
    for (const [label, shell] of [
      ["curl", "sh"],
      ["PowerShell", "powershell"],
    ]) {
      await press(`Copy as ${label}`);
      await sees(".command", label === "curl" ? "--data-raw" : "Invoke-RestMethod");
      const reply = JSON.parse(await runIn(shell, await page.evaluate(() => navigator.clipboard.readText())));
      assert.deepEqual(JSON.parse(reply.result.contents[0].text), [{ id: 4242, name }]);
    }
  }
  assert.doesNotMatch(await page.locator("body").innerText(), /b\$c/);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /b\$c/);
  await page.getByRole("link", { name: "Connect" }).click();
  await sees(".notice", "Replace YOUR_TOKEN");
});

test("forms make tool calls and prompts", async (t) => {
  const { page, press, sees, find } = await visit(t, { tab: "prompts" });
  const offers = (name, value) =>
    page.locator(`[name=${name}] + datalist [value="${value}"]`).last().waitFor({ state: "attached" });
  await page.locator("[name=table]").fill("orders");
  await page.keyboard.press("Enter");
  await sees(".decoded", "short tour");

  await page.getByRole("link", { name: "Tools" }).click();
  await press("aggregate_records");
  await page.locator("[name=table]").fill("orders");
  const add = async (list, ...values) => {
    const group = page.getByRole("group", { name: list, exact: true });
    await group.getByRole("button", { name: "Add" }).last().click();
    for (const [name, value] of values) await group.locator(`[name=${name}]`).fill(value);
  };
  await add("join", ["table", "customers"], ["on", "customerId"]);
  await add("groupBy", ["groupBy", "customers.country"]);
  await add("metrics", ["field", "totalAmount"]);
  await page.locator("[name=op]").selectOption("sum");
  await page.locator("[name=limit]").fill("1");
  await page.locator("[name=limit]").press("Enter");
  await sees(".decoded tr", /^1España1975\.53$/);
  assert.ok(await isInView(find(".decoded td", "España")));
  await sees(".message", "notifications/initialized");
  await sees(".hint", "These tools do not compute anything else");
  await add("where", ["field", "status"]);
  for (const [name, value] of [
    ["table", "products"],
    ["on", "customerId"],
    ["to", "email"],
    ["groupBy", "customers.country"],
    ["groupBy", "orderDate.month"],
    ["value", "shipped"],
    ["sort", "sum_totalAmount"],
  ]) {
    await offers(name, value);
  }

  await page.locator("[name=value]").fill("shipped");
  await page.locator("[name=sort]").fill("nope");
  await press("Send");
  await sees(".notice", /The tool failed.*nope.*sum_totalAmount/);
  await press("describe_data");
  await press("Send");
  await sees(".decoded h4", "products · 12 records");
  await sees(".decoded tr", /^inStock.*boolean/);
});

test("Spanish at 400 px, by keyboard", async (t) => {
  const { page, server, sees, find } = await visit(t, { locale: "es-MX", viewport: { width: 400, height: 800 } });
  const reach = async (text) => {
    await eventually(async () => {
      await page.keyboard.press("Tab");
      return page.evaluate(
        (wanted) => document.querySelector(":is(a, button):focus")?.textContent.startsWith(wanted),
        text,
      );
    });
    await page.keyboard.press("Enter");
  };
  const fits = async () => assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 400);
  for (const [tab, text] of [
    ["Recursos", "15 registros"],
    ["Herramientas", "describe_data"],
    ["Conectar", server.url],
    ["Lección", "¿Está"],
  ]) {
    await reach(tab);
    await sees("#panel", text);
    await fits();
  }
  await reach("2 Inicializar");
  await reach("Enviar");
  await sees(".reply", "serverInfo");
  assert.ok(await isInView(find(".reply", "serverInfo")));
  await sees(".message", "initialize");
  await reach("Explorer");
  await sees(".raw", "protocolVersion");
  await fits();
});

test("work survives moving about, and settings a reload", async (t) => {
  const { page, press, open, type, sees } = await visit(t, { tab: "tools" });
  const editor = page.locator("textarea");
  await press("query_records");
  await type("table", "products");
  const edited = (await editor.inputValue()).replace("products", "customers");
  await editor.fill(edited);
  await press("Send");
  await sees("td", "Lucía");
  await type("limit", "3");
  await sees(".warning", "Edited by hand");
  for (const name of ["describe_data", "2026-07-28", "Español", "English", "Light / dark"]) await press(name);
  await open("Lesson");
  await press("3 List");
  await open("Tools");
  await press("query_records");
  assert.equal(await editor.inputValue(), edited);
  await sees("td", "Lucía");
  await sees(".editor pre", /^1\s2\s3/);
  await press("Drop the edit");
  assert.deepEqual(JSON.parse(await editor.inputValue()).params.arguments, { table: "products", limit: 3 });
  await editor.fill((await editor.inputValue()).replace("tools/call", "añadir"));
  await press("Send");
  await sees(".notice", "cannot carry an accent");
  await press("Reset");
  assert.equal(await page.locator("[name=table]").inputValue(), "");

  await open("Lesson");
  await sees(".message", "query_records");
  await press("Clear");
  await press("Español");
  await page.reload();
  await sees("h2", "Lista los recursos");
  await sees("[aria-pressed=true]", "2026-07-28");
  assert.equal(await page.locator("html.dark").count(), 1);
  await press("Enviar");
  await sees(".message", "resources/list");
  assert.equal(await page.locator(".message").count(), 1, "what was cleared stays so");
});

test("it waits, gives up and recovers", async (t) => {
  const { page, server, press, open, sees, startAgain } = await visit(t, { tab: "lesson" });
  await press("Send");
  await sees(".exchange .good", "200");
  server.signal("SIGSTOP");
  await press("Send");
  await sees(".exchange .badge", "waiting");
  await sees(".exchange .badge", "running a request");
  await sees("#health", "running a request");
  server.signal("SIGCONT");
  await sees(".exchange .good", "200");

  await server.stop();
  await open("Prompts");
  await sees("#panel .notice", "Start it again");
  const again = await startAgain();
  await sees("h2", "explore_table");
  await page.locator("[name=table]").fill("products");
  await press("Send");
  await sees(".decoded", "short tour");
  await again.stop();
  await press("Send");
  await sees("#panel .notice", "Start it again");
  await startAgain();
  await sees("#panel .notice", "Send it again");
});

test("eight tabs all follow a file", async (t) => {
  const { page, folder, server } = await visit(t, { tab: "resources" });
  const tabs = [page];
  while (tabs.length < 8) {
    tabs.push(await page.context().newPage());
    await tabs.at(-1).goto(`${server.origin}/#resources`);
    await tabs.at(-1).getByText("Lucía Fernández").waitFor();
  }
  folder.write("customers.json", `[{"name":"Recién llegada"}]`);
  for (const tab of tabs) await tab.getByText("Recién llegada").waitFor();
});

test("the built-in sample says how to go on", async (t) => {
  const { press, sees } = await visit(t, { cwd: scratch(t) });
  await press("6 Orders");
  await sees("#panel", "--write-sample data");
});

test("the server's own words are in Spanish too", async (t) => {
  const broken = [
    "",
    "[1,]",
    "[",
    "// x",
    "{a:1}",
    "['a']",
    "[NaN]",
    "[1 2]",
    '{"a" 1}',
    "[x]",
    '{"a":1,"a":2}',
    "[01]",
    "[];",
    '["\\ud800"]',
  ];
  const files = Object.fromEntries(broken.map((text, index) => [`roto${index}.json`, text]));
  files["año.json"] = `[{"n": ${JSON.stringify(MARKUP)}}]`;
  files["_catalog.json"] = `{"products": {"fields": {"name": "integer"}}}`;
  const { page, folder, press, open, sees } = await visit(t, { locale: "es-ES", tab: "tools", files });
  const isSpanish = async (selector) => {
    const texts = (await page.locator(selector).allInnerTexts()).join("\n");
    assert.match(texts, /\b(el|la|de)\b/);
    assert.doesNotMatch(texts, /\b(the|of|to|is|it|default)\b/i);
  };
  await sees("#problems", "roto11.json");
  await isSpanish("#problems");
  for (const [catalog, words] of [
    ['{"a": 1}', "debe ser un objeto"],
    ['{"a": {"title": "A"}}', "no puede tener la clave 'title'"],
    ['{"a": {"name": 1}}', "debe ser un texto"],
    ['{"a": {"fields": {"n": "int"}}}', "no es un tipo"],
  ]) {
    folder.write("_catalog.json", catalog);
    await sees("#problems", words);
    assert.equal(await page.locator("#problems q").count(), 0, "nothing is quoted in English");
  }
  for (const tool of ["describe_data", "query_records", "aggregate_records"]) {
    await press(tool);
    for (const add of (await page.getByRole("button", { name: "Añadir" }).all()).reverse()) await add.click();
    await isSpanish("#panel :is(.description, .hint)");
  }
  await open("Recursos");
  await press("mcp://año");
  await sees(".caption", /^1 registro$/);
  await open("Lección");
  await press(ERAS[1]);
  await press("Enviar");
  await page.locator(".message").last().click();
  await sees(".raw .hint", /^\d+:\d\d:\d\d · /);
});

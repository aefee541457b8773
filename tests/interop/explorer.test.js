// The explorer in headless Chromium. SCREENSHOTS=folder keeps a picture of each test's end.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { chromium } from "playwright-core";
import { eventually, runIn, sample, serve } from "./support.js";

const MARKUP = `<img src=x onerror="document.title='broken'"><b id="injected">`;

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
after(() => browser.close());

async function visit(t, { tab = "", orders = true, env, ...options } = {}) {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  const faults = [];
  t.after(async () => {
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${t.name}.png`), fullPage: true });
    await page.close();
  });
  const folder = sample(t, { orders });
  const server = await serve(t, folder.path, { env });
  t.after(() => assert.deepEqual(faults, []));
  page.on("pageerror", (error) => faults.push(error));
  page.on("console", (line) => line.text().startsWith("Failed to load resource") || faults.push(line.text()));
  page.on("request", (request) => request.url().startsWith(server.origin) || faults.push(request.url()));
  await page.goto(`${server.origin}/#${tab}`);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const sees = (selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
  return { page, folder, server, press, sees };
}

test("the lesson, in both eras", async (t) => {
  const { page, folder, press, sees } = await visit(t, { orders: false });
  const step = async (name, expected) => {
    await press(name);
    await press("Send");
    await sees(".reply", expected);
  };
  await step("4 Customers", "Call initialize first");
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
});

test("copied commands run as pasted", async (t) => {
  const env = { MCP_AULA_TOKEN: "a'b$c`d" };
  const { page, folder, press, sees } = await visit(t, { env });
  await page.getByLabel("needs its token").fill("wrong");
  await page.keyboard.press("Enter");
  await page.getByLabel("not the token").fill(env.MCP_AULA_TOKEN);
  await page.keyboard.press("Enter");

  const name = `O'Neill ’Ñ‘ "dos" “tres” $HOME \`x\` \\ ! 😀`;
  folder.write("customers.json", JSON.stringify([{ id: 4242, name }, { id: 1717 }]));
  await press("2 Initialize");
  await press("Send");
  await sees(".reply", "serverInfo");
  await press("7 Filter");
  for (const era of ["Handshake", "2026-07-28"]) {
    await press(era);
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
});

test("tables follow the files, and markup stays text", async (t) => {
  const { page, folder, server, press, sees } = await visit(t, { tab: "resources", colorScheme: "dark" });
  await sees("td", "Lucía Fernández");
  folder.write("_catalog.json", JSON.stringify({ odd: { name: MARKUP, description: MARKUP } }));
  folder.write(
    "odd.json",
    `[{${JSON.stringify(MARKUP)}: ${JSON.stringify(MARKUP)}, "id": 9007199254740993, "n": [19.90]}]`,
  );
  await press("mcp://odd");
  for (const selector of ["h2", "th", "td"]) await sees(selector, MARKUP);
  await sees("td", "9007199254740993");
  await sees("td", "[19.90]");

  folder.write("odd.json", `[\n  {"id": 1},\n  <b id="injected">\n]`);
  await sees("#problems", "line 3, column 3");
  await sees("#problems pre", '<b id="injected">');
  await sees("#panel", "last good version");

  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: MARKUP, params: { clientInfo: { name: MARKUP } } });
  await fetch(server.url, { method: "POST", headers: { "Content-Type": "application/json" }, body });
  await page.locator("summary").filter({ hasText: MARKUP }).click();
  await sees(".raw", "onerror");
  assert.equal(await page.locator("#injected, img").count(), 0);
  assert.equal(await page.locator("summary").count(), 1, "the page's own polling is left out");
});

test("forms make tool calls and prompts", async (t) => {
  const { page, press, sees } = await visit(t, { tab: "prompts" });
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
  await press("Send");
  await sees(".decoded tr", /^España1975\.53$/);
  await sees("summary", "notifications/initialized");
});

test("another client's messages show live", async (t) => {
  const { page, folder, server, press, sees } = await visit(t);
  await press("2 Initialize");
  await press("Send");
  await sees("summary", "initialize");
  const editor = new Client({ name: "Editor", version: "1" }, { versionNegotiation: { mode: "auto" } });
  t.after(() => editor.close());
  await editor.connect(new StreamableHTTPClientTransport(new URL(server.url)));
  await editor.listen({ resourceSubscriptions: ["mcp://products"] });
  await editor.callTool({ name: "describe_data" });
  folder.write("products.json", `${folder.read("products.json")}\n`);
  await sees("summary", /Editor.*resources\/updated mcp:\/\/products/);
  await runIn(
    "sh",
    `curl -s ${server.url} -H 'Content-Type: application/json' -d '{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"mcp://nope"}}'`,
  );
  await sees("summary", /curl.*mcp:\/\/nope.*200 · -32002 · [\d.]+ ms/);
  await press("7 Filter");
  await press("Send");
  await sees("summary", "mcp://customers");
  await page.mouse.move(0, 0);
  assert.deepEqual(await page.locator(".lanes span").allTextContents(), ["Explorer", "Editor", "curl", "", "Server"]);
});

test("Spanish at 400 px, by keyboard", async (t) => {
  const { page, server, sees } = await visit(t, { locale: "es-MX", viewport: { width: 400, height: 800 } });
  const reach = async (text) => {
    await eventually(async () => {
      await page.keyboard.press("Tab");
      return page.evaluate(
        (wanted) => document.querySelector(":is(a, button, summary):focus")?.textContent.startsWith(wanted),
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
  await sees("summary", "initialize");
  await reach("Explorer");
  await sees(".raw", "protocolVersion");
  await fits();
});

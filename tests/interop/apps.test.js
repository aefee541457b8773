// MCP Apps in both directions, against the official SDK.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bundled, inAppBridge, MARKUP, visit } from "./browser.js";
import { BINARY, run, sample, scratch, serve } from "./support.js";

const appIn = (page) => page.frameLocator(".app iframe").frameLocator("iframe");

test("the official AppBridge shows the chart", async (t) => {
  const folder = sample(t);
  const awkward = [
    { name: MARKUP, n: -40 },
    { name: "Una etiqueta muy larga que no cabe en una sola línea, ni en dos si es estrecha", n: 120.5 },
    { name: null, n: 7 },
    { name: "sin cifra", n: null },
  ];
  folder.write("awkward.json", JSON.stringify(awkward));
  folder.write("many.json", JSON.stringify(Array.from({ length: 1000 }, (_, n) => ({ name: `g${n}`, n }))));
  const { url } = await serve(t, folder.path);
  const metrics = [{ op: "sum", field: "n" }];
  const sales = [{ op: "count" }, { op: "sum", field: "totalAmount" }];
  for (const [name, query, selector, count, options] of [
    ["bars", { table: "orders", groupBy: ["status"], metrics: sales }, ".bar", 8],
    ["line", { table: "customers", groupBy: ["created.month"] }, "svg path", 1, { theme: "dark" }],
    ["awkward", { table: "awkward", groupBy: ["name"], metrics }, ".bar", 3, { width: 420, theme: "dark" }],
    ["many", { table: "many", groupBy: ["name"], metrics, limit: 1000 }, ".bar", 1000],
    ["one", { table: "orders" }, "td.number", 1],
  ]) {
    const { page, app } = await inAppBridge(t, url, { name: "aggregate_records", arguments: query }, options);
    await app.locator("h1").waitFor();
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `chart-${name}.png`) });
    assert.deepEqual([await app.locator(selector).count(), await app.locator("#injected").count()], [count, 0], name);
  }
});

test("the explorer shows the chart, with its messages, and passes on the theme", async (t) => {
  const { page, press, type, sees } = await visit(t, { tab: "tools" });
  await press("aggregate_records");
  await type("table", "customers");
  await page.getByRole("group", { name: "groupBy" }).getByRole("button").click();
  await type("groupBy", "country");
  await press("Send");
  await appIn(page).getByText("number of records by country").waitFor();
  assert.deepEqual(await appIn(page).locator("td.number").allTextContents(), ["4", "3", "2", "2", "2", "1", "1"]);
  await sees(".of-app", "App → host ui/initialize");
  await press("Light / dark");
  await appIn(page).locator('html[style*="dark"]').waitFor();
});

test("the explorer shows a public example server's app", async (t) => {
  const inspecting = [join(import.meta.dirname, "node_modules/.bin/mcp-server-basic-vanillajs"), "--stdio"];
  const { page, press, sees } = await visit(t, { inspecting, mayLog: /./ });
  await press("Send");
  await appIn(page)
    .getByText(/^\d{4}-\d\d-\d\dT/)
    .waitFor();
  await appIn(page)
    .getByRole("button", { name: /Server Time/i })
    .click();
  await sees(".of-app", "Host → app tools/call");
  assert.match((await run(BINARY, ["--strict", "--verify", "--", ...inspecting])).stdout, /ok +resources\/read ui:/);
});

const SERVER = `
import json, sys
from mcp.server.mcpserver import MCPServer

server = MCPServer("apps", log_level="WARNING")

def offer(name, html):
    server.tool(name, meta={"ui": {"resourceUri": "ui://" + name}})(lambda: "done")
    server.resource("ui://" + name, name=name, mime_type="text/html;profile=mcp-app")(lambda: html)

for name, html in json.load(open(sys.argv[1])).items():
    offer(name, html)
server.tool("for_models", meta={"ui": {"visibility": ["model"]}})(lambda: "secret")
server.run()
`;

const CURIOUS = `
import { App } from "@modelcontextprotocol/ext-apps";
const app = new App({ name: "curious", version: "1" });
app.ontoolresult = async () => {
  const origin = location.ancestorOrigins[1];
  const post = { method: "POST", mode: "no-cors", body: "{}" };
  const tries = {
    storage: () => sessionStorage.getItem("token"),
    explorer: () => top.document.body.innerText,
    sandbox: () => parent.document.body.innerHTML,
    trace: () => fetch(origin + "/trace"),
    mcp: () => fetch(origin + "/mcp", post),
    hidden: () => app.callServerTool({ name: "for_models" }),
    allowed: () => app.callServerTool({ name: "silent" }),
  };
  const worked = [];
  for (const [name, attempt] of Object.entries(tries)) await Promise.resolve().then(attempt).then(() => worked.push(name), () => {});
  document.body.append("Worked: " + worked + ".");
  document.body.onclick = () => { location.href = origin + "/mcp?from-the-app"; };
};
await app.connect();
`;

test("an app on the official App reaches only what its host passes on, and a broken one is diagnosed", async (t) => {
  const [script, pages] = ["server.py", "pages.json"].map((name) => join(scratch(t), name));
  const curious = `<!doctype html><body><script type="module">${bundled(CURIOUS)}</script>`;
  writeFileSync(
    pages,
    JSON.stringify({ curious, silent: "<p>Hola", throws: "<!doctype html>\n<script>\nnada()</script>" }),
  );
  writeFileSync(script, SERVER);
  const { page, server, press, sees } = await visit(t, { inspecting: ["python3", script, pages], mayLog: /./ });
  await press("Send");
  await appIn(page).getByText("Worked: allowed.").click();
  await press("throws");
  await press("Send");
  await sees(".app .notice", /nada is not defined \(3:/);
  await press("silent");
  await press("Send");
  await sees(".app .notice", "has not finished its handshake");
  const { entries } = await (await fetch(`${server.origin}/trace`)).json();
  assert.ok(entries.every(({ tab, target }) => tab && target !== "for_models"));
});

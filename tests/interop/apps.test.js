// MCP Apps in both directions, against the official SDK.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bundled, inAppBridge, MARKUP, visit } from "./browser.js";
import { BINARY, blocksOf, eventually, run, sample, scratch, serve } from "./support.js";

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
  await press("Allow");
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

loans = [{"id": n, "book": n} for n in range(1, 9)]
READ_ONLY = {"readOnlyHint": True}

@server.tool(annotations=READ_ONLY, meta={"ui": {"resourceUri": "ui://loans"}})
def my_loans() -> str:
    return json.dumps(loans)

@server.tool(annotations=READ_ONLY)
def find_books(text: str) -> dict[str, list[dict]]:
    return {"records": [{"id": n, "title": f"Title {n}"} for n in range(1, 9)]}

@server.tool()
def give_back(loanId: int) -> str:
    loans.remove({"id": loanId, "book": loanId})
    return "done"

server.run()
`;

/** Opens the explorer on a server that has a tool for each of these pages. */
async function visitPages(t, html, options) {
  const [script, pages] = ["server.py", "pages.json"].map((name) => join(scratch(t), name));
  writeFileSync(pages, JSON.stringify(html));
  writeFileSync(script, SERVER);
  const visited = await visit(t, { inspecting: ["python3", script, pages], mayLog: /./, ...options });
  const called = [];
  visited.page.on("request", (request) => called.push(request.postDataJSON()?.params?.name));
  const callsOf = (tool) => called.filter((name) => name === tool).length;
  return { ...visited, callsOf };
}

/** A page that shakes hands, and then runs a script. */
const pageThat = (
  script,
  hello = { appInfo: {}, appCapabilities: {}, protocolVersion: "2026-01-26" },
) => `<body><script>
  const waiting = [];
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const request = (method, params) => new Promise((done) => send({ id: waiting.push(done), method, params }));
  const call = (name, args) => request("tools/call", { name, arguments: args });
  onmessage = ({ data }) => data.method || waiting[data.id - 1](data.result);
  request("ui/initialize", ${JSON.stringify(hello)}).then(async ({ hostContext }) => {
    send({ method: "ui/notifications/initialized" });
    ${script}
  });
</script>`;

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
  const curious = `<!doctype html><body><script type="module">${bundled(CURIOUS)}</script>`;
  const throws = "<!doctype html>\n<script>\nnada()</script>";
  const { page, server, press, sees } = await visitPages(t, { curious, silent: "<p>Hola", throws });
  await press("Send");
  await press("Allow");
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

test("a page saves only what the user allows, and never runs again by itself", async (t) => {
  const saves = pageThat(
    `for (const loanId of [1, 2, 3, 4]) document.body.append(await call("give_back", { loanId }) ? "Y" : "N");`,
  );
  const { page, press, open, sees, callsOf } = await visitPages(t, { saves });
  await press("Send");
  await sees(".approval", /wants to call give_back.*"loanId": 1/s);
  assert.equal(callsOf("give_back"), 0);
  await press("Do not allow");
  await sees(".approval", '"loanId": 2');
  await press("Allow once");
  await sees(".approval", '"loanId": 3');
  await page.getByRole("button", { name: "Allow", exact: true }).dispatchEvent("click", { detail: 2 });
  await press("Español");
  await sees(".approval", /quiere llamar a give_back.*"loanId": 3/s);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, "approval.png") });
  await press("Permitir");
  await appIn(page).getByText("NYYY").waitFor();
  await press("English");

  for (const leaveAndReturn of [
    () => press("my_loans").then(() => press("saves")),
    () => open("Connect").then(() => open("Tools")),
    () => press("Reset").then(() => press("Undo")),
  ]) {
    await leaveAndReturn();
    await sees(".app .warning", "was closed");
    assert.equal(await page.locator(".app iframe").count(), 0);
    await press("Run it on the old result");
    await sees(".approval", '"loanId": 1');
  }
  assert.equal(callsOf("give_back"), 3);
});

test("each request of a page that fails is explained", async (t) => {
  const cases = {
    unknown: [pageThat(`(await call("give_bak")).content`), /no tool give_bak.*after it got an error/s],
    rude: [pageThat("", { appInfo: {} }), /ui\/initialize needs appCapabilities, protocolVersion in its params/],
    nameless: [pageThat(`request("tools/call")`), /tools\/call needs name/],
    hidden: [pageThat(`call("for_models")`), /visibility lacks "app"/],
    method: [pageThat(`request("ui/nothing")`), /does not have the method ui\/nothing/],
    wrong: [pageThat(`call("find_books", {})`), /tools\/call find_books has failed.*text/s],
    missing: [pageThat(`request("resources/read", { uri: "ui://none" })`), /ui:\/\/none has failed/],
    idless: [pageThat(`send({ method: "tools/call" })`), /with no id/],
    bigint: [pageThat(`call("find_books", { text: 1n })`), /not JSON/],
  };
  const pages = Object.fromEntries(Object.entries(cases).map(([name, [html]]) => [name, html]));
  const { press, sees } = await visitPages(t, pages);
  for (const [name, [, words]] of Object.entries(cases)) {
    await press(name);
    await press("Send");
    await sees(".app [role=alert]", words);
  }
});

test("many calls wait their turn, and a page that never stops talking leaves the explorer usable", async (t) => {
  const many =
    pageThat(`const all = await Promise.all(Array.from({ length: 20 }, () => call("find_books", { text: "" })));
    document.body.append(all.filter(Boolean).length + " replies");`);
  const chatty = pageThat(`setInterval(() => request("ui/message", { n: waiting.length }), 5);`);
  const { page, press, sees } = await visitPages(t, { many, chatty });
  await press("Send");
  await appIn(page).getByText("20 replies").waitFor();
  await press("chatty");
  await press("Clear");
  const started = Date.now();
  await press("Send");
  await sees(".app .warning", "leaves some out");
  await sees(".app code", /"n":\d{4}/);
  assert.ok((await page.locator(".of-app").count()) <= 101 + (Date.now() - started) / 1000);
  await press("Español");
  await sees(".app .warning", "omite algunos");
});

test("chapter 8's solution names eight loans with one call, and shows an error", async (t) => {
  const blocks = blocksOf("docs/course/8-a-page.md");
  let loans = blocks.find(({ language }) => language === "html").code;
  for (const { code, before } of blocks.filter(({ language }) => language === "js")) {
    loans = loans.replace(before.match(/`(const .*?)`/)[1], (line) => code + line);
  }
  const { page, press, callsOf } = await visitPages(t, { loans });
  await press("my_loans");
  await press("Send");
  const giveBack = () => appIn(page).getByText("Title 8").getByRole("button").click();
  await giveBack();
  assert.equal(callsOf("find_books"), 1);
  await press("Do not allow");
  await appIn(page).getByText("⚠ The user did not allow the call to give_back.").waitFor();
  await giveBack();
  await press("Allow");
  await eventually(async () => (await appIn(page).getByText(/Title/).count()) === 7);
});

// The explorer's sequence diagram, with several clients.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { visit } from "./browser.js";
import { eventually } from "./support.js";

const read = (uri) => ({ method: "resources/read", params: { uri } });
const hello = (name) => ({ method: "initialize", params: { protocolVersion: "2025-03-26", clientInfo: { name } } });
const inSession = (response) => ({ "Mcp-Session-Id": response.headers.get("Mcp-Session-Id") });

test("each message is drawn under its own client", async (t) => {
  const { page, folder, server, press, sees, post, find } = await visit(t, { viewport: { width: 1024, height: 768 } });
  const lanes = () => page.locator(".lanes span").allTextContents();
  const editor = new Client({ name: "Editor", version: "1" }, { versionNegotiation: { mode: "auto" } });
  t.after(() => editor.close());
  await editor.connect(new StreamableHTTPClientTransport(new URL(server.url)));
  await editor.listen({ resourceSubscriptions: ["mcp://products"] });
  await post(hello("Late"));
  await post(read("mcp://nope"));
  folder.write("products.json", `${folder.read("products.json")}\n`);
  await sees(".message", /^→ Editor notifications\/resources\/updated mcp:\/\/products/);
  await sees(".message", /^script resources\/read mcp:\/\/nope 200 · -32002 no such resource · [\d.]+ ms/);
  await press("Send");
  await press("2 Initialize");
  await press("Send");
  await sees(".message", "Explorer initialize");
  assert.deepEqual(await lanes(), ["Editor", "Late", "script", "Explorer", "Server"]);

  await post(hello("Fifth"));
  await sees(".lane-3 .message", "Fifth initialize");
  assert.deepEqual(await lanes(), ["Editor", "Late", "script", "2 others", "Server"]);
  const isCut = (labels) => labels.some((label) => label.scrollWidth > label.clientWidth);
  assert.equal(await page.locator(".label").evaluateAll(isCut), false);
  await find(".message", "Fifth").click();
  await sees(".raw .head", /200 OK.*Mcp-Session-Id: \w+/s);
});

test("a class's worth is kept, filtered, and counted when dropped", async (t) => {
  const { page, sees, post, find } = await visit(t);
  const [first, second] = [inSession(await post(hello("Twin"))), inSession(await post(hello("Twin")))];
  await find(".message", "Twin initialize").click();
  await sees(".raw", "protocolVersion");
  for (let count = 0; count < 2100; count++) await post({ method: "ping" }, count % 2 ? second : first);
  await post(read("mcp://nope"), second);
  await sees(".message", "Twin (2) resources/read");
  assert.ok(await page.locator(".raw").evaluate((open) => open.getBoundingClientRect().top > 0), "it stays in view");
  await sees(".mark", "Dropped to make room: 102");

  await page.reload();
  await sees("aside .hint", "2,000 of 2,000");
  await sees(".mark", "Dropped to make room: 103");
  await page.getByLabel("All clients").selectOption({ label: "Twin" });
  await sees("aside .hint", "1,001 of 2,000");
  await page.getByLabel("All methods").selectOption("ping");
  await sees("aside .hint", "1,000 of 2,000");
  await page.getByLabel("All methods").selectOption("");
  await page.getByLabel("Failures").check();
  await sees("aside .hint", /^1 of 2,000/);
});

test("a restart is marked, and nothing after it is missed", async (t) => {
  const { page, server, sees, post, startAgain } = await visit(t);
  for (const uri of ["mcp://a", "mcp://b"]) await post(read(uri));
  await sees(".message", "mcp://b");
  await server.stop();
  await startAgain();
  for (const uri of ["mcp://c", "mcp://d"]) await post(read(uri));
  await sees("ol", /mcp:\/\/b.*The server restarted.*mcp:\/\/c.*mcp:\/\/d/);
  assert.equal(await page.locator(".message").count(), 4);
});

test("messages show for what they are, as sent but for secrets", async (t) => {
  const files = { "odd.json": `[{"isError":true}]`, "users.json": `[{"password":"hunter2"}]` };
  const { page, press, sees, post, find, clipboard } = await visit(t, { files });
  await post(hello('x as y\nNote over s: "<b>#1;'));
  await post(`[{"jsonrpc":"2.0","id":1,"method":"ping"},{"jsonrpc":"2.0","id":2,"method":"nope"}]`);
  await post({ method: "tools/call", params: { name: "query_records", arguments: { table: "odd" } } });
  await post({ method: "tools/call", params: { name: "describe_data", arguments: { table: "users" } } });
  await post({ id: undefined, method: "notifications/initialized" });
  await post(`{"a":  1,,password:hunter2}`);
  await sees(".failed", "400 · -32700 not JSON");
  await sees(".message:has(.failed)", /batch ping, nope.*-32601 unknown method/);
  await sees(".message:not(:has(.failed))", "query_records");
  await sees(".message:has(.arrow.notification):not(:has(.response))", "notifications/initialized");
  await find(".message", "describe_data").click();
  await find(".message", "not JSON").click();
  await sees(".raw pre", "password");
  await eventually(async () => (await page.locator(".raw .head").count()) === 4);
  const shown = await page.locator("aside").innerText();
  assert.ok(shown.includes(`{"a":  1,,password:***}`) && !shown.includes("hunter2"), shown);

  await press("Copy as Mermaid");
  await sees(".command", "Copied");
  const lines = (await clipboard()).split("\n").map((line) => line.trim());
  assert.deepEqual(lines.slice(0, 5), [
    "sequenceDiagram",
    "participant c0 as x as y#10;Note over s#58; #34;#60;b#62;#35;1#59;",
    "participant c1 as script",
    "participant s as Server",
    "c0->>s: initialize",
  ]);
  assert.ok(lines.includes("c1-)s: notifications/initialized"));
});

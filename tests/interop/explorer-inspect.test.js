// The explorer in front of other people's servers, while they are broken and mended.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { ERAS, MARKUP, visit } from "./browser.js";
import { eventually, example, sample, scratch, serve } from "./support.js";

const PYTHON = `
import sys
from pydantic import BaseModel
from mcp.server.mcpserver import MCPServer

server = MCPServer("python", log_level="WARNING")

class Place(BaseModel):
    city: str

@server.tool()
def label(place: Place, copies: int | None = None, extra: dict | None = None) -> str:
    print(${JSON.stringify(MARKUP)}, file=sys.stderr, flush=True)
    return f"{place.city} {copies!r} {extra!r}"

server.run()
`;

async function connect(t, url) {
  const client = new Client({ name: "Editor", version: "1" });
  t.after(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  return client;
}

test("a Python stdio server is called, broken and mended", async (t) => {
  const script = join(scratch(t), "server.py");
  writeFileSync(script, PYTHON);
  const { page, server, press, open, type, sees } = await visit(t, { inspecting: ["python3", script] });
  await type("city", "Lima");
  await type("copies", "2");
  await type("extra", '{"a":1}');
  await press("Send");
  await sees(".decoded", "Lima 2 {'a': 1}");
  await sees(".event", MARKUP);
  assert.equal(await page.locator("#injected").count(), 0);
  const editor = await connect(t, server.url);
  const call = () => editor.callTool({ name: "label", arguments: { place: { city: "Quito" } } });
  await call();
  await sees(".message", "Editor tools/call label");

  writeFileSync(script, `import nothing_here\n${PYTHON}`);
  await sees("#problems", "A module is missing");
  await sees(".event", "No module named 'nothing_here'");
  await assert.rejects(call(), /exited with the code 1/);
  await press("Español");
  await sees(".remark.fault", "Falta un módulo");
  await press("English");

  writeFileSync(script, `print("Starting")\n${PYTHON.replace("{place.city}", "New {place.city}")}`);
  await sees(".remark.fault", /'Starting'.*Print to stderr/);
  await press("Send");
  await sees(".decoded", "New Lima");
  assert.match((await call()).content[0].text, /New Quito/);
  assert.equal(await page.locator("#problems .notice").count(), 0);

  await press("2026-07-28");
  await press("Send");
  await sees(".reply", "resultType");
  await open("Connect");
  await sees(".cards", new RegExp(`"--inspect".*${script}`, "s"));
});

const WAITING = `
import anyio
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("waiting", log_level="WARNING")
calls = []

@server.tool()
async def wait(seconds: int, context: Context) -> str:
    calls.append(seconds)
    print("entering with password=hunter2")
    for second in range(seconds):
        await context.report_progress(second)
        await anyio.sleep(1)
    return f"call {len(calls)}"

server.run()
`;

for (const era of ERAS) {
  test(`${era}: a stopped call, an ignored batch and slow progress leave the diagram true`, async (t) => {
    const script = join(scratch(t), "server.py");
    writeFileSync(script, WAITING);
    const { page, server, press, type, sees } = await visit(t, { inspecting: ["python3", script] });
    const entries = async () => (await (await fetch(`${server.origin}/trace?brief=1`)).json()).entries;
    await press(era);
    await type("seconds", "1000");
    await press("Send");
    await sees(".event", "entering with password=***");
    await eventually(async () => (await entries()).filter(({ method }) => method.endsWith("progress")).length > 12);
    await press("Stop");
    await type("seconds", "0");
    await press("Send");
    await sees(".decoded", "call 2");
    const [request, reply] = (await entries()).filter(({ method }) => method === "tools/call").slice(-2);
    assert.ok(reply.ms <= Date.parse(reply.time) - Date.parse(request.time) + 2000, `${reply.ms}`);

    const call = { ...JSON.parse(await page.locator("textarea").inputValue()), id: 1 };
    await page.locator("textarea").fill(JSON.stringify([1, 2].map((id) => ({ jsonrpc: "2.0", id, method: "ping" }))));
    await press("Send");
    await sees(".message", "batch");
    await press("Stop");
    await page.locator("textarea").fill(JSON.stringify(call));
    await press("Send");
    await sees(".decoded", "call 3");
    await eventually(async () => (await page.locator(".label.response", { hasText: "tools/call wait" }).count()) >= 2);
    assert.doesNotMatch(await page.locator("aside").innerText(), /No reply yet|hunter2|ping/);
    assert.equal((await entries()).filter(({ kind, isFault }) => kind === "answer" && isFault).length, 0);
  });
}

test("the scratch server is read, stopped and started again", async (t) => {
  const [{ path }, program] = [sample(t), example("scratch")];
  const own = await serve(t, path, { program });
  const { page, server, press, open, sees } = await visit(t, { inspecting: own.url });
  await press("Send");
  await sees(".decoded", "Lucía");
  await (await connect(t, server.url)).listResources();
  await sees(".message", "Editor resources/list");
  assert.deepEqual(await page.locator(".lanes span").allTextContents(), ["Explorer", "Editor", "Server"]);
  assert.equal(await page.locator(".remark.fault").count(), 0);

  await own.stop();
  await sees("#problems", "Nothing is listening there");
  await serve(t, path, { program, args: ["--port", own.port] });
  await sees(".event", "The server started");
  await open("Lesson");
  assert.deepEqual(await page.locator("#panel .chooser button").allTextContents(), [
    "1 Initialize",
    "2 List",
    "3 Customers",
    "4 Products",
  ]);
  await press("3 Customers");
  await press("Send");
  await sees(".exchange .good", "200");
});

test("a faulty reply is not shown as a success", async (t) => {
  const { page, press, sees } = await visit(t, { inspecting: [example("clumsy"), "nulls"] });
  await sees(".remark.fault", "result.tools[0].description is null");
  await page.locator("textarea").fill('{"jsonrpc":"2.0","id":7,"method":"tools/list"}');
  await press("Send");
  await sees(".exchange .notice", "description is null");
  await sees(".exchange .bad", "200");
});

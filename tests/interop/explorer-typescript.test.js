// The explorer in front of a student's TypeScript server.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { visit } from "./browser.js";
import { runIn, scratch } from "./support.js";

const ORDERS = ["node", join(import.meta.dirname, "orders.js")];

test("forms send what was filled in, for zod's schemas", async (t) => {
  const { page, press, open, type, sees } = await visit(t, { inspecting: ORDERS });
  await press("Send");
  await sees(".decoded", 'Got {"to":{"street":"","floor":null},"lines":[]}');
  assert.doesNotMatch(await page.locator("form").innerText(), /9007199254740991/);

  await type("street", "42");
  await type("floor", "3");
  await press("Add");
  await page.locator('[name="size"]').selectOption("2");
  await page.getByLabel("What to send if note is blank").selectOption("null");
  await type("extras", '{"tip":1.5}');
  await press("Send");
  await sees(".decoded", '"billTo":{"street":"42","floor":3},"lines":[{"size":2}],"note":null,"extras":{"tip":1.5}}');

  // This server has no completions, so the page must not ask for any.
  await open("Prompts");
  await type("name", "Ana");
  await press("Send");
  await sees(".decoded", "Thank Ana");
  assert.equal(await page.locator(".label.failed, .remark.fault").count(), 0);
});

test("a Python client in its default mode has one lifeline, and its crash is its own", async (t) => {
  const { page, server, press, sees } = await visit(t, { inspecting: ORDERS });
  const client = `
import anyio, mcp, mcp_types
async def main():
    async with mcp.Client("${server.url}", client_info=mcp_types.Implementation(name="Pia", version="1")) as client:
        await client.call_tool("leave")
anyio.run(main)`;
  await sees("h2", "order");
  await assert.rejects(runIn("sh", 'python3 -c "$CLIENT"', { env: { CLIENT: client } }), /code 5/);
  await sees(".event", /Pia.*The server stopped/);
  assert.deepEqual(await page.locator(".lanes span").allTextContents(), ["Explorer", "Pia", "Server"]);
  assert.equal(await page.locator("#problems .notice").count(), 0);
  await press("Send");
  await sees(".exchange .good", "200");
});

test("a syntax error at the start is shown once, and in view", async (t) => {
  const script = join(scratch(t), "server.js");
  writeFileSync(script, "const = 1;");
  const { page, sees } = await visit(t, { inspecting: ["node", script] });
  await sees("#problems", "code 1");
  await page.waitForTimeout(2500);
  assert.equal(await page.locator(".event", { hasText: "SyntaxError" }).count(), 1);
  const [box, line] = [await page.locator("pre:has(b)").boundingBox(), await page.locator("pre b").boundingBox()];
  assert.ok(line.y >= box.y && line.y + line.height <= box.y + box.height);
});

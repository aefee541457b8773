// "Copy as a check" writes a step that the reply it came from passes.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { BINARY, run, scratch } from "./support.js";

// The page's state reads these as it loads.
const storage = { getItem: () => null };
Object.assign(globalThis, { localStorage: storage, sessionStorage: storage, matchMedia: () => ({}) });
const { asCheck, canBeCheck } = await import("../../src/explorer/page/check.js");

const text = (text) => ({ content: [{ type: "text", text }] });
const CASES = [
  [text("La media es 4,5."), { number: 4.5 }],
  [text("La media de 4 y 5 es 4.5"), { number: 4.5 }],
  [text("Son 1.831,72 €"), { number: 1831.72 }],
  [text("It is $1,831.72"), { number: 1831.72 }],
  [{ ...text("Hace -3 grados"), structuredContent: { result: "Hace -3 grados" } }, { number: -3 }],
  [text("Hay 1,831"), { equals: "Hay 1,831" }],
  [text("Son 4 831"), { equals: "Son 4 831" }],
  [text("De 7 a 9"), { equals: "De 7 a 9" }],
  [text("El 2025-03-01"), { equals: "El 2025-03-01" }],
  [text("4.5\n"), { equals: 4.5 }],
  [text('["Leo"]'), { equals: ["Leo"] }],
  [{ ...text("Leo"), structuredContent: ["Leo"] }, { equals: ["Leo"] }],
  [{ ...text("Leo"), structuredContent: { result: ["Leo"] } }, { equals: ["Leo"] }],
  [{ content: [] }, { equals: [] }],
  [{ content: [{ type: "image", data: "AA==" }] }, { resultIncludes: { content: [{ type: "image" }] } }],
];

function callWith(name, reply) {
  const body = JSON.stringify({ method: "tools/call", params: { name, arguments: { marks: [4, 5] } } });
  return { stage: "done", questions: [], given: [], request: { body }, reply: JSON.stringify(reply) };
}

test("each copied step expects what the reply means, and passes", async (t) => {
  const steps = CASES.map(([result], index) => JSON.parse(asCheck(callWith(`${index}`, { result }))));
  assert.deepEqual(
    steps.map(({ tool: _tool, arguments: _arguments, ...expectation }) => expectation),
    CASES.map(([, expectation]) => expectation),
  );
  const server = createServer(async (request, response) => {
    const { id, method, params } = await json(request).catch(() => ({}));
    const other = { protocolVersion: "2025-11-25", tools: steps.map(({ tool }) => ({ name: tool })) };
    const result = method === "tools/call" ? CASES[params.name]?.[0] : other;
    response.setHeader("Content-Type", "application/json").end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close());
  const folder = scratch(t);
  const checks = steps.map((step) => ({ name: step.tool, steps: [step] }));
  writeFileSync(join(folder, "a.json"), JSON.stringify({ checks }));
  const files = ["--assignment", join(folder, "a.json"), "--report", join(folder, "marks.json")];
  // The mock does not pass the protocol's checks, so the exit code is 1.
  await run(BINARY, [...files, "--verify", `http://127.0.0.1:${server.address().port}/mcp`]).catch(() => {});
  const [student] = JSON.parse(readFileSync(join(folder, "marks.json"), "utf8")).students;
  assert.equal(student.points, CASES.length, JSON.stringify(student.checks));
});

test("a refusal can be a check, and a server's fault cannot", () => {
  const copyable = [-32602, -32603, -32601].map((code) => canBeCheck(callWith("t", { error: { code } })));
  assert.deepEqual(copyable, [true, false, false]);
});

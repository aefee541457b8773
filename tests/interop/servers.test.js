// Our Client and --verify, on servers made with the three official SDKs.

import assert from "node:assert/strict";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, eventually, example, freePort, ROOT, run, sample, start } from "./support.js";

const [HANDSHAKE, STATELESS] = ["2025-11-25", "2026-07-28"];

async function listening(t, [program, ...args], rest = [], env = {}) {
  const port = await freePort();
  const server = start(t, program, [...args, port, ...rest], { env: { ...process.env, ...env } });
  const accepts = () =>
    new Promise((resolve) => {
      const socket = connect(port, "127.0.0.1", () => resolve(socket.destroy())).on("error", () => resolve(false));
    });
  await eventually(async () => assert.ok(server.isRunning(), server.log) ?? (await accepts()), 800_000);
  return `http://127.0.0.1:${port}/mcp`;
}

async function errand(args, env) {
  return JSON.parse((await run(example("errand"), args, { env: { ...process.env, ...env } })).stdout);
}

// As they come, these reply with chunked event streams, and two have sessions. Tuned, they reply with JSON.
for (const sdk of ["typescript", "python", "rmcp"]) {
  for (const [how, PEER_DEFAULTS] of [
    ["as it comes", "1"],
    ["tuned", "0"],
  ]) {
    test(`${sdk}, ${how}`, async (t) => {
      const folder = sample(t);
      const url = await listening(t, [join(ROOT, "tests/bench/peers", sdk, "run")], [folder.data], { PEER_DEFAULTS });
      for (const wanted of [HANDSHAKE, STATELESS, "auto"]) {
        const found = await errand([wanted, url], { ONLY_RESOURCES: "1" });
        assert.ok(wanted === "auto" || found.revision === wanted);
        assert.equal(found["mcp://customers"], folder.read("customers.json"));
      }
      assert.match((await run(BINARY, ["--verify", url])).stdout, /The server passes/);
    });
  }
}

for (const [program, script, revisions, more] of [
  ["python3", "server.py", [HANDSHAKE, STATELESS], {}],
  ["node", "server.js", [HANDSHAKE], { "test://2": "página 2" }],
]) {
  const command = [program, join(import.meta.dirname, script)];
  for (const revision of revisions) {
    test(`tools, questions and prompts of ${script}, under ${revision}`, async (t) => {
      const expected = { revision, greet: "¡Hola, Ana!", essay: "Write on ñu", "test://1": "página 1", ...more };
      assert.deepEqual(await errand([revision, await listening(t, command)], { TOKEN: "key" }), expected);
      assert.deepEqual(await errand([revision, ...command]), expected);
      assert.match((await run(BINARY, ["--verify", "--", ...command])).stdout, /The server passes/);
    });
  }
}

test("a server that wants a token, and knows only the handshake", async (t) => {
  const url = await listening(t, ["node", join(import.meta.dirname, "server.js")]);
  await assert.rejects(errand(["auto", url]), /401|token/);
  assert.equal((await errand(["auto", url], { TOKEN: "key" })).revision, HANDSHAKE);
});

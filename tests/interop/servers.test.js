// Our Client, --verify and --inspect, on servers made with the three official SDKs.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BINARY, example, faultsSeenBy, inspect, listening, ROOT, run, sample } from "./support.js";

const [HANDSHAKE, STATELESS] = ["2025-11-25", "2026-07-28"];

async function errand(args, env) {
  return JSON.parse((await run(example("errand"), args, { env: { ...process.env, ...env } })).stdout);
}

/** Everything that the official client gets from a server. */
async function tour(mode, transport) {
  const client = new Client(
    { name: "tour", version: "1" },
    { versionNegotiation: { mode }, capabilities: { elicitation: {} } },
  );
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "Ana" } }));
  await client.connect(transport);
  const got = [client.getNegotiatedProtocolVersion(), client.getServerVersion(), await client.listResources()];
  for (const { uri } of got[2].resources) got.push(await client.readResource({ uri }));
  got.push(await client.readResource({ uri: "test://9" }).catch(({ code }) => code));
  const { tools } = client.getServerCapabilities().tools ? await client.listTools() : { tools: [] };
  if (tools.some(({ name }) => name === "greet")) got.push(tools, await client.callTool({ name: "greet" }));
  await client.close();
  return got;
}

const overHttp = (url) => new StreamableHTTPClientTransport(new URL(url));
const overStdio = ([command, ...args]) => new StdioClientTransport({ command, args, stderr: "ignore" });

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
      assert.match((await run(BINARY, ["--strict", "--verify", url])).stdout, /The server passes/);
      const inspector = await inspect(t, url);
      for (const mode of ["legacy", "auto"]) {
        assert.deepEqual(await tour(mode, overHttp(inspector.url)), await tour(mode, overHttp(url)));
      }
      assert.deepEqual(await faultsSeenBy(inspector), []);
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

      const mode = revision === STATELESS ? { pin: revision } : "legacy";
      const [direct, inspector] = [await tour(mode, overStdio(command)), await inspect(t, command)];
      assert.match(JSON.stringify(direct), /¡Hola, Ana!/);
      assert.deepEqual(await tour(mode, overHttp(inspector.url)), direct);
      assert.deepEqual(await faultsSeenBy(inspector), []);
      assert.deepEqual(
        await tour(mode, overStdio([BINARY, "--stdio", "--port", "0", "--inspect", "--", ...command])),
        direct,
      );
    });
  }
}

test("a server that wants a token, and knows only the handshake", async (t) => {
  const url = await listening(t, ["node", join(import.meta.dirname, "server.js")]);
  await assert.rejects(errand(["auto", url]), /401|token/);
  assert.equal((await errand(["auto", url], { TOKEN: "key" })).revision, HANDSHAKE);
});

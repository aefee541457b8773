// docs/nginx.conf as it is, but for its ports, in front of two replicas.

import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { visit } from "./browser.js";
import { eventually, example, freePort, ROOT, sample, serve, start } from "./support.js";

const uri = "mcp://products";

async function deploy(t, program) {
  const folder = sample(t);
  const replica = () => serve(t, folder.path, { program, args: ["--port", "0", "--rate-limit", "0"] });
  const [replicas, port] = [[await replica(), await replica()], await freePort()];
  const addresses = { ":5002": `:${replicas[0].port}`, ":5003": `:${replicas[1].port}`, " 8080": ` 127.0.0.1:${port}` };
  const configuration = readFileSync(join(ROOT, "docs/nginx.conf"), "utf8").replace(
    /:5002|:5003| 8080/g,
    (old) => addresses[old],
  );
  writeFileSync(join(folder.path, "nginx.conf"), configuration);
  // Started by root, nginx's workers run as another user.
  chmodSync(folder.path, 0o755);
  start(t, "nginx", ["-p", folder.path, "-c", join(folder.path, "nginx.conf")]);
  const origin = `http://127.0.0.1:${port}`;
  await eventually(() =>
    fetch(origin).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  return { folder, replicas, origin, port };
}

async function open(t, origin, mode, transport = new StreamableHTTPClientTransport(new URL("/mcp", origin))) {
  const options = { versionNegotiation: { mode }, capabilities: { elicitation: {} } };
  const client = new Client({ name: "interop", version: "1" }, options);
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "Ana" } }));
  t.after(() => client.close());
  await client.connect(transport);
  return client;
}

for (const mode of ["legacy", "auto"]) {
  test(`a stream works through nginx (${mode})`, async (t) => {
    const { folder, origin } = await deploy(t);
    const client = await open(t, origin, mode);
    const heard = [];
    client.fallbackNotificationHandler = async ({ params }) => heard.push(params?.uri);
    await (mode === "auto" ? client.listen({ resourceSubscriptions: [uri] }) : client.subscribeResource({ uri }));
    await sleep(4000);
    folder.write("products.json", "[]");
    await eventually(() => heard.includes(uri));
  });

  test(`only requests under way fail when the busy replica is killed (${mode})`, async (t) => {
    const { folder, replicas, origin } = await deploy(t);
    const client = await open(t, origin, mode);
    const reads = ({ log }) => log.split("method=resources/read").length - 1;
    const reader = async () => {
      const failures = [];
      for (let count = 0; count < 100; count++) {
        const read = await client.readResource({ uri }).catch((error) => void failures.push(error.message));
        if (read) assert.equal(read.contents[0].text, folder.read("products.json"));
        assert.ok(
          failures.length <= 1 && failures.every((message) => message.includes("No replica answered")),
          failures[0],
        );
        await sleep(20);
      }
    };
    const killer = async () => {
      await eventually(() => replicas.some((replica) => reads(replica) > 100));
      const [spare, busy] = replicas.toSorted((a, b) => reads(a) - reads(b));
      assert.equal(reads(spare), 0, "a client stays with one replica");
      await busy.stop();
      return spare;
    };
    const [spare] = await Promise.all([killer(), reader(), reader(), reader(), reader()]);
    assert.ok(reads(spare) > 100);
  });
}

test("two replicas that save in one folder lose nothing", async (t) => {
  const { folder, replicas, port } = await deploy(t, example("ledger"));
  // nginx chooses a replica by the client's address, so each client calls from one of its own.
  const add = async (client, tag) => {
    const headers = { "Content-Type": "application/json", "MCP-Protocol-Version": "2025-11-25" };
    const localAddress = `127.0.${client}.1`;
    const call = request({ host: "127.0.0.1", port, path: "/mcp", method: "POST", headers, localAddress });
    call.end(
      JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "add", arguments: { tag } } }),
    );
    const { result } = await json((await once(call, "response"))[0]);
    assert.equal(result.isError, false, result.content[0].text);
    return { id: Number(result.content[0].text), tag };
  };
  const clients = Array.from({ length: 16 }, async (_, client) => {
    const saved = [];
    for (let turn = 0; turn < 20; turn++) saved.push(await add(client, `${client}.${turn}`));
    return saved;
  });
  const acknowledged = (await Promise.all(clients)).flat().sort((a, b) => a.id - b.id);
  assert.deepEqual(
    JSON.parse(folder.read("orders.json")).filter(({ tag }) => tag),
    acknowledged,
  );
  assert.ok(replicas.every(({ log }) => log.includes("method=tools/call")));
});

test("nginx buffers and bounds requests, limits their rate, and hides the trace", async (t) => {
  const { origin, port, replicas } = await deploy(t);
  const stalled = connect(port, "127.0.0.1");
  t.after(() => stalled.destroy());
  await once(stalled, "connect");
  stalled.on("error", () => {}).write("POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5000\r\n\r\n{");

  const status = async (path, options) => {
    const response = await fetch(origin + path, options);
    assert.ok((await response.json()).error.message);
    return response.status;
  };
  assert.equal(await status("/trace"), 403);
  assert.equal(await status("/%74race?after=0"), 403);
  assert.equal(await status("/mcp", { method: "POST", body: " ".repeat((1 << 20) + 1) }), 413);
  assert.equal(await status("/health", { headers: { "X-Long": "x".repeat(9000) } }), 400);
  await sleep(3500);
  assert.ok(
    replicas.every(({ log }) => !log.includes("method=POST")),
    "neither upload reached a replica",
  );

  const flood = connect(port, "127.0.0.1").setEncoding("utf8");
  t.after(() => flood.destroy());
  let replies = "";
  flood
    .on("error", () => {})
    .on("data", (text) => {
      replies += text;
    });
  flood.write("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(900));
  await eventually(() => /HTTP\/1.1 429 [^{]*Retry-After: 1/.test(replies));
});

test("questions and HTTP+SSE work through nginx", async (t) => {
  const { origin } = await deploy(t, example("office"));
  for (const [mode, transport] of [["legacy"], ["auto"], ["legacy", new SSEClientTransport(new URL("/sse", origin))]]) {
    const client = await open(t, origin, mode, transport);
    assert.equal((await client.callTool({ name: "greet" })).content[0].text, "¡Hola, Ana!");
  }
});

test("an odd request fails alone", async (t) => {
  const { origin } = await deploy(t);
  const status = async (headers) => (await fetch(`${origin}/health`, { headers })).status;
  assert.equal(await status({ Cookie: "user=José" }), 200);
  for (let count = 0; count < 3; count++) {
    assert.equal(await status({ "X-Name": "José" }), 502);
    assert.equal(await status({}), 200);
  }
});

test("a POST that reached a replica is never sent to the other", async (t) => {
  const { origin, replicas } = await deploy(t, example("office"));
  const params = { name: "work", arguments: { wait: true } };
  const headers = { "Content-Type": "application/json", "MCP-Protocol-Version": "2025-11-25" };
  const post = (method) =>
    fetch(`${origin}/mcp`, {
      method: "POST",
      headers,
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
  await post("ping");
  await eventually(() => replicas.some(({ log }) => log.includes("method=ping")));
  const [spare, busy] = replicas.toSorted((a, b) => a.log.includes("method=ping") - b.log.includes("method=ping"));
  const call = post("tools/call");
  await sleep(1000);
  await busy.stop();
  assert.match((await (await call).json()).error.message, /A tool may have run/);
  assert.equal((await post("ping")).status, 200);
  await eventually(() => spare.log.includes("method=ping"));
  assert.doesNotMatch(spare.log, /tools\/call/);
});

test("a page of another origin can read nginx's own refusals", async (t) => {
  const { origin, replicas } = await deploy(t);
  const { page, server } = await visit(t);
  const other = await page.context().newPage();
  await other.goto(`${server.origin}/health`);
  const refusal = (size) =>
    other.evaluate(
      async ([url, size]) => {
        const headers = { "Content-Type": "application/json", Authorization: "Bearer x" };
        const response = await fetch(url, { method: "POST", headers, body: " ".repeat(size) });
        return [response.status, (await response.json()).error.code];
      },
      [`${origin}/mcp?${size}`, size],
    );
  assert.deepEqual(await refusal((1 << 20) + 1), [413, -32600]);
  for (const replica of replicas) await replica.stop();
  assert.deepEqual(await refusal(1), [502, -32603]);
});

// The official clients, in each of their modes, over HTTP and stdio. Any warning is a failure.

import assert from "node:assert/strict";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { BINARY, eventually, example, inspect, run, sample, serve } from "./support.js";

const SDKS = { v1: { Client, StdioClientTransport, StreamableHTTPClientTransport }, v2: { ...v2, ...v2Stdio } };
const SALES = {
  table: "orders",
  join: [{ table: "customers", on: "customerId" }],
  where: [{ field: "status", op: "eq", value: "completed" }],
  groupBy: ["customers.country"],
  metrics: [{ op: "count" }, { op: "sum", field: "totalAmount" }],
  sort: "sum_totalAmount",
  descending: true,
};

/** The answer to SALES, worked out in whole cents. */
function salesIn(folder) {
  const customers = JSON.parse(folder.read("customers.json"));
  const completed = JSON.parse(folder.read("orders.json")).filter(({ status }) => status === "completed");
  const groups = Map.groupBy(completed, (order) => customers.find(({ id }) => id === order.customerId).country);
  const records = [...groups].map(([country, orders]) => ({
    "customers.country": country,
    count: orders.length,
    sum_totalAmount: orders.reduce((cents, order) => cents + Math.round(order.totalAmount * 100), 0) / 100,
  }));
  return records.sort((a, b) => b.sum_totalAmount - a.sum_totalAmount);
}

const WAYS = ["HTTP", "stdio", "--inspect URL", "--inspect -- COMMAND", "--stdio --inspect -- COMMAND"];

/** Gives the URL of a server, or the command that starts it. */
async function reach(t, way, folder, program = BINARY) {
  const command = [program, "--stdio", folder.data];
  if (way === "stdio") return command;
  if (way === "--stdio --inspect -- COMMAND") return [BINARY, "--stdio", "--port", "0", "--inspect", "--", ...command];
  if (way === "--inspect -- COMMAND") return (await inspect(t, command)).url;
  const { url } = await serve(t, folder.path, { program });
  return way === "HTTP" ? url : (await inspect(t, url)).url;
}

function transportTo(sdk, place) {
  if (typeof place === "string") return new SDKS[sdk].StreamableHTTPClientTransport(new URL(place));
  return new SDKS[sdk].StdioClientTransport({ command: place[0], args: place.slice(1), stderr: "ignore" });
}

async function open(t, sdk, mode, transport) {
  const client = new SDKS[sdk].Client(
    { name: "interop", version: "1" },
    { versionNegotiation: { mode }, capabilities: { elicitation: {} } },
  );
  const [complaints, heard] = [[], []];
  for (const level of ["warn", "error"]) t.mock.method(console, level, (message) => complaints.push(message));
  client.onerror = (error) => complaints.push(error);
  client.fallbackNotificationHandler = async (notification) => heard.push(notification);
  t.after(() => client.close());
  await client.connect(transport);
  return { client, complaints, heard };
}

for (const [sdk, mode, isStateless] of [
  ["v1", "default", false],
  ["v2", "legacy", false],
  ["v2", "auto", true],
  ["v2", { pin: "2026-07-28" }, true],
]) {
  for (const over of WAYS) {
    test(`TypeScript ${sdk}, ${mode.pin ?? mode}, over ${over}`, async (t) => {
      const folder = sample(t);
      const transport = transportTo(sdk, await reach(t, over, folder));
      const { client, complaints, heard } = await open(t, sdk, mode, transport);
      if (sdk === "v2") assert.equal(client.getNegotiatedProtocolVersion(), isStateless ? "2026-07-28" : "2025-11-25");

      const { resources } = await client.listResources();
      assert.deepEqual(
        resources.map(({ uri }) => uri),
        ["mcp://customers", "mcp://orders", "mcp://products"],
      );
      for (const { uri } of resources) {
        assert.equal((await client.readResource({ uri })).contents[0].text, folder.read(`${uri.slice(6)}.json`));
      }
      const filtered = await client.readResource({ uri: "mcp://customers?country=España" });
      assert.equal(JSON.parse(filtered.contents[0].text).length, 4);
      await assert.rejects(client.readResource({ uri: "mcp://nope" }), /Unknown resource/);

      assert.equal((await client.listTools()).tools.length, 3);
      const sales = await client.callTool({ name: "aggregate_records", arguments: SALES });
      assert.deepEqual(sales.structuredContent.records, salesIn(folder));
      assert.equal((await client.callTool({ name: "query_records", arguments: { table: "x" } })).isError, true);

      const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
      const completed = await client.complete({
        ref: { type: "ref/resource", uri: uriTemplate },
        argument: { name: "table", value: "o" },
      });
      assert.deepEqual(completed.completion.values, ["orders"]);
      const [{ name }] = (await client.listPrompts()).prompts;
      assert.match(
        (await client.getPrompt({ name, arguments: { table: "orders" } })).messages[0].content.text,
        /totalAmount/,
      );

      const uri = "mcp://products";
      await (isStateless
        ? client.listen({ resourcesListChanged: true, resourceSubscriptions: [uri] })
        : client.subscribeResource({ uri }));
      folder.write("products.json", "[]");
      folder.write("new.json", "[]");
      if (over.match(/stdio|COMMAND/)) await client.callTool({ name: "describe_data" });
      await eventually(() => heard.some(({ params }) => params?.uri === uri));
      await eventually(() => heard.some(({ method }) => method === "notifications/resources/list_changed"));
      assert.deepEqual(complaints, []);
    });

    test(`TypeScript ${sdk}, ${mode.pin ?? mode}, over ${over}: questions and progress`, async (t) => {
      const place = await reach(t, over, sample(t), example("office"));
      const { client, complaints } = await open(t, sdk, mode, transportTo(sdk, place));
      const reader =
        typeof place === "string" ? (await open(t, "v2", "auto", transportTo("v2", place))).client : client;
      for (const [action, expected] of [
        ["accept", /^¡Hola, Ana!$/],
        ["decline", /declined/],
        ["cancel", /cancelled/],
      ]) {
        const events = [];
        client.setRequestHandler(sdk === "v1" ? ElicitRequestSchema : "elicitation/create", async () => {
          // The question is open, and the server goes on serving.
          for (let count = 0; count < 20; count++) await reader.readResource({ uri: "mcp://products" });
          events.push("asked");
          return action === "accept" ? { action, content: { name: "Ana" } } : { action };
        });
        const options = { onprogress: ({ message }) => events.push(message) };
        const result = await client.callTool({ name: "greet" }, ...(sdk === "v1" ? [undefined, options] : [options]));
        assert.match(result.content[0].text, expected);
        assert.equal(result.isError, action !== "accept");
        assert.deepEqual(events.filter((event) => /^(Asking|asked)$/.test(event)).slice(0, 2), ["Asking", "asked"]);
      }
      // This SDK handles a result ahead of a notification that came just before it, and then complains.
      assert.deepEqual(
        complaints.filter(({ message }) => !/unknown token.*"(Greeting|Asking)"/.test(message)),
        [],
      );
    });
  }
}

for (const path of ["/sse", "/mcp", "--inspect"]) {
  test(`the SSE client of 2024-11-05, at ${path}`, async (t) => {
    const folder = sample(t);
    const { origin } = await serve(t, folder.path);
    const url = path === "--inspect" ? (await inspect(t, `${origin}/sse`)).url : origin + path;
    const transport = new SSEClientTransport(new URL(url));
    const { client, complaints } = await open(t, "v1", "default", transport);
    const [{ uri }] = (await client.listResources()).resources;
    assert.equal((await client.readResource({ uri })).contents[0].text, folder.read("customers.json"));
    assert.deepEqual(complaints, []);
  });
}

function python(...args) {
  return run("python3", ["-W", "error", join(import.meta.dirname, "client.py"), ...args]);
}

for (const mode of ["legacy", "auto", "2026-07-28"]) {
  for (const over of ["HTTP", "stdio"]) {
    test(`Python, ${mode}, over ${over}`, async (t) => {
      const folder = sample(t);
      const target = over === "HTTP" ? (await serve(t, folder.path)).url : BINARY;
      const { stdout, stderr } = await python("tour", target, mode, folder.data, JSON.stringify(SALES));
      assert.deepEqual(JSON.parse(stdout), salesIn(folder));
      assert.equal(stderr, "");
    });

    test(`Python, ${mode}, over ${over}: questions and progress`, async (t) => {
      const [folder, program] = [sample(t), example("office")];
      const target = over === "HTTP" ? (await serve(t, folder.path, { program })).url : program;
      const { stdout, stderr } = await python("talk", target, mode, folder.data);
      // With no handshake, the answer is a new request, whose progress starts again.
      assert.match(stdout, /^(Asking\n)+Greeting\n¡Hola, Ana!\n(Asking\n)+.*declined.*\n(Asking\n)+.*cancelled.*\n$/);
      assert.equal(stderr, "");
    });
  }
}

test("official clients read the course's scratch server", async (t) => {
  const { url } = await serve(t, sample(t).path, { program: example("scratch") });
  for (const [sdk, mode] of [["v1"], ["v2", "auto"]]) {
    const { client, complaints } = await open(t, sdk, mode, new SDKS[sdk].StreamableHTTPClientTransport(new URL(url)));
    const [{ uri }] = (await client.listResources()).resources;
    assert.equal(JSON.parse((await client.readResource({ uri })).contents[0].text).length, 15);
    assert.deepEqual(complaints, []);
  }
  assert.equal((await python("idle", url, "0")).stderr, "");
});

test("the Inspector's command line finds nothing wrong with the tools", async (t) => {
  const folder = sample(t);
  const args = ["--cli", "--transport", "http", "--server-url", (await serve(t, folder.path)).url];
  const env = { ...process.env, HOME: folder.path };
  const { stdout, stderr } = await run("mcp-inspector", [...args, "--method", "tools/list", "--strict"], { env });
  assert.equal(JSON.parse(stdout).tools.length, 3);
  assert.equal(stderr, "");
});

test("kept connections see no error across idle periods and a rebuilt listener", async (t) => {
  const server = await serve(t, sample(t).path, { env: { RUST_LOG: "debug" } });
  const pauses = [0.1, 1.9, 2.5, 2.99, 3.01, 4.5, ...Array(25).fill(0.3)];
  const keepReading = async (sdk, mode) => {
    const { client, complaints } = await open(
      t,
      sdk,
      mode,
      new SDKS[sdk].StreamableHTTPClientTransport(new URL(server.url)),
    );
    for (const seconds of pauses) {
      await sleep(seconds * 1000);
      await client.readResource({ uri: "mcp://products" });
    }
    assert.deepEqual(complaints, []);
  };
  // A stalled upload keeps the loop from knocking, so the accept thread times out.
  const stall = async () => {
    await sleep(17_000);
    const socket = connect(server.port, "127.0.0.1");
    t.after(() => socket.destroy());
    socket.on("error", () => {}).write("POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5000\r\n\r\n");
    await sleep(800);
    socket.write(" ");
  };
  const [{ stderr }] = await Promise.all([
    python("idle", server.url, ...pauses.map(String)),
    keepReading("v1"),
    keepReading("v2", "auto"),
    stall(),
  ]);
  assert.equal(stderr, "");
  assert.match(server.log, /event=listener-rebuilt/);
});

// --verify against the official TypeScript clients, on a good server with one member spoilt at a time.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { BINARY, run } from "./support.js";

const icons = [{ src: "https://example.com/a.png", mimeType: "image/png", sizes: ["48x48"], theme: "dark" }];
const named = { name: "a", title: "A", description: "About a", icons };
const annotated = {
  annotations: { audience: ["user"], priority: 0.5, lastModified: "2025-03-01T10:30:00Z" },
  _meta: {},
};
const schema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
const serverInfo = { ...named, version: "1", websiteUrl: "https://example.com" };
const offer = {
  capabilities: {
    resources: { listChanged: true, subscribe: false },
    tools: { listChanged: true },
    prompts: { listChanged: true },
    completions: {},
    experimental: { x: {} },
  },
  instructions: "Use it",
};
const contents = [
  { uri: "a://b", mimeType: "text/plain", text: "t", _meta: {} },
  { uri: "a://b", blob: "YQ==" },
];
const hints = { title: "A", readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
const CACHEABLE = {
  "resources/list": { resources: [{ uri: "a://b", mimeType: "text/plain", size: 1, ...named, ...annotated }] },
  "resources/templates/list": {
    resourceTemplates: [{ uriTemplate: "a://{x}", mimeType: "a/b", ...named, ...annotated }],
  },
  "resources/read": { contents },
  "tools/list": { tools: [{ ...named, inputSchema: schema, outputSchema: schema, annotations: hints, _meta: {} }] },
  "prompts/list": { prompts: [{ ...named, arguments: [{ name: "x", description: "X", required: false }], _meta: {} }] },
};
const OTHERS = {
  "tools/call": {
    content: [
      { type: "text", text: "t", ...annotated },
      { type: "image", data: "YQ==", mimeType: "image/png" },
      { type: "audio", data: "YQ==", mimeType: "audio/wav" },
      { type: "resource_link", uri: "a://b", name: "b" },
      { type: "resource", resource: contents[0] },
    ],
    structuredContent: { n: 1 },
    isError: false,
    _meta: {},
  },
  "prompts/get": { description: "D", messages: [{ role: "user", content: { type: "text", text: "t" } }] },
  "completion/complete": { completion: { values: ["v"], total: 1, hasMore: false } },
};
const adding = (results, more) => Object.fromEntries(Object.entries(results).map(([k, v]) => [k, { ...v, ...more }]));
const RESULTS = {
  "2025-11-25": {
    initialize: { protocolVersion: "2025-11-25", serverInfo, ...offer },
    ping: {},
    ...CACHEABLE,
    ...OTHERS,
  },
  "2026-07-28": {
    ...adding(
      {
        "server/discover": {
          supportedVersions: ["2026-07-28"],
          ...offer,
          _meta: { "io.modelcontextprotocol/serverInfo": serverInfo },
        },
        ...CACHEABLE,
      },
      { resultType: "complete", ttlMs: 0, cacheScope: "private" },
    ),
    ...adding(OTHERS, { resultType: "complete" }),
  },
};

/** Where --verify is stricter than the clients, because the specification is. */
const AGAINST_THE_SPECIFICATION = [
  // A server must declare each kind of thing that it offers.
  /capabilities\.(resources|tools|prompts) removed$/,
  // --call names a tool that the server no longer lists, so no host could call it.
  /^tools\/list result\.tools\.0 removed$/,
  // Its schema requires these members, and gives these their types.
  /^tools\/call result\.content removed$/,
  /^2026.* result\.(resultType|ttlMs|cacheScope)\b/,
  /^2026.* result\._meta\b/,
  // A tool's schemas must be valid JSON Schema.
  /(input|output)Schema\.(type|properties|required)\b/,
];

function* pathsIn(value, path = []) {
  for (const [key, member] of typeof value === "object" ? Object.entries(value) : []) {
    yield [...path, key];
    yield* pathsIn(member, [...path, key]);
  }
}

const SPOILERS = {
  removed: (parent, key) => (Array.isArray(parent) ? parent.splice(key, 1) : delete parent[key]),
  null: (parent, key) => Object.assign(parent, { [key]: null }),
  retyped: (parent, key) => Object.assign(parent, { [key]: typeof parent[key] === "string" ? 7 : "seven" }),
  listed: (parent, key) => Object.assign(parent, { [key]: Array.isArray(parent[key]) ? {} : [] }),
};

function replyTo({ id, method, params }, results, { method: spoilt, path, how }) {
  const error = (code) => ({ jsonrpc: "2.0", id, error: { code, message: "No" } });
  if (!results[method]) return error(-32601);
  if (params?.uri?.startsWith("unknown:") || params?.name?.startsWith("no_such")) return error(-32602);
  const reply = JSON.parse(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] }));
  if (method === spoilt)
    SPOILERS[how](
      path.slice(0, -1).reduce((value, key) => value[key], reply),
      path.at(-1),
    );
  return reply;
}

/** Uses everything that the server declares, and says whether the client had no complaint. */
async function accepts(sdk, revision, url) {
  const isStateless = revision === "2026-07-28";
  const client = new sdk.Client(
    { name: "a", version: "1" },
    isStateless ? { versionNegotiation: { mode: { pin: revision } } } : {},
  );
  const complaint = new Promise((_, reject) => Object.assign(client, { onerror: reject }));
  const quickly = { timeout: 2000 };
  const tour = async () => {
    await client.connect(new sdk.StreamableHTTPClientTransport(new URL(url)), quickly);
    const declared = client.getServerCapabilities();
    if (!isStateless) await client.ping(quickly);
    if (declared.resources) {
      await client.listResources(undefined, quickly);
      await client.listResourceTemplates(undefined, quickly);
      await client.readResource({ uri: "a://b" }, quickly);
    }
    if (declared.tools) {
      await client.listTools(undefined, quickly);
      const call = { name: "a", arguments: { n: 1 } };
      await (sdk === v2 ? client.callTool(call, quickly) : client.callTool(call, undefined, quickly));
    }
    if (declared.prompts)
      await client.listPrompts(undefined, quickly).then(() => client.getPrompt({ name: "a" }, quickly));
    const typed = { ref: { type: "ref/prompt", name: "a" }, argument: { name: "x", value: "" } };
    if (declared.completions) await client.complete(typed, quickly);
    return true;
  };
  return Promise.race([tour(), complaint])
    .catch(() => false)
    .finally(() => client.close());
}

for (const [revision, sdks] of [
  ["2025-11-25", [{ Client, StreamableHTTPClientTransport }, v2]],
  ["2026-07-28", [v2]],
]) {
  test(`${revision}: --verify fails what the clients reject, and nothing that the specification allows`, async (t) => {
    t.mock.method(console, "warn", () => {});
    const results = RESULTS[revision];
    const cases = [{}];
    for (const [method, result] of Object.entries(results)) {
      const reply = cases.length === 1 ? { jsonrpc: "2.0", id: 1, result } : { result };
      for (const path of pathsIn(reply)) cases.push(...Object.keys(SPOILERS).map((how) => ({ method, path, how })));
    }
    const server = createServer(async (request, response) => {
      const message = await text(request)
        .then(JSON.parse)
        .catch(() => ({}));
      if (request.method !== "POST") return response.writeHead(405).end();
      if (!message.method) return response.writeHead(400).end();
      if (message.id === undefined) return response.writeHead(202).end();
      const reply = replyTo(message, results, cases[request.url.slice(1)]);
      response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(reply));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    t.after(() => server.close().closeAllConnections());
    const urls = cases.map((_, index) => `http://127.0.0.1:${server.address().port}/${index}`);

    const flags = ["--call", 'a={"n":1}', "--timeout", "30", ...urls.flatMap((url) => ["--verify", url])];
    const report = run(BINARY, flags, { maxBuffer: 1 << 28 }).catch((error) => error);
    const accepted = [];
    for (const url of urls)
      accepted.push((await Promise.all(sdks.map((sdk) => accepts(sdk, revision, url)))).every(Boolean));
    const table = (await report).stdout.trimEnd().split("\n").slice(-urls.length);
    const passed = table.map((line) => / passes /.test(line));
    assert.deepEqual([accepted[0], passed[0]], [true, true]);

    const names = cases.map(({ method, path, how }) => `${method} ${path?.join(".")} ${how}`);
    const missed = names.filter((_, index) => passed[index] && !accepted[index]);
    const stricter = names.filter((_, index) => !passed[index] && accepted[index]);
    const isBreach = (name) =>
      AGAINST_THE_SPECIFICATION.some((rule) => rule.test(name) || rule.test(`${revision} ${name}`));
    t.diagnostic(`${cases.length} cases, ${accepted.filter((ok) => !ok).length} rejected, ${stricter.length} stricter`);
    assert.deepEqual({ missed, unfounded: stricter.filter((name) => !isBreach(name)) }, { missed: [], unfounded: [] });
  });
}

test("--import gives the true values of tables that Python's csv wrote", async () => {
  const { stdout } = await run("python3", [join(import.meta.dirname, "import.py"), BINARY]);
  assert.equal(stdout.trim(), "500 tables agree");
});

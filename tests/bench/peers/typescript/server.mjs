// Benchmark peer on the official TypeScript SDK. Usage: node server.mjs PORT DATA_DIR
// PEER_DEFAULTS=1 uses the SDK's stock handler and Node adapter with no options.
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  isLegacyRequest,
  ResourceNotFoundError,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";

const [port, dir] = process.argv.slice(2);
const mimeType = "application/json";
const resources = [];
const texts = new Map();
for (const file of readdirSync(dir)
  .filter((file) => file.endsWith(".json"))
  .sort()) {
  const name = file.slice(0, -".json".length);
  const uri = `mcp://${name}`;
  resources.push({ uri, name, mimeType });
  texts.set(uri, readFileSync(join(dir, file), "utf8"));
}

// The SDK builds a server per request. The low-level class spares registering every file each time.
function newServer() {
  const server = new Server({ name: "peer", version: "1" }, { capabilities: { resources: {} } });
  server.setRequestHandler("resources/list", () => ({ resources }));
  server.setRequestHandler("resources/read", ({ params: { uri } }) => {
    if (!texts.has(uri)) throw new ResourceNotFoundError(uri);
    return { contents: [{ uri, mimeType, text: texts.get(uri) }] };
  });
  return server;
}

// responseMode covers 2026-07-28 only; older clients get plain JSON from a transport wired by hand.
async function answerLegacy(request, parsedBody) {
  const server = newServer();
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  try {
    return await transport.handleRequest(request, { parsedBody });
  } finally {
    await server.close();
  }
}

// Hono's listener avoids web streams, and a body parsed up front saves the SDK a request clone.
function tunedListener() {
  const handler = createMcpHandler(newServer, { responseMode: "json" });
  return getRequestListener(async (request) => {
    if (request.method !== "POST") return handler.fetch(request);
    const parsedBody = await request.json().catch(() => undefined);
    if (parsedBody === undefined) {
      const error = { code: -32700, message: "Parse error" };
      return Response.json({ jsonrpc: "2.0", id: null, error }, { status: 400 });
    }
    const modern = request.headers.get("mcp-protocol-version") === "2026-07-28";
    if (!modern && (await isLegacyRequest(request, parsedBody))) return answerLegacy(request, parsedBody);
    return handler.fetch(request, { parsedBody });
  });
}

const listener = process.env.PEER_DEFAULTS === "1" ? toNodeHandler(createMcpHandler(newServer)) : tunedListener();
const hostAllowed = localhostHostValidation();
const originAllowed = localhostOriginValidation();
createServer({ noDelay: true }, (req, res) => {
  if (req.url !== "/mcp") res.writeHead(404).end();
  else if (hostAllowed(req, res) && originAllowed(req, res)) listener(req, res);
}).listen(Number(port), "127.0.0.1");

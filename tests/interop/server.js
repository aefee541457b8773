// A server on the official TypeScript SDK, for servers.test.js. Usage: node server.js [PORT]
// Its resources come in pages. Over HTTP it has a session, and wants a token.

import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";

const capabilities = { resources: {}, tools: {}, prompts: {} };
const server = new Server({ name: "typescript", version: "1" }, { capabilities });
const text = (text) => ({ type: "text", text });

server.setRequestHandler(types.ListResourcesRequestSchema, ({ params: { cursor = "1" } = {} }) => ({
  resources: [{ uri: `test://${cursor}`, name: cursor }],
  nextCursor: cursor === "1" ? "2" : undefined,
}));
server.setRequestHandler(types.ReadResourceRequestSchema, ({ params: { uri } }) => ({
  contents: [{ uri, text: `página ${uri.at(-1)}` }],
}));
server.setRequestHandler(types.ListPromptsRequestSchema, () => ({
  prompts: [{ name: "essay", arguments: [{ name: "topic", required: true }] }],
}));
server.setRequestHandler(types.GetPromptRequestSchema, ({ params }) => ({
  messages: [{ role: "user", content: text(`Write on ${params.arguments.topic}`) }],
}));
server.setRequestHandler(types.ListToolsRequestSchema, () => ({
  tools: [{ name: "greet", description: "Greets the user", inputSchema: { type: "object", properties: {} } }],
}));
server.setRequestHandler(types.CallToolRequestSchema, async (_, { requestId }) => {
  const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
  const { content } = await server.elicitInput({ message: "Who?", requestedSchema }, { relatedRequestId: requestId });
  return { content: [text(`¡Hola, ${content.name}!`)] };
});

const [port] = process.argv.slice(2);
const transport = port
  ? new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID })
  : new StdioServerTransport();
await server.connect(transport);
if (port) {
  createServer((request, response) => {
    if (request.headers.authorization === "Bearer key") transport.handleRequest(request, response);
    else response.writeHead(401).end();
  }).listen(Number(port), "127.0.0.1");
}

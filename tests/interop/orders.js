// A student's server on the official TypeScript SDK, with zod schemas, for explorer-typescript.test.js.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "orders", version: "1" });
const echo = (given) => ({ content: [{ type: "text", text: `Got ${JSON.stringify(given)}` }] });
const Address = z.object({ street: z.string(), floor: z.number().int().nullable() });

const order = {
  to: Address,
  billTo: Address.optional(),
  lines: z.array(z.object({ size: z.union([z.literal(1), z.literal(2)]), isGift: z.boolean().optional() })),
  note: z.string().nullish(),
  extras: z.record(z.string(), z.number()).optional(),
};
server.registerTool("order", { inputSchema: order }, echo);
server.registerTool("leave", {}, () => process.exit(5));
server.registerPrompt("thanks", { argsSchema: { name: z.string() } }, ({ name }) => ({
  messages: [{ role: "user", content: { type: "text", text: `Thank ${name}` } }],
}));
await server.connect(new StdioServerTransport());

// What to paste into each host so that it reaches this server.

import { client } from "./client.js";
import { button, copy, el, fill } from "./dom.js";
import { text } from "./text.js";

/** @param {HTMLElement} panel */
export async function showHosts(panel) {
  const url = `${location.origin}/mcp`;
  const headers = client.token ? { Authorization: "Bearer YOUR_TOKEN" } : undefined;
  const header = headers ? ` --header "Authorization: ${headers.Authorization}"` : "";
  const local = { command: "/absolute/path/to/mcp-aula", args: ["--stdio", "/absolute/path/to/data"] };
  /** @param {object} value */
  const json = (value) => JSON.stringify(value, null, 2);
  const hosts = [
    ["VS Code", text().saveAs(".vscode/mcp.json"), json({ servers: { aula: { type: "http", url, headers } } })],
    ["Cursor", text().saveAs(".cursor/mcp.json"), json({ mcpServers: { aula: { url, headers } } })],
    ["Claude Code", text().runIt, `claude mcp add --transport http aula ${url}${header}`],
    [
      "MCP Inspector",
      text().runIt,
      `npx @modelcontextprotocol/inspector --transport http --server-url ${url}${header}`,
    ],
    ["Claude Desktop", text().desktop, json({ mcpServers: { aula: local } })],
  ];
  const cards = hosts.map(([name, where, configuration]) => {
    const status = el("span", { className: "hint", role: "status" });
    const copyButton = button(text().copy, async () => {
      status.textContent = (await copy(configuration)) ? text().copied : text().copyByHand;
    });
    const actions = el("div", { className: "actions" }, copyButton, status);
    return el(
      "section",
      {},
      el("h2", {}, name),
      el("p", {}, where),
      el("pre", { tabIndex: 0 }, configuration),
      actions,
    );
  });
  fill(panel, el("p", {}, text().hostsIntro), el("div", { className: "cards" }, ...cards));
}

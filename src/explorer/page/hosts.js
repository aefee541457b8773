// What to paste into each host so that it reaches this server.

import { copied, copyButton } from "./copy.js";
import { el, warning } from "./dom.js";
import { state } from "./state.js";
import { text } from "./text.js";

export function hostsTab() {
  const { inspected } = state.about;
  const url = `${location.origin}/mcp`;
  const headers = state.about.needsToken ? { Authorization: "Bearer YOUR_TOKEN" } : undefined;
  const header = headers ? ` --header "Authorization: ${headers.Authorization}"` : "";
  // The server tells its paths only to a browser on its own machine.
  const [command, ...args] = state.about.command ?? ["/absolute/path/to/your-server", "--stdio"];
  const local = { command, args, env: headers && !inspected ? { MCP_AULA_TOKEN: "YOUR_TOKEN" } : undefined };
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
  ];
  if (state.about.command || !inspected) {
    hosts.push([
      "Claude Desktop",
      inspected ? text().desktopInspected : text().desktop,
      json({ mcpServers: { aula: local } }),
    ]);
  }
  const cards = hosts.map(([name, where, configuration]) => {
    const actions = el(
      "div",
      { className: "actions" },
      copyButton(name, text().copy, () => configuration),
      copied(name),
    );
    return el(
      "section",
      {},
      el("h2", {}, name),
      el("p", {}, where),
      el("pre", { tabIndex: 0 }, configuration),
      actions,
    );
  });
  const replace = headers && warning(text().replaceToken);
  return el("div", {}, el("p", {}, text().hostsIntro), replace, el("div", { className: "cards" }, ...cards));
}

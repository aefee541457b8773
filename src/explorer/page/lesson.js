// The lesson's steps, as a guided walk.

import { CLIENT_INFO, client, message, STATELESS } from "./client.js";
import { chooser, el, fill } from "./dom.js";
import { exchange } from "./exchange.js";
import { text } from "./text.js";

let current = 0;

/** @returns {[keyof ReturnType<typeof text>["steps"], object | undefined][]} */
function steps() {
  const hello = { protocolVersion: "2024-11-05", capabilities: {}, clientInfo: CLIENT_INFO };
  const query = { table: "customers", groupBy: ["country"], sort: "count", descending: true };
  return [
    ["health", undefined],
    client.revision === STATELESS
      ? ["discover", message("discover-001", "server/discover", {})]
      : ["initialize", message("init-001", "initialize", hello)],
    ["list", message("list-001", "resources/list", {})],
    ["customers", message("read-001", "resources/read", { uri: "mcp://customers" })],
    ["products", message("read-002", "resources/read", { uri: "mcp://products" })],
    ["orders", message("read-003", "resources/read", { uri: "mcp://orders" })],
    ["filter", message("read-004", "resources/read", { uri: "mcp://customers", country: "España" })],
    ["metadata", message("read-005", "resources/read", { uri: "mcp://products/2" })],
    ["tool", message("call-001", "tools/call", { name: "aggregate_records", arguments: query })],
  ];
}

/** @param {HTMLElement} panel */
export async function showLesson(panel) {
  const stage = el("div");
  /** @param {number} index */
  const show = (index) => {
    current = index;
    const [name, request] = steps()[index];
    const [, title, explanation] = text().steps[name];
    fill(stage, el("h2", {}, title), el("p", {}, explanation), exchange(request, { bare: true }).element);
  };
  const labels = steps().map(([name], index) => `${index + 1} ${text().steps[name][0]}`);
  fill(panel, chooser(labels, current, show), stage);
  show(current);
}

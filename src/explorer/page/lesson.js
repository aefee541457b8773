// The lesson's steps, as a guided walk. Each is offered only on a server where it can work.

import { get, HELLO, message, post } from "./client.js";
import { el } from "./dom.js";
import { exchange } from "./exchange.js";
import { menu } from "./menu.js";
import { described, listed } from "./server.js";
import { STATELESS, state } from "./state.js";
import { text } from "./text.js";

/** @typedef {[name: keyof ReturnType<typeof text>["steps"], works: unknown, body?: () => string]} Step */

/** @param {string} table */
function has(table) {
  return listed("resources")?.some(({ uri }) => uri === `mcp://${table}`);
}

/** @returns {Step[]} */
function steps() {
  /** @type {(table: string, field: string) => import("./server.js").Field | undefined} */
  const field = (table, field) =>
    has(table) ? described(table).tables?.[0].fields?.find(({ name }) => name.toLowerCase() === field) : undefined;
  /** @type {(id: string, params: Record<string, unknown>) => () => string} */
  const read = (id, params) => () => message(id, "resources/read", params);
  const { isSample, hasSpareOrders } = state.about;
  const ids = field("products", "id");
  const hello = { protocolVersion: "2024-11-05", ...HELLO, capabilities: {} };
  const query = { table: "customers", groupBy: ["country"], sort: "count", descending: true };
  const canAggregate =
    field("customers", "country") && listed("tools")?.some(({ name }) => name === "aggregate_records");
  return [
    ["health", !state.about.inspected],
    state.settings.revision === STATELESS
      ? ["discover", true, () => message("discover-001", "server/discover", {})]
      : ["initialize", true, () => message("init-001", "initialize", hello)],
    ["list", !state.about.inspected || listed("resources")?.length, () => message("list-001", "resources/list", {})],
    ["customers", has("customers"), read("read-001", { uri: "mcp://customers" })],
    ["products", has("products"), read("read-002", { uri: "mcp://products" })],
    [
      isSample ? "ordersOnSample" : "orders",
      has("orders") || hasSpareOrders || isSample,
      read("read-003", { uri: "mcp://orders" }),
    ],
    ["filter", field("customers", "country"), read("read-004", { uri: "mcp://customers", country: "España" })],
    ["metadata", ids?.min <= 2 && ids?.max >= 2, read("read-005", { uri: "mcp://products/2" })],
    ["tool", canAggregate, () => message("call-001", "tools/call", { name: "aggregate_records", arguments: query })],
    ["listTools", state.about.inspected && listed("tools")?.length, () => message("list-002", "tools/list", {})],
  ];
}

export function lessonTab() {
  let count = 0;
  const items = steps().flatMap(([name, works, body], index) => {
    const [label, title, explanation] = text().steps[name === "orders" && has("orders") ? "ordersServed" : name];
    // Our own server takes the lesson's bare requests, but an SDK's server needs every header.
    const isBare = !state.about.inspected;
    /** @type {import("./exchange.js").Exchange["request"]} */
    const request = (typed, revision) => (body ? post(typed, revision, isBare) : get("/health"));
    const show = () => [
      el("h2", {}, title),
      el("p", {}, explanation),
      exchange({ key: `step ${name}`, body, request, isLesson: true }),
    ];
    return works
      ? [{ key: String(index + 1), label: `${state.about.inspected ? ++count : index + 1} ${label}`, show }]
      : [];
  });
  return menu("lesson", items);
}

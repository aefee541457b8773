// The explorer in front of a student's Python server, with official clients connected.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { visit } from "./browser.js";
import { BINARY, example, faultsSeenBy, inspect, listening, run, scratch } from "./support.js";

const TODO = ["python3", join(import.meta.dirname, "todo.py")];
const crowd = (url, count) => run("python3", [join(import.meta.dirname, "client.py"), "crowd", url, String(count)]);
const lanesOf = (page) => page.locator(".lanes span").allTextContents();

async function connect(t, url, name, mode = "legacy") {
  const client = new Client({ name, version: "1" }, { versionNegotiation: { mode } });
  t.after(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  return client;
}

test("forms send what was filled in, and a call becomes a check that passes", async (t) => {
  const script = join(scratch(t), "todo.py");
  writeFileSync(script, readFileSync(TODO[1]));
  const { page, press, type, sees, clipboard } = await visit(t, { inspecting: ["python3", script] });
  await press("Send");
  await sees(".decoded", '""');
  assert.match(await page.locator("textarea").inputValue(), /"title": "",\s+"steps": \[\]/);
  await type("street", "42");
  await press("Add");
  await type("hours", ".5");
  await page.locator('[name="size"]').selectOption("2");
  await press("Send");
  await sees(".reply", /street.{5}42.*hours.{3}0.5.*size.{3}2/);

  await press("Copy as a check");
  await sees(".command", "Copied");
  const assignment = join(scratch(t), "a.json");
  writeFileSync(assignment, `{"checks":[{"name":"a","steps":[${await clipboard()}]}]}`);
  assert.match((await run(BINARY, ["--assignment", assignment, "--verify", "--", ...TODO])).stdout, /Points: 1 of 1/);

  await page.reload();
  await press("count");
  await press("Send");
  await sees(".decoded", "2 tasks at None");
  await sees("#process", "process 1");

  await press("rate");
  await press("Send");
  await type("stars", "7,5");
  await press("Answer");
  await sees(".question .notice", "as in 7.5");
  assert.equal(await page.locator('[name="stars"]').inputValue(), "7,5");
  await type("stars", "7.5");
  await press("Answer");
  await sees(".decoded", "7.5 stars");

  await press("spin");
  await type("times", "2");
  await press("Send");
  await press("Restart");
  await sees(".exchange .notice", "memory is lost");
  writeFileSync(script, readFileSync(TODO[1], "utf8").replace("times: int", "times: list[int]"));
  await sees(".list", "Remove");
  assert.equal(await page.locator('[name="times"]').inputValue(), "2");
});

test("Stop and a reload cancel at once, and curl gets the page's handshake", async (t) => {
  const { page, press, post, sees } = await visit(t, { inspecting: TODO });
  const cancellations = () => page.getByText("notifications/cancelled").filter({ visible: true });
  await press("rate");
  await press("Send");
  await sees(".question", "stars");
  await page.reload();
  await cancellations().first().waitFor();
  const byHand = await post({ method: "tools/call", params: { name: "count" } });
  assert.equal((await byHand.json()).result.isError, false);

  await page.getByRole("button", { name: "2026-07-28" }).click();
  await press("spin");
  await page.locator('[name="times"]').fill("2");
  const posted = page.waitForRequest((request) => request.postData()?.includes("notifications/cancelled"));
  await press("Send");
  await press("Stop");
  await posted;
  await cancellations().nth(1).waitFor();
});

test("each exception and crash is shown in Spanish, against its own client", async (t) => {
  const { page, server, press, sees } = await visit(t, { inspecting: TODO, locale: "es" });
  await press("average");
  await press("Enviar");
  await sees(".exchange .notice", /Justo antes.*in average.*IndexError/s);
  await crowd(server.url, 1);
  const editor = await connect(t, server.url, "Editor");
  await assert.rejects(editor.callTool({ name: "crash" }), /code 7/);
  await sees(".event", /Editor stderr.*proceso 3.*Out of luck/s);
  await sees(".event", /Editor.*se ha parado.*proceso 3/s);
  assert.deepEqual(await lanesOf(page), ["Explorer", "mcp", "Editor", "Servidor"]);
  assert.equal(await page.locator("#problems .notice").count(), 0);
  await page.getByLabel("Fallos").check();
  await sees("aside pre", "IndexError");
  await sees(".label.failed", "tools/call average");
  await sees(".event", "se ha parado · crash");
  await page.getByLabel("Fallos").uncheck();
  await page.locator('select[name="client"]').selectOption({ label: "Editor" });
  await sees(".remark.fault", "código 7");
  assert.equal(await page.locator("aside").getByText("IndexError").count(), 0);
});

test("sixty default clients with open questions share one process, and each gets its own replies", async (t) => {
  const inspector = await inspect(t, TODO);
  await crowd(inspector.url, 60);
  const late = await connect(t, inspector.url, "Late", "auto");
  assert.equal((await late.callTool({ name: "count" })).content[0].text, "60 tasks at None");
  assert.deepEqual(await faultsSeenBy(inspector), []);
});

test("a client agrees on 2026-07-28 after one of its name shook hands, and its URL names it", async (t) => {
  const { page, server, sees } = await visit(t, { inspecting: TODO });
  await sees("h2", "add");
  await connect(t, server.url, "Twin");
  const [shared, ana] = [
    await connect(t, server.url, "Twin", "auto"),
    await connect(t, `${server.url}?ana`, "Twin", "auto"),
  ];
  assert.equal(shared.getNegotiatedProtocolVersion(), "2026-07-28");
  await shared.callTool({ name: "add", arguments: { task: { title: "a", steps: [] } } });
  assert.equal((await ana.callTool({ name: "count" })).content[0].text, "0 tasks at None");
  await sees(".message", "→ ana tools/call count");
  assert.deepEqual(await lanesOf(page), ["Explorer", "Twin", "Twin (2)", "ana", "Server"]);
});

test("clients that give up on server/discover while the server starts are all served", async (t) => {
  // Python's client waits ten seconds, and then sends initialize.
  await crowd((await inspect(t, ["sh", "-c", 'sleep 11; exec "$@"', "sh", ...TODO])).url, 9);
});

test("a client past the limit is refused, and no process in use is stopped", async (t) => {
  const { url } = await inspect(t, [example("clumsy"), "dies-on-discover"]);
  const clients = [await connect(t, url, "first", "auto")];
  const first = await clients[0].callTool({ name: "echo" });
  while (clients.length < 12) clients.push(await connect(t, url, "other"));
  await assert.rejects(connect(t, url, "late"), /processes are in use/);
  assert.deepEqual(await clients[0].callTool({ name: "echo" }), first);
});

test("on a server with no sessions, each client has one lifeline with its own name", async (t) => {
  const { page, server, sees } = await visit(t, { inspecting: await listening(t, TODO) });
  await sees("h2", "add");
  for (const name of ["Ana", "Leo"]) await (await connect(t, server.url, name)).listTools();
  await (await connect(t, server.url, "Eva", "auto")).listTools();
  await sees(".message", "→ Eva tools/list");
  assert.deepEqual(await lanesOf(page), ["Explorer", "Ana", "Leo", "Eva", "Server"]);
  assert.equal(await page.locator(".label.failed").count(), 0);
  assert.equal((await fetch(server.url, { method: "HEAD" })).status, 405);
});

test("our own errors and notes are wholly in Spanish, and the table survives a refusal", async (t) => {
  const files = {
    "prices.json": '[{"id":1,"price":"1.500"},{"id":2,"price":"2.000"},{"id":3,"price":"12.000"}]',
    "part.json": '{"total":90,"results":[{"id":1},{"id":2}]}',
  };
  const { page, press, open, sees } = await visit(t, { locale: "es", orders: false, files, tab: "lesson" });
  await press("2026-07-28");
  await press("6 Pedidos");
  await press("Enviar");
  await sees(".exchange .notice", "Ese recurso no existe. No existe el recurso 'mcp://orders'. Los recursos son:");
  await page.locator("textarea").fill("{,");
  await press("Enviar");
  await sees(".exchange .notice", "deja de ser JSON en la línea 1, columna 2");
  await open("Recursos");
  await press("mcp://prices");
  await press("price");
  await sees(".notice", "son ambiguos");
  await sees("td", "12.000");
  await press("Leer como decimal-comma");
  await page.locator(".notice").waitFor({ state: "detached" });
  await press("mcp://part");
  await press("id");
  await sees(".warning", /^Nota:.*tiene 2 registros.*90/);
});

// The explorer in headless Chromium. SCREENSHOTS=folder keeps a picture of each test's end.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { inspect, sample, serve } from "./support.js";

export const MARKUP = `<img src=x onerror="document.title='broken'"><b id="injected">`;
export const ERAS = ["Handshake", "2026-07-28"];

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
after(() => browser.close());

/** Starts a server and opens its page, which must log no error and call no other origin. */
export async function visit(
  t,
  { tab = "", orders = true, files = {}, env, program, cwd, inspecting, ...options } = {},
) {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  const [page, faults] = [await context.newPage(), []];
  t.after(async () => {
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${t.name}.png`) });
    await context.close();
  });
  const folder = sample(t, { orders });
  for (const [name, text] of Object.entries(files)) folder.write(name, text);
  const server = await (inspecting ? inspect(t, inspecting) : serve(t, cwd ?? folder.path, { env, program }));
  t.after(() => assert.deepEqual(faults, []));
  page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 30_000));
  page.on("pageerror", (error) => faults.push(error));
  page.on("console", (line) => line.text().startsWith("Failed to load resource") || faults.push(line.text()));
  page.on("request", (request) => request.url().startsWith(server.origin) || faults.push(request.url()));
  await page.goto(`${server.origin}/#${tab}`);
  const find = (selector, text) => page.locator(selector).filter({ hasText: text }).first();
  return {
    page,
    folder,
    server,
    find,
    press: (name) => page.getByRole("button", { name, exact: true }).last().click(),
    open: (name) => page.getByRole("link", { name, exact: true }).click(),
    type: (name, value) => page.locator(`[name="${name}"]`).last().fill(value),
    sees: (selector, text) => find(selector, text).waitFor(),
    clipboard: () => page.evaluate(() => navigator.clipboard.readText()),
    startAgain: () => serve(t, folder.path, { env, program, args: ["--port", server.port] }),
    /** A message from another client. */
    post: (body, headers) =>
      fetch(server.url, {
        method: "POST",
        headers: { "Content-Type": "application/json", "User-Agent": "script/1", ...headers },
        body: typeof body === "string" ? body : JSON.stringify({ jsonrpc: "2.0", id: 1, ...body }),
      }),
  };
}

export async function isInView(locator) {
  const [box, { height }] = [await locator.boundingBox(), locator.page().viewportSize()];
  return box.y >= 0 && box.y + Math.min(box.height, 40) <= height;
}

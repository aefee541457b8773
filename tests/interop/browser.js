// The explorer in headless Chromium. SCREENSHOTS=folder keeps a picture of each test's end.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { buildSync } from "esbuild";
import { chromium } from "playwright-core";
import { inspect, sample, serve } from "./support.js";

export const MARKUP = `<img src=x onerror="document.title='broken'"><b id="injected">`;
export const ERAS = ["Handshake", "2026-07-28"];

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
export const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
after(() => browser.close());

/** Starts a server and opens its page, which must log no error and call no other origin than those in `mayCall`. */
export async function visit(
  t,
  { tab = "", orders = true, files = {}, env, program, cwd, inspecting, mayLog = /^$/, mayCall = [], ...options } = {},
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
  page.on("pageerror", (error) => mayLog.test(error.message) || faults.push(error));
  page.on(
    "console",
    (line) => line.text().startsWith("Failed to load resource") || mayLog.test(line.text()) || faults.push(line.text()),
  );
  const isAllowed = (url) => [server.origin, ...mayCall].some((origin) => url.startsWith(origin));
  page.on("request", (request) => isAllowed(request.url()) || faults.push(request.url()));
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

/** Bundles a script that imports the official SDK, for a page. */
export function bundled(contents) {
  const options = { stdin: { contents, resolveDir: import.meta.dirname }, bundle: true, format: "esm", write: false };
  return buildSync({ ...options, minify: true }).outputFiles[0].text;
}

/** Calls a tool with the official client, and shows its page in the official SDK's host. */
export async function inAppBridge(t, url, call, { token, theme = "light", width = 640 } = {}) {
  const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
  const client = new Client({ name: "host", version: "1" }, { capabilities: { extensions } });
  const requestInit = { headers: token ? { Authorization: `Bearer ${token}` } : {} };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  const page = await browser.newPage({ viewport: { width: width + 20, height: 660 } });
  t.after(() => Promise.all([client.close(), page.close()]));
  const tool = (await client.listTools()).tools.find(({ name }) => name === call.name);
  const html = (await client.readResource({ uri: tool._meta.ui.resourceUri })).contents[0].text;
  const given = { html, theme, input: call.arguments ?? {}, result: await client.callTool(call) };
  await page.exposeFunction("callTool", (params) => client.callTool(params));
  await page.setContent(`<iframe sandbox="allow-scripts" style="border: 0" width="${width}"></iframe>`);
  await page.evaluate((given) => Object.assign(window, { given }) && undefined, given);
  const content = bundled(`
    import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
    const frame = document.querySelector("iframe");
    const bridge = new AppBridge(null, { name: "host", version: "1" }, { serverTools: {} }, { hostContext: { theme: given.theme } });
    bridge.oncalltool = (params) => callTool(params);
    bridge.onsizechange = ({ height }) => { frame.height = height; };
    bridge.oninitialized = () => { bridge.sendToolInput({ arguments: given.input }); bridge.sendToolResult(given.result); };
    await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
    frame.srcdoc = given.html;`);
  await page.addScriptTag({ type: "module", content });
  return { page, app: page.frameLocator("iframe") };
}

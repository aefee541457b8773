import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

// A student's Python holds back what it prints, and so must the tests'.
delete process.env.PYTHONUNBUFFERED;

export const ROOT = resolve(import.meta.dirname, "../..");
const BUILT = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug");
export const BINARY = join(BUILT, "mcp-aula");
export const example = (name) => join(BUILT, "examples", name);
export const run = promisify(execFile);

/** Runs a script as it would be pasted, and gives what it prints. */
export async function runIn(shell, script, options = {}) {
  const env = { ...process.env, POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off", ...options.env };
  const [program, ...args] =
    shell === "sh"
      ? ["bash", "-ec", script]
      : ["pwsh", "-NoProfile", "-Command", `$ErrorActionPreference = 'Stop'\n${script}`];
  return (await run(program, args, { maxBuffer: 1 << 26, ...options, env })).stdout;
}

/** An empty folder that goes when the test ends. */
export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "mcp-aula-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A working folder with the sample in `data`. */
export function sample(t, { orders = true } = {}) {
  const path = scratch(t);
  const data = join(path, "data");
  cpSync(join(ROOT, "src/data/files/sample"), data, { recursive: true });
  if (orders) cpSync(join(data, "extensions/orders.json"), join(data, "orders.json"));
  const read = (name) => readFileSync(join(data, name), "utf8");
  const write = (name, text) => {
    writeFileSync(join(path, "draft"), text);
    renameSync(join(path, "draft"), join(data, name));
  };
  return { path, data, read, write };
}

/** Starts a program in a group of its own, which ends with the test. */
export function start(t, program, args, options) {
  const child = spawn(program, args, { ...options, detached: true, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const stop = async () => {
    if (isRunning()) process.kill(-child.pid, "SIGKILL");
    await exited;
  };
  const started = { log: "", isRunning, stop, signal: (name) => process.kill(child.pid, name) };
  child.stderr.setEncoding("utf8").on("data", (text) => {
    started.log += text;
  });
  t.after(stop);
  return started;
}

/** Starts a server, by default on a free port, and waits for it to give its URL. */
export async function serve(t, cwd, { program = BINARY, args = ["--port", "0"], env = {} } = {}) {
  const server = start(t, program, args, { cwd, env: { ...process.env, ...env } });
  const url = () => server.log.match(/MCP at (http:\S+\/mcp)\n/)?.[1];
  await eventually(() => url() || !server.isRunning(), 600_000);
  assert.ok(url(), server.log);
  return Object.assign(server, { url: url(), origin: new URL(url()).origin, port: new URL(url()).port });
}

export async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

export async function eventually(holds, patience = 30_000) {
  const deadline = Date.now() + patience;
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, `it never happened: ${holds}`);
    await sleep(50);
  }
}

export async function freshClone(t) {
  const folder = join(scratch(t), "mcp-aula");
  await run("git", ["clone", "--quiet", ROOT, folder]);
  return folder;
}

/** A page's fenced blocks, each with the paragraph before it and the `<!-- shows: … -->` after it. */
export function blocksOf(page) {
  const markdown = readFileSync(join(ROOT, page), "utf8");
  return [...markdown.matchAll(/^```(\w+)\n([\s\S]*?)^```$/gm)].map((match) => {
    const rest = markdown.slice(match.index + match[0].length);
    const shows = rest.match(/^(?:\s*```powershell\n[^`]*```)?\s*<!-- shows: (.*?) -->/)?.[1];
    const before = markdown.slice(0, match.index).trimEnd().split("\n\n").at(-1);
    return { language: match[1], code: match[2], shows, before: before.endsWith("```") ? "" : before };
  });
}

/** Starts a server that takes its port as an argument, and gives its URL once it accepts connections. */
export async function listening(t, [program, ...args], rest = [], env = {}) {
  const port = await freePort();
  const server = start(t, program, [...args, port, ...rest], { env: { ...process.env, ...env } });
  const accepts = () =>
    new Promise((resolve) => {
      const socket = connect(port, "127.0.0.1", () => resolve(socket.destroy())).on("error", () => resolve(false));
    });
  await eventually(async () => assert.ok(server.isRunning(), server.log) ?? (await accepts()), 800_000);
  return `http://127.0.0.1:${port}/mcp`;
}

/** Starts `--inspect` in front of a URL, or of a command that is given as a list. */
export function inspect(t, target, cwd = ROOT) {
  return serve(t, cwd, {
    args: ["--port", "0", "--inspect", ...(Array.isArray(target) ? ["--", ...target] : [target])],
  });
}

/** What an inspector has found wrong. */
export async function faultsSeenBy({ origin }) {
  const { entries } = await (await fetch(`${origin}/trace?brief=1`)).json();
  assert.ok(entries.length > 0);
  return entries.filter(({ isFault }) => isFault).map(({ method, remark }) => `${method}: ${remark[0]}`);
}

// Follows the whole course as a student does: in a fresh clone, with no network, it makes each edit
// that the text names, types each command, and compares each reply. Only the ports are changed.

import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { inAppBridge, visit } from "./browser.js";
import { BINARY, blocksOf, freePort, freshClone, ROOT, run, runIn, scratch, serve } from "./support.js";

/** Each chapter, and the folder in which its text says to begin. */
const CHAPTERS = [
  ["../lesson", "mcp-aula"],
  ["2-from-scratch", "mcp-aula"],
  ["2b-tools-from-scratch", "my-server"],
  ["3-tools", "mcp-aula"],
  ["4-saving", "mcp-aula"],
  ["5-users", "mcp-aula"],
  ["6-combining", "mcp-aula"],
  ["6b-a-host", "mcp-aula"],
  ["7-your-project", "mcp-aula"],
  ["8-a-page", "my-library"],
];
const READS_THE_KEYBOARD = /^cargo run --example host$/;
const STARTS_A_SERVER = /^cargo run(?!.*--(new|assignment))|--inspect/;

/** Pastes above the line that the text names. Otherwise, an item replaces the one with the same name. */
function edit(file, code, instruction) {
  const [text, marker] = [readFileSync(file, "utf8"), instruction.match(/`(\/\/ .*?|const .*?)`/)?.[1]];
  if (marker) {
    assert.ok(text.includes(marker), `${file} has no line ${marker}`);
    return writeFileSync(
      file,
      text.replace(
        text.split("\n").find((line) => line.includes(marker)),
        (line) => code + line,
      ),
    );
  }
  const items = new Map();
  for (const item of `${text.trimEnd()}\n\n${code}`.split(/\n\n(?! )/)) {
    items.set(item.match(/^(use|(fn|struct|type) \w+)/m)?.[0] ?? item, item);
  }
  writeFileSync(file, [...items.values()].join("\n\n"));
}

/** The text may leave out members of an object, and end a string with …. */
function fits(found, shown) {
  if (typeof shown === "string" && shown.endsWith("…")) return found?.startsWith?.(shown.slice(0, -1));
  if (typeof shown !== "object") return found === shown;
  if (Array.isArray(shown) && found?.length !== shown.length) return false;
  return Object.keys(shown).every((key) => fits(found?.[key], shown[key]));
}

async function follow(t, page, shell, start, env) {
  const ports = { 5001: await freePort(), 5002: await freePort(), 5003: await freePort() };
  const moved = (text) => text.replace(/\b500[123]\b/g, (port) => ports[port]);
  const urls = {
    CATALOG_URL: moved("http://localhost:5001/mcp"),
    TILL_URL: moved("http://localhost:5002/mcp"),
    MARKET_URL: moved("http://localhost:5003/mcp"),
  };
  const [blocks, servers] = [blocksOf(page), {}];
  let [cwd, output, compared] = [start, "", 0];

  const startServer = async (line) => {
    const port = line.match(/--port (\d+)/)?.[1] ?? (line.includes("--inspect") ? "5002" : "5001");
    const flag = line.includes("--port") ? "" : ` --port ${port}`;
    const withPort = line.includes("--inspect")
      ? line.replace(" --inspect", `${flag} --inspect`)
      : line + (line.includes(" -- ") ? "" : " --") + flag;
    await servers[port]?.stop();
    servers[port] = await serve(t, cwd, { program: "sh", args: ["-c", moved(withPort)], env: { ...env, ...urls } });
    assert.doesNotMatch(servers[port].log, /warning/);
  };
  const type = async (command) => {
    const state = output.match(/"requestState": ?"(.*?)"/)?.[1];
    output = await runIn(shell, moved(command).replace("PASTE", state), { cwd, env });
  };
  const enter = (folder) => {
    cwd = resolve(cwd, folder);
    // The crates share one build folder, so that the dependencies are compiled once.
    if (existsSync(join(cwd, "Cargo.toml")) && !existsSync(join(cwd, "target"))) {
      symlinkSync(join(cwd, "../mcp-aula/target"), join(cwd, "target"));
    }
  };

  for (const [index, { language, code, shows, before }] of blocks.entries()) {
    const file = before.match(/`(\S+\.(?:rs|toml|html))`/)?.[1];
    const isForBoth = language === "sh" && blocks[index + 1]?.language !== "powershell";
    if (language === "html") {
      writeFileSync(join(cwd, file), code);
    } else if (["rust", "js"].includes(language) && file) {
      edit(join(cwd, file), code, before);
    } else if (language === "toml") {
      writeFileSync(join(cwd, file), readFileSync(join(cwd, file), "utf8").replace("[dependencies]", code));
    } else if (language === "json") {
      assert.ok(fits(JSON.parse(output), JSON.parse(code)), `the text shows\n${code}but the reply is\n${output}`);
      compared += 1;
    } else if (READS_THE_KEYBOARD.test(code.trim())) {
      // The next block has the lines that the student types.
      const typed = blocks[index + 1];
      const quoted = shell === "sh" ? `echo '${typed.code}'` : `'${typed.code}'`;
      output = await runIn(shell, `${quoted} | ${code}`, { cwd, env: { ...env, ...urls } });
      assert.ok(output.includes(typed.shows), `${typed.code}should show ${typed.shows}, and gave\n${output}`);
      compared += 1;
    } else if (language === shell || isForBoth) {
      for (const command of isForBoth ? code.trim().split("\n") : [code]) {
        if (command.startsWith("cd ")) enter(command.slice("cd ".length));
        else await (STARTS_A_SERVER.test(command) ? startServer(command) : type(command));
      }
      assert.ok(output.includes(shows ?? ""), `${code}should show ${shows}, and gave\n${output}`);
      compared += shows ? 1 : 0;
      // Marking leaves no trace, so a running server earns the same again.
      if (/--assignment.*--verify/.test(code)) {
        await type(code);
        assert.ok(output.includes(shows), output);
      }
    }
  }
  assert.ok(compared >= 2);
}

test("the course", async (t) => {
  const [clone, home] = [await freshClone(t), scratch(t)];
  const desk = dirname(clone);
  // This cargo has downloaded nothing yet, but has this machine's settings.
  await runIn("sh", `cp "\${CARGO_HOME:-$HOME/.cargo}"/config.toml ${home} 2>/dev/null || true`);
  const online = { CARGO_HOME: home, CARGO_TARGET_DIR: undefined };
  await (await serve(t, clone, { program: "make", args: ["run", "PORT=0"], env: online })).stop();
  // From here on, any use of the network by cargo fails.
  const env = { ...online, CARGO_HTTP_PROXY: `127.0.0.1:${await freePort()}`, CARGO_NET_RETRY: "0" };

  for (const [ending, shell] of [
    [".es.md", "sh"],
    [".md", "powershell"],
  ]) {
    await runIn("sh", "git checkout --quiet . && git clean --quiet --force", { cwd: clone });
    for (const crate of ["my-server", "my-library"]) rmSync(join(desk, crate), { recursive: true, force: true });
    for (const [chapter, folder] of CHAPTERS) {
      const page = join("docs/course", chapter + ending);
      await t.test(`${page} in ${shell}`, (t) => follow(t, page, shell, join(desk, folder), env));
    }
  }

  // The project goes to another place, and our clone goes away. Only the build folder is kept, for speed.
  const [handedIn, built] = [scratch(t), join(scratch(t), "target")];
  const project = join(handedIn, "Ana María");
  rmSync(join(desk, "my-library/target"));
  cpSync(join(desk, "my-library"), project, { recursive: true });
  renameSync(join(clone, "target"), built);
  rmSync(desk, { recursive: true });
  const elsewhere = { ...env, CARGO_TARGET_DIR: built };

  await t.test("the moved project builds, and a host starts it by its settings", async (t) => {
    await runIn("sh", "cargo build --locked", { cwd: project, env: elsewhere });
    const settings = JSON.parse(readFileSync(join(project, ".mcp.json"), "utf8")).mcpServers["my-library"];
    const client = new Client({ name: "host", version: "1" });
    t.after(() => client.close());
    const variables = { ...process.env, ...elsewhere, MCP_AULA_TOKEN: "token-of-leo" };
    await client.connect(new StdioClientTransport({ ...settings, env: variables, cwd: project, stderr: "ignore" }));
    await client.callTool({ name: "borrow", arguments: { bookId: 2 } });
    assert.match(readFileSync(join(project, "data/loans.json"), "utf8"), /"leo"/);
  });

  await t.test("--class marks it as it is", async () => {
    const flags = ["--assignment", join(project, "assignment.json"), "--class", handedIn];
    const { stdout } = await run(BINARY, flags, { env: { ...process.env, ...env } });
    assert.match(stdout, /Ana María: 1 of 1. Protocol: passes/);
  });

  await t.test("it earns full marks twice more, and keeps its loans", async (t) => {
    // This folder has the data and no settings, so nothing is compiled again.
    const folder = scratch(t);
    cpSync(join(project, "data"), join(folder, "data"), { recursive: true });
    cpSync(join(project, "README.md"), join(folder, "README.md"));
    const loans = () => readFileSync(join(folder, "data/loans.json"), "utf8");
    const before = loans();
    const ofChapters = ["7-your-project", "8-a-page"].map((name) => join(ROOT, `docs/course/assignments/${name}.json`));
    const command = [join(built, "debug/my-library"), "--stdio"];
    for (const file of [join(project, "assignment.json"), ...ofChapters]) {
      for (const time of ["first", "second"]) {
        const { stdout } = await run(BINARY, ["--assignment", file, "--project", folder, "--", ...command]);
        assert.match(stdout, /Points: (\d) of \1\./, `${file}, the ${time} time`);
      }
    }
    assert.equal(loans(), before);
  });

  await t.test("its page's button works, in the explorer and in the official AppBridge", async (t) => {
    const program = join(built, "debug/my-library");
    const { page, server, press, sees } = await visit(t, { program, cwd: project, locale: "es" });
    await page.locator("dialog input").fill("token-of-ana");
    await press("Entrar");
    await page.getByRole("link", { name: "Herramientas" }).click();
    await press("my_loans");
    await press("Enviar");
    const app = page.frameLocator(".app iframe").frameLocator("iframe");
    await app.getByText("Niebla").getByRole("button").click();
    await press("Permitir");
    await app.getByText("Niebla").waitFor({ state: "detached" });
    await sees(".of-app", "tools/call");
    const official = await inAppBridge(t, server.url, { name: "my_loans" }, { token: "token-of-leo" });
    await official.app.getByText("María").getByRole("button").click();
    await official.app.getByText("María").waitFor({ state: "detached" });
    assert.deepEqual(JSON.parse(readFileSync(join(project, "data/loans.json"), "utf8")), []);
  });
});

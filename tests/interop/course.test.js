// The course's commands, run as they are written but for the ports.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { BINARY, blocksOf, example, freePort, freshClone, run, runIn, sample, scratch, serve } from "./support.js";

// A test in Rust checks that the Spanish chapters have the same blocks.
for (const chapter of ["2-from-scratch", "3-tools", "4-saving", "5-users", "6-combining"]) {
  for (const shell of ["sh", "powershell"]) {
    test(`${chapter} in ${shell}`, async (t) => {
      const { path } = sample(t, { orders: false });
      const [ports, servers] = [{ 5001: await freePort(), 5002: await freePort(), 5003: await freePort() }, {}];
      const moved = (text) => text.replace(/500[123]/g, (port) => ports[port]);
      const env = { CATALOG_URL: moved("http://localhost:5001/mcp"), TILL_URL: moved("http://localhost:5002/mcp") };
      const start = async (name, port = "5001") => {
        await servers[port]?.stop();
        servers[port] = await serve(t, path, {
          program: name ? example(name) : BINARY,
          args: ["--port", moved(port)],
          env,
        });
      };
      let checked = 0;
      for (const { language, code, shows, runs } of blocksOf(`docs/course/${chapter}.md`)) {
        if (language === "rust" && runs) await start(runs);
        for (const [, name, port] of code.matchAll(/^cargo run(?: --example (\w+))?(?: -- --port (\d+))?$/gm))
          await start(name, port);
        const command = code.replace(/^cargo run -- --verify/, `${BINARY} --verify`);
        if (language !== shell || command.startsWith("cargo")) continue;
        const output = await runIn(shell, moved(command), { cwd: path });
        assert.ok(shows && output.includes(shows), `${code}\nshould show ${shows}, and gave\n${output}`);
        checked += 1;
      }
      assert.ok(checked >= 2);
    });
  }
}

test("after one make run, the course works with no network, from an empty crate too", async (t) => {
  const [clone, home] = [await freshClone(t), scratch(t)];
  // A cargo that has downloaded nothing yet, but has this machine's settings.
  await runIn("sh", `cp "\${CARGO_HOME:-$HOME/.cargo}"/config.toml ${home} 2>/dev/null || true`);
  const online = { CARGO_HOME: home, CARGO_TARGET_DIR: join(clone, "target") };
  await (await serve(t, clone, { program: "make", args: ["run", "PORT=0"], env: online })).stop();
  const env = { ...online, CARGO_NET_OFFLINE: "true" };
  await runIn("sh", "cargo build --examples && cargo test --example tools", { cwd: clone, env });

  const blocks = blocksOf("docs/course/2-from-scratch.md");
  await runIn("sh", blocks[0].code, { cwd: dirname(clone), env });
  const crate = join(dirname(clone), "my-server");
  const manifest = readFileSync(join(crate, "Cargo.toml"), "utf8");
  writeFileSync(join(crate, "Cargo.toml"), manifest.replace("[dependencies]", blocks[1].code));
  const [typed, verdicts] = [new Map(), []];
  for (const { code } of blocks.filter(({ language }) => language === "rust")) {
    // As the chapter says: an item replaces the one with the same name.
    for (const item of code.split(/\n\n(?! )/)) typed.set(item.match(/^(use|(fn|struct|type) \w+)/m)[0], item);
    writeFileSync(join(crate, "src/main.rs"), [...typed.values()].join("\n\n"));
    const server = await serve(t, crate, { program: "cargo", args: ["run", "--offline", "--", "--port", "0"], env });
    assert.doesNotMatch(server.log, /^warning/m);
    verdicts.push(
      await run(BINARY, ["--verify", server.url]).then(
        () => 0,
        ({ code }) => code,
      ),
    );
    if (verdicts.at(-1) === 0) {
      const client = new Client({ name: "student", version: "1" });
      await client.connect(new StreamableHTTPClientTransport(new URL(server.url)));
      assert.match((await client.readResource({ uri: "mcp://customers" })).contents[0].text, /Lucía/);
      await client.close();
    }
    await server.stop();
  }
  assert.deepEqual(verdicts, [1, 1, 1, 1, 0, 0]);
});

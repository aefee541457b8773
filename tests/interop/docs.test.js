// The manual's commands, run as they are written but for the port.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, blocksOf, example, freePort, freshClone, run, runIn, sample, scratch, serve } from "./support.js";

for (const page of ["docs/lesson.md", "docs/lesson.es.md"]) {
  for (const shell of ["sh", "powershell"]) {
    test(`${page} in ${shell}`, async (t) => {
      const { path } = sample(t, { orders: false });
      let server;
      for (const { language, code, shows } of blocksOf(page)) {
        if (code.startsWith("cargo run")) {
          await server?.stop();
          const [, name, args] = code.match(/^cargo run(?: --example (\w+) -- (.*))?$/m);
          server = await serve(t, path, {
            program: name ? example(name) : BINARY,
            args: ["--port", "0", ...(args?.split(" ") ?? [])],
          });
        } else if (language === shell) {
          const output = await runIn(shell, code.replaceAll("5001", server.port), { cwd: path });
          assert.ok(shows && output.includes(shows), `${code}\nshould show ${shows}, and gave\n${output}`);
        }
      }
    });
  }
}

const ownTarget = { CARGO_TARGET_DIR: undefined };

test("the README's first screen, from a fresh clone", async (t) => {
  const [clone, port] = [await freshClone(t), await freePort()];
  await serve(t, clone, { program: "make", args: ["run", `PORT=${port}`], env: ownTarget });
  const { code, shows } = blocksOf("README.md").find((block) => block.code.startsWith("curl"));
  assert.match(await runIn("sh", code.replace("5001", port)), new RegExp(shows));
  assert.match(await (await fetch(`http://localhost:${port}/trace`)).text(), /"agent":"curl/);
});

for (const { code } of blocksOf("docs/install.md").filter(({ code }) => code.includes("cargo install"))) {
  test(`one binary serves the lesson from an empty folder: ${code.split("\n")[0]}`, async (t) => {
    const [clone, home] = [await freshClone(t), scratch(t)];
    await runIn("sh", code, {
      cwd: clone,
      env: { ...ownTarget, CARGO_INSTALL_ROOT: home, REPOSITORY: `file://${clone}` },
    });
    assert.deepEqual(readdirSync(join(home, "bin")), ["mcp-aula"]);
    const server = await serve(t, scratch(t), { program: join(home, "bin/mcp-aula") });
    const reads = blocksOf("docs/lesson.md").filter((block) => /^curl.*"(init|read)-001"/s.test(block.code));
    assert.match(
      await runIn(
        "sh",
        reads
          .map((block) => block.code)
          .join("")
          .replaceAll("5001", server.port),
      ),
      /Lucía/,
    );
    assert.match(
      (await run(join(home, "bin/mcp-aula"), ["--verify", server.url], { cwd: scratch(t) })).stdout,
      /passes/,
    );
  });
}

test("a vendored copy builds with no network and no cache", async (t) => {
  const clone = await freshClone(t);
  await runIn("sh", blocksOf("docs/install.md").find(({ code }) => code.includes("cargo vendor")).code, { cwd: clone });
  const env = { ...ownTarget, CARGO_HOME: scratch(t), CARGO_NET_OFFLINE: "true" };
  assert.match(await runIn("sh", "cargo run -- --check", { cwd: clone, env }), /mcp:\/\/customers: 15 records/);
});

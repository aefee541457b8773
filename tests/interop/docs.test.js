// The manual's commands, run as they are written but for the port.

import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { blocksOf, freePort, freshClone, run, runIn, scratch, serve } from "./support.js";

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
    // A full release build takes minutes, so these leave out link-time optimisation, and one leaves out all.
    const quick = {
      CARGO_PROFILE_RELEASE_OPT_LEVEL: code.includes("--git") ? "1" : "0",
      CARGO_PROFILE_RELEASE_LTO: "off",
      CARGO_PROFILE_RELEASE_CODEGEN_UNITS: "16",
    };
    await runIn("sh", code, {
      cwd: clone,
      env: { ...ownTarget, ...quick, CARGO_INSTALL_ROOT: home, REPOSITORY: `file://${clone}` },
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
    // The source is inside the program, so --new needs neither the clone nor cargo's copy of it.
    rmSync(clone, { recursive: true });
    await runIn("sh", "bin/mcp-aula --new mine && cd mine && cargo tree --locked --offline", { cwd: home });
  });
}

test("a vendored copy builds with no network and no cache", async (t) => {
  const clone = await freshClone(t);
  await runIn("sh", blocksOf("docs/install.md").find(({ code }) => code.includes("cargo vendor")).code, { cwd: clone });
  const env = { ...ownTarget, CARGO_HOME: scratch(t), CARGO_NET_OFFLINE: "true" };
  assert.match(await runIn("sh", "cargo run -- --check", { cwd: clone, env }), /mcp:\/\/customers: 15 records/);
  await runIn("sh", "cargo run -- --new ../mine && rm -r vendor && cd ../mine && cargo tree --locked", {
    cwd: clone,
    env,
  });
});

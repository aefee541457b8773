// The official conformance suite, counted by scenario.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { example, inspect, run, scratch, serve } from "./support.js";

const SUITE = join(import.meta.dirname, "node_modules/@modelcontextprotocol/conformance");

for (const [revision, required, way] of [
  ["2025-11-25", 30, "directly"],
  ["2026-07-28", 37, "directly"],
  ["2025-11-25", 30, "through --inspect"],
  ["2026-07-28", 37, "through --inspect"],
]) {
  test(`${revision}, ${way}: all ${required} required scenarios`, async (t) => {
    const folder = scratch(t);
    const server = await serve(t, folder, { program: example("conformance") });
    const { url } = way === "directly" ? server : await inspect(t, server.url);
    const args = ["server", "--url", url, "--requirements", revision, "--output-dir", folder];
    // Its result files say more than its exit code.
    await run("node", [join(SUITE, "dist/index.js"), ...args], { maxBuffer: 1 << 26 }).catch(() => {});

    const requirements = readFileSync(join(SUITE, `requirements/${revision}.yaml`), "utf8");
    const scenarios = requirements.match(/^server:\n((?: {2}- .*\n)+)/m)[1].match(/\w[\w-]+/g);
    assert.equal(scenarios.length, required);
    for (const name of scenarios) {
      await t.test(name, () => {
        const results = readdirSync(folder).find((entry) => new RegExp(`^server-${name}-\\d{4}-`).test(entry));
        const checks = JSON.parse(readFileSync(join(folder, results, "checks.json"), "utf8"));
        assert.deepEqual(
          checks.filter(({ status }) => status === "FAILURE" || status === "WARNING"),
          [],
        );
        assert.ok(checks.some(({ status }) => status === "SUCCESS"));
        for (const { id } of checks.filter(({ status }) => status === "SKIPPED")) t.diagnostic(`skipped: ${id}`);
      });
    }
  });
}

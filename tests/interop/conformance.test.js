// The official conformance suite, counted by scenario.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { example, run, scratch, serve } from "./support.js";

const SUITE = join(import.meta.dirname, "node_modules/@modelcontextprotocol/conformance");
const ASKS_THE_CLIENT = "needs requests from server to client";

/** Scenarios for features that are out of scope. Each must fail, or else pass only by their absence. */
const OUT_OF_SCOPE = {
  "logging-set-level": "needs protocol logging",
  "tools-call-with-logging": "needs protocol logging",
  "tools-call-with-progress": "needs progress",
  "tools-call-sampling": ASKS_THE_CLIENT,
  "tools-call-elicitation": ASKS_THE_CLIENT,
  "elicitation-sep1034-defaults": ASKS_THE_CLIENT,
  "elicitation-sep1330-enums": ASKS_THE_CLIENT,
  "server-stateless": "some checks need protocol logging, or requests from server to client",
};
const PASS_BY_ABSENCE = ["input-required-result-unsupported-methods", "input-required-result-validate-input"];
const STATELESS_CHECKS_OUT_OF_SCOPE = [
  "sep-2575-server-rejects-undeclared-capability",
  "sep-2575-missing-capability-http-400",
  "sep-2575-http-server-no-independent-requests-on-stream",
  "sep-2575-server-no-log-without-loglevel",
];

const reasonToSkip = (name) => (name.startsWith("input-required-result-") ? ASKS_THE_CLIENT : OUT_OF_SCOPE[name]);

for (const [revision, inScope, required] of [
  ["2025-11-25", 23, 30],
  ["2026-07-28", 21, 37],
]) {
  test(`${revision}: ${inScope} of ${required} required scenarios`, async (t) => {
    const folder = scratch(t);
    const { url } = await serve(t, folder, { program: example("conformance") });
    const args = ["server", "--url", url, "--requirements", revision, "--output-dir", folder];
    // It exits with 1 for the scenarios out of scope, so its result files decide.
    await run("node", [join(SUITE, "dist/index.js"), ...args], { maxBuffer: 1 << 26 }).catch(() => {});

    const requirements = readFileSync(join(SUITE, `requirements/${revision}.yaml`), "utf8");
    const scenarios = requirements.match(/^server:\n((?: {2}- .*\n)+)/m)[1].match(/\w[\w-]+/g);
    assert.equal(scenarios.length, required);
    assert.equal(scenarios.filter((name) => !reasonToSkip(name)).length, inScope);
    for (const name of scenarios) {
      await t.test(reasonToSkip(name) ? `${name} is not claimed: ${reasonToSkip(name)}` : name, () => {
        const results = readdirSync(folder).find((entry) => new RegExp(`^server-${name}-\\d{4}-`).test(entry));
        const checks = JSON.parse(readFileSync(join(folder, results, "checks.json"), "utf8"));
        const faults = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
        if (name === "server-stateless") {
          assert.deepEqual(
            faults.map(({ id }) => id),
            STATELESS_CHECKS_OUT_OF_SCOPE,
          );
        } else if (reasonToSkip(name)) {
          assert.equal(faults.length === 0, PASS_BY_ABSENCE.includes(name));
        } else {
          assert.deepEqual(faults, []);
          assert.ok(checks.some(({ status }) => status === "SUCCESS"));
        }
      });
    }
  });
}

// Marks a solution in Python for each assignment of the course. Each follows only the assignment's description.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, example, freePort, ROOT, run, sample, scratch, serve } from "./support.js";

const SOLUTIONS = {
  "1-purchases.json": "purchases.py",
  "1-resources.json": "resources.py",
  "2-from-scratch.json": "no_sdk.py",
  "2b-tools-from-scratch.json": "count.py",
  "3-tools.json": "tools.py",
  "4-saving.json": "saving.py",
  "5-users.json": "users.py",
  "6-combining.json": "combine.py",
  "7-your-project.json": "library.py",
  "8-a-page.json": "library.py",
  "assignment.json": "library.py",
};

/** A project with no data of its own, unless the assignment brings none. */
function handIn(t, program, assignment) {
  const project = assignment.files ? scratch(t) : sample(t, { orders: false }).path;
  cpSync(join(import.meta.dirname, "solutions", program), join(project, "server.py"));
  return project;
}

test("the course's assignments in Python", async (t) => {
  const [course, starter, report] = [join(ROOT, "docs/course/assignments"), scratch(t), join(scratch(t), "marks.json")];
  await run(BINARY, ["--new", starter]);
  const names = readdirSync(course).filter((name) => name.endsWith(".json"));
  const catalog = await serve(t, sample(t).path);
  const till = await serve(t, sample(t).path, { program: example("tools") });
  const env = { ...process.env, PYTHONUNBUFFERED: undefined, CATALOG_URL: catalog.url, TILL_URL: till.url };

  for (const name of [...names, "assignment.json"]) {
    await t.test(name, async (t) => {
      const file = join(names.includes(name) ? course : starter, name);
      const assignment = JSON.parse(readFileSync(file, "utf8"));
      const mark = async (project, start) => {
        const flags = ["--assignment", file, "--report", report, "--project", project, ...start];
        const { code = 0, stdout, stderr } = await run(BINARY, flags, { env }).catch((failure) => failure);
        return { code, points: JSON.parse(readFileSync(report, "utf8")).students[0].points, output: stdout + stderr };
      };
      const overStdio = ["--", "python", "server.py"];
      const empty = await mark(handIn(t, "empty.py", assignment), overStdio);
      assert.deepEqual([empty.code, empty.points], [1, 0], empty.output);

      const [project, port] = [handIn(t, SOLUTIONS[name], assignment), await freePort()];
      const overHttp = ["--url", `http://127.0.0.1:${port}/mcp`, ...overStdio, String(port)];
      for (const time of ["first", "second"]) {
        const { code, points, output } = await mark(project, SOLUTIONS[name] === "no_sdk.py" ? overHttp : overStdio);
        assert.deepEqual([code, points], [0, assignment.checks.length], `the ${time} time:\n${output}`);
      }
    });
  }
});

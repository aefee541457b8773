// The explorer's table, on large and awkward files.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { MARKUP, visit } from "./browser.js";

const many = (length, record) => JSON.stringify(Array.from({ length }, (_, index) => record(index + 1)));
const wide = (length) => Object.fromEntries(Array.from({ length }, (_, index) => [`f${index + 1}`, index + 1]));

test("any record of 200,000 and any field can be reached, and the place is kept", async (t) => {
  const big = (word) => many(200_000, (id) => ({ id, name: `${word} ${id}`, group: id <= 152 ? "few" : "rest" }));
  const files = { "big.json": big("old"), "wide.json": JSON.stringify([wide(250)]) };
  const { page, folder, press, open, type, sees } = await visit(t, { tab: "resources", files });
  let largest = 0;
  page.on("response", (response) => {
    largest = Math.max(largest, Number(response.headers()["content-length"] ?? 0));
  });
  await sees(".caption", "50 of 200,000 records");
  await page.getByLabel("Go to no.").fill("123456");
  await page.keyboard.press("Enter");
  await sees("td", "old 123456");
  await press("Next");
  await sees(".caption", "from no. 123,506");
  const scroller = page.locator(".scroller");
  const isInPlace = async () => assert.equal(await scroller.evaluate((element) => element.scrollTop), 300);
  await scroller.evaluate((element) => element.scrollTo(0, 300));
  assert.ok(Math.abs((await page.locator("thead th").first().boundingBox()).y - (await scroller.boundingBox()).y) < 3);

  folder.write("big.json", big("new"));
  await sees("td", "new 123506");
  await isInPlace();
  assert.equal(await page.locator(":focus").textContent(), "Next");
  rmSync(join(folder.data, "big.json"));
  await sees(".warning", "mcp://big is not there now");
  folder.write("big.json", big("back"));
  await sees("td", "back 123506");
  await open("Connect");
  await open("Resources");
  await isInPlace();

  await press("id");
  await press("id");
  await sees("tbody tr", /^1200000/);
  await page.getByLabel("Search").fill("back 77777");
  await sees(".caption", /^1 record$/);
  await press("mcp://wide");
  await sees(".caption", "100 of 250 fields");
  await press("Next");
  await press("Next");
  await sees("th", "f250");

  await open("Tools");
  await press("query_records");
  await type("table", "big");
  await type("search", "few");
  await press("Send");
  await sees(".caption", "50 of 152 records");
  await press("Next");
  await sees("td", /^back 51$/);
  await press("Reset");
  await type("table", "big");
  await type("search", "nobody");
  await press("Send");
  await sees(".caption", /^0 records$/);
  assert.ok(largest < 100_000, `the page fetched ${largest} bytes at once`);

  await open("Resources");
  await press("mcp://big");
  await press("The whole file");
  await press("Send");
  await sees(".decoded .caption", "50 of 200,000 records");
});

test("nothing of an awkward file is hidden", async (t) => {
  const files = {
    "mixed.json": `{"title": "Census", "rows": [{"a": null}, {"a": "null"}, {}, {"a": "${"long ".repeat(900)}END"},
      {"a": [{"deep": 19.90}, {"deep": 9007199254740993}, {"deep": 3}]}], "users": {"k1": {"n": 1}, "k2": {"n": 2}}}`,
    "numbers.json": "[4, 5, 6]",
    "weights.json": `[{"w": "95 kg"}, {"w": "460 kg"}]`,
  };
  const { page, press, sees, find } = await visit(t, { tab: "resources", files });
  await press("mcp://mixed");
  await sees("td.literal", /^null$/);
  await sees("td", /^"null"$/);
  await sees(".hint", "one part of the file");
  for (const row of await page.locator("tbody tr").all()) assert.ok((await row.boundingBox()).height < 50);
  await find("td button", "long long").click();
  await sees(".cell", "long END");
  await find("td button", "deep").click();
  await sees(".cell td", "19.90");
  await sees(".cell td", "9007199254740993");
  await press("mixed.users");
  await sees("th", "_key");
  await press("The whole file");
  await press("Send");
  await sees(".decoded tr", /^titleCensus$/);

  await press("mcp://numbers");
  await press("Send");
  await sees(".decoded td", "6");
  await press("mcp://weights");
  await press("w");
  await press("w");
  await sees("tbody tr:first-child", "460 kg");
});

test("markup stays text", async (t) => {
  const { page, folder, press, sees, post, find } = await visit(t, { tab: "resources", colorScheme: "dark" });
  await sees("td", "Lucía Fernández");
  const quoted = JSON.stringify(MARKUP);
  folder.write("_catalog.json", JSON.stringify({ odd: { name: MARKUP, description: MARKUP } }));
  folder.write("odd.json", `[{${quoted}: ${quoted}, "__proto__": 1, "n": [19.90]}]`);
  await press("mcp://odd");
  await find("td button", "<img").click();
  for (const selector of ["h2", ".description", "th", ".cell pre"]) await sees(selector, MARKUP);
  await sees("td", "[19.90]");

  folder.write("odd.json", `[\n  {"id": 1},\n  <b id="injected">\n]`);
  await sees("#problems", "line 3, column 3");
  await sees("#problems pre", '<b id="injected">');
  await sees("#panel", "last good version");

  await post({ method: MARKUP, params: { clientInfo: { name: MARKUP } } });
  await find(".message", MARKUP).click();
  await sees(".raw", "onerror");
  assert.equal(await page.locator("#injected, img").count(), 0);
  assert.equal(await page.locator(".message").count(), 1, "the page's own polling is left out");
});

test("uneven pages come back the same, and a table keeps the reader's place", async (t) => {
  const uneven = (id) => ({ id, text: `${id} ${"😀".repeat(id % 40 < 20 ? 900 : 30)}` });
  const files = {
    "a.json": many(200, uneven),
    "keyed.json": JSON.stringify({ ana: { age: 9, pets: [{ n: 1 }, { n: 2 }, { n: 3 }] }, leo: { age: 8, pets: [] } }),
    "long.json": many(120, (id) => ({ id, ...wide(30) })),
  };
  const { page, folder, press, sees, find } = await visit(t, { tab: "resources", files });
  const turned = async (name) => {
    const before = await page.locator(".caption").innerText();
    await press(name);
    await page
      .locator(".caption")
      .filter({ hasNotText: new RegExp(`^${before}$`) })
      .waitFor();
    return [before, await page.locator(".caption").innerText()];
  };
  const forth = [await turned("Next"), await turned("Next"), await turned("Next")];
  for (const pair of forth.reverse()) assert.deepEqual(await turned("Previous"), pair.reverse());
  assert.ok((await page.locator("td button").allTextContents()).every((text) => text.isWellFormed()));

  await find("td button", /^3 /).click();
  folder.write(
    "a.json",
    many(199, (id) => uneven(id + 1)),
  );
  await sees(".cell", /in record 2.*3 😀/);
  await press("Close");
  assert.equal(await page.locator(".scroller:focus").count(), 1);

  await press("mcp://keyed");
  await sees("td", "leo");

  await press("mcp://long");
  await sees("th", "f30");
  const scroller = page.locator(".scroller");
  await scroller.evaluate((element) => element.scrollTo(200, 300));
  await turned("Next");
  assert.deepEqual(await scroller.evaluate(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]), [200, 0]);
  for (const _ of ["once", "again"]) {
    await page.getByLabel("Go to no.").fill("7");
    await page.keyboard.press("Enter");
    await sees(".caption", /from no. 7$/);
    await turned("Next");
  }
});

const AMBIGUOUS = {
  "a.json": JSON.stringify([
    { name: "piso", price: "120.000", day: "03/04/2025", weight: "2 kg", tags: ["x", "y"] },
    { name: "casa", price: "95.500", day: "05/02/2025", weight: "3 lb", tags: ["z"] },
  ]),
};

test("after a refused sort, the rows have no arrow and follow the search", async (t) => {
  const { page, press, sees } = await visit(t, { tab: "resources", files: AMBIGUOUS });
  await press("price");
  await sees(".notice", "120.000 → 120000");
  await page.getByLabel("Search").fill("casa");
  await sees(".table", /^1 record.*casa/);
  await page.getByLabel("Search").fill("");
  await sees(".caption", "2 records");
  await sees(".notice", "ambiguous");
  assert.equal(await page.locator("th[aria-sort]").count(), 0);
  await press("Read as decimal-comma");
  await sees("tbody tr:first-child", "casa");
  await sees("th[aria-sort]", "price");
});

test("a refusal under Tools has a button for each reading, with its effect", async (t) => {
  const { page, press, type, sees } = await visit(t, { tab: "tools", files: AMBIGUOUS, locale: "es" });
  await press("query_records");
  for (const [field, words, choice, first] of [
    [
      "price",
      /pulsa Leer como decimal-comma \(120.000 → 120000\).*\(120.000 → 120\)/,
      "Leer como decimal-comma",
      "casa",
    ],
    ["day", /3 de abril.*4 de marzo/, "Leer como date-month-first", "piso"],
    ["weight", /unidades distintas/, "Solo donde weight.unit = lb", "casa"],
    ["tags", /contiene listas/, "Una fila por elemento de tags", "piso"],
  ]) {
    await press("Restablecer");
    await type("table", "a");
    await type("sort", field);
    await press("Enviar");
    await sees(".exchange .notice", words);
    assert.doesNotMatch(await page.locator(".exchange .notice").innerText(), /"(readAs|where|each)"/);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `choices-${field}.png`) });
    await press(choice);
    await sees(".decoded tbody tr:first-child", first);
  }
});

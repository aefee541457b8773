// The explorer as the only client of the course's servers, and of calls that talk back.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ERAS, visit } from "./browser.js";
import { example, sample, serve } from "./support.js";

test("chapter 3: the author's tool opens first", async (t) => {
  const { press, type, sees } = await visit(t, { program: example("tools_solution") });
  await type("productId", "2");
  await type("units", "3");
  await press("Send");
  await sees(".decoded", "72.24");
  await type("units", "500");
  await press("Send");
  await sees(".notice", "from 1 to 99");
  await press("cheaper_than");
  await type("price", "10");
  await press("Send");
  await sees("td", "Cuaderno");
});

for (const era of ERAS) {
  test(`chapter 4: decline, cancel and answer, under ${era}`, async (t) => {
    const { page, folder, press, type, sees } = await visit(t, { program: example("saving_solution") });
    const before = folder.read("products.json");
    await press(era);
    await type("id", "2");
    await type("price", "15");
    for (const [action, word] of [
      ["Decline", "declined"],
      ["Cancel", "cancelled"],
    ]) {
      await press("Send");
      await sees(".question", "from 19.9 to 15?");
      await press(action);
      await sees(".notice", word);
    }
    assert.equal(folder.read("products.json"), before);
    await press("Send");
    await page.getByLabel("Yes, change it").check();
    await press("remove_product");
    await press("change_price");
    await press("Answer");
    await sees(".decoded", "Saved");
    assert.equal(JSON.parse(folder.read("products.json"))[1].price, 15);
    await sees(
      "ol",
      era === "Handshake" ? /elicitation\/create.*question.*answer change_price.*result/ : /200 · question/,
    );
    await press("remove_product");
    await type("id", "12");
    await press("Send");
    await sees(".question", "Remove");
  });

  test(`progress, logs, and questions of every kind, under ${era}`, async (t) => {
    const { page, folder, press, type, sees } = await visit(t, { program: example("office") });
    await press(era);
    await press("work");
    await page.locator("[name=wait]").selectOption("true");
    await press("Send");
    await sees(".reports", /3 \/ 3 Working.*debug Small talk.*warning Mind the step/);
    await sees(".exchange .badge", "waiting");
    writeFileSync(join(folder.path, "go"), "");
    await sees(".exchange .good", "200");
    await sees(".message:has(.notification.from-server)", "notifications/progress");

    await press("order");
    await press("Send");
    await page.locator("[name=size]").selectOption({ label: "Large" });
    await press("Answer");
    await page.getByLabel("ice").check();
    await press("Answer");
    await sees(".decoded", /extras\["ice"\]sizeL/);

    await press("survey");
    await press("Send");
    await type("text", "Hola");
    await page.keyboard.press("Enter");
    await press("Add");
    await type("roots", "file:///aula");
    await press("Answer");
    await sees(".decoded", /file:\/\/\/aula.*Hola/);
  });
}

test("chapter 5: a token from a route, and a refusal for a scope", async (t) => {
  const { page, press, open, type, sees, find } = await visit(t, { program: example("users_solution") });
  const become = async (name, password) => {
    await open("Routes");
    await page.locator("textarea").fill(JSON.stringify({ name, password }));
    await press("Send");
    await sees(".reply", `token-of-${name}`);
    await find("header button", "Token").click();
    await page.getByLabel("Type the token").fill(`token-of-${name}`);
    await page.keyboard.press("Enter");
    await sees("header", `Token · ${name}`);
    await open("Resources");
  };
  await sees("h2", "POST /auth/token");
  await become("ana", "olive");
  await sees("td", "Lucía");
  await open("Tools");
  await press("stock_value");
  await press("Send");
  await sees("th", "sum_price");

  await become("leo", "lemon");
  await sees(".warning", "mcp://customers is not there");
  await open("Tools");
  assert.doesNotMatch(await page.locator("#panel").innerText(), /sum_price/);
  await press("query_records");
  await type("table", "customers");
  await press("Send");
  await sees(".notice", "Missing scope: staff");
  await sees(".message:has(.failed)", /Explorer · leo tools\/call query_records 403 · not allowed/);
  await page.locator(".message").filter({ hasText: "ana tools/call" }).click();
  await sees(".raw", "another user's message");
});

test("chapter 6: a server with no data offers only the steps that work", async (t) => {
  const [catalog, till] = [
    await serve(t, sample(t).path),
    await serve(t, sample(t).path, { program: example("tools") }),
  ];
  const env = { CATALOG_URL: catalog.url, TILL_URL: till.url };
  const { page, press, open, type, sees } = await visit(t, { program: example("combine_solution"), env });
  await type("text", "raton");
  await press("Send");
  await sees("td", "24.08");
  await till.stop();
  await press("Send");
  await sees(".notice", till.port);
  await press("Español");
  await sees(".notice", "conexión rechazada");
  await press("English");
  await open("Lesson");
  await sees("button", "3 List");
  assert.deepEqual(await page.locator("#panel .chooser button").allTextContents(), [
    "1 Health",
    "2 Initialize",
    "3 List",
  ]);
});

test("templates complete, and each kind of content shows", async (t) => {
  const { page, press, open, type, sees } = await visit(t, { tab: "templates", program: example("conformance") });
  await press("mcp://{table}{?field,value}");
  for (const [name, start, whole] of [
    ["table", "cu", "customers"],
    ["field", "cou", "country"],
    ["value", "espa", "España"],
  ]) {
    await type(name, start);
    await page.locator(`[name=${name}] + datalist [value="${whole}"]`).waitFor({ state: "attached" });
    await type(name, whole);
  }
  await press("Send");
  await sees(".caption", "4 records");
  await sees(".message", "completion/complete");
  await sees(".message", "value=España");

  await open("Tools");
  await press("test_audio_content");
  await press("Send");
  await sees(".decoded", /Play.*audio\/wav/);
  await press("test_multiple_content_types");
  await press("Send");
  await sees(".decoded", "test://");
  assert.equal(
    await page.locator(".decoded img").evaluate((image) => image.decode().then(() => image.naturalWidth)),
    1,
  );
});

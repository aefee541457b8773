// A small host that shows the chart at several widths and in both languages, and measures what it draws.

import assert from "node:assert/strict";
import { browser } from "./browser.js";
import { sample, serve } from "./support.js";

export const WIDTHS = [240, 268, 400, 700];

/** Serves the tables, and gives a function from a call's arguments to what each frame then shows. */
export async function chartHost(t, tables) {
  const folder = sample(t);
  for (const [name, table] of Object.entries(tables)) {
    folder.write(`${name}.json`, typeof table === "string" ? table : JSON.stringify(table));
  }
  const { url } = await serve(t, folder.path);
  const request = async (method, params) => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const reply = await fetch(url, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    return (await reply.json()).result;
  };
  await request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "host", version: "1" },
  });
  const html = (await request("resources/read", { uri: "ui://aggregate_records" })).contents[0].text;
  const [page, faults] = [await browser.newPage({ viewport: { width: 3400, height: 1400 } }), []];
  t.after(() => page.close());
  page.on("pageerror", (error) => faults.push(error));
  await page.evaluate(openFrames, { html, widths: WIDTHS });

  return async (input) => {
    const result = await request("tools/call", { name: "aggregate_records", arguments: input });
    assert.ok(!result.isError, result.content[0].text);
    await page.evaluate(({ input, result }) => Promise.all(window.charts.map((show) => show(input, result))), {
      input,
      result,
    });
    const all = await Promise.all(
      page
        .mainFrame()
        .childFrames()
        .map((frame) => frame.evaluate(measure)),
    );
    assert.deepEqual(faults, []);
    for (const { width, outOfView } of all) assert.deepEqual(outOfView, [], `at ${width} px`);
    return all.map((drawn) => ({ ...drawn, ...JSON.parse(drawn.details) }));
  };
}

/** Runs in the host's page. */
async function openFrames({ html, widths }) {
  const open = (width, locale) =>
    new Promise((resolve) => {
      const frame = Object.assign(document.createElement("iframe"), {
        sandbox: "allow-scripts",
        srcdoc: html,
        width,
        height: 1300,
      });
      const post = (message) => frame.contentWindow.postMessage({ jsonrpc: "2.0", ...message }, "*");
      let onDrawn;
      // Messages arrive in order, so the chart has been drawn once the ping is answered.
      const show = (input, result) =>
        new Promise((done) => {
          onDrawn = done;
          post({ method: "ui/notifications/tool-input", params: { arguments: input } });
          post({ method: "ui/notifications/tool-result", params: result });
          post({ id: "drawn", method: "ping" });
        });
      addEventListener("message", ({ source, data }) => {
        if (source !== frame.contentWindow) return;
        if (data.method === "ui/initialize") post({ id: data.id, result: { hostContext: { locale } } });
        if (data.method === "ui/notifications/initialized") resolve(show);
        if (data.id === "drawn") onDrawn();
      });
      document.body.append(frame);
    });
  window.charts = await Promise.all(widths.flatMap((width) => [open(width, "en-US"), open(width, "es-ES")]));
}

/** Runs in a chart's frame. */
function measure() {
  const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
  const box = (element) => {
    const { left, right, width } = element.getBoundingClientRect();
    return { left, right, width };
  };
  const placed = (text) => ({
    text: text.textContent,
    x: Number(text.getAttribute("x")),
    y: Number(text.getAttribute("y")),
    ...box(text),
  });
  const rows = all("tbody tr").map((row) => ({
    label: row.querySelector(".label")?.textContent,
    numbers: all(".number", row).map((cell) => cell.textContent),
    tracks: all(".track", row).map(box),
    bars: all(".bar", row).map(box),
  }));
  const lines = all("svg").map((svg) => ({
    ticks: all(".tick", svg).map(placed),
    labels: all(".period", svg).map(placed),
    dots: all("circle", svg).map((dot) => ({ x: Number(dot.getAttribute("cx")), y: Number(dot.getAttribute("cy")) })),
    steps: [
      ...svg
        .querySelector("path")
        .getAttribute("d")
        .matchAll(/([ML])(\S+) (\S+)/g),
    ].map(([, kind, x, y]) => ({ isJoined: kind === "L", x: Number(x), y: Number(y) })),
  }));
  // Nothing may need scrolling sideways, and every figure of the first group shows with no scrolling at all.
  const isOutside = (element) => {
    const frame = (element.closest("svg, table") ?? document.documentElement).getBoundingClientRect();
    const { left, right, bottom, width } = element.getBoundingClientRect();
    const isBelow = element.matches("tbody tr:first-child .number") && bottom > frame.bottom + 0.5;
    return width > 0 && (left < frame.left - 0.5 || right > Math.min(frame.right, innerWidth) + 0.5 || isBelow);
  };
  const overflows = (element) => element.scrollWidth > element.clientWidth + 1;
  const hidden = [
    ...all("h1, p, th, td, .bar, text").filter(isOutside),
    ...all("html, table, th, .number").filter(overflows),
  ];
  return {
    width: innerWidth,
    isSpanish: document.documentElement.lang.startsWith("es"),
    text: all("h1, p")
      .map((line) => line.textContent)
      .join("\n"),
    outOfView: hidden.map((element) => element.outerHTML.slice(0, 100)),
    // One text crosses from the browser much faster than thousands of objects.
    details: JSON.stringify({ rows, lines }),
  };
}

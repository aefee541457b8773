// Starts the explorer: its settings, its tabs, the token, and the polling of health and trace.

import { showPrompts, showTools } from "./calls.js";
import { client, HANDSHAKE, STATELESS, sendQuietly } from "./client.js";
import { button, chooser, el, fill, find, sleep } from "./dom.js";
import { showHosts } from "./hosts.js";
import { showLesson } from "./lesson.js";
import { showResources } from "./resources.js";
import { text } from "./text.js";
import { pollTrace, showTrace } from "./trace.js";

/** @typedef {{ file: string, line?: number, column?: number, excerpt?: string, cause: string }} Problem */

const POLL_MS = 500;
const TABS = { lesson: showLesson, resources: showResources, tools: showTools, prompts: showPrompts, hosts: showHosts };
const TAB_NAMES = /** @type {(keyof typeof TABS)[]} */ (Object.keys(TABS));

const page = document.documentElement;
let shownTab = new AbortController();
let shownHealth = "";

page.lang = navigator.languages.map((tag) => tag.slice(0, 2)).find((code) => ["en", "es"].includes(code)) ?? "en";
page.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
client.onUnauthorized = askForToken;
addEventListener("hashchange", showTab);
showPage();
for (;;) {
  await poll().catch(() => showHealth({ status: "offline", server: "" }));
  await sleep(POLL_MS);
}

function showPage() {
  const revisions = [HANDSHAKE, STATELESS];
  const revision = chooser([text().handshake, STATELESS], revisions.indexOf(client.revision), (index) => {
    client.revision = revisions[index];
    showTab();
  });
  revision.ariaLabel = text().revision;
  const language = button(page.lang === "es" ? "English" : "Español", () => {
    page.lang = page.lang === "es" ? "en" : "es";
    showPage();
    find("#language").focus();
  });
  language.id = "language";
  fill(
    find("#settings"),
    revision,
    language,
    button(text().theme, () => page.classList.toggle("dark")),
  );
  fill(find("nav"), ...TAB_NAMES.map((name) => el("a", { href: `#${name}` }, text().tabs[name])));
  showTrace();
  showTab();
}

async function showTab() {
  shownTab.abort();
  shownTab = new AbortController();
  const name = TAB_NAMES.find((tab) => `#${tab}` === location.hash) ?? "lesson";
  for (const link of find("nav").querySelectorAll("a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  // A tab that answers late then fills a panel that is no longer on the page.
  const panel = el("div");
  fill(find("#panel"), panel);
  await TABS[name](panel, shownTab.signal).catch((error) =>
    fill(panel, el("p", { className: "notice" }, error.message)),
  );
}

async function poll() {
  if (document.hidden || find("dialog").hasAttribute("open")) return;
  showHealth(await (await sendQuietly({ path: "/health", headers: {} })).json());
  await pollTrace();
}

/** @param {{ status: "healthy" | "degraded" | "offline", server: string, problems?: Problem[] }} health */
function showHealth({ status, server, problems = [] }) {
  // Screen readers announce every change to these, so nothing is redrawn without one.
  const health = JSON.stringify([status, server, problems, page.lang]);
  if (health === shownHealth) return;
  shownHealth = health;
  const badge = el("span", { className: `badge ${status === "healthy" ? "good" : "bad"}` }, text()[status]);
  fill(find("#health"), server, badge);
  const notices = problems.map(({ file, line, column = 1, excerpt, cause }) => {
    const place = line ? `${file}, ${text().place(line, column)}` : file;
    const source = line !== undefined && el("pre", {}, el("span", { className: "hint" }, `${line} │ `), excerpt);
    return el("div", { className: "notice" }, el("b", {}, place), `: ${cause}`, source);
  });
  fill(find("#problems"), ...notices);
}

function askForToken() {
  const dialog = /** @type {HTMLDialogElement} */ (find("dialog"));
  if (dialog.open) return;
  const input = el("input", { type: "password", required: true, pattern: " *[!-~]+ *", autocomplete: "off" });
  const label = el("label", {}, client.token ? text().tokenWrong : text().tokenNeeded, input);
  const form = el("form", { method: "dialog" }, label, el("button", { className: "primary" }, text().enter));
  form.onsubmit = () => {
    client.token = input.value.trim();
    sessionStorage.setItem("token", client.token);
    showTab();
  };
  fill(dialog, form);
  dialog.showModal();
}

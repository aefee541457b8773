// Starts the explorer: draws the page from its state, and polls the server to keep that fresh.

import { hasOwnTools, promptsTab, routesTab, toolsTab } from "./calls.js";
import { chatTab } from "./chat.js";
import { diagram } from "./diagram.js";
import { button, chooser, el, notice, orNothing, patch, warning } from "./dom.js";
import { hostsTab } from "./hosts.js";
import { lessonTab } from "./lesson.js";
import { resourcesTab, templatesTab } from "./resources.js";
import { askForToken, awaited, listed, ownProcess, pollServer, refreshButton, restart } from "./server.js";
import { HANDSHAKE, STATELESS, startDrawing, state } from "./state.js";
import { explained, inOurLanguage, isSpanish, text } from "./text.js";
import { tokenDialog } from "./token.js";
import { pollTrace } from "./trace.js";

const POLL_MS = 500;
const TABS = {
  lesson: lessonTab,
  resources: resourcesTab,
  templates: templatesTab,
  tools: toolsTab,
  prompts: promptsTab,
  chat: chatTab,
  routes: routesTab,
  hosts: hostsTab,
};
const TAB_NAMES = /** @type {(keyof typeof TABS)[]} */ (Object.keys(TABS));

startDrawing(() => {
  const { language, isDark } = state.settings;
  const root = document.documentElement;
  // Setting the language restyles the whole page, even when the value is the same.
  if (root.lang !== language) root.lang = language;
  root.classList.toggle("dark", isDark);
  patch(document.body, [header(), problems(), main(), diagram(), tokenDialog()]);
});
for (;;) {
  if (!document.hidden) await pollServer();
  // If this fails the server is away, and the next poll says so.
  const isBehind = !document.hidden && state.status !== "offline" && (await pollTrace().catch(() => false));
  await new Promise((resolve) => setTimeout(resolve, isBehind ? POLL_MS / 5 : POLL_MS));
}

function header() {
  const { settings, about } = state;
  const status = (about.inspected?.error ?? ownProcess()?.error) ? "offline" : state.status;
  const set = (/** @type {Partial<typeof settings>} */ changes) => Object.assign(settings, changes);
  const look = { healthy: "good", waiting: "warm", busy: "warm", degraded: "bad", offline: "bad" }[status];
  return el(
    "header",
    {},
    el("h1", {}, "mcp-aula"),
    el(
      "p",
      { id: "health", role: "status" },
      about.inspected?.target ?? state.health.server,
      el(
        "span",
        { className: `badge ${look}` },
        about.inspected && status === "healthy" ? text().inspecting : text()[status],
      ),
    ),
    el(
      "div",
      { id: "settings" },
      chooser(
        [
          [HANDSHAKE, text().handshake],
          [STATELESS, STATELESS],
        ],
        settings.revision,
        (revision) => set({ revision }),
        text().revision,
      ),
      about.inspected && refreshButton(),
      (about.needsToken || about.inspected) && button(about.user ? `Token · ${about.user}` : "Token", askForToken),
      button(isSpanish() ? "English" : "Español", () => set({ language: isSpanish() ? "en" : "es" })),
      button(text().theme, () => set({ isDark: !settings.isDark })),
    ),
  );
}

function problems() {
  const notices = (state.health.problems ?? []).map(({ file, line, column = 1, excerpt, cause, explanation }) => {
    const place = line ? `${file}, ${text().place(line, column)}` : file;
    const source = line !== undefined && el("pre", {}, el("span", { className: "hint" }, `${line} │ `), excerpt);
    return notice(el("b", {}, place), ": ", explained(cause, explanation), source);
  });
  const { inspected, skipped } = state.about;
  const error = inspected?.error ?? ownProcess()?.error;
  return el(
    "div",
    { id: "problems", role: "alert" },
    ...notices,
    error && notice(inOurLanguage(error)),
    skipped && warning(explained(skipped.text, skipped.explanation)),
  );
}

function main() {
  const { routes, isAdmitted } = state.about;
  const names = TAB_NAMES.filter((name) => name !== "routes" || routes.length > 0);
  const open = names.find((name) => `#${name}` === location.hash) ?? firstTab();
  const links = names.map((key) =>
    el("a", { key, href: `#${key}`, ariaCurrent: key === open ? "page" : null }, text().tabs[key]),
  );
  const needsLists = open !== "lesson" && open !== "routes" && open !== "hosts";
  return el(
    "main",
    {},
    el("nav", {}, ...links),
    state.about.inspected?.processes && aboutTheProcess(),
    !isAdmitted && warning(`${text().tokenMissing} `, button(text().giveToken, askForToken)),
    el("div", { id: "panel" }, (isAdmitted || !needsLists) && (open ? panel(open) : awaited())),
  );
}

function aboutTheProcess() {
  return el(
    "div",
    { id: "process", className: "actions" },
    el("span", { className: "hint" }, text().ownProcess(ownProcess()?.number)),
    button(text().restartOwn, () => restart(false)),
    button(text().restartAll, () => restart(true)),
  );
}

/** @param {keyof typeof TABS} tab */
function panel(tab) {
  return state.about.inspected ? (orNothing(TABS[tab]) ?? notice(text().cannotDraw)) : TABS[tab]();
}

/** A student's own server opens on what the student wrote. */
function firstTab() {
  if (!state.about.isAdmitted) return state.about.routes.length > 0 ? "routes" : "lesson";
  if (state.about.inspected) return listed("tools")?.length === 0 ? "resources" : "tools";
  const hasTools = hasOwnTools();
  return hasTools === undefined ? undefined : hasTools ? "tools" : "lesson";
}

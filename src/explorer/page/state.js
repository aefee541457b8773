// Everything that the page remembers. The views are drawn from this, and keep nothing themselves.

/** @import { Call } from "./call.js" */
/** @import { Entry } from "./trace.js" */
/** @typedef {{ file: string, line?: number, column?: number, excerpt?: string, cause: string }} Problem */
/**
 * What a student has done to one request.
 * @typedef {object} Work
 * @property {Record<string, any>} values of its form
 * @property {Record<string, string[]>} completions
 * @property {{ body: string, revision: string }} [draft] once it is edited by hand
 * @property {Call} [call]
 */
/**
 * Where a student is in one table or long text.
 * @typedef {object} Place
 * @property {number} offset
 * @property {number} firstField
 * @property {string} search
 * @property {string} sort
 * @property {boolean} descending
 * @property {[record: number, field: string]} [cell]
 * @property {Set<number>} unfolded
 * @property {[left: number, top: number]} scroll
 */

export const HANDSHAKE = "2025-11-25";
export const STATELESS = "2026-07-28";

/** Another app may have used this port, and so this storage. */
const SETTINGS = "mcp-aula settings";
/** A tab comes back as it was, and a new tab starts as the last one that changed something. */
let savedSettings = sessionStorage.getItem(SETTINGS) ?? localStorage.getItem(SETTINGS) ?? "{}";

const defaults = {
  language: navigator.languages.map((tag) => tag.slice(0, 2)).find((code) => ["en", "es"].includes(code)) ?? "en",
  isDark: matchMedia("(prefers-color-scheme: dark)").matches,
  revision: HANDSHAKE,
  /** @type {Record<string, string>} what is open under each tab */
  chosen: {},
  filter: { client: "", method: "", onlyFailures: false },
  cleared: { run: "", upTo: 0 },
};

export const state = {
  /** @type {typeof defaults} */
  settings: { ...defaults, ...JSON.parse(savedSettings) },
  /** It lasts as long as the tab, and no longer. */
  token: sessionStorage.getItem("token") ?? "",
  /** @type {{ typed: string, complaint?: "tokenWrong" | "tokenOdd" } | undefined} */
  tokenDialog: undefined,
  tabId: sessionStorage.getItem("tabId") ?? Math.random().toString(36).slice(2),
  session: "",
  /** @type {"waiting" | "offline" | "healthy" | "degraded"} */
  status: "waiting",
  lastHeard: Date.now(),
  /** @type {{ server: string, problems?: Problem[] }} */
  health: { server: "" },
  about: {
    run: "",
    needsToken: false,
    isAdmitted: true,
    user: "",
    routes: /** @type {string[]} */ ([]),
    dataVersion: "",
    isSample: false,
    hasSpareOrders: false,
    isRunByCargo: false,
  },
  /** @type {Map<string, { version: string, isLoading?: boolean, value?: string, error?: string }>} */
  fetched: new Map(),
  /** @type {Map<string, Work>} */
  work: new Map(),
  /** @type {Map<string, Place>} */
  places: new Map(),
  /** @type {{ key: string, isCopied: boolean, text: string } | undefined} */
  copied: undefined,
  trace: {
    /** @type {Entry[]} */
    entries: [],
    run: "",
    last: 0,
    dropped: 0,
    isRefused: false,
    isAtEnd: true,
  },
};

let draw = () => {};
let isDrawingDue = false;

/** @param {() => void} drawPage */
export function startDrawing(drawPage) {
  draw = drawPage;
  // So no handler has to ask for a drawing itself.
  for (const type of ["click", "input", "submit", "keydown", "hashchange"]) addEventListener(type, redraw);
  redraw();
}

/** Call this after changing the state from anything but an event. */
export function redraw() {
  if (isDrawingDue) return;
  isDrawingDue = true;
  queueMicrotask(() => {
    isDrawingDue = false;
    save();
    draw();
  });
}

/** @param {string} key */
export function workOn(key) {
  if (!state.work.has(key)) state.work.set(key, { values: {}, completions: {} });
  return /** @type {Work} */ (state.work.get(key));
}

/** @param {string} key */
export function placeIn(key) {
  const start = { offset: 0, firstField: 0, search: "", sort: "", descending: false };
  if (!state.places.has(key)) state.places.set(key, { ...start, unfolded: new Set(), scroll: [0, 0] });
  return /** @type {Place} */ (state.places.get(key));
}

/**
 * The properties of an element that comes back scrolled as it was left.
 * @param {string} key
 */
export function scrolling(key) {
  const place = placeIn(key);
  return {
    key,
    tabIndex: 0,
    onShown: (/** @type {HTMLElement} */ element) => element.scrollTo(...place.scroll),
    onscroll: (/** @type {Event} */ event) => {
      const { scrollLeft, scrollTop } = /** @type {HTMLElement} */ (event.target);
      place.scroll = [scrollLeft, scrollTop];
    },
  };
}

function save() {
  const settings = JSON.stringify(state.settings);
  if (settings !== savedSettings) localStorage.setItem(SETTINGS, settings);
  savedSettings = settings;
  for (const [name, value] of Object.entries({ [SETTINGS]: settings, token: state.token, tabId: state.tabId })) {
    sessionStorage.setItem(name, value);
  }
}

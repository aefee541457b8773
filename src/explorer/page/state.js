// Everything that the page remembers. The views are drawn from this, and keep nothing themselves.

/** @import { Call } from "./call.js" */
/** @import { Explanation } from "./text.js" */
/** @import { Entry, Lifeline } from "./trace.js" */
/** @typedef {{ number: number, isStateless: boolean, error?: string[] }} Process of a stdio server */
/** @typedef {{ target?: string, error?: string[], processes?: Process[], starts: number, changes: number }} Inspected */
/** @typedef {{ file: string, line?: number, column?: number, excerpt?: string, cause: string, explanation: Explanation }} Problem */
/** @typedef {{ message: string, explanation?: Explanation, isOurs?: boolean }} Failure */
/**
 * What a student has done to one request.
 * @typedef {object} Work
 * @property {Record<string, any>} values of its form
 * @property {Record<string, string[]>} completions
 * @property {{ body: string, revision: string }} [draft] once it is edited by hand
 * @property {Call} [call]
 * @property {number} id of its request
 * @property {boolean} [isIdUsed] once that was sent
 * @property {string} [pagedQuestion] the question that Next or Previous set the offset for
 * @property {boolean} [showsMistake] once Send was pressed on a form that cannot be sent
 * @property {Work} [beforeReset] or before its edit was dropped
 */
/**
 * Where a student is in one table or long text.
 * @typedef {object} Place
 * @property {number} offset
 * @property {number} [pageSize] of the last page that was full
 * @property {number} firstField
 * @property {string} search
 * @property {string} sort
 * @property {boolean} descending
 * @property {Map<number, number>} before the page from which Next led to each page
 * @property {{ field: string, as: string }[]} [readAs]
 * @property {string} [shown] which page was drawn last
 * @property {{ record: string, field: string }} [cell] the open one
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
  /**
   * What the handshake agreed. It outlasts a reload, so that the tab keeps its copy of a stdio server.
   * @type {{ session: string, revision: string, completes: boolean, instructions?: string, with: string } | undefined}
   */
  agreed: JSON.parse(sessionStorage.getItem("agreed") ?? "null") ?? undefined,
  /** Whether the student has sent `initialize` from this tab. */
  hasInitialized: false,
  /** The lists of an inspected server are read again when this grows. */
  refreshes: 0,
  /** @type {"waiting" | "busy" | "offline" | "healthy" | "degraded"} */
  status: "waiting",
  /** @type {{ server: string, problems?: Problem[] }} */
  health: { server: "" },
  about: {
    run: "",
    needsToken: false,
    isAdmitted: true,
    user: "",
    routes: /** @type {string[]} */ ([]),
    dataVersion: "",
    skipped: /** @type {{ text: string, explanation: Explanation } | undefined} */ (undefined),
    isSample: false,
    hasSpareOrders: false,
    isRunByCargo: false,
    command: /** @type {string[] | undefined} */ (undefined),
    inspected: /** @type {Inspected | undefined} */ (undefined),
  },
  /** @type {Map<string, { version: string, isLoading?: boolean, value?: string, lastValue?: string, error?: Failure }>} */
  fetched: new Map(),
  /** @type {Map<string, Work>} */
  work: new Map(),
  /** @type {Map<string, Place>} */
  places: new Map(),
  /** @type {{ key: string, of: string, isCopied: boolean, text: string } | undefined} */
  copied: undefined,
  trace: {
    /** @type {Entry[]} */
    entries: [],
    /** @type {Map<string, Lifeline>} by the id that the server gives each client */
    lifelines: new Map(),
    /** @type {Lifeline} this tab's, where the arrows to a model start */
    own: { id: "this tab", name: "Explorer", isNamed: false, seenAfter: 0 },
    restarts: 0,
    run: "",
    last: 0,
    dropped: 0,
    isRefused: false,
    isAtEnd: true,
    /** Where the page itself scrolled to, to show a message that was opened. */
    placedAt: -1,
  },
};

let draw = () => {};
let isDrawingDue = false;
let restsUntil = 0;
/** It outlasts a reload, as a request that is still running may. */
let lastId = Number(sessionStorage.getItem("lastId")) || 0;

/** @param {() => void} drawPage */
export function startDrawing(drawPage) {
  draw = drawPage;
  const drawAtOnce = () => {
    isDrawingDue = true;
    queueMicrotask(drawIfDue);
  };
  // So no handler has to ask for a drawing itself.
  for (const type of ["click", "input", "submit", "keydown", "hashchange"]) addEventListener(type, drawAtOnce);
  drawAtOnce();
}

/** Call this after changing the state from anything but an event. */
export function redraw() {
  if (isDrawingDue) return;
  isDrawingDue = true;
  const rest = restsUntil - performance.now();
  if (rest > 0) setTimeout(drawIfDue, rest);
  else queueMicrotask(drawIfDue);
}

function drawIfDue() {
  if (!isDrawingDue) return;
  isDrawingDue = false;
  const start = performance.now();
  save();
  draw();
  // However fast messages come, drawing takes a fifth of the time at most, and the rest is the user's.
  restsUntil = start + 5 * (performance.now() - start);
}

/** Gives a number that this tab has not used before, for a request's id. */
export function nextId() {
  return ++lastId;
}

/** @param {string} key */
export function workOn(key) {
  if (!state.work.has(key)) state.work.set(key, { values: {}, completions: {}, id: nextId() });
  return /** @type {Work} */ (state.work.get(key));
}

/** @param {string} key */
export function placeIn(key) {
  const start = { offset: 0, firstField: 0, search: "", sort: "", descending: false };
  if (!state.places.has(key))
    state.places.set(key, { ...start, before: new Map(), unfolded: new Set(), scroll: [0, 0] });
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
  const agreed = JSON.stringify(state.agreed ?? null);
  for (const [name, value] of Object.entries({
    [SETTINGS]: settings,
    token: state.token,
    tabId: state.tabId,
    agreed,
    lastId: String(lastId),
  })) {
    sessionStorage.setItem(name, value);
  }
}

// Where the model is. The address and its key live in this tab alone, and never come from a link.

/**
 * @typedef {object} Connection
 * @property {string} address as it was typed
 * @property {string} key which was typed for that address
 * @property {string[]} models that the address has listed
 * @property {string} model the chosen one, or "" if the student plays the model
 * @property {boolean} lacksTools whether the address has said that its model cannot use tools
 * @property {boolean} isPending whether Connect has reloaded the page, and must go on
 */

export const USUAL_ADDRESSES = {
  Ollama: "http://localhost:11434",
  "llama.cpp": "http://localhost:8080",
  "LM Studio": "http://localhost:1234",
};

const STORED = "mcp-aula model";
const NOTHING = { address: "", key: "", models: [], model: "", lacksTools: false, isPending: false };

/** @type {Connection} */
export const connection = { ...NOTHING, ...JSON.parse(sessionStorage.getItem(STORED) ?? "{}") };
if (!isInPolicy()) Object.assign(connection, { models: [], model: "", isPending: false });

/** @param {Partial<Connection>} changes */
export function changeConnection(changes) {
  // A new address starts with nothing, and so never gets the key of the old one.
  if (changes.address !== undefined && changes.address !== connection.address) Object.assign(connection, NOTHING);
  sessionStorage.setItem(STORED, JSON.stringify(Object.assign(connection, changes)));
}

/** Gives the address as a URL, if it is one that a page's policy can name. */
function urlOfModel() {
  const address = connection.address.trim();
  if (!URL.canParse(address)) return undefined;
  const url = new URL(address);
  const hasExtras = url.username || url.password || url.search || url.hash;
  return /^https?:\/\/[a-z0-9.-]+(:\d+)?$/.test(url.origin) && !hasExtras ? url : undefined;
}

/** The URL that the API's paths are added to. An address with no path has the API at /v1. */
export function baseUrl() {
  const url = urlOfModel();
  return url ? url.origin + (url.pathname.replace(/\/+$/, "") || "/v1") : "";
}

/** Names what is wrong with the address or the key, before anything is sent. */
export function mistakeInConnection() {
  const url = urlOfModel();
  if (!url) return "badAddress";
  const isSameHost = url.hostname === location.hostname || (isLoopback(url.hostname) && isLoopback(location.hostname));
  if (isSameHost && url.port === location.port) return "ownAddress";
  return /^[!-~]*$/.test(connection.key.trim()) ? undefined : "badKey";
}

/** The name of the model's machine, if that is not this one. */
export function otherMachine() {
  const host = urlOfModel()?.hostname;
  return host && !isLoopback(host) ? host : undefined;
}

/** @param {string} host */
function isLoopback(host) {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(host);
}

/** The server lets the page call one other origin: the one in the page's own `?model=`. */
export function isInPolicy() {
  return new URLSearchParams(location.search).get("model") === urlOfModel()?.origin;
}

/** A page's policy cannot change once it has loaded. */
export function reloadWithPolicy() {
  changeConnection({ isPending: true });
  location.replace(`/?${new URLSearchParams({ model: urlOfModel()?.origin ?? "" })}#chat`);
}

// A browser has six connections to a server, for all its tabs together, and a call holds one until its
// reply comes. With all six held, the page could neither poll nor answer a question, so two are kept free.

/** @import { Call } from "./call.js" */

export const MAX_HELD = 4;

/** Each call holds a shared lock with this name, which lets the other tabs count it. */
const LOCK = `mcp-aula call ${Math.random()}`;

/** @type {Set<Call>} */
const holders = new Set();

/** The calls of this tab that hold a connection. */
export function waitingCalls() {
  return [...holders].filter(({ stage }) => stage === "waiting");
}

/**
 * Runs the task if a connection can be spared, and says whether it ran.
 * @param {Call} call
 * @param {() => Promise<void>} task
 */
export async function withConnection(call, task) {
  // A browser has locks only at localhost or over https. Elsewhere a tab knows only its own calls.
  const { held = [] } = (await navigator.locks?.query()) ?? {};
  const ofOtherTabs = held.filter(({ name }) => name !== LOCK && name?.startsWith("mcp-aula call"));
  if (waitingCalls().length + ofOtherTabs.length >= MAX_HELD) return false;
  holders.add(call);
  try {
    await (navigator.locks ? navigator.locks.request(LOCK, { mode: "shared" }, task) : task());
  } finally {
    holders.delete(call);
  }
  return true;
}

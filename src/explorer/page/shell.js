// A request as a command to paste into a terminal.

/** @import { HttpRequest } from "./client.js" */

/** @param {HttpRequest} request */
export function asCurl({ method, path, headers, body }) {
  /** @param {string} text */
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  // The URL is encoded as the browser would send it. With --globoff, curl takes brackets as they are.
  const url = urlOf(path);
  const lines = [`curl ${/[[\]{}]/.test(url) ? "--globoff " : ""}${quote(url)}`];
  if (method !== "GET" && method !== "POST") lines.push(`-X ${quote(method)}`);
  lines.push(...Object.entries(headers).map(([name, value]) => `-H ${quote(`${name}: ${value}`)}`));
  if (body !== undefined) lines.push(`--data-raw ${quote(body)}`);
  return lines.join(" \\\n  ");
}

/** @param {HttpRequest} request */
export function asPowerShell({ method, path, headers, body }) {
  // PowerShell also ends a string at a typographic quote.
  /** @param {string} text */
  const quote = (text) => `'${text.replace(/['‘’‚‛]/g, "$&$&")}'`;
  const words = ["Invoke-RestMethod", quote(urlOf(path))];
  const pairs = Object.entries(headers).filter(([name]) => name !== "Content-Type");
  if (pairs.length > 0) {
    words.push(`-Headers @{${pairs.map(([name, value]) => `${quote(name)} = ${quote(value)}`).join("; ")}}`);
  }
  if (body !== undefined) {
    words.push("-Method", quote(method), "-ContentType 'application/json; charset=utf-8' -Body", quote(body));
  }
  return `${words.join(" ")} | ConvertTo-Json -Depth 20`;
}

/** @param {string} path */
function urlOf(path) {
  return new URL(location.origin + path).href.split("#")[0];
}

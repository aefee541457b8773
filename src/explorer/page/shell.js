// A request as a command to paste into a terminal.

/** @import { HttpRequest } from "./client.js" */

/** @param {HttpRequest} request */
export function asCurl({ method, path, headers, body }) {
  /** @param {string} text */
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  // With --globoff, curl takes the brackets of an IPv6 address as they are.
  const lines = [`curl ${location.host.includes("[") ? "--globoff " : ""}${quote(location.origin + path)}`];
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
  const words = ["Invoke-RestMethod", quote(location.origin + path)];
  const pairs = Object.entries(headers).filter(([name]) => name !== "Content-Type");
  if (pairs.length > 0) {
    words.push(`-Headers @{${pairs.map(([name, value]) => `${quote(name)} = ${quote(value)}`).join("; ")}}`);
  }
  if (body !== undefined) {
    words.push("-Method", quote(method), "-ContentType 'application/json; charset=utf-8' -Body", quote(body));
  }
  return `${words.join(" ")} | ConvertTo-Json -Depth 20`;
}

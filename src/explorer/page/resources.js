// Resources as tables, which the server's own notifications keep up to date.

import { ask, listen } from "./client.js";
import { chooser, el, fill, sleep } from "./dom.js";
import { tables } from "./json.js";
import { text } from "./text.js";

const RETRY_MS = 1000;

let chosenUri = "";

/**
 * @param {HTMLElement} panel
 * @param {AbortSignal} signal
 */
export async function showResources(panel, signal) {
  const [menu, stage] = [el("div"), el("div")];
  let [listed, stream] = ["", new AbortController()];

  /** @param {string} uri */
  const choose = (uri) => {
    chosenUri = uri;
    stream.abort();
  };

  const refresh = async () => {
    /** @type {{ resources: { uri: string, name: string, description: string }[] }} */
    const { resources } = await ask("resources/list", signal);
    const uris = resources.map(({ uri }) => uri);
    if (uris.length > 0 && !uris.includes(chosenUri)) return choose(uris[0]);
    // Rebuilding the same buttons would take the keyboard's focus away.
    if (listed !== uris.join())
      fill(
        menu,
        chooser(uris, uris.indexOf(chosenUri), (index) => choose(uris[index])),
      );
    listed = uris.join();
    if (uris.length === 0) return fill(stage, el("p", {}, text().nothing));
    const { uri, name, description } = resources[uris.indexOf(chosenUri)];
    const heading = [el("h2", {}, name), el("p", {}, description), el("p", { className: "hint" }, text().live)];
    fill(stage, ...heading, ...(await read(uri, signal)));
  };

  fill(panel, menu, stage);
  signal.addEventListener("abort", () => stream.abort());
  while (!signal.aborted) {
    stream = new AbortController();
    const filter = { resourcesListChanged: true, resourceSubscriptions: [chosenUri] };
    await listen(filter, stream.signal, refresh).catch(() => {});
    if (!stream.signal.aborted) await sleep(RETRY_MS);
  }
}

/**
 * @param {string} uri
 * @param {AbortSignal} signal
 */
async function read(uri, signal) {
  try {
    const { contents, metadata } = await ask("resources/read", signal, { uri });
    const stale = metadata.stale && el("p", { className: "notice" }, text().stale);
    return [stale, ...tables(contents[0].text ?? contents[0].mimeType)];
  } catch (error) {
    return [el("p", { className: "notice" }, /** @type {Error} */ (error).message)];
  }
}

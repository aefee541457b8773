// Takes JSON apart as text. JSON.parse would round 64-bit ids and turn 19.90 into 19.9.

const MAX_REMEMBERED = 100;
const MAX_REMEMBERED_CHARS = 200_000_000;

/**
 * @template Result
 * @param {(json: string) => Result} work which would otherwise be done again at every drawing
 * @returns {(json: string) => Result}
 */
export function remembered(work) {
  const results = new Map();
  return (json) => {
    const result = results.has(json) ? results.get(json) : work(json);
    results.delete(json);
    results.set(json, result);
    let chars = 0;
    for (const [age, known] of [...results.keys()].reverse().entries()) {
      chars += known.length;
      if (age >= MAX_REMEMBERED || (age > 0 && chars > MAX_REMEMBERED_CHARS)) results.delete(known);
    }
    return result;
  };
}

/** @type {(json: string) => any} undefined if it is not JSON. Do not change what it gives. */
export const parse = remembered((json) => {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
});

/**
 * Each string, word and mark, with where it starts. The text may be malformed or cut short.
 * @param {string} json
 * @returns {Generator<[start: number, end: number]>}
 */
export function* tokens(json) {
  const next = /[{}[\],:"]|[^\s"{}[\],:]+/g;
  for (let found = next.exec(json); found; found = next.exec(json)) {
    if (found[0] === '"') next.lastIndex = endOfString(json, found.index);
    yield [found.index, next.lastIndex];
  }
}

/** The items of a valid list, or the keys and values of a valid object by turns. */
export const parts = remembered(split);

/** @param {string} json a valid object */
export function members(json, cut = parts) {
  const all = cut(json);
  /** @type {Map<string, string>} */
  const found = new Map();
  for (let index = 0; index < all.length; index += 2) found.set(JSON.parse(all[index]), all[index + 1]);
  return found;
}

/**
 * A record's fields. A row's are its positions, and anything else is one field.
 * @param {string} json
 */
export function fieldsOf(json) {
  if (json.startsWith("{")) return members(json, split);
  return new Map(json.startsWith("[") ? split(json).map((item, index) => [String(index), item]) : [["value", json]]);
}

/**
 * The same JSON with one value set, at a path through objects.
 * @param {string} json
 * @param {string[]} path
 * @param {unknown} value
 * @returns {string}
 */
export function withValue(json, [key, ...rest], value) {
  if (key === undefined) return JSON.stringify(value);
  const all = members(json);
  all.set(key, withValue(all.get(key) ?? "{}", rest, value));
  return `{${[...all].map(([name, member]) => `${JSON.stringify(name)}:${member}`).join(",")}}`;
}

/** @param {string} json */
function split(json) {
  const found = [];
  let [depth, start] = [0, 0];
  for (let at = 0; at < json.length; at++) {
    const char = json[at];
    if (char === '"') at = endOfString(json, at) - 1;
    const opens = char === "{" || char === "[";
    const closes = char === "}" || char === "]";
    if (depth === 1 && (closes || char === "," || char === ":")) {
      found.push(json.slice(start, at).trim());
      start = at + 1;
    }
    if (opens && depth === 0) start = at + 1;
    depth += Number(opens) - Number(closes);
  }
  return found[0] ? found : [];
}

/**
 * @param {string} json
 * @param {number} start of the opening quote
 */
function endOfString(json, start) {
  let at = start + 1;
  while (at < json.length && json[at] !== '"') at += json[at] === "\\" ? 2 : 1;
  return Math.min(at + 1, json.length);
}

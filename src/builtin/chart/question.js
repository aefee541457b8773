// Reads the call's arguments as the server does. It accepts a list as JSON in a text, one item in
// place of a list, and "true" for true.

/** @typedef {{ field: string, op: string, values: string[], not: boolean }} Condition */
/** @typedef {{ name: string, op: string, field: string, alias: string }} Metric */
/** @typedef {ReturnType<typeof readQuestion>} Question */

/** @param {Record<string, any>} sent */
export function readQuestion(sent) {
  const groupBy = listOf(sent.groupBy).map(String);
  const metrics = listOf(sent.metrics).map(readMetric);
  if (metrics.length === 0) metrics.push(readMetric({}));
  const names = [...groupBy, ...metrics.map(({ name }) => name)];
  const sort = String(sent.sort ?? "");
  return {
    table: String(sent.table ?? ""),
    each: String(sent.each ?? ""),
    search: String(sent.search ?? ""),
    conditions: listOf(sent.where).map(readCondition),
    groupBy,
    metrics,
    sort: names.includes(sort) ? sort : names.find((name) => name.toLowerCase() === sort.toLowerCase()),
    descending: isTrue(sent.descending),
  };
}

/**
 * @param {unknown} sent
 * @returns {Metric}
 */
function readMetric(sent) {
  const metric = unwrapped(sent);
  const [op, field, alias] = [metric.op?.trim() || "count", String(metric.field ?? ""), String(metric.as ?? "")];
  return { name: alias || (field ? `${op}_${field}` : op), op, field, alias };
}

/**
 * @param {unknown} sent
 * @returns {Condition}
 */
function readCondition(sent) {
  const { field, op, value, values, not } = unwrapped(sent);
  const given = op === "in" && listOf(values).length > 0 ? listOf(values) : [value ?? ""];
  return { field: String(field), op: op?.trim() || "eq", values: given.map(String), not: isTrue(not) };
}

/** @param {any} value */
function unwrapped(value) {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/**
 * @param {any} value
 * @returns {any[]}
 */
function listOf(value) {
  if (Array.isArray(unwrapped(value))) return unwrapped(value);
  return String(value ?? "").trim() === "" ? [] : [value];
}

/** @param {unknown} value */
function isTrue(value) {
  return String(value).trim().toLowerCase() === "true";
}

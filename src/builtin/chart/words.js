// The chart's words, in the host's language.

const ENGLISH = {
  by: "by",
  none: "no value",
  empty: "No record matches.",
  failed: "There is no chart, because the call failed:",
  stale: "The file is broken, so this is its last good version.",
  records: "number of records",
  items: "number of items in {field}",
  search: "some text contains {value}",
  each: "one row for each item in {field}",
  whole: "All {total} groups.",
  part: "Only groups {first}–{last} of {total}.",
  onlyOne: "Only group {first} of {total}.",
  pastTheEnd: "This page is past the last group. The number of groups is {total}.",
  ascending: "In ascending order of {name}.",
  descending: "In descending order of {name}.",
  unranked: "They were taken in the file's order, so this is not a ranking, and larger ones may be missing.",
  ownScales: "Each metric has its own scale.",
  noScale: "The values of {name} have no common scale, so they are not drawn.",
  zeros: "A period with no records is drawn as 0.",
  gaps: "A line has a gap where this answer gives no figure.",
  undated: "The group “{name}” has no date, so it is only in the table.",
  /** @type {Record<string, string>} */
  metrics: {
    count: "number of values of {field}",
    sum: "sum of {field}",
    avg: "average of {field}",
    distinct: "different values of {field}",
    min: "lowest {field}",
    max: "highest {field}",
  },
  /** @type {Record<string, string[]>} Each condition is followed by its opposite. */
  conditions: {
    eq: ["is", "is not"],
    ne: ["is not", "is"],
    in: ["is", "is not"],
    lt: ["is less than", "is not less than"],
    lte: ["is at most", "is not at or below"],
    gt: ["is more than", "is not more than"],
    gte: ["is at least", "is not at or above"],
    contains: ["contains", "does not contain"],
    missing: ["has no value", "has a value"],
    present: ["has a value", "has no value"],
  },
  /** @type {Record<string, string[]>} */
  dateConditions: {
    lt: ["is before", "is not before"],
    lte: ["is on or before", "is not on or before"],
    gt: ["is after", "is not after"],
    gte: ["is on or after", "is not on or after"],
  },
};

/** @type {typeof ENGLISH} */
const SPANISH = {
  by: "por",
  none: "sin valor",
  empty: "Ningún registro coincide.",
  failed: "No hay gráfico, porque la llamada ha fallado. El servidor dice, en inglés:",
  stale: "El archivo está roto, así que esta es su última versión correcta.",
  records: "número de registros",
  items: "número de elementos de {field}",
  search: "algún texto contiene {value}",
  each: "una fila por cada elemento de {field}",
  whole: "Están los {total} grupos.",
  part: "Solo los grupos {first}–{last} de {total}.",
  onlyOne: "Solo el grupo {first} de {total}.",
  pastTheEnd: "Esta página queda después del último grupo. El número de grupos es {total}.",
  ascending: "En orden ascendente de {name}.",
  descending: "En orden descendente de {name}.",
  unranked: "Se han tomado en el orden del archivo, así que no es una clasificación y pueden faltar otros mayores.",
  ownScales: "Cada métrica tiene su propia escala.",
  noScale: "Los valores de {name} no tienen una escala común, así que no se dibujan.",
  zeros: "Un periodo sin registros se dibuja como 0.",
  gaps: "La línea se corta donde esta respuesta no da ninguna cifra.",
  undated: "El grupo «{name}» no tiene fecha, así que solo está en la tabla.",
  metrics: {
    count: "número de valores de {field}",
    sum: "suma de {field}",
    avg: "media de {field}",
    distinct: "valores distintos de {field}",
    min: "mínimo de {field}",
    max: "máximo de {field}",
  },
  conditions: {
    eq: ["es", "no es"],
    ne: ["no es", "es"],
    in: ["es", "no es"],
    lt: ["es menor que", "no es menor que"],
    lte: ["es como máximo", "no es menor o igual que"],
    gt: ["es mayor que", "no es mayor que"],
    gte: ["es como mínimo", "no es mayor o igual que"],
    contains: ["contiene", "no contiene"],
    missing: ["no tiene valor", "tiene valor"],
    present: ["tiene valor", "no tiene valor"],
  },
  dateConditions: {
    lt: ["es anterior a", "no es anterior a"],
    lte: ["es igual o anterior a", "no es igual ni anterior a"],
    gt: ["es posterior a", "no es posterior a"],
    gte: ["es igual o posterior a", "no es igual ni posterior a"],
  },
};

export let locale = "en";
export let words = ENGLISH;

/**
 * Any language but Spanish gets English, and its numbers too, so that 1.500 has one meaning.
 * @param {string} wanted such as es-MX or es_ES
 */
export function setLocale(wanted) {
  locale = /^(en|es)(-[a-z]{2}|-\d{3})?\b/.exec(wanted.toLowerCase().replace("_", "-"))?.[0] ?? "en";
  words = locale.startsWith("es") ? SPANISH : ENGLISH;
}

/**
 * Puts the values in the places of a sentence's {names}.
 * @param {string} sentence
 * @param {Record<string, string | number>} values
 */
export function fill(sentence, values) {
  return sentence.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(locale));
}

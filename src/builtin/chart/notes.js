// The notes on an answer in Spanish, by their codes, for the chart and for the explorer. Each {name} is one
// of the values that the server sends with the code.

/** @type {Record<string, string>} */
export const NOTES = {
  "unfinished-line":
    "La última línea de {file} está a medio escribir y se ha omitido. Pregunta otra vez cuando esté entera.",
  "just-changed":
    "{file} acaba de cambiar, y esta respuesta es de su versión anterior. Pregunta otra vez en un momento.",
  "has-next-page":
    "{name} tiene {count} registros, y su archivo da un valor a {key}, así que es una página entre varias.",
  "one-page":
    "{name} tiene {count} registros, y su archivo dice que {key} es {total}, así que es una página entre varias.",
  "keys-left-out": "{name} omite las claves cuyos valores no son objetos: {keys}. Lee el archivo para verlas.",
  "catalog-mismatch": "{name} no cumple los tipos del catálogo: {cause}",
  "other-tables": "El número de registros de {name} es {count}. Su archivo contiene también las tablas {tables}.",
  "different-items":
    "Las condiciones dentro de {list} se cumplen en un mismo elemento en {same} de estos {all} registros. Para obtener esos elementos, añade {send}.",
  "absent-value": "Ningún registro tiene {value} en {field}. Los valores más parecidos son: {nearest}.",
  "counted-as-missing": "En {field}, los valores como {value} cuentan como ausentes: {count} de los {all} de la tabla.",
  "differ-in-accents":
    "En {field}, {one} y {other} solo se distinguen por una tilde o un punto final, y cuentan como dos valores.",
  "unmatched-key":
    "Algunos valores de {on}, como {key}, no aparecen en el campo {to} de {table}, así que su registro unido es null.",
  "in-unit": "Las cifras de {field} están en {unit}.",
  "no-values": "Ningún registro tiene en {field} un número ni otro valor, solo marcas como {value}.",
  "wrong-type":
    "registro {record}, campo {field}: el tipo debe ser {declared}, y hay {value}. Corrige el valor, o su tipo en _catalog.json.",
  "no-items": "(no hay)",
  "and-more": "{items} y {more} más",
};

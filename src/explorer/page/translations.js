// The server speaks English, to models as to people. These are its texts that the page shows, by how
// each starts, with the Spanish for them.

/** @type {[string | RegExp, string][]} */
export const TRANSLATIONS = [
  // Why a file is broken.
  ["this is not UTF-8", "esto no es texto UTF-8. Guarda el archivo como UTF-8."],
  ["the file is empty", "el archivo está vacío. Añade un registro, o escribe [] en un .json si no hay ninguno."],
  ["the JSON ends too early", "el JSON acaba antes de tiempo. Cierra todas las comillas, corchetes y llaves."],
  ["there is a trailing comma", "sobra una coma al final. Quítala."],
  ["the nesting is deeper", "hay más de 127 niveles anidados. Aplana los datos."],
  ["there is an invalid escape", "un escape no válido. Escribe la barra invertida como \\\\."],
  ["this number is out of range", "este número es demasiado grande. Escríbelo entre comillas."],
  [
    "there is a line break or tab",
    "un salto de línea o un tabulador dentro de un texto. Cierra las comillas, o escribe \\n o \\t.",
  ],
  ["there is a comment, which JSON", "un comentario, y JSON no los admite. Quítalo."],
  ["there is a Markdown code fence", "una marca de código de Markdown. Quita las líneas con ```."],
  ["this is the wrong kind of quote", "unas comillas que no valen. JSON usa comillas dobles rectas."],
  ["there is a second value", "un segundo valor. Pon los registros en una sola lista, o uno en cada línea."],
  ["this is a key without quotes", "una clave sin comillas. Ponla entre comillas dobles."],
  ["JSON expected a value", "falta un valor. Escribe un texto entre comillas dobles, un número, true, false o null."],
  ["there are two commas", "hay dos comas seguidas. Quita una."],
  ["a } is missing", "falta una } antes de este registro. Cierra el anterior."],
  ["this is one JSON value", "esto es un solo valor JSON, y no uno por línea. Cambia la extensión a .json."],
  [/^(\w+) is not a JSON number/, "$1 no es un número de JSON. Escribe null si falta el valor."],
  [/^expected (`.`) or (`.`)\. Correct/, "falta $1 o $2. Corrige el JSON aquí o justo antes."],
  [/^expected (`.`)\. Correct/, "falta $1. Corrige el JSON aquí o justo antes."],
  [/^(.*)\. Correct the JSON at/, "el JSON no es válido ($1). Corrígelo aquí o justo antes."],
  [/^the key (.*) is repeated/, "la clave $1 está repetida. Quita una o cámbiale el nombre."],
  [
    /^record (\d+), field (.*): expected (.*), found (.*)\. Correct the value/,
    "registro $1, campo $2: el tipo debe ser $3, y hay $4. Corrige el valor, o su tipo en _catalog.json.",
  ],
  ["_catalog.json declares fields", "_catalog.json declara campos, así que cada elemento debe ser un objeto."],
  [
    /^this file and (.*) would both be served as (\S*)\. /,
    "este archivo y $1 se disputan $2. Cambia el nombre de uno.",
  ],
  [/^cannot be read: it is larger than (\d+) MiB/, "ocupa más de $1 MiB. Divídelo en archivos más pequeños."],
  [/^cannot be read: (.*)/, "no se puede leer: $1"],

  [
    /^The server reads only JSON, so it skips (.*)\. Convert/,
    "El servidor solo lee JSON, así que omite $1. Conviértelo a JSON como explica docs/data.md.",
  ],

  // Resources, templates and prompts.
  [/^The file (.*), with the tables (.*)/, "El archivo $1, con las tablas $2"],
  [/^The file (.*\.(?:jsonl?|ndjson|geojson))$/i, "El archivo $1"],
  ["One record of a table, by its id", "Un registro de una tabla, por su id"],
  ["The records of a table whose field", "Los registros de una tabla cuyo campo tiene este valor"],
  ["Get a short tour of one table", "Un recorrido breve por una tabla"],
  ["The table to explore", "La tabla que explorar"],
  ["Answer a question from the data alone", "Responde una pregunta solo con los datos"],
  ["What you want to know", "Lo que quieres saber"],

  // The built-in tools.
  [
    "List the tables, with their record counts",
    "Lista las tablas, con cuántos registros tienen y los nombres y tipos de sus campos. Con una tabla, da además el rango o los valores comunes de cada campo.",
  ],
  [
    "Find records in a table: filter",
    "Busca registros en una tabla: filtra, une otras tablas, elige campos, ordena y pagina. Para contar o sumar por grupos, usa aggregate_records.",
  ],
  [
    "Count, count distinct values, sum",
    "Cuenta, cuenta valores distintos, suma, o halla la media, el mínimo o el máximo, de toda una tabla o de cada grupo. Empieza por la tabla que tiene los números y une la que tiene los nombres.",
  ],
  ["One table to describe in detail", "Una tabla que describir en detalle. Déjalo vacío para verlas todas."],
  ["The name of a table, from describe_data", "El nombre de una tabla."],
  [
    "A list inside the records, such as",
    'Una lista dentro de los registros, como "items", para tener una fila por elemento. Hace falta para sumar, agrupar u ordenar por lo que hay en ella.',
  ],
  [
    "For each record, look up one record",
    'Para cada registro, busca uno de otra tabla. Luego nombra sus campos como "authors.name".',
  ],
  ["The table to look in.", "La tabla en la que buscar."],
  ["The field that holds the other table's key", 'El campo con la clave de la otra tabla, como "authorId".'],
  ["The unique field of that table", 'El campo único de esa tabla al que equivale. Por defecto "id", o si no "_key".'],
  ["The name to nest the record under", "El nombre bajo el que va el registro. Por defecto, el de esa tabla."],
  [
    "Conditions that must all hold",
    "Condiciones que deben cumplirse todas. En los textos dan igual mayúsculas y tildes.",
  ],
  ["A field, or a path:", 'Un campo o una ruta: "address.city", "created.year", "score.0" o "items.qty".'],
  [
    "Default eq. contains finds",
    "Por defecto eq. contains busca parte de un texto o un elemento de una lista. in usa values. missing y present no llevan valor.",
  ],
  ["Read as the field's type", 'Se lee según el tipo del campo: "Lima", "19.90", "true" o "2025-03-01".'],
  [
    "True keeps exactly the records",
    'Con true quedan justo los registros que la condición descarta, nulos incluidos. Úsalo, en vez de ne, para "no es" y "no tiene".',
  ],
  ["For the op in:", "Para el op in: los valores que valen."],
  [
    "Keep the records that have this text",
    "Deja los registros con este texto en algún campo de texto, sin mirar mayúsculas ni tildes.",
  ],
  ["The fields to return, such as", 'Los campos que devolver, como "title" o "authors.name". Por defecto, todos.'],
  ["The field to sort by. Nulls", "El campo por el que ordenar. Los nulos van al final."],
  ["With sort: true puts", "Con sort: true pone primero los mayores."],
  [
    /^The most records to return\. Default (\d+)/,
    "Cuántos registros devolver como mucho. Por defecto $1. Una página acaba también a los 40 KB.",
  ],
  ["How many records to skip", "Cuántos registros saltar. Por defecto 0."],
  [
    "The fields to group by",
    'Los campos por los que agrupar. Una fecha tiene partes: "created.year", "created.month", "created.day".',
  ],
  ["What to work out for each group", "Qué calcular en cada grupo. Por defecto, cuántos registros tiene."],
  ["Default count. distinct counts", "Por defecto count. distinct cuenta los valores distintos de un campo."],
  ["The field to work on. Without one", "El campo con el que calcular. Sin él, count cuenta los registros."],
  ["The name in the result. Default op_field", 'El nombre en el resultado. Por defecto op_campo, como "sum_amount".'],
  [
    "A groupBy field or a metric's name",
    'Un campo de groupBy o el nombre de una métrica, como "count" o "sum_amount".',
  ],
];

// What comes with the server describes itself in English, for a model. This is the Spanish for it.

/** @type {Record<string, string>} tools, prompts and templates by name, and arguments by their path */
export const DESCRIPTIONS = {
  "mcp://{table}/{id}": "Un registro de una tabla, por su id",
  "mcp://{table}{?field,value}": "Los registros de una tabla cuyo campo tiene este valor",
  explore_table: "Un recorrido breve por una tabla",
  "explore_table table": "La tabla que explorar",
  answer_question: "Responde una pregunta solo con los datos",
  "answer_question question": "Lo que quieres saber",
  describe_data:
    "Lista las tablas, con cuántos registros tienen y los nombres y tipos de sus campos. Con una tabla, da además el rango o los valores comunes de cada campo.",
  "describe_data table": "Una tabla que describir en detalle. Déjalo vacío para verlas todas.",
  query_records:
    "Busca registros en una tabla: filtra, une otras tablas, elige campos, ordena y pagina. Para contar o sumar por grupos, usa aggregate_records.",
  aggregate_records:
    "Cuenta, cuenta valores distintos, suma, o halla la media, el mínimo o el máximo, de toda una tabla o de cada grupo. Empieza por la tabla que tiene los números y une la que tiene los nombres.",
  "aggregate_records sort": 'Un campo de groupBy o el nombre de una métrica, como "count" o "sum_amount".',

  // These are the arguments of any tool that takes a query.
  "query table": "El nombre de una tabla.",
  "query each":
    'Una lista dentro de los registros, como "items", para tener una fila por elemento. Hace falta para sumar, agrupar u ordenar por lo que hay en ella.',
  "query join": 'Para cada registro, busca uno de otra tabla. Luego nombra sus campos como "authors.name".',
  "query join table": "La tabla en la que buscar.",
  "query join on": 'El campo con la clave de la otra tabla, como "authorId".',
  "query join to": 'El campo único de esa tabla al que equivale. Por defecto "id", o si no "_key".',
  "query join as": "El nombre bajo el que va el registro. Por defecto, el de esa tabla.",
  "query where": "Condiciones que deben cumplirse todas. En los textos dan igual mayúsculas y tildes.",
  "query where field": 'Un campo o una ruta: "address.city", "created.year", "score.0" o "items.qty".',
  "query where op":
    "Por defecto eq. contains busca parte de un texto o un elemento de una lista. in usa values. missing y present no llevan valor.",
  "query where value": 'Se lee según el tipo del campo: "Lima", "19.90", "true" o "2025-03-01".',
  "query where values": "Para el op in: los valores que valen.",
  "query where not": "Con true quedan justo los registros que la condición descarta, nulos incluidos.",
  "query search": "Deja los registros con este texto en algún campo de texto, sin mirar mayúsculas ni tildes.",
  "query readAs": "Cómo leer un campo que tiene dos lecturas. Un error dice cuándo hace falta.",
  "query readAs field": "El campo que leer así.",
  "query readAs as":
    "Con un tipo de número o de fecha, los demás valores cuentan como ausentes. string ordena como texto. exact distingue cada forma de escribirlo.",
  "query fields": 'Los campos que devolver, como "title" o "authors.name". Por defecto, todos.',
  "query sort": "El campo por el que ordenar. Los nulos van al final.",
  "query descending": "Con sort: true pone primero los mayores.",
  "query limit": "Cuántos registros devolver como mucho. Una página acaba también a los 40 KB.",
  "query offset": "Cuántos registros saltar. Por defecto 0.",
  "query groupBy":
    'Los campos por los que agrupar. Una fecha tiene partes: "created.year", "created.month", "created.day".',
  "query metrics": "Qué calcular en cada grupo. Por defecto, cuántos registros tiene.",
  "query metrics op": "Por defecto count. distinct cuenta los valores distintos de un campo.",
  "query metrics field": "El campo con el que calcular. Sin él, count cuenta los registros.",
  "query metrics as": 'El nombre en el resultado. Por defecto op_campo, como "sum_amount".',
};

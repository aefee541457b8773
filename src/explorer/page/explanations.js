// The server's errors and notes in Spanish, by their codes. Each {name} is one of the values that the
// server sends with the code. A test fails when a code of the server's is missing here.

import { NOTES } from "./notes.js";

/** @type {Record<string, string>} */
export const EXPLANATIONS = {
  // A handler's questions and arguments.
  "question-keeps-changing":
    "La pregunta '{key}' cambia cada vez, así que ninguna respuesta le vale. Quita de ella la hora y todo lo que varíe entre ejecuciones.",
  "no-such-handler-argument": "No hay ningún argumento '{name}' de tipo {kind}. Envíalo o decláralo con Arg::{kind}.",
  declined: "El usuario ha rechazado la pregunta: {message}",
  cancelled: "El usuario ha cancelado la pregunta: {message}",
  "form-cannot-be-shown": "No se puede mostrar el formulario '{key}': {error}.",
  "needs-user":
    "Esta llamada necesita un usuario. Envía un token que conozca el authenticate del servidor; por stdio, ponlo en MCP_AULA_TOKEN.",
  "needs-capability":
    "Esta llamada hace una pregunta al cliente, y para eso hace falta la capacidad '{capability}'. Usa un cliente que la declare. En una prueba, añade {method} a tu Client.",
  "client-refused": "El cliente no ha respondido a {method}: {error}",
  "no-answer-yet": "La pregunta '{key}' aún no tiene respuesta. Propaga este error con ?.",
  "bad-action": "Su action debe ser accept, decline o cancel, y su content, un objeto.",
  "unknown-argument": "No existe el argumento {unknown}. Los válidos son: {known}.",
  "missing-argument": "Falta el argumento '{path}': envía {expected}.",
  flattened: "PowerShell ha convertido '{path}' en un texto. Añade -Depth 10 a ConvertTo-Json.",
  "wrong-argument": "'{path}' debe ser {expected}, y no {given}.",
  "described-as": "Su descripción dice: {error}",
  "from-to": "{kind} entre {min} y {max}",
  "at-least": "{kind} de {min} como mínimo",
  "at-most": "{kind} de {max} como máximo",
  "one-of": "uno de estos: {choices}",
  "a-string": "un texto",
  "a-file-name": "un nombre de archivo sencillo, sin barras y sin punto inicial",
  "a-whole-number": "un número entero",
  "a-number": "un número",
  "a-boolean": "true o false",
  "a-list": "una lista de {max_items} elementos como máximo",
  "an-object": "un objeto con {members}",
  "path-leaves-folder":
    "'{name}' no puede ser {value}, porque esa ruta podría salir de una carpeta. Envía un valor sin '..', sin barra ni unidad al principio y sin NUL.",
  "missing-field": "Falta '{name}'. Envíalo en un cuerpo JSON, en un formulario o en la URL.",
  "send-token": "Envía 'Authorization: Bearer <token>'.",
  "return-an-object": "Devuelve un objeto JSON, con json! o Content::json.",
  "output-does-not-fit":
    "La herramienta se ha ejecutado, pero su resultado no cumple la salida que declara, cuyos miembros se comprueban como los argumentos. {fault}",
  "needs-scope": "Esto necesita el permiso (scope) {scopes}. Envía un token que lo tenga.",

  // Lists, and sentences that are put together.
  several: "{first} {others}",

  // Why a file cannot be used.
  "folder-unreadable": "no se puede leer: {error}. Restáurala o arranca sin ella.",
  "name-clash": "este archivo y {other} se disputan {uri}. Cambia el nombre de uno.",
  "file-unreadable": "no se puede leer: {error}",
  "not-a-file": "no es un archivo normal. Guarda los datos en uno.",
  "file-too-large": "ocupa más de {max_file_mib} MiB. Divídelo en archivos más pequeños.",
  "not-json-lines": "esto es un solo valor JSON, y no uno por línea. Cambia la extensión a .json.",
  "at-line": "{file}, línea {line}, columna {column}: {cause}",
  "in-file": "{file}: {cause}",
  "file-not-utf8": "esto no es texto UTF-8. Guarda el archivo como UTF-8.",
  "file-empty": "el archivo está vacío. Añade un registro, o escribe [] en un .json si no hay ninguno.",
  "key-repeated": "la clave {key} está repetida. Quita una o cámbiale el nombre.",
  "catalog-needs-object": "esto debe ser un objeto, como {example}.",
  "catalog-needs-text": "esto debe ser un texto. Ponlo entre comillas dobles.",
  "catalog-unknown-key": "una entrada no puede tener la clave {key}. Sus claves son name, description y fields.",
  "catalog-unknown-type": "esto no es un tipo. Escribe uno de estos entre comillas: {types}.",
  "json-number": "este número no es válido. Escribe uno como 7, -7 o 0.5, o pon entre comillas un código como 007.",
  "json-trailing-text": "sobran caracteres tras el valor. Quítalos.",
  "json-half-character": "este escape \\u es solo la mitad de un carácter. Escribe el propio carácter.",
  "json-ends-early": "el JSON acaba antes de tiempo. Cierra todas las comillas, corchetes y llaves.",
  "json-trailing-comma": "sobra una coma al final. Quítala.",
  "json-too-deep": "hay más de 127 niveles anidados. Aplana los datos.",
  "json-escape": "hay un escape no válido. Escribe la barra invertida como \\\\.",
  "json-number-range": "este número es demasiado grande. Escríbelo entre comillas.",
  "json-line-break":
    "hay un salto de línea o un tabulador dentro de un texto. Cierra las comillas, o escribe \\n o \\t.",
  "json-comment": "hay un comentario, y JSON no los admite. Quítalo.",
  "json-fence": "hay una marca de código de Markdown. Quita las líneas con ```.",
  "json-quote": "estas comillas no valen. JSON usa comillas dobles rectas.",
  "json-second-value": "hay un segundo valor. Pon los registros en una sola lista, o uno en cada línea.",
  "json-comma-after-value": "sobra una coma tras el valor. Quítala.",
  "json-nan": "{word} no es un número de JSON. Escribe null si falta el valor.",
  "json-two-commas": "hay dos comas seguidas. Quita una.",
  "json-brace": "falta una } antes de este registro. Cierra el anterior.",
  "json-decimal-comma":
    "este número lleva una coma. Escribe los decimales tras un punto, como en 899.99, y no separes los miles.",
  "json-bare-key": "esta clave no tiene comillas. Ponla entre comillas dobles.",
  "json-value": "falta un valor. Escribe un texto entre comillas dobles, un número, true, false o null.",
  "json-expected": "falta {sign}. Corrige el JSON aquí o justo antes.",
  "json-expected-either": "falta {one} o {other}. Corrige el JSON aquí o justo antes.",
  "json-other": "el JSON no es válido. Corrígelo aquí o justo antes.",
  "catalog-needs-objects": "_catalog.json declara campos, así que cada elemento debe ser un objeto.",
  "private-problem": "una carpeta, un catálogo o un nombre tiene un problema. El registro del servidor dice cuál.",
  "private-file-broken": "el archivo está roto. El registro del servidor dice dónde.",
  "data-file-broken": "Hay un archivo de datos roto. El registro del servidor dice dónde.",
  "stray-rule": "una regla no nombra ninguna tabla. El registro del servidor y --check dicen cuál.",
  "skips-spreadsheets":
    "El servidor solo lee JSON, así que omite {files}. Convierte un CSV con mcp-aula --import ARCHIVO.csv; si no es un CSV, guárdalo antes como tal.",

  // Finding a table.
  "only-the-sample":
    "El servidor solo tiene sus datos de ejemplo, porque no ha encontrado ninguna carpeta llamada data. Arráncalo con la ruta de tus datos.",
  "looked-in": "El registro del servidor dice en qué carpetas ha buscado.",
  "name-it-in-a-rule": "Nómbrala en public_tables, table_needs_scope o hide_table.",
  "for-a-new-table": "Para crear una tabla, usa data.insert o añade un archivo .json que contenga [].",
  "unknown-table": "No existe la tabla {name}. Las tablas son: {tables}.",
  "tables-closed":
    "Una regla de acceso nombra una tabla que no existe, así que están cerradas todas las tablas que ninguna regla nombra. El registro del servidor dice qué regla corregir.",
  "private-failure":
    "El servidor no ha podido usar una tabla privada. La causa está en el registro del servidor, en una línea con event=private-error.",
  "item-not-object":
    "{name} no es una tabla, porque el elemento {number} es {item}, y no un objeto. Léelo entero, como {uri}.",
  "not-a-table":
    "{name} no es una tabla, porque su JSON no es un objeto ni una lista de objetos. Léelo entero, como {uri}.",
  "holds-one-table": "{name} no es una tabla, pero contiene una. Usa la tabla {tables}.",
  "holds-several-tables": "{name} contiene varias tablas. Elige una de estas: {tables}.",
  "name-a-table": "Nombra una tabla, como en ?table=customers.",
  "served-by-handler": "Este recurso lo sirve un manejador. Léelo con resources/read.",

  // Saving.
  "cannot-save": "No se puede guardar {table}: {error}{point}",
  "nothing-changed": "{error} No se ha cambiado nada.",
  "record-unreadable": "no se puede leer el archivo {file}. Revisa las tablas a mano y después bórralo",
  "other-folder-gone": "la misma llamada cambió la carpeta {path}, que no está. Devuélvela a su sitio",
  "commit-cut-short": "un guardado anterior se quedó a medias y no se puede terminar: {cause}",
  "commit-unfinished": "un guardado se quedó a medias, así que las tablas pueden no cuadrar entre sí: {cause}.",
  "unsaved-version":
    "una llamada se quedó a medias, y alguien editó su archivo antes de que pudiera terminarse. Esta es la versión de la llamada. Copia en el archivo lo que falte y borra esta.",
  "ids-unreadable":
    "no se puede leer el archivo {file}, así que podría repetirse un id antiguo. Debe ser un objeto con el id más alto de cada tabla, como {example}. Tras un conflicto de git, quédate con el número mayor.",
  "client-gave-up": "El cliente ha dejado de esperar antes de que le llegara el turno.",
  "key-is-fixed": "update no puede cambiar el id de un registro que lo tiene como clave. Usa data.insert y data.remove",
  "rows-have-no-ids": "sus registros son filas de valores, que no tienen id. Conviértelos en objetos",
  "record-not-object": "Un registro debe ser un struct o un objeto JSON. No se ha cambiado nada.",
  "name-its-list": "Nombra su lista por su ruta, como {name}",
  "make-it-a-list": "Convierte el archivo en una lista",
  "holds-one-record": "su archivo es un objeto, y por tanto un solo registro. {fix}",
  "inside-a-line": "está dentro de una línea de su archivo. Cambia {file}",
  "cannot-save-table": "No se puede guardar la tabla: {cause}.",
  "changed-meanwhile": "Alguien ha cambiado {table} después de que esta llamada la leyera. Prueba otra vez.",
  "would-lose-edit": "su archivo está roto, y al guardar se perdería esa edición. Arregla {problem}",
  "half-written": "la última línea de su archivo está a medio escribir",
  "rename-to-jsonl": "Cambia la extensión del archivo a .jsonl",
  "name-the-list": "Nombra la lista por su ruta, como en {name}.data",
  "another-table": "con este cambio, su archivo ya no se leería como esta tabla. {fix}",
  "no-folder":
    "el servidor no tiene carpeta para su archivo. Indica una con data_from o, en una prueba, crea la tabla con server.table",
  "sample-is-fixed": "los datos de ejemplo integrados no cambian. Ejecuta una vez con --write-sample data",
  "would-be-too-large": "su archivo ocuparía más de {max_file_mib} MiB",
  "link-leads-out": "su archivo es un enlace a un lugar fuera de los datos. Copia el archivo dentro",
  "read-only": "su archivo es de solo lectura para el usuario que ejecuta el servidor",
  "file-just-changed": "alguien acaba de cambiar su archivo. Prueba otra vez",
  "not-written": "no se ha podido escribir su archivo: {error}",
  "no-such-id": "Ningún registro de {table} tiene el id {id}. Revisa el id.",
  "id-repeated": "Varios registros de {table} tienen el id {id}. Da a cada uno un id propio.",
  "id-taken": "Ya hay un registro con el id {id} en {table}. Elige otro, u omítelo para recibir el siguiente.",
  "no-next-id": "sus id no son números enteros, así que no hay uno siguiente. Da un id al registro",
  "ids-run-out": "sus id se han agotado. Da un id al registro",
  "not-an-id": "un id es un número o un texto, y {id} no es ninguna de las dos cosas",
  twins:
    "varios registros son iguales para tu struct y solo faltan algunos, así que no se sabe cuáles. Da un id al struct, o haz que nombre todos los campos",
  "fields-have-no-owner":
    "un registro ha cambiado o ha sido sustituido, y tiene campos que tu struct no nombra: {fields}. No se sabe de quién son ahora. {fix}",
  "add-those-fields":
    "Añade esos campos al struct, o cambia el registro como un Value. Un registro con id también se puede cambiar con data.update y json!",
  "use-update": "Para editar el registro, escribe {call}. Para sustituirlo, usa data.remove y data.insert",
  "digits-lost":
    "un registro cambiado tiene un número con más cifras de las que caben en tu struct, y se perderían. Cambia el registro con data.update",
  "folder-not-written": "no se ha podido escribir en su carpeta: {error}",
  "not-locked": "no se ha podido bloquear su carpeta: {error}. Mueve los datos a un disco local",
  "lock-is-held":
    "otro proceso mantiene bloqueada su carpeta. Vuelve a intentarlo, o detén el otro servidor que usa esta carpeta",
  "list-not-read-whole":
    "una lista cambiada tiene elementos que tu struct no lee enteros. Haz que el struct nombre todos los campos, y guarda los elementos en un Vec",
  "list-too-long":
    "tiene una lista de más de {max_compared_items} elementos, demasiado larga para compararla. Cámbiala con data.insert, data.update y data.remove, o divide el archivo",
  "old-keys-do-not-fit":
    "update nunca quita una clave, y con las claves antiguas el registro ya no encaja en tu struct: {error}. Pon antes ese campo a null, con json!",
  "items-lose-field":
    "los elementos de una lista tienen el campo {field}, y los nuevos no. Dales ese campo, o pon antes la lista a []",
  "changed-since-load": "esta llamada la ha cambiado después de cargarla. Cárgala de nuevo",
  "record-does-not-fit": "El registro {number} de {name} no encaja: {error}. Corrige el registro o el struct.",
  "would-not-read-back": "los registros no se volverían a leer igual. Revisa los atributos de serde del struct",
  "keyed-needs-ids": "sus registros tienen el id como clave. Usa data.insert, data.update y data.remove",
  "rows-cannot-be-saved": "sus registros son filas de valores. Conviértelos en objetos",
  "records-not-objects": "cada registro debe ser un struct o un objeto JSON",

  // JSON-RPC and MCP.
  "not-a-request": "Esto no es una petición JSON-RPC: {cause}. Una petición es así: {example}.",
  "not-an-object": "no es un objeto",
  "envelope-key-repeated": "hay una clave repetida",
  "jsonrpc-version": '"jsonrpc" debe ser "2.0"',
  "bad-id": '"id" debe ser un texto o un número',
  "bad-method": '"method" debe ser un texto',
  "not-json": "El mensaje deja de ser JSON en la línea {line}, columna {column}. Corrígelo ahí o justo antes.",
  "send-json": "Envía un JSON como {example}.",
  "message-not-utf8": "El mensaje no está en UTF-8. Envíalo en UTF-8.",
  "too-large": "El mensaje ocupa más de 1 MiB. Envía uno más pequeño.",
  "session-forgotten":
    "El servidor se ha reiniciado o ha olvidado esta sesión, así que no puede preguntar nada a tu cliente. Repite initialize y luego la llamada.",
  panicked:
    "El manejador ha entrado en pánico. El registro del servidor da el archivo y la línea: devuelve ahí un error con ? en lugar de unwrap.",
  "batch-too-large": "Las respuestas de este lote ocupan más de {max_reply_mib} MiB. Divide el lote.",
  "no-batches": "La revisión {revision} de MCP no tiene lotes. Envía cada mensaje en su propia petición.",
  "batch-count": "Este lote tiene {count} mensajes. Envía entre 1 y {max_messages}.",
  "not-in-batch": "Esta petición no puede ir en un lote. Envíala sola.",
  "batch-too-slow": "Al lote se le acabó el tiempo antes de esta petición. Envíala de nuevo.",
  "needs-param": "{method} necesita params.{path}, como texto.",
  "param-not-object": "params.{key} debe ser un objeto de nombres y valores.",
  "no-cursor": "Este servidor envía cada lista en una sola página. Omite el cursor.",
  "params-not-object": 'params debe ser un objeto, como {"uri":"…"}.',
  "not-initialized": "El servidor no está inicializado. Llama antes a initialize y vuelve a enviar esto.",
  "unknown-tool": "No existe la herramienta {name}. Las herramientas son: {names}.",
  "unknown-prompt": "No existe el prompt {name}. Los prompts son: {names}.",
  "bad-ref": "params.ref.type debe ser ref/prompt o ref/resource.",
  "unknown-template": "No existe la plantilla {uri}. Usa una de estas: {known}.",
  "no-such-argument": "No existe el argumento {name}. Los argumentos son: {known}.",
  "not-percent-encoded": "{part} no es UTF-8 codificado con %. Escribe % como %25, y ñ como %C3%B1.",
  "no-record-at-uri": "Ningún registro de {name} tiene el id {id}. Lee {whole} para ver los id.",
  "several-at-uri": "Varios registros de {name} tienen el id {id}. Léelos todos con {whole}?id=…",
  "bad-log-level": "{place} no es un nivel. Envía uno como info.",
  "unknown-resource": "No existe el recurso {uri}. Los recursos son: {known}. {reasons}",
  "bad-filter": "params.notifications no tiene la forma correcta: {error}. Envía {example}.",
  "id-too-long":
    "El id de la petición es demasiado largo, porque cada notificación lo repite. No pases de {max_uri_bytes} bytes.",
  "too-many-uris":
    "Un cliente puede suscribirse a {max_uris} URI de hasta {max_uri_bytes} bytes cada una. Suscríbete a menos, o a tablas enteras.",
  "question-needs-stream":
    "Esta llamada hace una pregunta, y para eso hace falta un flujo. Envíala fuera de un lote, con 'Accept: application/json, text/event-stream'.",
  "unsupported-version": "El servidor no admite la versión {requested} del protocolo. Usa una de estas: {supported}.",
  "unknown-method":
    "No existe el método {method} en la revisión {revision}. Para empezar, usa uno de estos: {opening}, resources/list, resources/read, tools/list, tools/call.",
  "needs-meta": "Esta petición necesita params._meta, con al menos {needed}.",
  "header-differs": "La cabecera {name} es {found}, y el cuerpo dice {body}.",
  "header-missing": "Falta la cabecera {name}, que según el cuerpo debe ser {body}.",
  "asked-too-often":
    "Esta llamada ha preguntado {max_rounds} veces al cliente, así que se ha detenido. Comprueba que cada respuesta encaja en su formulario.",
  "bad-answers": "params.inputResponses debe ser un objeto, con una respuesta en cada clave.",
  "unknown-state":
    "Ninguna llamada como esta tiene ese requestState: no existe, ya se usó, ha caducado o es de otro cliente. Empieza la llamada de nuevo.",
  "unknown-answer":
    "Ninguna pregunta tiene el id de esta respuesta: no existe, ya se usó, ha caducado o es de otro cliente. Empieza la llamada de nuevo.",
  "no-answer": "No ha llegado ninguna respuesta en diez minutos. Empieza la llamada de nuevo.",
  "too-many-waiting": "Había más de {max_waiting} llamadas esperando respuesta. Empieza esta de nuevo.",
  "waiting-too-large":
    "Una llamada que espera una respuesta puede guardar {max_kib} KiB de argumentos, preguntas y respuestas como máximo. Envía menos.",
  "raise-rate-limit": "O arranca el servidor con un --rate-limit mayor.",
  "rate-limited":
    "Has hecho más de {limit} llamadas a herramientas y compleciones en un segundo. Espera un segundo. {fix}",

  // Queries.
  "ambiguous-field": "El campo {field} es ambiguo. Escribe uno de estos: {names}.",
  "query-too-slow":
    "La consulta se ha detenido, porque ninguna puede durar más de 2 s. Acótala: pon primero la condición que deja menos registros, y envía menos condiciones, uniones, grupos o métricas.",
  "inside-list":
    "{field} está dentro de una lista, así que un registro puede tener varios valores. Añade {send} para tener una fila por elemento.",
  "too-many-filters": "La petición tiene demasiados filtros. Envía {most} como máximo.",
  "takes-no-value": "La condición sobre el campo {field} no lleva 'value' ni 'values'.",
  "takes-values": "La condición sobre el campo {field} lleva una lista en 'values', y no lleva 'value'.",
  "takes-one-value":
    "La condición sobre el campo {field} lleva un solo 'value'. Para una lista de 'values' usa el op 'in', y para null, 'missing'.",
  "too-many-groups": "Hay más de {most} valores distintos. Añade una condición o elige otro campo.",
  "join-name-taken": "Ya hay un campo llamado {name}. Da otro nombre a la unión con 'as'.",
  "join-on-list":
    "No se puede unir por {field}, que contiene listas como {list}. Añade {send} para unir cada elemento.",
  "join-key-repeated":
    "No se puede unir con {field} de {table}: el valor {value} está repetido, y una unión busca un solo registro. Pon en 'to' un campo único, o empieza por {table} y une al revés.",
  "join-unlike-keys":
    "No se puede unir {on} ({on_types}) con {to} ({to_types}): no tienen ningún valor en común. Elige para 'on' y 'to' campos con las mismas claves.",
  "metric-needs-field": "La métrica '{op}' necesita un 'field'.",
  "too-large-to-average": "Estos números son demasiado grandes para hallar su media. Pide sum y count.",
  "too-many-digits":
    "No se puede sumar {field}: {value} tiene demasiadas cifras. Corrige el registro o descártalo con 'where'.",
  "page-too-far": "Una página ordenada debe acabar en el {most} o antes. Ordena al revés o añade una condición.",
  "cannot-compare-fields":
    "Estas herramientas no comparan dos campos. Lee los registros y calcúlalo, o escribe una herramienta propia que lo haga.",
  "write-as": "Escríbelo como {form}.",
  "write-amount": "Escribe un número con una de las unidades del campo: {units}.",
  "write-number": "Escribe un número, como 12 o 19.90.",
  "write-date": "Escribe una fecha, como 2025-03-01 o 2025-03-01T10:30:00Z. Para un año, usa el campo {year}.",
  "write-time": "Escribe una hora, como 9:05.",
  "write-boolean": "Escribe true o false.",
  "cannot-compare": "No se puede comparar el campo {field} ({types}) con {value}. {fix}",
  "contains-needs-text": "El op 'contains' es para textos y listas, y el campo {field} contiene {types}. Usa 'eq'.",
  "item-or-part":
    "Ninguna lista de {field} tiene el elemento {part}, pero {item} lo lleva dentro. Para elementos enteros, usa el op 'eq'. Para buscar dentro de ellos, añade {send}.",
  "bound-has-two-readings":
    "Los números de {field} llevan coma decimal, así que el punto de {value} puede marcar decimales o miles. Escribe {decimals} o {thousands}.",
  "false-never-written":
    "{field} es true o falta, y nunca es false. Si faltar significa false, usa la condición {condition}. Si significa que no se sabe, añade {send}.",
  "use-table": "Si se corresponden posición a posición, consulta la tabla {table}, sin 'each'.",
  "name-positions": "Si se corresponden posición a posición, nombra una posición de cada una, como en {first}.",
  "lists-side-by-side":
    "{field} está en una lista tan larga como la que abre 'each'. {fix} Si vale cualquiera de sus elementos, añade {send}.",
  "if-plain-numbers": "Si son simples números, añade {send}.",
  "year-meets-epoch":
    "Los valores de {field} parecen instantes, contados desde 1970 en unidades de {step} s. En ellas, {value} empieza en {first} y acaba en {next}, en UTC. {choices}",
  "replace-condition": "En lugar de esa condición, usa {conditions}.",
  "needs-multiplier":
    "{field} contiene cantidades como {amount}, así que no está claro qué cuenta {value}. Escríbelo igual, con su unidad.",
  "ask-a-tool":
    "Una lectura no puede resolver este filtro. Llama a la herramienta query_records con {call} y elige allí. {refusal}",
  "dates-in-both-orders": "Las fechas de {name} son ambiguas: tiene tanto {one} como {other}.",
  "short-years":
    "Las fechas de {name} son ambiguas: {date} no tiene siglo. Las dos opciones lo leen entre 1969 y 2068.",
  "day-or-month": "Las fechas de {name} son ambiguas: en {date}, el día puede ser cualquiera de los dos números.",
  "if-day-first": "Si el día va primero, añade {send}.",
  "if-month-first": "Si el mes va primero, añade {send}.",
  "both-decimal-marks": "Los números de {name} son ambiguos: tiene tanto {one} como {other}.",
  "decimals-or-thousands": "Los números de {name} son ambiguos: el signo de {number} puede marcar decimales o miles.",
  "if-decimal-comma": "Si la coma marca los decimales y el punto los miles, añade {send}.",
  "if-decimal-point": "Si el punto marca los decimales y la coma los miles, añade {send}.",
  "leaves-out": "Eso deja fuera {count} de los {all} valores de la tabla: {values}.",
  "only-one-record":
    "{table} tiene un solo registro, así que esta cuenta daría 0 o 1. Para contar los elementos de su lista, añade {send}.",
  "or-correct-file": "Para usar todos los registros, escribe todos los valores del archivo de la misma forma.",
  "or-in-catalog": "Una entrada como {entry} en _catalog.json lo resuelve para todas las consultas.",
  "not-a-number": "{name} contiene números, pero también {value}, que no lo es.",
  "not-a-date": "{name} contiene fechas u horas, pero también {value}, que no tiene esa forma.",
  "count-as-missing": "Para contar esos valores como ausentes, añade {send}.",
  "for-one-unit": "Para los que están en {unit}, añade {send}.",
  "for-items-in-unit": "Para tener una fila por cada elemento en {unit}, añade {send}.",
  "different-units":
    "Las cantidades de {field} tienen unidades distintas, y estas herramientas no las convierten: {value} no está en {unit}. {choices}",
  "total-or-record":
    "Donde {field} es {label}, {table} parece guardar el total de los demás registros. Si es así, añade {send}. Si es un registro más, añade {other}.",
  "count-inner-table": "Para contar lo que contiene, usa una de las tablas {tables}.",
  "count-items": "Para contar los elementos de su lista, añade {send}.",
  "keys-are-fields":
    "Cada una de sus claves es un campo, y describe_data los enumera. Para consultarlos, guarda el archivo como una lista de registros.",
  "only-a-wrapper": "{name} solo envuelve otros datos, y sus propios registros son {count}. {fix}",
  "headings-or-record":
    "La primera fila de {table} parece un encabezado: {row}. Si lo es, añade {send}. Si es un registro, añade {other}.",
  "blank-list": "'{name}' ha llegado como un texto vacío. Si no querías ninguno, omítelo.",
  "text-order":
    "{field} contiene textos como {value}. Solo se pueden ordenar letra a letra, y así 10 va antes que 9. {choices}",
  "order-as-text": "Si son códigos y quieres el orden alfabético, añade {send}.",
  "choose-orderable": "Elige un campo de números o de fechas.",
  "choose-numbers": "Elige un campo de números.",
  "cannot-add": "No se puede sumar {field}, que contiene {value}. {fix}",
  "only-numbers": "Para usar solo sus números, añade {send}.",
  "only-dates": "Para usar solo sus fechas, añade {send}.",
  "if-numbers": "Si son números, añade {send}.",
  "if-codes": "Si son códigos o versiones, añade {send}.",
  "two-spellings": "{field} tiene tanto {one} como {other}, que son un solo número pero dos textos. {choices}",
  "repeated-by-each":
    "Con 'each', {field} se repite en cada elemento de un registro. Para contarlo una vez por registro, omite 'each'. Para contarlo una vez por elemento, añade {send}.",
  "lists-whole": "Para tomar cada lista como un solo valor, añade {send}.",
  "holds-lists": "{field} contiene listas, como {list}. Para tener una fila por elemento, añade {send}. {whole}",
  "holds-objects": "{field} contiene objetos, que no se pueden ordenar, sumar ni comparar con un valor. {choices}",
  "use-inner-field": "Usa uno de sus campos: {inner}.",
  "partial-inner-fields":
    "Cada uno de estos campos está solo en algunos registros, así que deja fuera los demás: {inner}.",
  "descending-needs-sort": "'descending' necesita 'sort'. Nombra el campo por el que ordenar.",
  "name-twice": "El resultado tendría {name} dos veces. Quita uno, o cambia el nombre de una métrica con 'as'.",
  "cannot-sort-groups": "No se pueden ordenar los grupos por {sort}. Ordena por uno de estos: {names}. {advice}",
  "search-for-number": "'search' solo mira los textos, y {text} solo aparece en números. Nombra el campo en 'where'.",
  send: "Envía {send}.",
  "name-a-list": "Nombra un campo de tipo array.",
  "each-needs-list": "'each' necesita una lista, pero el campo {field} contiene {types}. {fix}",
  "joined-fields": "Los campos unidos son: {fields}.",
  "only-dates-have-parts": "Solo las fechas como 2025-03-31 o 31/03/2025 tienen .year, .month y .day.",
  "unknown-field": "No existe el campo {field}. Los campos de {table} son: {fields}. {advice}",
  "not-computed":
    "Estas herramientas no calculan valores nuevos, como una diferencia, un día de la semana o una mediana. Lee los registros y calcúlalo, o escribe una herramienta propia que lo haga.",

  // Notes on an answer.
  ...NOTES,

  // HTTP.
  "inspected-is-busy":
    "Hay demasiadas peticiones esperando al servidor inspeccionado. Prueba otra vez cuando haya respondido a algunas.",
  "processes-in-use":
    "Cada sesión, pestaña y URL tiene su propio proceso del servidor inspeccionado, y los {most} están en uso. Cierra un cliente y prueba otra vez.",
  "only-get": "{path} solo admite GET. Envía JSON-RPC con POST a /mcp.",
  "cannot-pass-on": "Esto no se puede reenviar: {error}.",
  "session-ended": "Esta sesión ha terminado. Envía initialize de nuevo.",
  "id-in-use": "Todavía hay en marcha una petición con este id. Usa otro.",
  "initialize-first": "Envía antes initialize con POST, y repite aquí su Mcp-Session-Id.",
  "use-post": "Envía JSON-RPC con POST.",
  "stream-closed": "El flujo de eventos de esta sesión se ha cerrado o es de otro usuario. Haz GET a /sse de nuevo.",
  "sse-takes-get": "/sse solo admite GET. Haz POST a /mcp.",
  "post-here": "Envía aquí JSON-RPC con POST.",
  "no-get-stream": "Esta revisión no tiene flujo por GET. Haz POST con subscriptions/listen.",
  "get-needs-accept": "Envía JSON-RPC con POST. Para recibir notificaciones, añade 'Accept: text/event-stream'.",
  "header-twice": "Hay dos cabeceras {name}. Envía una sola.",
  "host-refused":
    "El servidor no acepta el nombre de la cabecera Host. Usa localhost, o arranca el servidor con {flag}.",
  "origin-refused": "El servidor no acepta la página web de la cabecera Origin. Arranca el servidor con {flag}.",
  "trace-is-local": "Los mensajes solo se ven en la máquina del servidor. Ábrelos allí, en localhost.",
  "wrong-user-token": "Falta el token o no es correcto. Envía el tuyo.",
  "wrong-shared-token": "Falta el token o no es correcto. Envía el {variable} del servidor.",
  "no-oauth":
    "Este servidor no registra clientes OAuth. Si pide un token, añade la cabecera 'Authorization: Bearer <token>' a los ajustes del host. MCP está en /mcp.",
  "nothing-here": "No hay nada en {path}. MCP está en /mcp, y la comprobación de estado, en /health.",
  "route-takes": "{path} admite {allowed}.",
  "body-not-utf8": "El cuerpo no está en UTF-8. Envíalo en UTF-8.",
  "body-too-slow": "El cuerpo ha llegado demasiado despacio. Envíalo de nuevo.",
  "body-cut-short": "El cuerpo está cortado o mal troceado. Envíalo de nuevo, entero.",
  "uploads-stalled": "El servidor estaba esperando otros envíos. No se ha hecho nada: envía esto de nuevo.",
  "bad-length": "Envía un solo Content-Length, o bien 'Transfer-Encoding: chunked'.",
  "needs-length": "Con 'Connection: Upgrade', envía un Content-Length y no trocees el cuerpo.",
  "method-refused": "{path} no admite el método {method}. Envía JSON-RPC con POST a /mcp.",
  "needs-json": "El cuerpo debe ser JSON. Añade la cabecera 'Content-Type: application/json'.",
};

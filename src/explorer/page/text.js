// Everything that the page says. The type checker makes sure that both languages say it all.

const en = {
  tabs: { lesson: "Lesson", resources: "Resources", tools: "Tools", prompts: "Prompts", hosts: "Connect" },
  /** Each step's label, title and explanation. */
  steps: {
    health: [
      "Health",
      "Is the server there?",
      "A plain HTTP request, with no MCP in it yet. Press Send, and watch it appear among the messages.",
    ],
    initialize: [
      "Initialize",
      "Shake hands",
      "The client says which revision of MCP it speaks. The server agrees, and lists what it can do. The reply repeats the id, which is how a client matches the two.",
    ],
    discover: [
      "Discover",
      "Ask what the server can do",
      "Revision 2026-07-28 has no handshake. Every request says who sends it in _meta, and repeats its method in a header. Even this step is optional.",
    ],
    list: [
      "List",
      "List the resources",
      "A resource is something to read, named by a URI. Each JSON file in the data folder is one.",
    ],
    customers: [
      "Customers",
      "Read the customers",
      "The file comes as a string in contents[0].text: JSON inside JSON. Try a wrong URI too, and read the error.",
    ],
    products: [
      "Products",
      "Read the products",
      "The same method with another URI. A host reads any resource of any server in this way.",
    ],
    orders: [
      "Orders",
      "Add a resource",
      "Send this, and it fails. Copy data/extensions/orders.json into data, and send it again. There is no need to restart.",
    ],
    filter: [
      "Filter",
      "Filter by country",
      "An extra parameter that names a field keeps the records that match. Try espana, or Chile. This is the server's own addition to MCP.",
    ],
    metadata: [
      "Metadata",
      "See what came back",
      "Every read has metadata, with the time and the count of its records. This URI names one product. Remove /2, and compare.",
    ],
    tool: [
      "Tool",
      "Call a tool",
      "A person picks resources, but a model calls tools by itself. This call counts the customers of each country.",
    ],
  },
  handshake: "Handshake",
  revision: "Protocol revision",
  theme: "Light / dark",
  healthy: "healthy",
  degraded: "a file is broken",
  offline: "not answering",
  restart: "Start the server with make run, and send this again.",
  /** @type {(line: number, column: number) => string} */
  place: (line, column) => `line ${line}, column ${column}`,
  tokenNeeded: "This server needs its token. Ask whoever started it.",
  tokenWrong: "That is not the token. Try again.",
  enter: "Enter",
  request: "Request",
  reply: "Reply",
  notification: "Notification",
  send: "Send",
  noReply: "Edit the request if you like, then press Send or Ctrl+Enter.",
  noBody: "No body.",
  showAll: "Show all",
  decoded: "The text inside the reply",
  copy: "Copy",
  /** @type {(shell: string) => string} */
  copyAs: (shell) => `Copy as ${shell}`,
  copied: "Copied.",
  copyByHand: "Select the text and copy it.",
  /** @type {(shown: number, total: number) => string} */
  records: (shown, total) => `${shown < total ? `${shown} of ` : ""}${total} ${total === 1 ? "record" : "records"}`,
  /** @type {(shown: number, total: number) => string} */
  columns: (shown, total) => `${shown} of ${total} fields`,
  live: "Edit the file and save it: this table follows.",
  stale: "The file is broken, so this is its last good version.",
  nothing: "This server has none.",
  add: "Add",
  remove: "Remove",
  hostsIntro: "Connect a host, ask it about the data, and watch what it sends.",
  /** @type {(file: string) => string} */
  saveAs: (file) => `Save this in your project as ${file}.`,
  runIt: "Run this in a terminal.",
  desktop:
    "Put this in claude_desktop_config.json, with your own paths. It starts a server of its own, so its messages do not show here.",
  traceTitle: "Messages",
  server: "Server",
  clear: "Clear",
  traceEmpty: "Nothing yet. Send a request from here, a terminal or an editor.",
  traceOpen: "Open a message to see its raw JSON.",
  traceElsewhere: "Messages show only on the machine that runs the server, at localhost.",
  /** @type {(bytes: number) => string} */
  cut: (bytes) => `This is the start of ${bytes.toLocaleString("en")} bytes.`,
};

/** @type {typeof en} */
const es = {
  tabs: { lesson: "Lección", resources: "Recursos", tools: "Herramientas", prompts: "Prompts", hosts: "Conectar" },
  steps: {
    health: [
      "Estado",
      "¿Está el servidor?",
      "Una petición HTTP normal, todavía sin MCP. Pulsa Enviar y mira cómo aparece entre los mensajes.",
    ],
    initialize: [
      "Inicializar",
      "El saludo inicial",
      "El cliente dice qué revisión de MCP habla. El servidor la acepta y enumera lo que sabe hacer. La respuesta repite el id: así empareja el cliente las dos.",
    ],
    discover: [
      "Descubrir",
      "Pregunta qué sabe hacer el servidor",
      "La revisión 2026-07-28 no tiene saludo. Cada petición dice quién la envía en _meta y repite su método en una cabecera. Incluso este paso es opcional.",
    ],
    list: [
      "Listar",
      "Lista los recursos",
      "Un recurso es algo que se lee, identificado por una URI. Cada archivo JSON de la carpeta data es uno.",
    ],
    customers: [
      "Clientes",
      "Lee los clientes",
      "El archivo llega como una cadena en contents[0].text: JSON dentro de JSON. Prueba también una URI equivocada y lee el error.",
    ],
    products: [
      "Productos",
      "Lee los productos",
      "El mismo método con otra URI. Así lee un host cualquier recurso de cualquier servidor.",
    ],
    orders: [
      "Pedidos",
      "Añade un recurso",
      "Envía esto y verás que falla. Copia data/extensions/orders.json a data y envíalo de nuevo. No hace falta reiniciar.",
    ],
    filter: [
      "Filtro",
      "Filtra por país",
      "Un parámetro extra con el nombre de un campo deja solo los registros que coinciden. Prueba con espana o Chile. Es un añadido de este servidor a MCP.",
    ],
    metadata: [
      "Metadatos",
      "Mira qué has recibido",
      "Cada lectura trae metadata, con la hora y el número de registros. Esta URI nombra un solo producto. Quita /2 y compara.",
    ],
    tool: [
      "Herramienta",
      "Llama a una herramienta",
      "Los recursos los elige una persona, pero a las herramientas las llama el modelo. Esta llamada cuenta los clientes de cada país.",
    ],
  },
  handshake: "Con saludo",
  revision: "Revisión del protocolo",
  theme: "Claro / oscuro",
  healthy: "en marcha",
  degraded: "hay un archivo roto",
  offline: "no responde",
  restart: "Arranca el servidor con make run y envía esto de nuevo.",
  place: (line, column) => `línea ${line}, columna ${column}`,
  tokenNeeded: "Este servidor necesita su token. Pídeselo a quien lo arrancó.",
  tokenWrong: "Ese no es el token. Prueba otra vez.",
  enter: "Entrar",
  request: "Petición",
  reply: "Respuesta",
  notification: "Notificación",
  send: "Enviar",
  noReply: "Edita la petición si quieres y pulsa Enviar o Ctrl+Intro.",
  noBody: "Sin cuerpo.",
  showAll: "Ver todo",
  decoded: "El texto que trae la respuesta",
  copy: "Copiar",
  copyAs: (shell) => `Copiar como ${shell}`,
  copied: "Copiado.",
  copyByHand: "Selecciona el texto y cópialo.",
  records: (shown, total) => `${shown < total ? `${shown} de ` : ""}${total} ${total === 1 ? "registro" : "registros"}`,
  columns: (shown, total) => `${shown} de ${total} campos`,
  live: "Edita el archivo y guárdalo: la tabla se actualiza sola.",
  stale: "El archivo está roto, así que esta es su última versión correcta.",
  nothing: "Este servidor no tiene.",
  add: "Añadir",
  remove: "Quitar",
  hostsIntro: "Conecta un host, pregúntale por los datos y mira qué envía.",
  saveAs: (file) => `Guarda esto en tu proyecto como ${file}.`,
  runIt: "Ejecuta esto en una terminal.",
  desktop:
    "Pon esto en claude_desktop_config.json, con tus rutas. Arranca su propio servidor, así que sus mensajes no se ven aquí.",
  traceTitle: "Mensajes",
  server: "Servidor",
  clear: "Limpiar",
  traceEmpty: "Aún no hay nada. Envía una petición desde aquí, una terminal o un editor.",
  traceOpen: "Abre un mensaje para ver su JSON tal cual.",
  traceElsewhere: "Los mensajes solo se ven en la máquina del servidor, en localhost.",
  cut: (bytes) => `Este es el principio de ${bytes.toLocaleString("es")} bytes.`,
};

export function text() {
  return document.documentElement.lang === "es" ? es : en;
}

// The words of the Chat tab, in both languages.

export const en = {
  model: "Model",
  yourself: "you",
  youAsModel: "You, as the model",
  playItYourself: "None: I play the model",
  /** @type {(count: number, total: number) => string} */
  some: (count, total) => `${count} of ${total}`,
  newChat: "New chat",
  usualAddresses: "Any server with the OpenAI-compatible chat API will do. These are the usual addresses:",
  address: "Address",
  key: "Key",
  aboutKey: "It is optional. It stays in this tab, and goes only to this address.",
  connect: "Connect",
  reloads: "The page will reload to allow this address, which clears its chat and its forms.",
  stopFirst: "Press Stop before you change the model.",
  /** @type {(host: string) => string} */
  leavesMachine: (host) => `${host} is not this machine. Your questions and the tools' results will leave it.`,
  aboutTools: "The model gets all of this with every request. A small model does better with fewer tools.",
  systemText: "System text, from the server's instructions",
  introForStudent:
    "Ask a question, and then play the model: you get exactly what a model would get, and you call a tool or write the answer. To use a real model, press Model.",
  introForModel:
    "Ask a question. This page is the host: it gives the model the server's tools, runs those that it calls, and gives it the results.",
  yourQuestion: "Your question",
  ask: "Ask",
  yourTurn: "You are the model.",
  youGet: "You know only the conversation above, and what is here. Call a tool, or write the answer.",
  wholeRequest: "The whole request, as a model gets it",
  asApiGetsIt: "This tool, as a model gets it",
  writeAnswer: "Write the answer",
  callIt: "Call the tool",
  modelGets: "The model gets",
  thoughts: "The model's reasoning",
  waitingForModel: "Waiting for the model…",
  wasStopped: "You stopped this answer.",
  usedNoTool:
    "The model called no tool, so it has read no data. If it never calls one, choose a model that was trained to use tools, and check that the tools fit in its context.",
  letModelWrite: "Let the model write it",
  /** @type {(tool: string) => string} */
  wantsToCall: (tool) => `The model wants to call ${tool}.`,
  /** The labels of the arrows in the diagram. */
  steps: {
    asks: "question",
    results: "result of",
    sampling: "sampling",
    calls: "call",
    answers: "answer",
    fails: "failure",
  },
  ends: { client: "Host → model", server: "Model → host" },
  /** Each has its cause, and then its fix. */
  failures: {
    badAddress: [
      "This page cannot use that address.",
      "Write it as http://localhost:11434, with a name or an IPv4 number, and with no user and no query.",
    ],
    ownAddress: ["That is the address of the MCP server.", "Give the address of the model's server."],
    badKey: ["A key has no spaces and no accents.", "Check what you pasted."],
    nothingThere: [
      "Nothing answers at that address.",
      "Start the model's server, as with ollama serve or llama-server, and check its port.",
    ],
    refusedOrigin: [
      "The model's server refuses this page's origin.",
      "In LM Studio, turn on CORS. Start Ollama with OLLAMA_ORIGINS, or llama-server with --cors-origins, set to",
    ],
    redirected: [
      "That address redirects to another.",
      "This page follows no redirect, so that a key cannot go astray. Give the final address.",
    ],
    notTheApi: [
      "The reply is not that of the OpenAI-compatible chat API.",
      "Check the port, and give the address only as far as /v1.",
    ],
    noModels: ["That server has no model.", "Download or load one, as with ollama pull, and connect again."],
    wrongKey: ["The key is wrong or missing.", "Press Model, type the key of this address, and connect again."],
    noTools: [
      "This model cannot use tools.",
      "Choose one that was trained to use them, and start llama-server with --jinja. Or switch off every tool.",
    ],
    fullContext: [
      "The model's context is full.",
      "Start a new chat, switch off some tools, or give it more: -c 8192 for llama-server, OLLAMA_CONTEXT_LENGTH=8192 for Ollama.",
    ],
    cutShort: [
      "The reply was cut short, because the context is full or the server limits its length.",
      "Start a new chat, switch off some tools, or give the model a larger context.",
    ],
    emptyReply: ["The model's reply is empty.", "Ask again in other words, or choose another model."],
    brokenOff: ["The reply broke off before its end.", "See whether the model's server has stopped, and ask again."],
    otherError: ["The model's server gave an error.", "Its words follow, and its log may say more."],
    notJson: [
      "The model's arguments are not a JSON object.",
      "Nothing was called, and the model is told why. If it goes on, use a larger model or simpler tools.",
    ],
    unknownTool: [
      "The model asked for a tool that it was not given.",
      "Nothing was called, and the model is told which tools there are. Check that the one it needs is switched on.",
    ],
    circles: [
      "The model is going round in circles.",
      "It made the same call three times, with the same result. Ask in other words, or make the tool's result clearer.",
    ],
    tooManyRounds: [
      "The model has not answered after eight rounds.",
      "Ask a narrower question, or switch off the tools that it does not need.",
    ],
  },
};

/** @type {typeof en} */
export const es = {
  model: "Modelo",
  yourself: "tú",
  youAsModel: "Tú, como modelo",
  playItYourself: "Ninguno: yo hago de modelo",
  some: (count, total) => `${count} de ${total}`,
  newChat: "Nuevo chat",
  usualAddresses: "Sirve cualquier servidor con la API de chat compatible con OpenAI. Direcciones habituales:",
  address: "Dirección",
  key: "Clave",
  aboutKey: "Es opcional. Se queda en esta pestaña y solo va a esta dirección.",
  connect: "Conectar",
  reloads: "La página se recargará para permitir esta dirección, y eso borra su chat y sus formularios.",
  stopFirst: "Pulsa Parar antes de cambiar de modelo.",
  leavesMachine: (host) =>
    `${host} no es esta máquina. Tus preguntas y los resultados de las herramientas saldrán de ella.`,
  aboutTools: "El modelo recibe todo esto en cada petición. A un modelo pequeño le va mejor con menos herramientas.",
  systemText: "Texto de sistema, de las instrucciones del servidor",
  introForStudent:
    "Haz una pregunta y luego haz de modelo: recibes justo lo que recibiría un modelo, y llamas a una herramienta o escribes la respuesta. Para usar un modelo de verdad, pulsa Modelo.",
  introForModel:
    "Haz una pregunta. Esta página es el host: da al modelo las herramientas del servidor, ejecuta las que pide y le devuelve los resultados.",
  yourQuestion: "Tu pregunta",
  ask: "Preguntar",
  yourTurn: "Eres el modelo.",
  youGet: "Solo conoces la conversación de arriba y lo que hay aquí. Llama a una herramienta o escribe la respuesta.",
  wholeRequest: "La petición entera, tal como la recibe un modelo",
  asApiGetsIt: "Esta herramienta, tal como la recibe un modelo",
  writeAnswer: "Escribir la respuesta",
  callIt: "Llamar a la herramienta",
  modelGets: "El modelo recibe",
  thoughts: "El razonamiento del modelo",
  waitingForModel: "Esperando al modelo…",
  wasStopped: "Has parado esta respuesta.",
  usedNoTool:
    "El modelo no ha llamado a ninguna herramienta, así que no ha leído datos. Si nunca lo hace, elige un modelo entrenado para usarlas y comprueba que caben en su contexto.",
  letModelWrite: "Que lo escriba el modelo",
  wantsToCall: (tool) => `El modelo quiere llamar a ${tool}.`,
  steps: {
    asks: "pregunta",
    results: "resultado de",
    sampling: "sampling",
    calls: "llamada",
    answers: "respuesta",
    fails: "fallo",
  },
  ends: { client: "Host → modelo", server: "Modelo → host" },
  failures: {
    badAddress: [
      "Esta página no puede usar esa dirección.",
      "Escríbela como http://localhost:11434, con un nombre o un número IPv4, sin usuario ni parámetros.",
    ],
    ownAddress: ["Esa es la dirección del servidor MCP.", "Da la dirección del servidor del modelo."],
    badKey: ["Una clave no lleva espacios ni tildes.", "Revisa lo que has pegado."],
    nothingThere: [
      "Nada responde en esa dirección.",
      "Arranca el servidor del modelo, por ejemplo con ollama serve o llama-server, y comprueba su puerto.",
    ],
    refusedOrigin: [
      "El servidor del modelo rechaza el origen de esta página.",
      "En LM Studio, activa CORS. Arranca Ollama con OLLAMA_ORIGINS, o llama-server con --cors-origins, con el valor",
    ],
    redirected: [
      "Esa dirección redirige a otra.",
      "Esta página no sigue redirecciones, para que ninguna clave acabe en otro sitio. Da la dirección final.",
    ],
    notTheApi: [
      "La respuesta no es la de la API de chat compatible con OpenAI.",
      "Comprueba el puerto, y da la dirección solo hasta /v1.",
    ],
    noModels: [
      "Ese servidor no tiene ningún modelo.",
      "Descarga o carga uno, por ejemplo con ollama pull, y vuelve a conectar.",
    ],
    wrongKey: [
      "La clave es incorrecta o falta.",
      "Pulsa Modelo, escribe la clave de esta dirección y vuelve a conectar.",
    ],
    noTools: [
      "Este modelo no sabe usar herramientas.",
      "Elige uno entrenado para usarlas, y arranca llama-server con --jinja. O desactiva todas las herramientas.",
    ],
    fullContext: [
      "El contexto del modelo está lleno.",
      "Empieza un chat nuevo, desactiva herramientas o dale más: -c 8192 en llama-server, OLLAMA_CONTEXT_LENGTH=8192 en Ollama.",
    ],
    cutShort: [
      "La respuesta ha quedado a medias, porque el contexto está lleno o el servidor limita su longitud.",
      "Empieza un chat nuevo, desactiva herramientas o dale al modelo un contexto mayor.",
    ],
    emptyReply: ["La respuesta del modelo está vacía.", "Pregunta con otras palabras o elige otro modelo."],
    brokenOff: [
      "La respuesta se ha cortado antes de terminar.",
      "Mira si el servidor del modelo se ha parado, y vuelve a preguntar.",
    ],
    otherError: [
      "El servidor del modelo ha dado un error.",
      "Estas son sus palabras, y puede que su registro diga más.",
    ],
    notJson: [
      "Los argumentos del modelo no son un objeto JSON.",
      "No se ha llamado a nada, y se le dice por qué. Si sigue así, usa un modelo mayor o herramientas más simples.",
    ],
    unknownTool: [
      "El modelo ha pedido una herramienta que no se le ha dado.",
      "No se ha llamado a nada, y se le dice cuáles hay. Comprueba que la que necesita está activada.",
    ],
    circles: [
      "El modelo está dando vueltas.",
      "Ha hecho tres veces la misma llamada, con el mismo resultado. Pregunta con otras palabras o aclara el resultado de la herramienta.",
    ],
    tooManyRounds: [
      "El modelo no ha respondido tras ocho rondas.",
      "Haz una pregunta más concreta o desactiva las herramientas que no necesita.",
    ],
  },
};

// Everything that the page says, in English.

/** @typedef {{ offset: number, count: number, total: number }} Page */

const n = new Intl.NumberFormat("en").format;
/** @type {(page: Page, things: string) => string} */
const part = ({ offset, count, total }, things) =>
  count === total
    ? `${n(total)} ${things}`
    : `${n(count)} of ${n(total)} ${things}${offset ? `, from no. ${n(offset + 1)}` : ""}`;

export const en = {
  tabs: {
    lesson: "Lesson",
    resources: "Resources",
    templates: "Templates",
    tools: "Tools",
    prompts: "Prompts",
    chat: "Chat",
    routes: "Routes",
    hosts: "Connect",
  },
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
    ordersServed: [
      "Orders",
      "Add a resource",
      "The server has found orders.json, so this works. To see it fail, take that file out of data. There is no need to restart.",
    ],
    ordersOnSample: [
      "Orders",
      "Add a resource",
      "This server has the built-in sample, which cannot change. Stop it, run it once with --write-sample data, and start it again. Then this step goes on.",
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
    listTools: [
      "Tools",
      "List the tools",
      "A host asks for this list and shows it to its model. Each inputSchema says what arguments the tool takes.",
    ],
  },
  handshake: "Handshake",
  revision: "Protocol revision",
  theme: "Light / dark",
  offline: "not answering",
  /** @type {(line: number, column: number) => string} */
  place: (line, column) => `line ${line}, column ${column}`,
  tokenWrong: "That is not the token. Try again.",
  enter: "Enter",
  request: "Request",
  reply: "Reply",
  send: "Send",
  noBody: "No body.",
  showAll: "Show all",
  decoded: "The text inside the reply",
  copy: "Copy",
  /** @type {(shell: string) => string} */
  copyAs: (shell) => `Copy as ${shell}`,
  copied: "Copied.",
  copyByHand: "Select the text and copy it.",
  live: "Edit the file and save it: this table follows.",
  stale: "The file is broken, so this is its last good version.",
  nothing: "This server has none.",
  add: "Add",
  remove: "Remove",
  hostsIntro: "Connect a host, ask it about the data, and watch what it sends.",
  /** @type {(file: string) => string} */
  saveAs: (file) => `Save this in your project as ${file}.`,
  runIt: "Run this in a terminal.",
  desktop: "Put this in claude_desktop_config.json. It starts a server of its own, so its messages do not show here.",
  server: "Server",
  /** @type {(bytes: number) => string} */
  cut: (bytes) => `This is the start of ${n(bytes)} bytes.`,
  waiting: "waiting…",
  tokenNeeded: "Type the token. This tab keeps it until you close it.",
  tokenMissing: "This server needs a token. Ask whoever started it.",
  tokenOdd: "A token has no spaces and no accents. Check what you pasted.",
  giveToken: "Give a token",
  replaceToken: "Replace YOUR_TOKEN with your token after you paste.",
  editOrSend: "Edit the request if you like, then press Send or Ctrl+Enter.",
  pressSend: "Press Send.",
  reset: "Reset",
  stop: "Stop",
  stopped: "stopped",
  notSent: "not sent",
  dropEdit: "Drop the edit",
  accentedMethod:
    "Revision 2026-07-28 repeats the method in a header, which cannot carry an accent. No method of MCP has one: check its spelling.",
  toInitialize: "Go to step 2: initialize",
  toolFailed: "The tool failed.",
  asking: "waiting for your answer",
  serverAsks: "The server asks",
  answer: "Answer",
  decline: "Decline",
  cancel: "Cancel",
  playTheModel: "A host would ask its model. Type what the model would say.",
  whichRoots: "Which folders may this server work in?",
  link: "A link to the resource",
  play: "Play",
  cannotPlay: "This browser cannot play that sound. Save it.",
  save: "Save",
  showLess: "Show less",
  close: "Close",
  previous: "Previous",
  next: "Next",
  goTo: "Go to no.",
  search: "Search",
  note: "Note:",
  field: "field",
  value: "value",
  otherMembers: "The other members",
  /** @type {(name: string) => string} */
  theFile: (name) => `The file ${name}`,
  wholeFile: "The whole file",
  partOfFile: "This table is one part of the file, and follows it when you save. For the rest, read the whole file.",
  routeIntro: "A plain HTTP route, outside MCP.",
  routeQuery: "What goes after the ?, such as name=ana",
  restarted: "The server restarted",
  batch: "batch",
  result: "result",
  question: "question",
  refused: "refused",
  busy: "running a request…",
  noReply: "No reply came.",
  noReplyBadge: "no reply",
  sendAgain: "This request got no reply. Send it again.",
  wasNotification:
    "The server accepted this and sent no reply. A message with no id is a notification, which never gets one. Add an id to make it a request.",
  oldReply: "The request has changed since this reply. Press Send.",
  undo: "Undo",
  notInitialized: "The handshake comes first.",
  otherError: "The server gave an error.",
  dropToken: "Forget the token",
  useToken: "Use this token",
  tokenInUse: "This tab now sends that token.",
  desktopInspected:
    "Put this in claude_desktop_config.json. It starts an inspector of its own, so stop this one first to see its messages at this address.",
  leaveOut: "If blank: leave it out",
  /** @type {(name: string) => string} */
  sendAs: (json) => `If blank: send ${json}`,
  /** @type {(name: string) => string} */
  ifBlank: (name) => `What to send if ${name} is blank`,
  /** @type {(name: string) => string} */
  needsValue: (name) => `Fill in ${name}. It is part of the URI.`,
  /** @type {(name: string) => string} */
  needsNumber: (name) => `${name} must be a number, with a point for decimals, as in 7.5.`,
  /** @type {(name: string) => string} */
  needsInteger: (name) => `${name} must be a whole number.`,
  /** @type {(name: string) => string} */
  outOfRange: (name) => `${name} is outside the range that the form shows.`,
  /** @type {(name: string) => string} */
  readAs: (type) => `Read as ${type}`,
  copyAsCheck: "Copy as a check",
  greetedAgain: "The server had restarted, so this page repeated the handshake before it sent this.",
  printedBefore: "Just before this reply, the server printed:",
  app: "The tool's page",
  appIsSilent:
    "The page has not finished its handshake. It must send ui/initialize to its parent, and after the reply, ui/notifications/initialized.",
  appThrew: "The page's script has failed:",
  appBlocked: "The page tried to load something that its resource does not declare in _meta.ui.csp:",
  appUnreadable: "The tool's page cannot be read:",
  appSays: "The page asks the host to pass this on:",
  /** @type {(name: string) => string} */
  appWrongType: (type) => `A host shows a page only if its mimeType is ${type}.`,
  yes: "Yes",
  press: "Press",
  /** @type {(condition: string) => string} */
  onlyWhere: (condition) => `Only where ${condition}`,
  /** @type {(list: string) => string} */
  rowForEach: (list) => `A row for each item of ${list}`,
  /** @type {(name: string, thousands: string, decimals: string) => string} */
  twoReadings: (name, thousands, decimals) =>
    `In ${name}, the point may mark thousands or decimals. Write ${thousands} or ${decimals}.`,
  /** @type {(tool: string) => string} */
  needsTask: (tool) =>
    `The tool ${tool} runs only as a task, and the explorer cannot run tasks. Call it from a client that can.`,
  /** @type {(count: number) => string} */
  crowded: (count) =>
    `This was not sent, because ${count} requests were waiting in this browser's tabs, and a browser has few connections. Answer or stop one, and send this again.`,
  mayChangeData: "That tool is not marked as read-only, so it may change data. These are the arguments:",
  allow: "Allow",
  allowOnce: "Allow once",
  refuse: "Do not allow",
  /** @type {(tool: string) => string} */
  allowCovers: (tool) => `Allow also covers its later calls to ${tool}, with any arguments.`,
  /** @type {(tool: string) => string} */
  appWantsToCall: (tool) => `The page wants to call ${tool}.`,
  appIsClosed:
    "The page was closed when it left the screen, and its result may be out of date. Press Send for a new one.",
  appReopen: "Run it on the old result",
  appWasRefused: "The host refused a request of the page's.",
  /** @type {(request: string) => string} */
  appRequestFailed: (request) => `The page's request ${request} has failed:`,
  /** @type {(tool: string) => string} */
  appNotAllowed: (tool) => `The user did not allow the call to ${tool}.`,
  /** @type {(tool: string) => string} */
  appUnknownTool: (tool) => `The server has no tool ${tool}. Check its name in tools/list.`,
  /** @type {(tool: string) => string} */
  appHiddenTool: (tool) => `A page may not call ${tool}, because its _meta.ui.visibility lacks "app".`,
  /** @type {(method: string) => string} */
  appUnknownMethod: (method) => `This host does not have the method ${method}.`,
  /** @type {(method: string, names: string) => string} */
  appNeeds: (method, names) => `${method} needs ${names} in its params.`,
  /** @type {(method: string) => string} */
  appNeedsId: (method) => `The page sent ${method} with no id, so the host ignored it. A request needs an id.`,
  appQueueIsFull: "Too many requests are waiting. Wait for a reply before you send more.",
  appNotJson: "The page sent a message that is not JSON, so the host ignored it.",
  appFloods: "The page sends so many messages that the diagram leaves some out.",
  appHasNoHtml: "Its resource needs the HTML in contents[0].text, or as base64 in blob.",
  appThrewAfterError:
    "The page's script has failed after it got an error. Check that it handles a reply with no result:",
  errorKinds: {
    "-32700": "This is not JSON.",
    "-32600": "The request is not valid.",
    "-32601": "The server has no such method.",
    "-32602": "A parameter is wrong.",
    "-32603": "The server failed.",
    "-32002": "There is no such resource.",
    "-32020": "The body and the revision do not agree. Press Reset.",
    "-32021": "The client lacks a capability.",
    "-32022": "The server does not know this revision.",
    401: "A valid token is needed.",
    403: "This is not allowed.",
    429: "There were too many calls.",
  },
  /** @type {(names: string) => string} */
  ignored: (names) =>
    `The server ignored ${names}, so that filters nothing. A filter needs the name of a field, and one value.`,
  /** @type {(scope: string) => string} */
  needsScope: (scope) => `Missing scope: ${scope}.`,
  /** @type {(revision: string) => string} */
  edited: (revision) => `Edited by hand, so it goes as you typed it, under ${revision}. No form changes it.`,
  /** @type {(uri: string) => string} */
  gone: (uri) => `${uri} is not there now. It will show again if it comes back.`,
  /** @type {(field: string, record: number) => string} */
  cellOf: (field, record) => `${field}, in record ${n(record)}`,
  /** @type {(page: Page) => string} */
  records: (page) => part(page, page.total === 1 ? "record" : "records"),
  /** @type {(page: Page) => string} */
  fields: (page) => part(page, "fields"),
  /** @type {(page: Page) => string} */
  characters: (page) => part(page, "characters"),
  /** @type {(count: number) => string} */
  bytes: (count) => `${n(count)} bytes`,
  /** @type {(count: number) => string} */
  others: (count) => `${count} others`,
};

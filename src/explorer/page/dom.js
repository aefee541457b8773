// Each view describes what the page should be, and `patch` changes only what differs. So the focus,
// the scroll and a half-typed letter survive. A string always becomes text, never markup.

/** @typedef {{ tag: string, props: Record<string, any>, children: Child[] }} View */
/** @typedef {View | string | false | null | undefined} Child */
/**
 * @typedef {object} Extras
 * @property {string} [key] tells a view from its neighbours, where its place does not
 * @property {string} [suggestions] the id of a datalist
 * @property {(element: HTMLElement) => void} [onShown] runs when the element joins the page
 * @property {(element: HTMLElement) => void} [onDrawn] runs after every drawing
 */

/** @type {WeakMap<Node, { key: string, view: View | string }>} */
const drawn = new WeakMap();
/** A server may send an object where we expect text, and that must never be taken for a view. */
const isView = new WeakSet();

/** The buttons that send or allow something, which must happen once. */
const ONCE = "button.primary, button.once, .question button";
let wasOnceClicked = false;

// The page may have moved since the first half of a double click, so the second can land on anything.
addEventListener(
  "click",
  (event) => {
    const isOnce = event.target instanceof Element && !!event.target.closest(ONCE);
    if (event.detail < 2) wasOnceClicked = isOnce;
    else if (isOnce || wasOnceClicked) ignore(event);
  },
  true,
);
// An Enter that is held down would send again and again.
addEventListener(
  "keydown",
  (event) => {
    const isLineBreak = event.target instanceof HTMLTextAreaElement && !event.ctrlKey && !event.metaKey;
    if (event.repeat && event.key === "Enter" && !isLineBreak) ignore(event);
  },
  true,
);

/** @param {Event} event */
function ignore(event) {
  event.preventDefault();
  event.stopPropagation();
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> & Extras} props
 * @param {Child[]} children
 * @returns {View}
 */
export function el(tag, props = {}, ...children) {
  const view = { tag, props, children };
  isView.add(view);
  return view;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, children) {
  /** @type {(() => void)[]} */
  const afterwards = [];
  patchChildren(parent, children, afterwards);
  for (const task of afterwards) task();
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 * @param {(() => void)[]} afterwards
 */
function patchChildren(parent, children, afterwards) {
  /** @type {Map<string, View | string>} */
  const wanted = new Map();
  children.forEach((view, index) => {
    if (!view) return;
    if (typeof view === "string") wanted.set(`text ${index}`, view);
    else if (!isView.has(view)) wanted.set(`text ${index}`, JSON.stringify(view));
    else wanted.set(`${view.tag} ${Object.keys(view.props)} ${view.props.key ?? `#${index}`}`, view);
  });
  /** @type {Map<string, ChildNode>} */
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const key = drawn.get(node)?.key ?? "";
    if (wanted.has(key)) kept.set(key, node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const [key, view] of wanted) {
    const node = kept.get(key) ?? (typeof view === "string" ? new Text() : document.createElement(view.tag));
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    const before = drawn.get(node)?.view;
    drawn.set(node, { key, view });
    if (view === before) continue;
    if (typeof view === "string") node.nodeValue = view;
    else patchElement(/** @type {HTMLElement} */ (node), view, /** @type {View | undefined} */ (before), afterwards);
  }
}

/**
 * @param {HTMLElement & Record<string, any>} element
 * @param {View} view
 * @param {View | undefined} before
 * @param {(() => void)[]} afterwards
 */
function patchElement(element, view, before, afterwards) {
  const { key: _, suggestions, onShown, onDrawn, ...props } = view.props;
  // First, since a select can only take a value that it has an option for.
  patchChildren(element, view.children, afterwards);
  for (const [name, value] of Object.entries(props)) {
    const present = name === "value" || name === "checked" ? element[name] : before?.props[name];
    if (value !== present) element[name] = value;
  }
  if (suggestions && suggestions !== before?.props.suggestions) element.setAttribute("list", suggestions);
  if (onShown && !before) afterwards.push(() => onShown(element));
  if (onDrawn) afterwards.push(() => onDrawn(element));
}

/**
 * @param {string} label
 * @param {() => unknown} action
 */
export function button(label, action, className = "") {
  return el("button", { type: "button", className, onclick: () => void action() }, label);
}

/**
 * A row of buttons, of which one is pressed.
 * @param {[value: string, label: string][]} choices
 * @param {string} chosen
 * @param {(value: string) => unknown} choose
 */
export function chooser(choices, chosen, choose, ariaLabel = "") {
  const buttons = choices.map(([key, label]) =>
    el("button", { key, type: "button", ariaPressed: String(key === chosen), onclick: () => void choose(key) }, label),
  );
  return el("div", { className: "chooser", role: "group", ariaLabel }, ...buttons);
}

/** @param {Child[]} children */
export const hint = (...children) => el("p", { className: "hint" }, ...children);

/** @param {Child[]} children */
export const notice = (...children) => el("div", { className: "notice" }, ...children);

/** @param {Child[]} children */
export const warning = (...children) => el("div", { className: "notice warning" }, ...children);

/** @param {Event} event from a field of a form */
export const typed = (event) => /** @type {HTMLInputElement} */ (event.target).value;

/** @param {() => unknown} action */
export function onSubmit(action) {
  return (/** @type {Event} */ event) => {
    event.preventDefault();
    action();
  };
}

/**
 * Moves the focus after the next drawing, for when the element that has it is about to go.
 * @param {string} selector
 */
export function focusOn(selector) {
  requestAnimationFrame(() => /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus());
}

/**
 * An inspected server may send any shape at all. The diagram then says what is wrong with it.
 * @param {() => Child} view
 */
export function orNothing(view) {
  try {
    return view();
  } catch {
    return undefined;
  }
}

// Brings a part of the page into line with a newer drawing of it. What has not changed is left in
// place, so that focus, a selection, an open dialog and a click in progress all survive.

/**
 * The document that the console sent. Nothing in it runs or loads.
 * @param {string} text
 */
export function parse(text) {
  return new DOMParser().parseFromString(text, "text/html");
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 * @param {boolean} takesValues Whether what is in the inputs is replaced too.
 */
export function patch(shown, fresh, takesValues) {
  // The reader decides what is folded.
  const isKept = (/** @type {string} */ name) => name === "open" && shown instanceof HTMLDetailsElement;
  for (const name of shown.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !isKept(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value && !isKept(name)) shown.setAttribute(name, value);
  }
  // Read first, because patching moves the options and the text out of it.
  const value = "value" in fresh ? fresh.value : undefined;
  patchChildren(shown, fresh, takesValues);
  if (takesValues && isInput(shown) && shown.value !== value) shown.value = String(value);
  if (takesValues && shown instanceof HTMLInputElement) shown.checked = fresh.hasAttribute("checked");
}

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement}
 */
function isInput(element) {
  return ["INPUT", "SELECT", "TEXTAREA"].includes(element.nodeName);
}

/**
 * Each child by its ID, so that one run's button never turns into another's. One with no ID goes by
 * its place among those that are like it.
 * @param {Element} parent
 */
function keyedChildren(parent) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  /** @type {Map<string, ChildNode>} */
  const children = new Map();
  for (const node of parent.childNodes) {
    const element = node instanceof Element ? node : null;
    const sort = `${node.nodeName} ${element?.getAttribute("id") ?? element?.getAttribute("class")}`;
    const count = (counts.get(sort) ?? 0) + 1;
    counts.set(sort, count);
    children.set(`${sort} ${count}`, node);
  }
  return children;
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 * @param {boolean} takesValues
 */
function patchChildren(shown, fresh, takesValues) {
  const present = keyedChildren(shown);
  const wanted = keyedChildren(fresh);
  for (const [key, node] of present) {
    if (!wanted.has(key)) node.remove();
  }
  let next = shown.firstChild;
  for (const [key, node] of wanted) {
    const match = present.get(key);
    if (match && match === next) next = match.nextSibling;
    else shown.insertBefore(match ?? node, next);
    if (match instanceof Element && node instanceof Element) patch(match, node, takesValues);
    else if (match && match.nodeValue !== node.nodeValue) match.nodeValue = node.nodeValue;
  }
}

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

/** @param {Node} node */
function idOf(node) {
  return node instanceof Element ? (node.getAttribute("id") ?? "") : "";
}

/**
 * Nodes with an ID are matched by it, so one run's button never turns into another's.
 * @param {Element} shown
 * @param {Element} fresh
 * @param {boolean} takesValues
 */
function patchChildren(shown, fresh, takesValues) {
  const wanted = [...fresh.childNodes];
  const wantedIds = new Set(wanted.map(idOf));
  for (const child of [...shown.children]) {
    if (idOf(child) && !wantedIds.has(idOf(child))) child.remove();
  }
  const byId = new Map([...shown.children].filter(idOf).map((child) => [idOf(child), child]));

  let next = shown.firstChild;
  for (const node of wanted) {
    const match = idOf(node) ? byId.get(idOf(node)) : next && !idOf(next) ? next : undefined;
    if (!match || match.nodeName !== node.nodeName) {
      shown.insertBefore(node, next);
      continue;
    }
    if (!idOf(node) || !next) {
      next = match.nextSibling;
    } else {
      next = skipTo(next, match);
    }
    if (match instanceof Element && node instanceof Element) patch(match, node, takesValues);
    else if (match.nodeValue !== node.nodeValue) match.nodeValue = node.nodeValue;
  }
  while (next) {
    const surplus = next;
    next = next.nextSibling;
    surplus.remove();
  }
}

/**
 * Puts `match` in the place of `next`, and returns what follows it. A node that is moved loses its
 * focus, so those before it that have no ID are removed instead.
 * @param {ChildNode} next
 * @param {ChildNode} match
 */
function skipTo(next, match) {
  /** @type {ChildNode | null} */
  let place = next;
  while (place && !idOf(place)) {
    /** @type {ChildNode} */
    const surplus = place;
    place = place.nextSibling;
    surplus.remove();
  }
  if (place === match) return match.nextSibling;
  place?.before(match);
  return place;
}

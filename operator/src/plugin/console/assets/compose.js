// The editor. The console works out each change and draws the result; this sends it the form.

import { parse, patch } from "./patch.js";
import { fieldsOf, post, showRefusal } from "./send.js";

const DRAFT = "/new/draft";
const REFRESH = JSON.stringify("Refresh");
const TYPING_PAUSE_MS = 200;

/**
 * The edits that are not done yet. An empty one stands for typing, which draws only the side again.
 * @type {string[]}
 */
const queue = [];

/** Counts the changes that the user has made to the form. */
let changes = 0;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/**
 * @param {string} text
 * @param {boolean} takesValues
 */
function show(text, takesValues) {
  for (const fresh of [...parse(text).body.children]) {
    const shown = document.getElementById(fresh.id);
    if (shown) patch(shown, fresh, takesValues);
  }
}

function formNow() {
  const form = document.getElementById("draft");
  return form instanceof HTMLFormElement ? fieldsOf(form) : null;
}

/**
 * Returns false if the user typed meanwhile, so that the answer was of an older form.
 * @param {URLSearchParams} body
 * @param {string} edit
 */
async function submit(body, edit) {
  const before = changes;
  if (edit) body.set("edit", edit);
  const answer = await post(DRAFT, body);
  if (changes !== before) return false;
  if (answer?.status === 200 || answer?.status === 422) show(answer.text, true);
  else if (answer) showRefusal(answer.text);
  // So that a reload, or a step back, finds the draft.
  if (answer?.status === 200) history.replaceState({ form: formNow()?.toString() }, "");
  return true;
}

/** @param {string} edit */
async function enqueue(edit) {
  clearTimeout(timer);
  // The second half of a double click would remove the item that moves up.
  if (edit && queue.includes(edit)) return;
  queue.push(edit);
  if (queue.length > 1) return;
  document.documentElement.setAttribute("data-busy", "");
  while (queue.length > 0) {
    const body = formNow();
    if (!body || (await submit(body, queue[0] ?? ""))) queue.shift();
  }
  document.documentElement.removeAttribute("data-busy");
}

/** @param {Event} event */
function onInput(event) {
  const input = event.target;
  if (!(input instanceof Element) || !input.closest("#draft") || input.hasAttribute("data-switch")) return;
  changes++;
  // What was reviewed is no longer what the form says.
  document.getElementById("start")?.remove();
  clearTimeout(timer);
  timer = setTimeout(() => enqueue(""), TYPING_PAUSE_MS);
}

/** @param {Event} event */
function onChange(event) {
  const input = event.target;
  if (input instanceof HTMLSelectElement && input.hasAttribute("data-switch") && input.value) {
    void enqueue(input.value);
  } else if (input instanceof HTMLInputElement && /\/namespaces?$/.test(input.name)) {
    // Another namespace has other pods to suggest.
    void enqueue(REFRESH);
  }
}

/** @param {Element} button */
function addInputBefore(button) {
  const another = button.previousElementSibling?.cloneNode(true);
  if (!(another instanceof HTMLInputElement || another instanceof HTMLSelectElement)) return;
  another.removeAttribute("id");
  another.value = "";
  button.before(another);
  another.focus();
}

/**
 * @param {string} name
 * @param {string} text
 */
function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** The YAML of the form as it is now, once the last keystroke has reached it. */
async function currentYaml() {
  const body = formNow();
  const answer = body && (await post(DRAFT, body));
  return answer ? parse(answer.text).getElementById("yaml")?.textContent : null;
}

/** @param {MouseEvent} event */
async function onClick(event) {
  const button = event.target instanceof Element && event.target.closest("button");
  if (!button) return;
  const { edit, another, open, copy, download: file } = button.dataset;
  if (edit !== undefined) {
    if (event.detail < 2) await enqueue(edit);
  } else if (another !== undefined) {
    addInputBefore(button);
  } else if (open !== undefined) {
    history.pushState({ form: new URLSearchParams({ draft: open }).toString() }, "", DRAFT);
    location.reload();
  } else if (copy !== undefined || file !== undefined) {
    const yaml = await currentYaml();
    if (yaml && file) download(file, yaml);
    if (yaml && !file) {
      await navigator.clipboard.writeText(yaml);
      button.textContent = "Copied";
    }
  }
}

/** @param {SubmitEvent} event */
async function onSubmit(event) {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.matches("#draft, #paste")) return;
  event.preventDefault();
  const answer = form.matches("#paste") ? await post("/new/paste", fieldsOf(form)) : null;
  if (answer?.status === 200) show(answer.text, false);
  else if (answer?.status === 413) showRefusal("That is over the limit of 8 MiB; split it.");
  else if (answer) showRefusal(answer.text);
}

export function startComposing() {
  if (!location.pathname.startsWith("/new") && !document.getElementById("editor")) return;
  document.addEventListener("input", onInput);
  document.addEventListener("change", onChange);
  document.addEventListener("click", onClick);
  document.addEventListener("submit", onSubmit);
  const path = location.pathname;
  addEventListener("popstate", () => location.pathname !== path && location.reload());
  const kept = history.state?.form;
  if (typeof kept === "string") void submit(new URLSearchParams(kept), REFRESH);
}

// Sends the forms that change something, and shows why if one is refused.

import { refresh } from "./live.js";

/** Tells this page's presses from another's, so that the console can tell a repeat from a new one. */
const PAGE = crypto.randomUUID();

const NO_ANSWER = "The console did not answer, so it is not known whether that was done.";

/** Takes the token out of the address, where a wall or a screenshot would show it. */
export function keepToken() {
  const token = document.querySelector('meta[name="token"]')?.getAttribute("content");
  if (token) localStorage.setItem("token", token);
  const address = new URL(location.href);
  if (address.searchParams.has("token")) {
    address.searchParams.delete("token");
    history.replaceState(history.state, "", address);
  }
}

/** @param {string} text Empty to show none. */
export function showRefusal(text) {
  const banner = document.getElementById("refusal");
  banner?.querySelector("span")?.replaceChildren(text);
  banner?.toggleAttribute("hidden", !text);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 */
export function fieldsOf(form, submitter) {
  return new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
}

/**
 * Null if no answer came, which it has then said.
 * @param {string} address
 * @param {URLSearchParams} body
 */
export async function post(address, body) {
  const headers = { "X-Faultd-Token": localStorage.getItem("token") ?? "" };
  try {
    const response = await fetch(address, { method: "POST", headers, body });
    return { status: response.status, goTo: response.headers.get("Location"), text: await response.text() };
  } catch {
    showRefusal(NO_ANSWER);
    return null;
  }
}

/** @type {WeakSet<HTMLFormElement>} */
const underWay = new WeakSet();

/** @param {SubmitEvent} event */
async function send(event) {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (underWay.has(form)) return;
  underWay.add(form);
  showRefusal("");
  document.documentElement.setAttribute("data-busy", "");

  const body = fieldsOf(form, event.submitter);
  body.set("page", PAGE);
  const answer = await post(event.submitter?.getAttribute("formaction") ?? form.action, body);
  underWay.delete(form);
  document.documentElement.removeAttribute("data-busy");
  const dialog = form.closest(":popover-open");
  if (dialog instanceof HTMLElement) dialog.hidePopover();

  if (answer?.goTo) location.assign(answer.goTo);
  else if (answer && answer.status >= 400) showRefusal(answer.text);
  else await refresh();
}

/**
 * By the second click the button may have become another, as Suspend becomes Resume.
 * @param {MouseEvent} event
 */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !(event.target instanceof Element) || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}

export function startSending() {
  document.addEventListener("click", ignoreSecondClick, { capture: true });
  document.addEventListener("submit", send);
  document.querySelector("[data-dismiss]")?.addEventListener("click", () => showRefusal(""));
}

// @ts-check
// What the customer's page and the staff's page share.

/** @typedef {"waiting" | "approved" | "refused" | "done" | "failed" | "unknown" | "settled" | "late" | "answered"} State */
/** @typedef {{kind: string, text?: string, html?: string, state?: State, note?: string | null}} Entry */

/** @type {Record<State, string>} */
export const STATES = {
  waiting: "Waiting for the staff",
  approved: "Approved, and not paid yet",
  refused: "Refused",
  done: "Paid",
  failed: "Failed, and back with the staff",
  unknown: "Started, and not confirmed",
  settled: "Dealt with by the staff",
  late: "Paid after it was dealt with",
  answered: "Answered by the staff",
};

const POLL_MILLISECONDS = 3000;
export const UNREACHABLE = "The server cannot be reached. Try again in a moment.";

/**
 * Makes an element. `append` takes a string as text, and never as HTML.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(string | Node)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} id @returns {HTMLElement & {value: string, disabled: boolean}} */
export function byId(id) {
  return /** @type {any} */ (document.getElementById(id));
}

/** One line of a conversation. @param {Entry} entry @returns {HTMLElement} */
export function row({ kind, text = "", html, state, note }) {
  const made = element("div", `${kind} ${state ?? ""}`, text);
  // The server made this from Markdown, and escaped any HTML that the model wrote.
  if (html) made.innerHTML = html;
  if (state) made.prepend(element("strong", "", STATES[state]));
  if (note) made.append(element("q", "", note));
  return made;
}

/**
 * Sends a request. If it fails, this throws the server's own sentence.
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
export async function api(method, path, body, signal) {
  const headers = { authorization: `Bearer ${sessionStorage.token}`, "content-type": "application/json" };
  const request = { method, headers, body: JSON.stringify(body), signal };
  const response = await fetch(`api/${path}`, request).catch(() => null);
  // A proxy answers with a page of HTML while the server is away.
  if (!response || response.headers.get("content-type")?.includes("html")) throw new Error(UNREACHABLE);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {string} path @returns {Promise<any>} */
export async function read(path) {
  return (await api("GET", path)).json();
}

/** Shows an error, or with none clears the last. @param {unknown} [error] @returns {void} */
export function showProblem(error) {
  const text = error instanceof Error ? error.message : "";
  if (byId("problem").textContent !== text) byId("problem").textContent = text;
}

/**
 * Calls `refresh` again and again while the tab can be seen. Its error is shown until it works again.
 * @param {() => Promise<void>} refresh
 * @returns {Promise<never>}
 */
export async function poll(refresh) {
  for (let failure = UNREACHABLE; ; ) {
    await new Promise((wake) => {
      setTimeout(wake, POLL_MILLISECONDS);
      document.onvisibilitychange = wake;
    });
    if (document.hidden) continue;
    try {
      await refresh();
      if ([failure, UNREACHABLE].includes(byId("problem").textContent ?? "")) showProblem();
    } catch (error) {
      showProblem(error);
      failure = byId("problem").textContent ?? "";
    }
  }
}

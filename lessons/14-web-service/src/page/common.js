// @ts-check
// What the customer's page and the staff's page share.

/** @typedef {"waiting" | "approved" | "refused" | "done" | "failed" | "unknown" | "settled"} State */

/** @type {Record<State, string>} */
export const STATES = {
  waiting: "Waiting for approval",
  approved: "Approved, and not started yet",
  refused: "Refused",
  done: "Done",
  failed: "Failed",
  unknown: "Started, and not confirmed",
  settled: "Dealt with by the staff",
};

const POLL_MILLISECONDS = 2000;
export const UNREACHABLE = "The server cannot be reached. Try again in a moment.";

/**
 * Every element is made here. `append` takes a string as text, and never as HTML.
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

/** @param {string} id @returns {HTMLElement} */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A GET, or with a body a POST. If it fails, it throws the server's own sentence.
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<Response>}
 */
export async function api(path, body) {
  const token = sessionStorage.getItem("token");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const request = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, request).catch(() => null);
  if (!response) throw new Error(UNREACHABLE);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** Shows an error, or with none clears the last. @param {unknown} [error] @returns {void} */
export function showProblem(error) {
  const text = error instanceof Error ? error.message : "";
  if (byId("problem").textContent !== text) byId("problem").textContent = text;
}

/**
 * Calls `refresh` again and again, and says so for as long as the server is away.
 * @param {() => Promise<void>} refresh
 * @returns {Promise<never>}
 */
export async function poll(refresh) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    try {
      await refresh();
      if (byId("problem").textContent === UNREACHABLE) showProblem();
    } catch (error) {
      showProblem(error);
    }
  }
}

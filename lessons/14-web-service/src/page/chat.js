// @ts-check
// The customer's page. It shows a turn as it streams, and then what the server has saved.

import { STATES, UNREACHABLE, api, byId, element, poll, showProblem } from "./common.js";

/** @typedef {{kind: string, text: string, state?: import("./common.js").State}} Entry */
/** @typedef {"ended" | "waiting" | "unfinished"} Progress */
/** @typedef {{entries: Entry[], progress: Progress}} Transcript */

/** @type {Record<Progress, string>} */
const PROGRESS = {
  ended: "",
  waiting: "Waiting for our staff. You can close this page and come back.",
  unfinished: "There is no answer yet.",
};
/** @type {Record<string, (text: string) => string>} */
const WORDING = {
  call: (tool) => `Tool: ${tool}`,
  failed_call: (tool) => `Tool: ${tool}, which gave an error`,
  stopped: (reason) => `There is no answer: ${reason}.`,
};

const log = byId("log");
const box = /** @type {HTMLTextAreaElement} */ (byId("text"));
const picker = /** @type {HTMLSelectElement} */ (byId("conversations"));
const newButton = /** @type {HTMLButtonElement} */ (byId("new"));
let number = Number(sessionStorage.getItem("conversation"));
let count = 0;
let isStreaming = false;
/** Goes up whenever the page moves on, so that a late reply to `refresh` is dropped. */
let version = 0;

/** @returns {Promise<void>} */
export async function startChat() {
  await list();
  byId("composer").onsubmit = send;
  box.onkeydown = (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) send(event);
  };
  byId("resume").onclick = () => (box.focus(), takeTurn());
  newButton.onclick = () => (box.focus(), choose(0).catch(showProblem));
  picker.onchange = () => choose(Number(picker.value)).catch(showProblem);
  byId("chat").hidden = false;
  box.focus();
  poll(async () => void (isStreaming || (await refresh())));

  // A reload closes the connection, which stops the model. So go on from where it was.
  if ((await choose(number || count)) === "unfinished") await takeTurn();
}

/** @param {number} chosen Its number, or 0 for a new one. @returns {Promise<Progress | void>} */
async function choose(chosen) {
  showProblem();
  number = chosen && chosen <= count ? chosen : count + 1;
  sessionStorage.setItem("conversation", (picker.value = String(number)));
  return refresh();
}

/** @returns {Promise<void>} */
async function list() {
  /** @type {string[]} */
  const titles = await (await api("conversations")).json();
  count = titles.length;
  const labels = [...titles.map((title, index) => `${index + 1}. ${title}`), "A new conversation"];
  picker.replaceChildren(...labels.map((label, index) => new Option(label, String(index + 1))));
  picker.value = String(number);
}

/** Shows the conversation as it is saved. @returns {Promise<Progress | void>} */
async function refresh() {
  const asked = ++version;
  if (number > count) await list();
  /** @type {Transcript} */
  const { entries, progress } =
    number > count
      ? { entries: [], progress: "ended" }
      : await (await api(`conversations/${number}`)).json();
  if (asked !== version) return;

  // Only what has changed is replaced, or a screen reader would read it all out again.
  const rows = entries.map(row);
  const same = rows.findIndex((made, index) => !made.isEqualNode(log.children[index] ?? null));
  const kept = same < 0 ? rows.length : same;
  [...log.children].slice(kept).forEach((old) => old.remove());
  rows.slice(kept).forEach(add);
  showProgress(PROGRESS[progress], progress === "unfinished");
  return progress;
}

/** @param {Event} event @returns {void} */
function send(event) {
  event.preventDefault();
  if (box.value.trim()) takeTurn(box.value);
}

/** Sends `text`, or with none continues the turn. @param {string} [text] @returns {Promise<void>} */
async function takeTurn(text) {
  if (isStreaming) return;
  newButton.disabled = picker.disabled = isStreaming = true;
  version++;
  showProblem();
  showProgress("Working…", false);
  try {
    const response = await api(`conversations/${number}${text ? "" : "/resume"}`, { text });
    // The message is saved now. If it had been refused, it would still be in the box.
    if (text) {
      add(row({ kind: "customer", text }));
      box.value = box.value.replace(text, "");
    }
    await showStream(response);
  } catch (error) {
    showProblem(error);
  }
  showProgress("", false);
  await list().then(refresh).catch(showProblem);
  newButton.disabled = picker.disabled = isStreaming = false;
}

/** @param {Response} response @returns {Promise<void>} */
async function showStream(response) {
  /** @type {HTMLElement | undefined} */
  let reply;
  for await (const [name, data] of events(response)) {
    if (name === "step") reply = undefined;
    if (name === "call") add(row({ kind: "call", text: data }));
    if (name === "error") throw new Error(data);
    if (name === "text") {
      reply ??= add(row({ kind: "model", text: "" }));
      reply.textContent += data;
      log.scrollTop = log.scrollHeight;
    }
  }
}

/**
 * Reads server-sent events. The browser's `EventSource` can send neither a body nor a token.
 * @param {Response} response
 * @returns {AsyncGenerator<[string, string]>}
 */
async function* events(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let unread = ""; reader; ) {
    const piece = await reader.read().catch(() => Promise.reject(new Error(UNREACHABLE)));
    if (piece.done) return;
    const blocks = (unread + piece.value).split("\n\n");
    unread = blocks.pop() ?? "";
    for (const block of blocks) {
      const found = block.match(/^event: (\w+)\ndata: (.*)$/s);
      if (found) yield [found[1], JSON.parse(found[2])];
    }
  }
}

/** @param {Entry} entry @returns {HTMLElement} */
function row({ kind, text, state }) {
  if (state) return element("p", `action ${state}`, element("strong", "", STATES[state]), text);
  return element("p", kind, WORDING[kind]?.(text) ?? text);
}

/** @param {HTMLElement} made @returns {HTMLElement} */
function add(made) {
  log.append(made);
  log.scrollTop = log.scrollHeight;
  return made;
}

/** @param {string} text @param {boolean} canContinue @returns {void} */
function showProgress(text, canContinue) {
  if (byId("progress").textContent !== text) byId("progress").textContent = text;
  byId("resume").hidden = !canContinue;
}

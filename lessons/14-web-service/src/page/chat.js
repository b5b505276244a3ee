// @ts-check
// The customer's page. It shows a turn as it streams, and then what the server has saved.

import { UNREACHABLE, api, byId, poll, read, row, showProblem } from "./common.js";

/** What the page says about the latest turn, and whether it offers Continue. */
const PROGRESS = /** @type {Record<string, [string, boolean]>} */ ({
  ended: ["", false],
  writing: ["Writing a reply…", false],
  waiting: ["Our staff will answer here. You can keep writing, or come back later.", false],
  unfinished: ["Waiting for a reply…", false],
  stopped: ["The reply stopped before its end.", true],
  overdue: ["There is no reply yet.", true],
  spent: ["This is taking longer than usual. Continue, or ask for a person.", true],
  full: ["This is more than the assistant can read. Start a new conversation.", false],
  no_answer: ["The assistant could not answer that. Try other words, or ask for a person.", false],
});
/** Another tab or process may be writing a reply. After this long, we stop counting on that. */
const PATIENCE_MILLISECONDS = 30_000;

const [log, box, picker] = [byId("log"), byId("text"), byId("conversations")];
/** The conversation's name, or "" for a new one. */
let name = "";
/** Set while this page streams a turn. @type {AbortController | undefined} */
let turn;
let waitUntil = Infinity;
/** Goes up whenever the page moves on, so that a late reply to `refresh` is dropped. */
let version = 0;

const address = () => (name ? `conversations/${encodeURIComponent(name)}` : "conversations");

/** @returns {Promise<void>} */
export async function startChat() {
  byId("composer").onsubmit = send;
  box.onkeydown = (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) send(event);
  };
  // Closing the connection is what stops the model, whichever process has the turn.
  byId("stop").onclick = () => (box.focus(), turn?.abort());
  byId("resume").onclick = () => (box.focus(), takeTurn());
  byId("new").onclick = () => (box.focus(), choose(""));
  byId("delete").onclick = () => remove().catch(showProblem);
  picker.onchange = () => choose(picker.value);

  const names = await list();
  byId("chat").hidden = false;
  box.focus();
  poll(async () => void (turn || (await refresh())));
  await choose(["", ...names].includes(sessionStorage.conversation) ? sessionStorage.conversation : (names[0] ?? ""));
  // A reload closes the connection too. So go on from where the reply was.
  if (name && sessionStorage.writing === name) await takeTurn();
}

/** @param {string} chosen @returns {Promise<void>} */
async function choose(chosen) {
  showProblem();
  sessionStorage.conversation = picker.value = name = chosen;
  waitUntil = Infinity;
  log.replaceChildren();
  await refresh().catch(showProblem);
}

/** Fills the picker, with the newest first. @returns {Promise<string[]>} */
async function list() {
  const options = [];
  for (let after = ""; after !== null; ) {
    const page = await read(`conversations?${new URLSearchParams(after ? { after } : {})}`);
    for (const { name, title } of page.items) options.unshift(new Option(title, name));
    after = page.next;
  }
  picker.replaceChildren(new Option("A new conversation", ""), ...options);
  picker.value = name;
  return options.map((option) => option.value);
}

/** @returns {Promise<void>} */
async function remove() {
  if (!confirm("Delete this conversation? You cannot get it back.")) return;
  await api("DELETE", address());
  await choose("");
  await list();
}

/** Shows the conversation as it is saved. @returns {Promise<void>} */
async function refresh() {
  const asked = ++version;
  /** @type {{entries: import("./common.js").Entry[], progress: string}} */
  const { entries, progress } = name ? await read(address()) : { entries: [], progress: "ended" };
  if (asked !== version) return;
  keepingPlace(() => {
    // Only what has changed is replaced, or a screen reader would read it all out again.
    entries.map(row).forEach((made, index) => {
      const old = log.children[index];
      if (!old) log.append(made);
      else if (!old.isEqualNode(made)) old.replaceWith(made);
    });
    [...log.children].slice(entries.length).forEach((old) => old.remove());
    waitUntil = progress === "unfinished" ? Math.min(waitUntil, Date.now() + PATIENCE_MILLISECONDS) : Infinity;
    showProgress(Date.now() > waitUntil ? "overdue" : progress);
  });
}

/** @param {Event} event @returns {void} */
function send(event) {
  event.preventDefault();
  if (box.value.trim()) takeTurn(box.value);
}

/** Sends `text`, or with none continues the turn. @param {string} [text] @returns {Promise<void>} */
async function takeTurn(text) {
  if (turn) return;
  turn = new AbortController();
  version++;
  waitUntil = Infinity;
  showProblem();
  showProgress("writing");
  try {
    const response = await api("POST", address() + (text ? "" : "/resume"), { text }, turn.signal);
    // The message is saved now. If it had been refused, it would still be in the box.
    if (text) log.append(row({ kind: "customer", text }));
    box.value = box.value.replace(text ?? "", "");
    log.scrollTop = log.scrollHeight;
    // If this breaks off, nobody is writing the reply, so there is no need to wait for it.
    await showStream(response).catch((error) => ((waitUntil = 0), Promise.reject(error)));
  } catch (error) {
    if (!turn.signal.aborted) showProblem(error);
  }
  // A reply that was stopped stays on the page until the server has saved it.
  for (let tries = 0; turn.signal.aborted && tries < 20; tries++) {
    await new Promise((wake) => setTimeout(wake, 250));
    if ((await read(address()).catch(() => ({}))).progress !== "unfinished") break;
  }
  turn = undefined;
  showProgress("ended");
  await list().then(refresh).catch(showProblem);
  if (!turn) sessionStorage.removeItem("writing");
}

/** @param {Response} response @returns {Promise<void>} */
async function showStream(response) {
  let reply = row({ kind: "model" });
  for await (const [event, data] of events(response)) {
    if (event === "error") throw new Error(data);
    if (event === "saved") {
      sessionStorage.writing = sessionStorage.conversation = name = data;
      byId("stop").disabled = false;
      reply = row({ kind: "model" });
    }
    if (event === "reply") keepingPlace(() => ((reply.innerHTML = data), reply.isConnected || log.append(reply)));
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

/** Follows new text only for a reader who is at the end. @param {() => unknown} change @returns {void} */
function keepingPlace(change) {
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
  change();
  if (isAtEnd) log.scrollTop = log.scrollHeight;
}

/** @param {string} progress @returns {void} */
function showProgress(progress) {
  const [text, canContinue] = PROGRESS[progress];
  if (byId("progress").textContent !== text) byId("progress").textContent = text;
  byId("resume").hidden = !canContinue;
  // Stop waits for the message to be saved. It is not in Send's place, where a double click would land.
  byId("stop").hidden = !turn;
  byId("stop").disabled = true;
  byId("send").disabled = byId("new").disabled = picker.disabled = Boolean(turn);
  byId("delete").disabled = Boolean(turn) || !name;
}

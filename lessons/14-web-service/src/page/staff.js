// @ts-check
// The staff's page: a queue of cards, a page at a time.
//
// A click must decide only the card that the person was looking at. So a finished card keeps its
// place, and new cards join at the end. If a card does appear, change or move, its buttons are off
// for a second, which is longer than a double click.

import { STATES, api, byId, element, poll, read, row, showProblem } from "./common.js";

/**
 * @typedef {object} Action
 * @property {string} id
 * @property {string | null} text
 * @property {import("./common.js").State} state
 * @property {boolean} is_question
 * @property {string | null} note
 */
/** @typedef {{conversation: string, customer: number | null, action?: Action, problem?: string}} Item */

const HOLD_MILLISECONDS = 1000;
/** The choices that each state allows. @type {Record<string, string[]>} */
const CHOICES = {
  question: ["Answer"],
  waiting: ["Approve", "Lower", "Refuse"],
  approved: ["Approve"],
  failed: ["Retry", "Settle"],
  unknown: ["Retry", "Settle"],
  late: ["Settle"],
};
/** What a choice needs to be typed. @type {Record<string, Record<string, string>>} */
const FIELDS = {
  Answer: { name: "note", placeholder: "Your answer" },
  Lower: { name: "rupees", placeholder: "Rupees", type: "number", min: "1" },
  Refuse: { name: "note", placeholder: "Why, for the customer" },
  Settle: { name: "note", placeholder: "Tell the customer how" },
};

/** @type {Map<string, Card>} */
const cards = new Map();
/** For each page up to this one, the name that it comes after. @type {string[]} */
const pages = [];
/** @type {string | null} */
let next = null;
/** Goes up whenever the page moves on, so that a late reply to `refresh` is dropped. */
let version = 0;

/** @returns {Promise<void>} */
export async function startStaff() {
  byId("staff").hidden = false;
  byId("previous").onclick = () => (pages.pop(), startPage());
  byId("next").onclick = () => (pages.push(next ?? ""), startPage());
  byId("clear").onclick = startPage;
  // This runs after every change to the page, and before the next click can arrive.
  new MutationObserver(() => {
    if ([...cards.values()].filter((card) => card.hasMoved()).length) cards.forEach((card) => card.hold());
  }).observe(document.body, { subtree: true, childList: true, attributes: true });
  poll(refresh);
  await startPage();
}

/** @returns {Promise<void>} */
async function startPage() {
  cards.clear();
  byId("cards").replaceChildren();
  byId("cards").ariaBusy = "true";
  byId("page").textContent = `Page ${pages.length + 1}`;
  byId("previous").disabled = !pages.length;
  byId("next").disabled = true;
  await refresh().catch(showProblem);
}

/** @returns {Promise<void>} */
async function refresh() {
  const [asked, after] = [++version, pages.at(-1)];
  /** @type {{items: Item[], next: string | null}} */
  const page = await read(`actions?${new URLSearchParams(after ? { after } : {})}`);
  if (asked !== version) return;
  byId("next").disabled = !(next = page.next);
  byId("cards").ariaBusy = "false";

  // New terms change an action's id only after the `@`, so they stay on the same card.
  const open = new Map(page.items.map((item) => [`${item.conversation} ${item.action?.id.split("@")[0]}`, item]));
  for (const [key, item] of open) if (!cards.has(key)) cards.set(key, new Card(item));
  for (const [key, card] of cards) {
    const item = open.get(key);
    if (card.isDeciding) continue;
    if (item) card.show(item);
    else card.finish(next && card.item.conversation > next ? "Moved to the next page" : "No longer open");
  }
}

class Card {
  heading = element("strong", "");
  summary = element("p", "");
  choices = element("div", "choices");
  error = element("p", "error");
  details = element("details", "");
  log = element("div", "log");
  isDeciding = false;
  /** The JSON of what the card shows, or "" once it is finished. */
  shown = "";
  place = "";
  timer = 0;

  /** @param {Item} item */
  constructor(item) {
    this.item = item;
    this.details.append(element("summary", "", `Customer ${item.customer}'s conversation`), this.log);
    this.details.hidden = !item.action;
    this.details.ontoggle = () => this.showConversation();
    this.heading.role = "status";
    this.error.role = "alert";
    this.node = element("li", "", this.heading, this.summary, this.choices, this.error, this.details);
    this.node.tabIndex = -1;
    byId("cards").append(this.node);
  }

  /** A card that has not changed is left alone, with what was typed in it. @param {Item} item @returns {void} */
  show(item) {
    if (this.shown === JSON.stringify(item)) return;
    const { action, problem = "" } = item;
    const hasNewTerms = action?.id !== this.item.action?.id;
    [this.item, this.shown] = [item, JSON.stringify(item)];
    this.node.className = `action ${action?.state ?? "failed"}`;
    this.heading.textContent = action ? STATES[action.state] : "Cannot be read";
    if (hasNewTerms) this.heading.textContent = "Changed. Read it again";
    this.summary.replaceChildren(action?.text ?? problem, action?.note ? element("q", "", action.note) : "");
    const choices = CHOICES[action?.is_question ? "question" : (action?.state ?? "")] ?? [];
    this.choices.replaceChildren(...choices.map((choice) => this.form(choice)));
    this.hold();
    this.showConversation();
  }

  /** @returns {Promise<void>} */
  async showConversation() {
    if (!this.details.open) return;
    const transcript = await read(`transcripts/${encodeURIComponent(this.item.conversation)}`).catch(showProblem);
    this.log.replaceChildren(...(transcript?.entries ?? []).map(row));
  }

  /** Changes only the heading, so that the card keeps its size. @param {string} outcome @returns {void} */
  finish(outcome, state = "gone") {
    if (!this.shown) return;
    this.shown = "";
    this.heading.textContent = outcome;
    this.node.className = `action finished ${state}`;
    this.showConversation();
  }

  /** @returns {boolean} */
  hasMoved() {
    const before = this.place;
    this.place = `${this.node.offsetTop} ${this.node.offsetHeight}`;
    return before !== "" && before !== this.place;
  }

  /** @returns {void} */
  hold() {
    const buttons = this.choices.querySelectorAll("button");
    buttons.forEach((button) => (button.disabled = true));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => buttons.forEach((button) => (button.disabled = false)), HOLD_MILLISECONDS);
  }

  /** @param {string} choice @returns {HTMLElement} */
  form(choice) {
    const field = FIELDS[choice];
    const form = element("form", choice.toLowerCase(), element("button", field ? "" : "primary", choice));
    const input = Object.assign(element("input", ""), field, { required: true, ariaLabel: field?.placeholder });
    if (field) form.prepend(input);
    form.onsubmit = (event) => {
      event.preventDefault();
      if (choice === "Approve" && this.choices.querySelector(".lower input:not(:placeholder-shown)")) {
        return void (this.error.textContent = "You have typed an amount. Press Lower first, or delete it.");
      }
      const typed = field && { [input.name]: input.type === "number" ? input.valueAsNumber : input.value };
      this.decide({ choice: choice.toLowerCase(), ...typed });
    };
    return form;
  }

  /** @param {object} choice @returns {Promise<void>} */
  async decide(choice) {
    const { conversation, action } = this.item;
    // The button is about to go, and the keyboard's place would go with it.
    this.node.focus({ preventScroll: true });
    this.choices.inert = this.isDeciding = true;
    this.error.textContent = "";
    try {
      /** @type {Action} */
      const now = await (await api("POST", "actions", { conversation, id: action?.id, ...choice })).json();
      if (now.state in CHOICES) this.show({ ...this.item, action: now });
      else this.finish(STATES[now.state], now.state);
    } catch (error) {
      this.error.textContent = /** @type {Error} */ (error).message;
    }
    version++;
    this.hold();
    this.choices.inert = this.isDeciding = false;
  }
}

// @ts-check
// The staff's page: every open action, with the choices that its state allows.

import { STATES, api, byId, element, poll, showProblem } from "./common.js";

/** @typedef {import("./common.js").State} State */
/**
 * @typedef {object} Action
 * @property {number} customer
 * @property {number} conversation
 * @property {string} id
 * @property {string} tool
 * @property {string | null} preview
 * @property {State} state
 * @property {string | null} note
 */

/** The second choice of each pair needs a note. @type {Partial<Record<State, [string, string]>>} */
const CHOICES = {
  waiting: ["Approve", "Refuse"],
  failed: ["Retry", "Settle"],
  unknown: ["Retry", "Settle"],
};

/** The cards on the page, by their action's JSON. @type {Map<string, HTMLElement>} */
const cards = new Map();

/** @returns {Promise<void>} */
export async function startStaff() {
  byId("staff").hidden = false;
  poll(refresh);
  await refresh();
}

/** A card that has not changed stays, with its focus and its note. @returns {Promise<void>} */
async function refresh() {
  /** @type {Action[]} */
  const actions = await (await api("actions")).json();
  const open = new Map(actions.map((action) => [JSON.stringify(action), action]));
  for (const [key, old] of cards) {
    if (!open.has(key)) old.remove(), cards.delete(key);
  }
  for (const [key, action] of open) {
    if (!cards.has(key)) cards.set(key, byId("actions").appendChild(card(action)));
  }
}

/** @param {Action} action @returns {HTMLElement} */
function card(action) {
  const { customer, conversation, tool, preview, state, note } = action;
  const made = element("li", `action ${state}`, element("strong", "", STATES[state]), preview ?? tool);
  const source = `Customer ${customer}, conversation ${conversation}`;
  made.append(element("p", "", element("small", "", note ? `${source}: ${note}` : source)));
  const choices = CHOICES[state];
  if (!choices) return made;

  const [yes, no] = [element("button", "primary", choices[0]), element("button", "", choices[1])];
  const input = element("input", "");
  input.placeholder = input.ariaLabel = `Why you ${choices[1].toLowerCase()} it`;
  input.required = true;
  yes.type = "button";
  const form = made.appendChild(element("form", "row", yes, input, no));
  /** @param {Event} event @param {string} choice @returns {Promise<void>} */
  async function choose(event, choice) {
    event.preventDefault();
    form.inert = true;
    await decide(action, choice, input.value);
    form.inert = false;
  }
  yes.onclick = (event) => choose(event, choices[0]);
  form.onsubmit = (event) => choose(event, choices[1]);
  return made;
}

/** @param {Action} action @param {string} choice @param {string} note @returns {Promise<void>} */
async function decide({ customer, conversation, id, tool, preview }, choice, note) {
  showProblem();
  // The card is about to go, and the keyboard's place would go with it.
  byId("heading").focus();
  byId("outcome").textContent = "Working…";
  try {
    const decision = { customer, conversation, id, choice: choice.toLowerCase(), note };
    /** @type {State} */
    const state = await (await api("actions", decision)).json();
    byId("outcome").textContent = `${STATES[state]}: ${preview ?? tool}`;
  } catch (error) {
    byId("outcome").textContent = "";
    showProblem(error);
  }
  await refresh().catch(showProblem);
}

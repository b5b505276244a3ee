// @ts-check
// Signs in, and shows the page for that person.

import { startChat } from "./chat.js";
import { api, byId, read, showProblem } from "./common.js";
import { startStaff } from "./staff.js";

// What follows a `#` is never sent to a server, so a link's token reaches no log.
const link = new URLSearchParams(location.hash.slice(1)).get("token");
// Each tab has its own token. A new tab takes the last one that this browser kept.
const kept = location.hash === "#staff" ? localStorage.staff : (localStorage.customer ?? localStorage.staff);
if (link && link !== sessionStorage.token) sessionStorage.clear();
sessionStorage.token = link || sessionStorage.token || kept || "";
// Pasting another link into this tab changes only the part after the `#`.
addEventListener("hashchange", () => location.reload());

try {
  /** @type {{role: "staff"} | {role: "customer", id: number}} */
  const who = await read("me");
  localStorage[who.role] = sessionStorage.token;
  history.replaceState(null, "", who.role === "staff" ? "#staff" : location.pathname);
  byId("who").textContent = who.role === "staff" ? "Staff" : `Customer ${who.id}`;
  byId("sign-out").hidden = false;
  byId("sign-out").onclick = () => signOut(who.role).catch(showProblem);
  await (who.role === "staff" ? startStaff() : startChat());
} catch (error) {
  showProblem(error);
}

/** @param {string} role @returns {Promise<void>} */
async function signOut(role) {
  await api("DELETE", "me");
  localStorage.removeItem(role);
  location.reload();
}

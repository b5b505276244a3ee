// @ts-check
// Signs in with the link's token, and shows the page for that person.

import { startChat } from "./chat.js";
import { api, byId, showProblem } from "./common.js";
import { startStaff } from "./staff.js";

// What follows a `#` is never sent to a server, so the token reaches no log. Each tab keeps its own.
const token = new URLSearchParams(location.hash.slice(1)).get("token");
if (token) {
  if (token !== sessionStorage.getItem("token")) sessionStorage.clear();
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname);
}
// Pasting another link into this tab changes only the part after the `#`.
addEventListener("hashchange", () => location.reload());

try {
  /** @type {{role: "staff"} | {role: "customer", id: number}} */
  const who = await (await api("me")).json();
  byId("who").textContent = who.role === "staff" ? "Staff" : `Customer ${who.id}`;
  await (who.role === "staff" ? startStaff() : startChat());
} catch (error) {
  showProblem(error);
}

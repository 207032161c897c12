// Logging in, and showing the page that the address names.

import { get, keep, leave, request, session } from "./api.js";
import { button, card, fill, form, h, labelled, loading } from "./dom.js";
import ask from "./pages/ask.js";
import audit from "./pages/audit.js";
import learning from "./pages/learning.js";
import libraries from "./pages/libraries.js";
import monitor from "./pages/monitor.js";
import records from "./pages/records.js";
import review from "./pages/review.js";

const PAGES = { monitor, review, libraries, records, ask, audit, learning };
const main = document.querySelector("main");

async function open(code) {
  keep(await request("POST", "session", { code }, ""));
}

function login(problem) {
  async function withToken({ token }) {
    await open((await request("POST", "v1/logins", {}, token.trim())).code);
    location.reload();
  }
  const how = h("p", "Run ", h("code", "fieldlore console"), " for a link that works once, or paste a token.");
  const token = labelled("Token", h("input", { name: "token", type: "password", required: true, autocomplete: "off" }));
  fill(
    main,
    h(
      ".login",
      card(
        "Sign in",
        problem && h("p.problem", { role: "alert" }, problem),
        how,
        form(".fields", withToken, token, h("button.primary", "Sign in")),
      ),
    ),
  );
}

async function show() {
  if (location.hash.startsWith("#login=")) return location.reload();
  const address = location.hash;
  const fields = await get("fields").catch(() => []);
  if (address !== location.hash) return;
  const [named, values] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(PAGES, named) ? named : "monitor";
  const tabs = Object.keys(PAGES).map((page) =>
    h("a", { href: `#${page}`, "data-key": page, "aria-current": page === name && "page" }, page),
  );
  fill(document.querySelector("header nav"), tabs);
  document.title = `${name[0].toUpperCase()}${name.slice(1)} · fieldlore`;
  main.dataset.address = address;
  document.querySelector("#offline").hidden = true;
  document.querySelector("dialog")?.close();
  fill(main, PAGES[name](Object.fromEntries(new URLSearchParams(values)), fields));
  if (document.activeElement === document.body) main.focus({ preventScroll: true });
}

function pressed(event) {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat || document.querySelector("dialog"))
    return;
  const target = main.querySelector(`[data-hotkey="${CSS.escape(event.key)}"]:enabled`);
  if (target) {
    event.preventDefault();
    target.click();
  }
}

async function start() {
  const caller = await get("caller");
  fill(document.querySelector("#account"), h("span.muted", session.user ?? caller.name), button("Sign out", leave));
  addEventListener("hashchange", show);
  addEventListener("keydown", pressed);
  await show();
}

let problem;
if (location.hash.startsWith("#login=")) {
  const code = location.hash.slice("#login=".length);
  history.replaceState(null, "", "#monitor");
  await open(code).catch((error) => (problem = error.message));
}
if (session.token) fill(main, loading(start));
else {
  login(problem);
  addEventListener("hashchange", () => location.reload());
}

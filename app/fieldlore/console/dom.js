// Elements and the small parts that every page uses. Text only ever becomes text nodes.

import { query } from "./api.js";

function filled(element, children) {
  const [first] = children;
  const named = first?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(named)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) =>
  children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

function maker(create) {
  return (selector, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const element = create(tag || "div");
    element.classList.add(...classes);
    return filled(element, children);
  };
}

export const h = maker((tag) => document.createElement(tag));
export const svg = maker((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

// Whatever had the focus keeps it, if it is drawn again.
export function fill(container, ...children) {
  const key = container.contains(document.activeElement) && document.activeElement.dataset.key;
  container.replaceChildren(...present(children));
  if (key) container.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return container;
}

export const words = (name) => name.replaceAll("_", " ");
export const number = (value) => value.toLocaleString("en");
export const share = (value) => (value == null ? "–" : value.toFixed(2));
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
export const fileName = (path) => path.split("/").at(-1);
export const place = (page, values = {}) => `#${page}?${query(values)}`;
export const link = (text, page, values) =>
  h("a", { href: place(page, values), "data-key": place(page, values) }, text);

const TONES = {
  good: ["active", "open", "done", "deployed", "healthy", "answer", "passed"],
  bad: ["closed", "disputed", "failed", "rejected", "flagged", "unhealthy", "constraint"],
  warn: ["candidate", "queued", "running", "clarify", "escalate", "sending", "missing"],
};
export const badge = (name) =>
  h("span.badge", { "data-tone": Object.keys(TONES).find((tone) => TONES[tone].includes(name)) }, words(name));

export const card = (title, ...children) => h("section.card", title && h("h2", title), children);
export const empty = (what, next) => h(".empty", h("strong", what), h("p", next));
export const stat = (label, value) => h(".stat", h("span", label), h("strong", value));
export const labelled = (label, control) => h("label", h("span", label), control);
export const heading = (title, ...tools) => h(".heading", h("h1", title), tools);

export function table(rows, columns) {
  const cells = (row) => Object.entries(columns).map(([name, cell]) => h("td", { "data-label": name }, cell(row)));
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        Object.keys(columns).map((name) => h("th", name)),
      ),
    ),
    h(
      "tbody",
      rows.map((row) => h("tr", cells(row))),
    ),
  );
}

export function select(name, options, chosen, none) {
  const option = (value, text) => h("option", { value, selected: value === chosen }, text);
  return h(
    "select",
    { name, "aria-label": name },
    none && option("", none),
    options.map((each) => option(each, words(each))),
  );
}

export function anyField(name, fields, chosen) {
  const names = fields.map((each) => each.name);
  return select(name, names, chosen, "All fields");
}

export function tabs(page, names, chosen) {
  const tab = (name) => h("a", { href: place(page, { tab: name }), "aria-current": name === chosen && "page" }, name);
  return h("nav.tabs", { "aria-label": "Sections" }, names.map(tab));
}

export function toast(message, tone) {
  const shown = h("p.toast", { "data-tone": tone }, message);
  document.querySelector("#toasts").replaceChildren(shown);
  setTimeout(() => shown.remove(), tone === "bad" ? 12000 : 4000);
}

export const complain = (error) => toast(error.message, "bad");

export function button(text, act, { key, primary, ...more } = {}) {
  const onclick = (event) => Promise.try(act, event).catch(complain);
  return h(
    "button",
    { type: "button", class: primary && "primary", "data-key": text, "data-hotkey": key, onclick, ...more },
    text,
    key && h("kbd", key),
  );
}

export function form(selector, submit, ...children) {
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    await Promise.try(submit, Object.fromEntries(new FormData(element)), event.submitter).catch(complain);
    element.ariaBusy = null;
  }
  const element = h(`form${selector}`, { onsubmit }, children);
  return element;
}

// A form whose values are the page's address, so that it can be linked to and gone back to.
export function filters(page, route, ...controls) {
  const element = form(".filters", (values) => (location.hash = place(page, { tab: route.tab, ...values })), controls);
  element.addEventListener("change", () => element.requestSubmit());
  for (const control of element.elements) control.dataset.key = `filter ${control.name}`;
  return element;
}

export const search = (name, value, placeholder) =>
  h("input", { type: "search", name, value, placeholder, "aria-label": placeholder });

export function dialog(title, ...children) {
  const close = button("Close", () => element.close());
  const element = h(
    "dialog",
    { "aria-label": title, closedby: "any", onclose: () => element.remove() },
    h(".heading", h("h2", title), close),
    children,
  );
  document.body.append(element);
  element.showModal();
  return element;
}

// Shows that it is loading, and then the content, or what went wrong and a way to try again.
export function loading(make, container = h("div")) {
  fill(container, h("p.loading", { role: "status" }, "Loading…"));
  Promise.try(make).then(
    (content) => fill(container, content),
    (error) =>
      fill(
        container,
        h(
          ".empty",
          { role: "alert" },
          h("strong", "That did not load"),
          h("p", error.message),
          button("Try again", () => loading(make, container)),
        ),
      ),
  );
  return container;
}

// Asks again every second for as long as it is on the page, through outages, and draws what has changed.
export function live(look, draw) {
  const container = h("div");
  let shown;
  async function refresh() {
    const found = await look();
    const drawn = JSON.stringify(found);
    if (drawn !== shown) fill(container, draw(found));
    shown = drawn;
  }
  async function again() {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    if (!container.isConnected) return;
    if (!document.hidden)
      document.querySelector("#offline").hidden = await refresh().then(
        () => true,
        () => false,
      );
    again();
  }
  return loading(async () => (await refresh(), again(), container));
}

// The six libraries, cases and the glossary.

import { get, part, put, session } from "../api.js";
import {
  badge,
  button,
  card,
  counted,
  dialog,
  empty,
  filters,
  form,
  h,
  heading,
  labelled,
  link,
  loading,
  number,
  place,
  search,
  select,
  share,
  table,
  tabs,
  when,
  words,
} from "../dom.js";
import { legend, source, sourcesOf, summary } from "../sources.js";

export const KINDS = ["rule", "constraint", "best_practice", "negative_example", "corner_case", "skill"];
const STATUSES = ["active", "candidate", "disputed", "rejected", "retired"];
const PAGE = 50;

export default function libraries(route, fields) {
  if (route.asset) return [heading("Asset", link("All assets", "libraries")), loading(() => asset(route.asset))];
  if (route.case)
    return [heading("Case", link("All cases", "libraries", { tab: "cases" })), loading(() => oneCase(route.case))];
  const sections = { assets, cases, glossary };
  const tab = Object.hasOwn(sections, route.tab) ? route.tab : "assets";
  const names = fields.map((each) => each.name);
  const more =
    tab === "assets"
      ? [select("kind", KINDS, route.kind, "All kinds"), select("status", STATUSES, route.status, "Any status")]
      : [];
  const tools = filters(
    "libraries",
    route,
    search("match", route.match, "Search"),
    select("field", names, route.field, tab === "glossary" ? "Largest field" : "All fields"),
    more,
  );
  return [
    heading("Libraries", tools),
    tabs("libraries", Object.keys(sections), tab),
    loading(() => sections[tab](route, names)),
  ];
}

function pager(route, count) {
  const skip = Number(route.skip ?? 0);
  return h(
    ".actions",
    skip > 0 && link("← Previous", "libraries", { ...route, skip: Math.max(0, skip - PAGE) }),
    count > PAGE && link("Next →", "libraries", { ...route, skip: skip + PAGE }),
  );
}

async function assets(route) {
  const { match, field, kind, status, skip } = route;
  const [found, sizes] = await Promise.all([
    get("assets", { match, field, kind, status, skip, limit: PAGE + 1 }),
    get("libraries"),
  ]);
  const sizeOf = (name) =>
    sizes
      .filter(
        (each) =>
          each.kind === name && [each.field, undefined].includes(field) && [each.status, undefined].includes(status),
      )
      .reduce((sum, each) => sum + each.assets, 0);
  const shelves = KINDS.map((name) =>
    h(
      "a.stat",
      {
        href: place("libraries", { ...route, skip: null, kind: name === kind ? null : name }),
        "aria-current": name === kind,
      },
      h("span", words(name)),
      h("strong", number(sizeOf(name))),
    ),
  );
  const columns = {
    Statement: (each) => h(".clamped", link(each.statement, "libraries", { asset: each.asset_id })),
    Kind: (each) => badge(each.kind),
    Status: (each) => badge(each.status),
    Supporters: (each) => each.practitioners.slice(0, 3).join(", "),
    "Pass rate": (each) => (each.scored ? `${share(each.pass_rate)} of ${each.scored}` : "–"),
  };
  const listed = found.length
    ? card("", table(found.slice(0, PAGE), columns), pager(route, found.length))
    : empty("No asset here", ["Widen the filter, or ", link("publish some records", "records"), "."]);
  return [h(".stats", shelves), listed];
}

async function asset(id) {
  const found = await get(`assets/${part(id)}`);
  const told = new Set([found.statement]);
  const slots = Object.entries({ when: found.when, unless: found.unless, ...found.structure }).filter(
    ([, said]) => said.length && told.size < told.add(said.join()).size,
  );
  const reworded = (version) =>
    version.version > 1 &&
    version.diff.statement &&
    h("p", h("del", version.diff.statement.old), " ", h("ins", version.diff.statement.new));
  const versions = table(found.versions.toReversed(), {
    Version: (each) => each.version,
    Change: (each) => [words(each.change), reworded(each)],
    By: (each) => [each.reviewer ?? "–", each.reason && h("p.muted", each.reason)],
    When: (each) => when(each.recorded_at),
  });
  const results = table(found.results.slice(0, 10), {
    Question: (each) => link(each.question || "[withdrawn]", "audit", { trace: each.interaction_id }),
    Agent: (each) => each.agent ?? "–",
    Result: (each) => share(each.pass_rate),
  });
  const shown = sourcesOf(found);
  return h(
    ".columns",
    h(
      "div",
      card(
        "",
        summary(found),
        h(
          "dl",
          slots.map(([name, said]) => [h("dt", words(name)), said.map((each) => h("dd", each))]),
          found.links.map((each) => [
            h("dt", words(each.relation)),
            h("dd", link(each.reason, "libraries", { asset: each.asset_id })),
          ]),
        ),
        link("Its lineage", "audit", { trace: id }),
      ),
      card(
        "Track record",
        found.scored
          ? [h("p", `${share(found.pass_rate)} over ${counted(found.scored, "scored answer")}`), results]
          : h("p.muted", "No answer that used it has been scored."),
      ),
      card("Versions", versions),
    ),
    card(
      `${counted(found.practitioners.length, "supporter")}, in ${counted(shown.length, "place")}`,
      legend(),
      shown
        .slice(0, 5)
        .map((spans) => [
          source(found, spans),
          h("p", link("The whole case", "libraries", { case: spans[0].case_id })),
        ]),
    ),
  );
}

async function cases(route) {
  const found = (await get("cases", { field: route.field }))
    .filter((each) => each.title.toLowerCase().includes((route.match ?? "").toLowerCase()))
    .slice(route.skip ?? 0);
  if (!found.length)
    return empty("No case here", [
      "Cases come from ",
      link("records", "records"),
      ". Publish some, or widen the filter.",
    ]);
  const columns = {
    Case: (each) => link(each.title || each.where, "libraries", { case: each.case_id }),
    Practitioner: (each) => each.practitioner,
    Layers: (each) => each.layers.join(", "),
    Missing: (each) => each.missing.join(", ") || "–",
  };
  return card("", table(found.slice(0, PAGE), columns), pager(route, found.length));
}

async function oneCase(id) {
  const found = await get(`cases/${part(id)}`);
  const group = ([name, said]) => [
    h("h3", name, " ", !said.length && badge("missing")),
    h(
      "ul",
      said.slice(0, 20).map((each) => h("li", each.quote, " ", each.distinction && badge(each.distinction))),
    ),
  ];
  const layers = Object.entries(found.layers).filter(([, said]) => said.length);
  return [
    h("p", h("strong", found.title), h("span.muted", ` · ${found.practitioner} · ${words(found.field)}`)),
    h(".columns", card("By element", Object.entries(found.elements).map(group)), card("By layer", layers.map(group))),
  ];
}

async function glossary(route, names) {
  const field =
    route.field ?? (await get("libraries")).sort((one, other) => other.assets - one.assets)[0]?.field ?? names[0];
  const found = await get("glossary", { field, search: route.match, limit: 200 });
  if (!found.length)
    return empty(
      `No terms in ${words(field)}`,
      "They are found in its records. Choose another field, or publish some.",
    );
  const columns = {
    Term: (each) => [h("strong", each.term), each.left_open && h("p.muted", `Open: ${each.left_open}`)],
    Aliases: (each) => each.aliases.join(", "),
    Unit: (each) => each.unit || each.units.join(", "),
    Meaning: (each) => each.meaning,
    Mentions: (each) => number(each.mentions),
    "": (each) => button("Edit", () => edit(each), { "aria-label": `Edit ${each.term}` }),
  };
  return card(words(field), table(found, columns));
}

function edit({ field, term, version, ...entry }) {
  async function save({ aliases, unit, meaning }) {
    await put("glossary", {
      field,
      term,
      version,
      unit,
      meaning,
      aliases: aliases.split("\n").filter((each) => each.trim()),
      reviewer: session.user,
    });
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  const aliases = labelled(
    "Aliases, one a line",
    h("textarea", { name: "aliases", rows: 3 }, entry.aliases.join("\n")),
  );
  dialog(
    term,
    form(
      ".fields",
      save,
      aliases,
      labelled("Unit", h("input", { name: "unit", value: entry.unit })),
      labelled("Meaning", h("input", { name: "meaning", value: entry.meaning })),
      h("button.primary", "Save"),
    ),
  );
}

// The libraries and confidence at any moment, and a lineage as a picture.

import { get, part } from "../api.js";
import { meter } from "../charts.js";
import {
  badge,
  card,
  counted,
  empty,
  fileName,
  fill,
  filters,
  h,
  heading,
  link,
  loading,
  number,
  search,
  share,
  stat,
  table,
  when,
  words,
} from "../dom.js";

const STEPS = 1000;
const MOST = 20;

export default function audit(route) {
  const tools = filters("audit", route, search("trace", route.trace, "Trace an answer, asset or record by id"));
  return [heading("Audit", tools), loading(() => (route.trace ? lineage(route.trace.trim()) : slider()))];
}

async function slider() {
  const span = await get("audit/span");
  const [first, last] = [Date.parse(span.first), Date.parse(span.now) + 1];
  const timeOf = () => new Date(first + ((last - first) * range.value) / STEPS).toISOString();
  const [label, state] = [h("output"), h("div")];
  let isAsking = false;
  // One request at a time, and then one more for wherever the slider has come to.
  async function oninput() {
    const time = timeOf();
    range.ariaValueText = label.textContent = when(time);
    if (isAsking) return;
    isAsking = true;
    fill(
      state,
      await stateAt(time).catch((error) =>
        empty("That did not load", `${error.message} Move the slider to try again.`),
      ),
    );
    isAsking = false;
    if (time !== timeOf()) oninput();
  }
  const range = h("input", { type: "range", min: 0, max: STEPS, value: STEPS, "aria-label": "Time", oninput });
  await oninput();
  return [
    card(["What was known at ", label], range, h(".split.muted", h("span", when(first)), h("span", "now"))),
    state,
  ];
}

async function stateAt(as_of) {
  const [sizes, active, standings] = await Promise.all([
    get("libraries", { as_of }),
    get("assets", { as_of, status: "active", limit: MOST }),
    get("confidence", { as_of }),
  ]);
  const total = (status) => sizes.filter((each) => each.status === status).reduce((sum, each) => sum + each.assets, 0);
  const more = (count) =>
    count > MOST && h("p.muted", `The first ${MOST} of ${number(count)}. The command line's --as-of lists all.`);
  const assets = table(active, {
    Statement: (each) => h(".clamped", link(each.statement, "audit", { trace: each.asset_id })),
    Kind: (each) => badge(each.kind),
  });
  const agents = table(standings.slice(0, MOST), {
    Agent: (each) => [each.agent, h("p.muted", words(each.field))],
    Confidence: (each) => [
      share(each.confidence),
      meter(each.confidence, each.confidence_floor, each.gate === "open" ? "good" : "bad"),
    ],
    Gate: (each) => badge(each.gate),
  });
  return [
    h(
      ".stats",
      ["active", "candidate", "disputed", "rejected", "retired"].map((status) => stat(status, number(total(status)))),
    ),
    h(
      ".columns",
      card("Active assets", active.length ? assets : h("p.muted", "None was active yet."), more(total("active"))),
      card("Agents", standings.length ? agents : h("p.muted", "None had been scored yet."), more(standings.length)),
    ),
  ];
}

const NODES = {
  answer: (each) => [
    link(each.question || (each.channel === "run" ? "A run of a skill" : "[withdrawn]"), "audit", { trace: each.id }),
    h(".tags", badge(each.decision), h("span.muted", each.agent)),
    h("p.muted", when(each.recorded_at)),
  ],
  gate: (each) => [h(".tags", badge(each.gate), each.agent), h("p.muted", each.reason)],
  asset: (each) => [
    h(".clamped", link(each.statement, "libraries", { asset: each.asset_id })),
    h(".tags", badge(each.kind), h("span.muted", `version ${each.version}`)),
  ],
  review: (each) => [
    `${words(each.verdict)}, by ${each.reviewer}`,
    h("p.muted", when(each.recorded_at), each.reason && `: ${each.reason}`),
  ],
  extraction: (each) => each.evidence.slice(0, 3).map((span) => [h("q.clamped", span.quote), h("p.muted", span.where)]),
  record: (each) => [
    link(fileName(each.path ?? "") || each.id, "audit", { trace: each.id }),
    h("p.muted", each.practitioner, each.status === "withdrawn" && ", withdrawn"),
  ],
};

async function lineage(id) {
  const links = await get(`audit/trace/${part(id)}`);
  const children = Map.groupBy(links, (each) => each.parent);
  const branch = (parent) => {
    const own = children.get(parent) ?? [];
    const node = (each) =>
      h(
        "li",
        h(".node", { "data-type": each.type }, h("small", each.type), NODES[each.type](each)),
        each.type !== "record" || !each.parent ? branch(each.id) : null,
      );
    return (
      own.length > 0 &&
      h(
        "ul",
        own.slice(0, 2 * MOST).map(node),
        own.length > 2 * MOST && h("li", h(".node.muted", `and ${counted(own.length - 2 * MOST, "more link")}`)),
      )
    );
  };
  return card(
    links[0].type === "record" ? "From a record to the answers that relied on it" : "Back to the words on the page",
    h(".lineage", { tabindex: 0 }, branch(null)),
    h("p", link("Look back in time", "audit")),
  );
}

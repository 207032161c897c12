// Every agent and field, live, and the pipeline's health.

import { get, ifAllowed } from "../api.js";
import { line, meter, stack } from "../charts.js";
import {
  anyField,
  badge,
  button,
  card,
  counted,
  dialog,
  empty,
  filters,
  h,
  heading,
  link,
  live,
  loading,
  number,
  search,
  share,
  stat,
  table,
  when,
  words,
} from "../dom.js";

const MOST = 50;

export default function monitor(route, fields) {
  const tools = filters(
    "monitor",
    route,
    search("match", route.match, "Find an agent"),
    anyField("only", fields, route.only),
  );
  return [
    heading("Monitor", tools),
    live(
      () => look(route),
      (found) => draw(found, route, fields),
    ),
  ];
}

async function look(route) {
  const [status, all] = await Promise.all([get("status"), get("confidence", { field: route.only })]);
  const named = all.filter((each) => each.agent.toLowerCase().includes((route.match ?? "").toLowerCase()));
  const standings = named.sort(
    (one, other) => one.confidence - one.confidence_floor - (other.confidence - other.confidence_floor),
  );
  const chosen = all.find((each) => each.agent === route.agent && each.field === route.field) ?? standings[0];
  const whose = chosen && { agent: chosen.agent, field: chosen.field };
  const details = whose && [
    get("confidence/curve", whose),
    get("contradictions", { ...whose, limit: 5 }),
    get("corrections", { ...whose, limit: 5 }),
    ifAllowed(get("adapters")),
  ];
  const closed = all.filter((each) => each.gate === "closed").length;
  return {
    status,
    gates: [all.length, closed],
    count: standings.length,
    standings: standings.slice(0, MOST),
    chosen,
    details: await Promise.all(details ?? []),
  };
}

function draw({ status, gates, count, standings, chosen, details }, route, fields) {
  const health = h(
    ".stats",
    stat("Pipeline", badge(status.healthy ? "healthy" : "unhealthy")),
    stat("Lag", counted(status.lag, "event")),
    stat("Dead letters", status.dead_letters ? button(number(status.dead_letters), deadLetters) : "0"),
    stat("Gates closed", `${number(gates[1])} of ${number(gates[0])}`),
  );
  const problems = status.problems.map((problem) => h("p.problem", problem));
  if (!chosen)
    return [
      health,
      problems,
      empty("No agent has scores here yet", [
        "Send some with ",
        h("code", "fieldlore score"),
        ", or ",
        link("ask a question", "ask"),
        " and rate the answer.",
      ]),
    ];
  const rows = standings.map((each) =>
    h(
      "li",
      { "aria-current": each === chosen },
      h(".split", link(each.agent, "monitor", { ...route, agent: each.agent, field: each.field }), badge(each.gate)),
      h(".split.muted", words(each.field), h("span", share(each.confidence))),
      meter(each.confidence, each.confidence_floor, each.gate === "open" ? "good" : "bad"),
    ),
  );
  const more = count > MOST && h("p.muted", `The ${MOST} with least margin, of ${number(count)}. Search for others.`);
  return [
    health,
    problems,
    h(
      ".columns.listed",
      card("Agents, against their floors", h("ul.rows", rows), more),
      detail(chosen, details, fields),
    ),
  ];
}

function detail(standing, [curve, contradictions, corrections, runs], fields) {
  const terms = fields.find((each) => each.name === standing.field);
  const points = curve.map((each) => ({ ...each, x: each.count, y: each.confidence, floor: each.confidence_floor }));
  const marks = runs
    .filter((run) => run.target === "answers")
    .flatMap((run) =>
      run.deployed_at.map((time) => ({
        title: `${run.run_id}, ${when(time)}`,
        label: "adapter",
        x: curve.findLast((each) => new Date(each.recorded_at) <= new Date(time))?.count,
      })),
    )
    .filter((mark) => mark.x);
  const parts = terms && {
    confidence: terms.confidence_weight * standing.confidence,
    [standing.efficacy == null ? "efficacy (unmeasured)" : "efficacy"]:
      terms.efficacy_weight * (standing.efficacy ?? 0.5),
    curiosity: terms.curiosity_weight * standing.curiosity,
  };
  const clashes = table(contradictions, {
    Kind: (each) => words(each.kind),
    Said: (each) => each.said,
    Against: (each) => each.against,
  });
  return h(
    "div",
    card(
      [standing.agent, h("span.muted", ` in ${words(standing.field)}`)],
      h("p", badge(standing.gate), " ", standing.reason),
      points.length > 0 && line(points, { label: "Confidence", along: "score", marks }),
      h(
        ".legend",
        h("span", h("i", { "data-series": 0 }), "confidence"),
        h("span", h("i.dashed"), "floor"),
        h("span", `chance that the next answer passes: ${share(standing.forecast)}`),
      ),
      parts && [h("h3", `Utility ${share(standing.utility)}`), stack(parts)],
    ),
    card(
      "Contradictions",
      contradictions.length ? clashes : h("p.muted", "None has been found."),
      corrections.length > 0 && [
        h("h3", "Corrections in its prompts"),
        h(
          "ul",
          corrections.map((each) => h("li", each.text)),
        ),
      ],
    ),
  );
}

function deadLetters() {
  const columns = {
    When: (each) => when(each.recorded_at),
    Place: (each) => `${each.topic}:${each.partition}:${each.offset}`,
    Reason: (each) => each.reason,
  };
  dialog(
    "Dead letters",
    loading(async () => table(await get("audit/dead-letters", { limit: 100 }), columns)),
  );
}

// The three arms on a user's own questions.

import { get } from "../api.js";
import { interval, meter } from "../charts.js";
import { badge, card, counted, empty, h, link, live, number, share, table, when, words } from "../dom.js";

const ARMS = { A: "model alone", B: "with raw records", C: "with assets and skills" };

export default function evaluations(route) {
  return live(
    () => get("evaluations"),
    (found) => draw(found.toReversed(), route),
  );
}

function draw(found, route) {
  if (!found.length)
    return empty("No evaluation yet", [
      "Run ",
      h("code", "fieldlore evaluate QUESTIONS.jsonl"),
      " to compare a model alone, with raw records, and with the libraries.",
    ]);
  const chosen = found.find((each) => each.evaluation_id === route.id) ?? found[0];
  const row = (each) =>
    h(
      "li",
      { "aria-current": each === chosen },
      h(
        ".split",
        link(counted(each.questions, "question"), "learning", { tab: "evaluation", id: each.evaluation_id }),
        badge(each.status),
      ),
      h("p.muted", when(each.recorded_at)),
    );
  return h(".columns.listed", card("Evaluations", h("ul.rows", found.slice(0, 50).map(row))), report(chosen));
}

function gainOf({ mean, low, high }) {
  const points = (value) => `${value > 0 ? "+" : ""}${(100 * value).toFixed(1)}`;
  const doubt = low <= 0 && high >= 0 ? " That may be chance." : "";
  return `C against B: ${points(mean)} points (${points(low)} to ${points(high)}).${doubt}`;
}

function report(found) {
  const arms = table(found.arms, {
    Arm: (each) => [h("strong", each.arm), ` ${ARMS[each.arm]}`],
    "Mean, with its 90% interval": (each) => [
      `${(100 * each.mean).toFixed(1)}`,
      interval(each.mean, each.low, each.high),
    ],
    "Pass rate": (each) => share(each.pass_rate),
    Seconds: (each) => share(each.seconds),
  });
  const by = (title, groups) =>
    groups.length > 1 &&
    card(
      title,
      table(groups.slice(0, 30), {
        Group: (each) => each.group,
        Questions: (each) => each.questions,
        ...Object.fromEntries(
          Object.keys(ARMS).map((arm) => [arm, (each) => [(100 * each[arm]).toFixed(0), meter(each[arm])]]),
        ),
      }),
    );
  const used = Object.entries(found.libraries).map(([kind, answers]) => ({ kind, answers }));
  return h(
    "div",
    card(
      ["The three arms", h("span.muted", ` ${found.model}`)],
      h("p.muted", `${number(found.answered)} of ${counted(found.questions, "question")} answered. `, found.reason),
      found.arms.length > 0 && [arms, h("p", gainOf(found.c_over_b))],
    ),
    by("By practitioner", found.by_practitioner),
    by("By difficulty", found.by_difficulty),
    used.length > 0 &&
      card(
        "Libraries that arm C used",
        table(used, {
          Library: (each) => words(each.kind),
          Answers: (each) => [each.answers, meter(each.answers / found.answered)],
        }),
      ),
  );
}

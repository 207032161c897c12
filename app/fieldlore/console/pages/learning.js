// Calibration runs, and evaluations of the three arms.

import { get, part, post } from "../api.js";
import { line } from "../charts.js";
import { badge, button, card, empty, h, heading, link, live, share, table, tabs, toast, when, words } from "../dom.js";
import evaluations from "./evaluations.js";

export default function learning(route) {
  const top = tabs("learning", ["calibration", "evaluation"], route.tab ?? "calibration");
  if (route.tab === "evaluation") return [heading("Learning"), top, evaluations(route)];
  return [
    heading("Learning", button("Calibrate now", calibrate, { primary: true })),
    top,
    live(() => look(route), draw),
  ];
}

async function calibrate() {
  const runs = await post("calibrations");
  toast(runs.map((run) => `${run.target}: ${run.reason || run.status}.`).join(" "));
}

async function look(route) {
  const runs = (await get("adapters")).reverse();
  return { runs, chosen: runs.length > 0 && (await get(`adapters/${part(route.run ?? runs[0].run_id)}`)) };
}

function draw({ runs, chosen }) {
  if (!chosen)
    return empty(
      "Nothing has been trained yet",
      "Scores, corrections and replies make pairs, and reviews teach the extractor. Once there are some, choose Calibrate now.",
    );
  const row = (run) =>
    h(
      "li",
      { "aria-current": run.run_id === chosen.run_id },
      h(
        ".split",
        link(words(run.target), "learning", { run: run.run_id }),
        h("span", run.flagged && badge("flagged"), " ", badge(run.status)),
      ),
      h("p.muted", when(run.recorded_at), run.release && " · release"),
    );
  return h(".columns.listed", card("Runs", h("ul.rows", runs.slice(0, 50).map(row))), report(chosen));
}

function report(run) {
  const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(3)}`;
  const columns = {
    Group: (each) => words(each.group),
    Measure: (each) => each.measure,
    Count: (each) => each.count,
    Before: (each) => share(each.before),
    After: (each) => share(each.after),
    "Change, at 90%": (each) => `${signed(each.low)} to ${signed(each.high)}`,
  };
  const points = run.curve.map((each) => ({ x: each.step, y: each.loss }));
  const deploy = (to) =>
    post("adapters/rollback", { target: run.target, to }).then((now) =>
      toast(`${now.target} now uses ${now.run_id ?? "no adapter"}.`),
    );
  return card(
    [words(run.target), h("span.muted", ` ${run.run_id}`)],
    h("p", badge(run.status), " ", run.reason),
    run.flagged &&
      h("p.problem", "It was trained on something that has since been withdrawn. Calibrate again, or roll back."),
    h(
      "p.muted",
      [
        run.base,
        `seed ${run.seed}`,
        ...Object.entries(run.pairs).map(([name, count]) => `${count} ${words(name)}`),
      ].join(" · "),
    ),
    points.length > 0 && [
      h("h3", "Training loss"),
      line(points, { label: "Loss", along: "step", top: Math.max(...points.map((each) => each.y)) || 1 }),
    ],
    run.figures.length > 0 && [h("h3", "The held-out check"), table(run.figures, columns)],
    h(
      ".actions",
      run.status === "deployed" && button("Roll back", () => deploy(null)),
      run.status === "passed" && button("Deploy", () => deploy(run.run_id)),
    ),
  );
}

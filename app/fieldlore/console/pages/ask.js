// A question, its answer with citations, and feedback that becomes a score.

import { part, post } from "../api.js";
import {
  anyField,
  badge,
  button,
  card,
  empty,
  fill,
  form,
  h,
  heading,
  labelled,
  link,
  loading,
  words,
} from "../dom.js";
import { marked, openSources } from "../sources.js";

const CITATION = / \(fieldlore a-[^)]*\)/g;

export default function ask(route, fields) {
  const answer = h(
    "div",
    { "aria-live": "polite" },
    empty(
      "Ask what an agent would",
      "The answer is in practitioners' reviewed words, each with its source. Where nothing applies, it says so.",
    ),
  );
  const question = h("input", {
    name: "question",
    required: true,
    autofocus: true,
    placeholder: "What do I do when…",
    "aria-label": "Question",
  });
  const asking = form(
    ".fields",
    ({ question, fact, field, agent }) =>
      answered(answer, { question, facts: fact.trim() ? [fact] : [], field: field || null, agent }),
    h(".split", question, h("button.primary", "Ask")),
    h(
      ".filters",
      labelled("Your situation", h("input", { name: "fact", placeholder: "Optional" })),
      labelled("Field", anyField("field", fields, "")),
      labelled("As the agent", h("input", { name: "agent", value: "console", required: true })),
    ),
  );
  requestAnimationFrame(() => question.focus());
  return h(".narrow", heading("Ask"), card("", asking), answer);
}

function answered(container, asked) {
  loading(async () => {
    const found = await post("ask", asked);
    const cited = [...new Map([...found.assets, ...found.constraints].map((each) => [each.asset_id, each])).values()];
    const followUp = (question) =>
      form(
        ".fields",
        ({ reply }, { value }) =>
          answered(container, { ...asked, facts: [...asked.facts, `${question} ${value || reply}`] }),
        labelled(question, h("input", { name: "reply" })),
        h(".actions", h("button", "Tell it"), h("button", { value: "Yes" }, "Yes"), h("button", { value: "No" }, "No")),
      );
    const isComposed = cited.every((each) => found.text.includes(each.statement.split("\n")[0]));
    const citation = (asset, n) =>
      h(
        "li",
        h("p.statement", marked(asset.statement, asset)),
        h(
          ".tags",
          button(`[${n + 1}] Source`, () => openSources(asset)),
          badge(asset.kind),
          h("span.muted", asset.practitioners.join(", ")),
        ),
      );
    const mustAsk = found.decision === "clarify";
    const questions =
      found.questions.length > 0 && card(mustAsk ? "It depends" : "To narrow it down", found.questions.map(followUp));
    return [
      mustAsk && questions,
      card(
        "",
        h(".tags", badge(found.decision), h("span.muted", found.reason)),
        asked.facts.length > 0 && h("p.muted", `Given: ${asked.facts.join(" ")}`),
        !isComposed && h("p.statement", found.text.replace(CITATION, "")),
        cited.length
          ? h("ul.rows", cited.map(citation))
          : h(
              "p",
              "Try other words, ",
              link("review what is waiting", "review"),
              ", or ",
              link("interview a practitioner", "records", { tab: "interview" }),
              ".",
            ),
        feedback(found),
      ),
      !mustAsk && questions,
    ];
  }, container);
}

function feedback({ interaction_id }) {
  const trail = link("Audit trail", "audit", { trace: interaction_id });
  async function rate(pass_rate) {
    const { agent, field } = await post(`interactions/${part(interaction_id)}/outcome`, { pass_rate });
    fill(
      element,
      h("span", `Scored ${pass_rate} for ${agent} in ${words(field)}.`),
      link("See its confidence", "monitor", { agent, field }),
      trail,
    )
      .querySelector("a")
      .focus();
  }
  const element = h(
    ".actions.footer",
    h("span", "Was it right?"),
    [
      ["Right", 1],
      ["Partly", 0.5],
      ["Wrong", 0],
    ].map(([text, value]) => button(text, () => rate(value))),
    trail,
  );
  return element;
}

// What agents have put to a person.

import { get, part, post, session } from "../api.js";
import { card, counted, empty, form, h, labelled, loading, toast, when, words } from "../dom.js";

const MOST = 20;

export default function inbox(container) {
  const shown = loading(async () => {
    const found = await get("inbox");
    if (!found.length)
      return empty(
        "The inbox is empty",
        "A draft comes here when its agent's gate is closed, and an action when an agent escalates it.",
      );
    return [
      found.slice(0, MOST).map((each) => escalation(each, () => inbox(shown))),
      found.length > MOST && h("p.muted", `${counted(found.length - MOST, "more escalation")} follow.`),
    ];
  }, container);
  return shown;
}

function escalation(asked, done) {
  async function reply({ answer }, { value }) {
    await post(`inbox/${part(asked.id)}/reply`, {
      answer,
      pass_rate: asked.draft ? Number(value) : null,
      accept_notice: true,
      expert: session.user,
    });
    toast("Your reply is logged.");
    done();
  }
  const verdicts = asked.draft
    ? [
        ["It is right", 1],
        ["Partly right", 0.4],
        ["It is wrong", 0],
      ]
    : [["Reply", 0]];
  return card(
    asked.question,
    h("p.muted", `${asked.agent} · ${words(asked.field)} · ${when(asked.recorded_at)} · ${asked.reason}`),
    asked.draft && h("blockquote.page", asked.draft),
    form(
      ".fields",
      reply,
      labelled("What is right", h("textarea", { name: "answer", rows: 2, maxlength: 2000 })),
      h("label.tick", h("input", { type: "checkbox", required: true }), h("span.muted", asked.notice)),
      h(
        ".actions",
        verdicts.map(([text, value]) => h("button", { value }, text)),
      ),
    ),
  );
}

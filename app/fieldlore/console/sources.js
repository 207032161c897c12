// An asset's words, and the places in records that they come from.

import { get, part } from "./api.js";
import { badge, dialog, fileName, h, loading, words } from "./dom.js";

const AROUND = 500;
const excerpts = new Map();

export const legend = () =>
  h(
    ".legend",
    ["trigger", "action", "exception"].map((role) => h("mark", { "data-role": role }, role)),
  );

// The trigger and the exception are marked where they stand. The rest is `otherwise`.
export function marked(text, asset, otherwise) {
  const clauses = [
    ...asset.unless.map((clause) => [clause, "exception"]),
    ...asset.when.map((clause) => [clause, "trigger"]),
  ];
  const found = clauses
    .map(([clause, role]) => ({ at: text.indexOf(clause), clause, role }))
    .filter(({ at, clause }) => at >= 0 && clause);
  const rest = (piece) => (otherwise && piece ? h("mark", { "data-role": otherwise }, piece) : piece);
  const pieces = [];
  let reached = 0;
  for (const { at, clause, role } of found.sort((one, other) => one.at - other.at)) {
    if (at < reached) continue;
    pieces.push(rest(text.slice(reached, at)), h("mark", { "data-role": role }, clause));
    reached = at + clause.length;
  }
  return [...pieces, rest(text.slice(reached))];
}

export function summary(asset) {
  return [
    h(
      ".tags",
      badge(asset.kind),
      badge(asset.status),
      h("span.muted", [words(asset.field), ...asset.practitioners].join(" · ")),
    ),
    h("p.statement", marked(asset.statement, asset)),
    asset.topic && h("p.muted", asset.topic),
  ];
}

// An asset's spans in one case are shown together.
export const sourcesOf = (asset) => [
  ...Map.groupBy(asset.evidence, (span) => `${span.record_id} ${span.case_id}`).values(),
];

export function excerptFor(spans) {
  const start = Math.max(0, Math.min(...spans.map((span) => span.start)) - AROUND);
  const end = Math.max(...spans.map((span) => span.end)) + AROUND;
  const key = `${spans[0].record_id} ${start} ${end}`;
  if (excerpts.size > 50) excerpts.delete(excerpts.keys().next().value);
  if (!excerpts.has(key)) {
    excerpts.set(key, get(`records/${part(spans[0].record_id)}/excerpt`, { start, end }));
    excerpts.get(key).catch(() => excerpts.delete(key));
  }
  return excerpts.get(key);
}

export function source(asset, spans) {
  return loading(async () => {
    const excerpt = await excerptFor(spans);
    const letters = [...excerpt.text]; // offsets count code points
    const pieces = [excerpt.start > 0 && "…"];
    let reached = 0;
    for (const span of spans.toSorted((one, other) => one.start - other.start)) {
      if (span.start - excerpt.start < reached) continue;
      pieces.push(letters.slice(reached, span.start - excerpt.start).join(""), marked(span.quote, asset, "action"));
      reached = span.end - excerpt.start;
    }
    const page = h("blockquote.page", { tabindex: 0 }, pieces, letters.slice(reached).join(""));
    requestAnimationFrame(
      () => (page.scrollTop = (page.querySelector("mark")?.offsetTop ?? 0) - page.clientHeight / 3),
    );
    return [
      h("p.muted", { title: excerpt.path }, `${fileName(excerpt.path)} · ${spans[0].where} · ${spans[0].practitioner}`),
      page,
    ];
  });
}

export function openSources(asset) {
  const shown = sourcesOf(asset).slice(0, 10);
  dialog(
    "Source",
    summary(asset),
    shown.length
      ? [legend(), shown.map((spans) => source(asset, spans))]
      : h("p.muted", "Its records have been withdrawn."),
  );
}

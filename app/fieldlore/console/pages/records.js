// Publishing files, following their fates, and the interview.

import { get, post, session } from "../api.js";
import {
  badge,
  button,
  card,
  complain,
  counted,
  empty,
  fileName,
  fill,
  filters,
  form,
  h,
  heading,
  labelled,
  link,
  live,
  loading,
  search,
  select,
  table,
  tabs,
  toast,
  when,
  words,
} from "../dom.js";

const MOST = 100;
const AT_ONCE = 4;

export default function records(route, fields) {
  const top = tabs("records", ["files", "interview"], route.tab ?? "files");
  if (route.tab === "interview")
    return [
      heading("Records", filters("records", route, search("practitioner", route.practitioner, "Practitioner"))),
      top,
      interview(route),
    ];
  return [
    heading("Records", filters("records", route, search("match", route.match, "Find a record"))),
    top,
    publishing(fields),
    live(() => look(route), listed),
  ];
}

function publishing(fields) {
  const names = fields.map((each) => each.name);
  const sent = h("ul.rows");
  async function send(files) {
    const about = Object.fromEntries(new FormData(terms));
    const waiting = files
      .map(([path, file]) => ({ path, file, row: sent.appendChild(h("li", badge("sending"), " ", path)) }))
      .values();
    async function sender() {
      for (const { path, file, row } of waiting) {
        const record = await post("records", file, { ...about, path }).catch((error) => ({
          status: "failed",
          reason: error.message,
        }));
        if (record.status === "queued") row.remove();
        else fill(row, badge(record.status), ` ${path}: ${record.reason}`);
      }
    }
    await Promise.all(Array.from({ length: AT_ONCE }, sender));
  }
  const chooser = h("input", {
    type: "file",
    multiple: true,
    onchange: () => (send([...chooser.files].map((file) => [file.name, file])), (chooser.value = "")),
  });
  function ondrop(event) {
    event.preventDefault();
    zone.classList.remove("over");
    const items = [...event.dataTransfer.items]
      .filter((item) => item.kind === "file")
      .map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
    Promise.all(items.map(filesIn)).then((found) => send(found.flat()), complain);
  }
  const ondragover = (event) => (event.preventDefault(), zone.classList.add("over"));
  const zone = h(
    "label.drop",
    { ondrop, ondragover, ondragleave: () => zone.classList.remove("over") },
    h("strong", "Drop files or folders here, or choose them"),
    h("span.muted", "Documents, tables, mail, transcripts and recordings"),
    chooser,
  );
  const terms = form(
    ".filters",
    () => {},
    labelled("Practitioner", h("input", { name: "practitioner", value: session.user, placeholder: "You" })),
    labelled("Field", select("field", names, "general")),
    labelled("Consent", select("consent", ["advice", "advice_and_training"], "", "unstated")),
  );
  return card("", terms, zone, sent);
}

async function filesIn(entry) {
  if (entry instanceof File) return [[entry.name, entry]];
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile)
    return [[entry.fullPath.slice(1), await new Promise((resolve, reject) => entry.file(resolve, reject))]];
  const [reader, found] = [entry.createReader(), []];
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length;)
    found.push(...some);
  return (await Promise.all(found.map(filesIn))).flat();
}

async function look(route) {
  const all = (await get("records")).filter((each) =>
    `${each.path} ${each.practitioner} ${each.status}`.toLowerCase().includes((route.match ?? "").toLowerCase()),
  );
  return {
    count: all.length,
    queued: all.filter((each) => each.status === "queued").length,
    shown: all.slice(-MOST).reverse(),
  };
}

function listed({ count, queued, shown }) {
  if (!count) return empty("No records here", ["Drop some above, or run ", h("code", "fieldlore publish FOLDER"), "."]);
  const retry = (record) =>
    button("Retry", () => post("records/retry", { record_ids: [record.record_id] }), { "data-key": record.record_id });
  const fate = (each) =>
    ({
      done: link(counted(each.assets, "asset"), "audit", { trace: each.record_id }),
      failed: [each.reason, " ", retry(each)],
      queued: each.characters ? `${counted(each.characters, "character")} read` : "waiting to be read",
    })[each.status];
  const columns = {
    Record: (each) => h("span", { title: each.path }, fileName(each.path) || each.record_id),
    Status: (each) => badge(each.replaced_by ? "replaced" : each.status),
    Outcome: fate,
    Practitioner: (each) => each.practitioner,
    Field: (each) => words(each.field),
    Published: (each) => when(each.recorded_at),
  };
  return card(
    [
      counted(count, "record"),
      h("span.muted", queued > 0 && `, ${queued} in progress`, count > MOST && `; the newest ${MOST} are shown`),
    ],
    table(shown, columns),
  );
}

function interview(route, container) {
  const whose = { practitioner: route.practitioner ?? "" };
  const shown = loading(async () => {
    const gaps = await get("interview", { ...whose, limit: 8 });
    if (!gaps.length)
      return empty(
        "Nothing to ask",
        "Questions come from what records leave unsaid. Publish some, or try another name.",
      );
    async function publish(given) {
      const answers = Object.fromEntries(Object.entries(given).filter(([, answer]) => answer.trim()));
      if (!Object.keys(answers).length) throw new Error("Answer at least one question.");
      await post("interview", { answers, ...whose });
      toast("The answers are published as a record.");
      interview(route, shown);
    }
    const asked = (gap) =>
      card(
        "",
        h("p.muted", `For ${gap.practitioner}, on ${gap.element}`),
        h("p.statement.clamped", gap.about),
        labelled(gap.question, h("textarea", { name: gap.gap_id, rows: 2 })),
      );
    return form(".narrow", publish, gaps.map(asked), h("button.primary", "Publish the answers"));
  }, container);
  return shown;
}

// One key a decision. The next candidate shows at once, while the last decision is on its way.

import { get, part, post, session } from "../api.js";
import {
  anyField,
  button,
  card,
  complain,
  counted,
  dialog,
  empty,
  fill,
  filters,
  form,
  h,
  heading,
  labelled,
  link,
  loading,
  search,
  select,
  tabs,
  toast,
} from "../dom.js";
import { excerptFor, legend, source, sourcesOf, summary } from "../sources.js";
import inbox from "./inbox.js";
import { KINDS } from "./libraries.js";

const PAGE = 40;
const DONE = { approve: "Approved", reject: "Rejected", resolve: "Settled", keep_both: "Kept both" };
const rivalsOf = (asset) =>
  asset.links.filter((each) => ["conflict", "unresolved"].includes(each.relation)).map((each) => each.asset_id);
const review = (verdict, assets, more) => post("reviews", { verdict, assets, reviewer: session.user, ...more });

export default function page(route, fields) {
  const top = tabs("review", ["candidates", "inbox"], route.tab ?? "candidates");
  if (route.tab === "inbox") return [heading("Review"), top, inbox()];
  const which = {
    field: route.field ? [route.field] : [],
    kind: route.kind ? [route.kind] : [],
    match: route.match ?? "",
  };
  const tools = filters(
    "review",
    route,
    search("match", route.match, "Words"),
    anyField("field", fields, route.field),
    select("kind", KINDS, route.kind, "All kinds"),
  );
  return [heading("Review", tools), top, loading(() => new Sitting(which).open())];
}

class Sitting {
  queue = [];
  seen = new Set();
  decided = [];
  sending = Promise.resolve();
  pending = 0;
  element = h("div");

  constructor(which) {
    this.which = which;
  }

  async open() {
    await this.more();
    return this.element;
  }

  async more() {
    const found = await get("reviews/queue", { ...this.which, limit: this.seen.size + PAGE });
    const fresh = found.filter((asset) => !this.seen.has(asset.asset_id));
    fresh.forEach((asset) => this.seen.add(asset.asset_id));
    this.mayHaveMore = fresh.length > 0;
    this.queue.push(...fresh);
    if (this.queue.length === fresh.length) this.draw();
  }

  // Decisions go in order, so that an undo follows what it undoes.
  send(work) {
    this.pending += 1;
    onbeforeunload = () => true;
    this.sending = this.sending
      .then(work)
      .catch(complain)
      .finally(() => {
        if (--this.pending) return;
        onbeforeunload = null;
        if (!this.queue.length) this.draw();
      });
  }

  next() {
    this.queue.shift();
    if (this.mayHaveMore && this.queue.length % (PAGE / 4) === 0 && this.queue.length < PAGE / 2)
      this.send(() => this.more());
    this.draw();
  }

  decide(verdict) {
    const [asset] = this.queue;
    const made = { verdict, assets: [asset], rivals: verdict === "resolve" ? rivalsOf(asset) : [] };
    this.decided.push(made);
    this.send(async () => {
      const [outcome] = await review(verdict, { [asset.asset_id]: asset.version }).catch((error) => [
        { reason: error.message },
      ]);
      made.versions = outcome.applied ? { [asset.asset_id]: outcome.version } : {};
      if (!outcome.applied) await this.bringBack([asset], `Not saved: ${outcome.reason}`, made);
      else if (rivalsOf(asset).length) await this.refresh(rivalsOf(asset));
      if (outcome.applied) toast(`${DONE[verdict]}. ${outcome.awaits && `It awaits ${outcome.awaits}.`}`);
    });
    this.next();
  }

  // They come back as they now are, and behind the one on show, so that no key meant for that one decides them.
  async bringBack(assets, problem, made) {
    this.decided = this.decided.filter((each) => each !== made);
    toast(problem, "bad");
    const now = await Promise.all(assets.map((asset) => this.current(asset).catch(() => asset)));
    this.queue.splice(1, 0, ...now.filter(isWaiting));
    this.draw();
  }

  async current(asset) {
    return { ...asset, ...(await get(`assets/${part(asset.asset_id)}`)) };
  }

  async refresh(ids) {
    const changed = await Promise.all(
      this.queue.filter((asset) => ids.includes(asset.asset_id)).map((asset) => this.current(asset)),
    );
    const [shown] = this.queue;
    this.queue = this.queue
      .map((asset) => changed.find((each) => each.asset_id === asset.asset_id) ?? asset)
      .filter(isWaiting);
    if (this.queue[0] !== shown) this.draw();
  }

  undo() {
    const made = this.decided.pop();
    this.send(async () => {
      if (!Object.keys(made.versions).length) return;
      const outcomes = await review("reopen", {
        ...made.versions,
        ...Object.fromEntries(made.rivals.map((id) => [id, null])),
      });
      const refused = outcomes.find((each) => !each.applied);
      toast(refused ? `Not undone: ${refused.reason}` : "Undone.", refused && "bad");
      if (made.assets.length)
        this.queue.unshift(...(await Promise.all(made.assets.map((asset) => this.current(asset)))).filter(isWaiting));
      else await this.reload();
      this.draw();
    });
  }

  reload() {
    [this.queue, this.seen] = [[], new Set(this.decided.flatMap((made) => made.assets.map((asset) => asset.asset_id)))];
    return this.more();
  }

  edit() {
    const [asset] = this.queue;
    const text = h("textarea", { name: "statement", rows: 6, required: true, autofocus: true }, asset.statement);
    const save = async ({ statement, kind, reason }) => {
      const changes = {
        statement: statement === asset.statement ? null : statement,
        kind: kind === asset.kind ? null : kind,
      };
      const outcome = await post(`assets/${part(asset.asset_id)}/revisions`, {
        ...changes,
        reason,
        version: asset.version,
        reviewer: session.user,
      });
      if (!outcome.applied) throw new Error(outcome.reason);
      this.queue[this.queue.indexOf(asset)] = await this.current(asset);
      box.close();
      this.draw();
    };
    const fields = form(
      ".fields",
      save,
      labelled("Statement", text),
      labelled("Kind", select("kind", KINDS, asset.kind)),
      labelled("Reason", h("input", { name: "reason" })),
      h("button.primary", "Save", h("kbd", "Ctrl ↵")),
    );
    text.addEventListener(
      "keydown",
      (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && fields.requestSubmit(),
    );
    const box = dialog("Edit", fields);
  }

  bulk() {
    const shown = this.queue.filter((asset) => asset.status === "candidate").slice(0, PAGE);
    const decide = async (chosen, { value: verdict }) => {
      const assets = shown.filter((asset) => chosen[asset.asset_id]);
      if (!chosen.all && !assets.length) throw new Error("Tick at least one candidate.");
      await this.sending;
      const outcomes = await review(
        verdict,
        chosen.all ? {} : Object.fromEntries(assets.map((asset) => [asset.asset_id, asset.version])),
        chosen.all && { all: true, ...this.which },
      );
      const applied = outcomes.filter((each) => each.applied);
      this.decided.push({
        verdict,
        assets: [],
        rivals: [],
        versions: Object.fromEntries(applied.map((each) => [each.asset_id, each.version])),
      });
      const refused = outcomes.find((each) => !each.applied);
      toast(
        `${DONE[verdict]} ${counted(applied.length, "candidate")}. ${refused ? `Others were refused: ${refused.reason}` : ""}`,
        refused && "bad",
      );
      box.close();
      await this.reload();
    };
    const tick = (name, text, checked) =>
      h("label.tick", h("input", { type: "checkbox", name, checked }), h("span", text));
    const actions = h(
      ".actions",
      h("button.primary", { value: "approve" }, "Approve"),
      h("button", { value: "reject" }, "Reject"),
    );
    const box = dialog(
      "Decide many",
      form(
        ".fields",
        decide,
        actions,
        tick("all", h("strong", "Every candidate that passes the filter, read or not")),
        shown.map((asset) => tick(asset.asset_id, asset.statement, true)),
      ),
    );
  }

  draw() {
    const [asset, ...coming] = this.queue;
    const undo = button("Undo", () => this.undo(), {
      key: "u",
      disabled: !this.decided.length || this.decided.at(-1).verdict === "keep_both",
    });
    if (!asset) {
      const waiting = this.pending
        ? h("p.loading", "Loading…")
        : empty("Nothing awaits review here", ["Widen the filter, or ", link("publish more records", "records"), "."]);
      return fill(this.element, waiting, h(".actions", undo));
    }
    for (const [spans] of coming.slice(0, 3).map(sourcesOf)) if (spans) excerptFor(spans);
    const rivals = rivalsOf(asset);
    const verdicts = rivals.length
      ? [
          ["This one wins", "resolve", "a"],
          ["Keep both", "keep_both", "b"],
        ]
      : [["Approve", "approve", "a"]];
    const actions = h(
      ".actions.bar",
      [...verdicts, ["Reject", "reject", "r"]].map(([text, verdict, key]) =>
        button(text, () => this.decide(verdict), { key, primary: key === "a" }),
      ),
      button("Edit", () => this.edit(), { key: "e" }),
      button("Skip", () => this.next(), { key: "s" }),
      undo,
      button("Decide many", () => this.bulk(), { key: "m" }),
      h("span.muted.last", `${this.decided.length} decided`),
    );
    const awaits = h(
      "p.muted",
      `Awaits ${asset.awaits.replace(/ with a-.*, by/, ", by")}.`,
      asset.questions > 0 && ` ${counted(asset.questions, "question")} reached it.`,
    );
    const others = rivals
      .slice(0, 3)
      .map((id) => loading(async () => withSource("Against", await get(`assets/${part(id)}`))));
    const sides = rivals.length
      ? [withSource("This one", asset, awaits), h("div", others)]
      : [card("Candidate", summary(asset), awaits), card("Source", legend(), sources(asset))];
    fill(this.element, actions, h(".columns", { "data-asset": asset.asset_id }, sides));
  }
}

const isWaiting = (asset) =>
  ["candidate", "disputed"].includes(asset.status) ||
  (asset.status === "active" && (asset.failed_in.length || rivalsOf(asset).length));
const sources = (asset) =>
  sourcesOf(asset)
    .slice(0, 3)
    .map((spans) => source(asset, spans));
const withSource = (title, asset, more) => card(title, summary(asset), more, sources(asset));

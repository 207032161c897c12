"""The Python client. Results are plain dictionaries, with the keys that the command line prints."""

import json
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO, Any, Self, TypedDict, Unpack
from urllib.parse import quote

from fieldlore import publishing
from fieldlore.connection import Connection, FieldloreError, Json, chunks_of, lines_of
from fieldlore.folders import write_skills, written_whole
from fieldlore.listening import listen
from fieldlore.publishing import About, Paths

PathName = str | os.PathLike[str]
When = datetime | str | None
Names = str | Sequence[str] | None
Seen = str | Iterable[str] | Mapping[str, int | None]  # asset ids, or the version seen of each

SCORES_TO_A_REQUEST = 20_000


class Which(TypedDict, total=False):
    """Narrows a list of assets."""

    kind: Names
    field: Names
    practitioner: str | None
    record_id: str | None
    match: str | None


class Client:
    """With no arguments it uses `FIELDLORE_URL` and `FIELDLORE_TOKEN`, or else the system running in this home."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self.connection = Connection(url, token)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.http.clear()

    def status(self) -> Json:
        return self._one("GET", "/status")

    def publish(self, /, paths: Paths, *, wait: bool = False, **about: Unpack[About]) -> list[Json]:
        """Publish files and folders. With `wait`, each record is done, duplicate or failed when this returns."""
        sent = list(publishing.send_all(self.connection, publishing.files_in(paths), about))
        return list(self.settled(sent)) if wait else sent

    def publish_content(
        self,
        /,
        content: str | bytes | IO[bytes],
        name: str | None = None,
        *,
        wait: bool = False,
        **about: Unpack[About],
    ) -> Json:
        """Publish what is in no file. `name` gives the format, by default Markdown, and links its versions."""
        body = (
            content.encode()
            if isinstance(content, str)
            else content
            if isinstance(content, bytes)
            else chunks_of(content)
        )
        return publishing.send(self.connection, body, about, path=name, wait=wait)

    def watch(self, /, paths: Paths, **about: Unpack[About]) -> Iterator[Json]:
        """Publish these files and folders, and then each file that is added or changed. Yields each as it ends."""
        from fieldlore.watching import watch

        return watch(self.connection, paths, about)

    def settled(self, published: Iterable[Json]) -> Iterator[Json]:
        """What `publish` or `retry` returned, each as it ends."""
        return publishing.settle(self.connection, published)

    def records(self) -> list[Json]:
        return self._many("GET", "/records")

    def record_text(self, record_id: str) -> str:
        with self.connection.stream("GET", f"/records/{_part(record_id)}/text", {}) as response:
            return response.read().decode()

    def retry(self, record_ids: Sequence[str] | None = None, *, wait: bool = False) -> list[Json]:
        """Read failed records again: those named, or all."""
        sent = self._many("POST", "/records/retry", {"record_ids": record_ids})
        return list(self.settled(sent)) if wait else sent

    def extract_again(self, record_ids: Sequence[str] | None = None, *, wait: bool = False) -> list[Json]:
        """Extract records anew with the present extractor: those named, or all. Reviews are kept."""
        sent = self._many("POST", "/records/extract", {"record_ids": record_ids})
        return list(self.settled(sent)) if wait else sent

    def refusals(self, record_id: str) -> list[Json]:
        return self._many("GET", f"/records/{_part(record_id)}/refusals")

    def usage(self) -> list[Json]:
        return self._many("GET", "/records/usage")

    def cases(self, /, **whose: str | None) -> list[Json]:
        """Takes a `field`, a `practitioner` and a `record_id`, as `interview` and `answer_interview` do."""
        return self._many("GET", "/cases", **whose)

    def case(self, case_id: str) -> Json:
        return self._one("GET", f"/cases/{_part(case_id)}")

    def interview(self, /, *, limit: int = 20, **whose: str | None) -> list[Json]:
        """Questions on what the records leave unsaid, the most useful first."""
        return self._many("GET", "/interview", limit=limit, **whose)

    def answer_interview(self, /, answers: Mapping[str, str], **whose: str | None) -> list[Json]:
        """Publish the answer to each `gap_id`. Returns the new records."""
        return self._many("POST", "/interview", {"answers": answers} | _given(whose))

    def glossary(
        self, *, field: str = "general", search: str = "", open: bool = False, limit: int = 1000
    ) -> list[Json]:
        return self._many("GET", "/glossary", field=field, search=search, open=open, limit=limit)

    def define_term(self, /, term: str, *, reviewer: str | None = None, **entry: Any) -> Json:
        """Takes a `field`, `aliases`, a `unit`, a `meaning`, `retired`, and the `version` seen."""
        return self._one("PUT", "/glossary", {"term": term, "reviewer": reviewer or self.connection.user, **entry})

    def assets(
        self,
        /,
        *,
        status: Names = None,
        as_of: When = None,
        release: str | None = None,
        skip: int = 0,
        limit: int | None = None,
        **which: Unpack[Which],
    ) -> list[Json]:
        return self._many(
            "GET", "/assets", status=status, as_of=as_of, release=release, skip=skip, limit=limit, **which
        )

    def asset(self, asset_id: str) -> Json:
        """With its `versions`, the `judgments` of it, and the `results` of answers that used it."""
        return self._one("GET", f"/assets/{_part(asset_id)}")

    def review_list(self, /, *, limit: int | None = None, **which: Unpack[Which]) -> list[Json]:
        return self._many("GET", "/reviews/queue", limit=limit, **which)

    def review(
        self,
        /,
        verdict: str,
        assets: Seen = (),
        *,
        all: bool = False,
        reviewer: str | None = None,
        reason: str = "",
        **which: Unpack[Which],
    ) -> list[Json]:
        """`approve`, `reject`, `retire`, `resolve`, `keep_both`, `merge` or `reopen`. Each says if it `applied`."""
        seen = assets if isinstance(assets, Mapping) else dict.fromkeys(_listed(assets))
        filters = _given(which) | {"kind": _listed(which.get("kind")), "field": _listed(which.get("field"))}
        by = {"reviewer": reviewer or self.connection.user, "reason": reason}
        return self._many("POST", "/reviews", {"verdict": verdict, "assets": seen, "all": all, **filters, **by})

    def revise(self, /, asset_id: str, *, reviewer: str | None = None, **changes: Any) -> Json:
        """Change `statement`, `when`, `unless`, `kind` or `parts`. Also takes the `version` seen, and a `reason`."""
        body = {"reviewer": reviewer or self.connection.user, **changes}
        return self._one("POST", f"/assets/{_part(asset_id)}/revisions", body)

    def split(self, /, asset_id: str, into: Names = None, *, reviewer: str | None = None, **more: Any) -> Json:
        """Split it `into` statements, or undo its merges. Also takes the `version` seen, and a `reason`."""
        body = {"into": _listed(into), "reviewer": reviewer or self.connection.user, **more}
        return self._one("POST", f"/assets/{_part(asset_id)}/splits", body)

    def policies(self) -> list[Json]:
        return self._many("GET", "/reviews/policies")

    def set_policy(self, /, field: str, **policy: int | bool | None) -> Json:
        """Takes `reviewers`, `authors_may_review` and `approve_from`. What is left out has its default."""
        return self._one("PUT", f"/reviews/policies/{_part(field)}", policy)

    def releases(self) -> list[Json]:
        return self._many("GET", "/releases")

    def tag_release(self, name: str, *, field: Names = None) -> Json:
        return self._one("POST", "/releases", {"name": name, "field": _listed(field)})

    def diff_releases(self, name: str, to: str | None = None) -> list[Json]:
        return self._many("GET", f"/releases/{_part(name)}/diff", to=to)

    def pin(self, agent: str, release: str | None) -> Json:
        return self._one("PUT", "/pins", {"agent": agent, "release": release})

    def skills(self, *, field: Names = None, agent: str | None = None, release: str | None = None) -> list[Json]:
        return self._many("GET", "/skills", field=field, agent=agent, release=release)

    def skill(self, name: str, *, agent: str | None = None, release: str | None = None) -> Json:
        return self._one("GET", f"/skills/{_part(name)}", agent=agent, release=release)

    def export_skills(
        self, folder: PathName, *, field: Names = None, agent: str | None = None, release: str | None = None
    ) -> list[Json]:
        return write_skills(
            Path(folder), self._many("GET", "/skill-folders", field=field, agent=agent, release=release)
        )

    def export(
        self,
        /,
        format: str = "jsonl",
        *,
        status: Names = None,
        as_of: When = None,
        release: str | None = None,
        **which: Unpack[Which],
    ) -> bytes:
        """The assets as `md`, `jsonl` or `csv`."""
        with self.connection.stream(
            "GET", "/export", {"format": format, "status": status, "as_of": as_of, "release": release, **which}
        ) as response:
            return response.read()

    def ask(self, /, question: str, *, facts: Names = None, **more: Any) -> Json:
        """Also takes `agent`, `field`, `release`, `tokens`, `write`, a `conversation` and its `earlier` turns."""
        return self._one("POST", "/ask", {"question": question, "facts": _listed(facts), **more})

    def check_action(self, /, action: str, *, facts: Names = None, **more: Any) -> Json:
        """Also takes an `agent`, a `field`, a `release` and `escalate`."""
        return self._one("POST", "/checks", {"action": action, "facts": _listed(facts), **more})

    def report_outcome(self, interaction_id: str, pass_rate: float, *, agent: str | None = None) -> Json:
        return self._one(
            "POST", f"/interactions/{_part(interaction_id)}/outcome", {"pass_rate": pass_rate, "agent": agent}
        )

    def gaps(self, *, field: str | None = None, limit: int = 50) -> list[Json]:
        return self._many("GET", "/gaps", field=field, limit=limit)

    def start_run(
        self, skill: str, *, inputs: Json | None = None, facts: Names = None, agent: str | None = None
    ) -> Json:
        return self._one(
            "POST", "/runs", {"skill": skill, "inputs": inputs or {}, "facts": _listed(facts), "agent": agent}
        )

    def advance_run(
        self, /, run_id: str, move: str = "provide", *, inputs: Json | None = None, facts: Names = None, **more: Any
    ) -> Json:
        """Also takes a `note`, the `turn` seen, and the `agent` whose run it must be."""
        body = {"move": move, "inputs": inputs or {}, "facts": _listed(facts), **more}
        return self._one("POST", f"/runs/{_part(run_id)}/moves", body)

    def run(self, run_id: str) -> Json:
        return self._one("GET", f"/runs/{_part(run_id)}")

    def deliverable(self, run_id: str) -> Json:
        return self._one("GET", f"/runs/{_part(run_id)}/deliverable")

    def inbox(self, *, field: str | None = None, expert: str | None = None, status: str = "open") -> list[Json]:
        return self._many("GET", "/inbox", field=field, expert=expert, status=status)

    def reply(self, /, escalation_id: str, *, expert: str | None = None, **reply: Any) -> Json:
        """Takes a `pass_rate`, an `answer` and `accept_notice`."""
        return self._one(
            "POST", f"/inbox/{_part(escalation_id)}/reply", {"expert": expert or self.connection.user, **reply}
        )

    def experts(self) -> list[Json]:
        return self._many("GET", "/experts")

    def verify_expert(self, name: str, *, field: str, expertise: float, credentials: str) -> list[Json]:
        return self._many(
            "PUT", "/experts", {"name": name, "field": field, "expertise": expertise, "credentials": credentials}
        )

    def report_conduct(self, name: str, conduct: str, *, reason: str = "") -> list[Json]:
        return self._many("POST", "/experts/conduct", {"name": name, "conduct": conduct, "reason": reason})

    def score(self, scores: Mapping[str, Any] | Iterable[Mapping[str, Any]], *, wait: bool = False) -> Json:
        """Send one score or many, in batches. A bad one is listed in `refusals`, and the others go in."""
        rows = iter([scores] if isinstance(scores, Mapping) else scores)
        total: Json = {"accepted": 0, "refused": 0, "refusals": [], "ignored_keys": []}
        while batch := [dict(row) for row in islice(rows, SCORES_TO_A_REQUEST)]:
            receipt, before = self._one("POST", "/scores", batch, wait=wait), total["accepted"] + total["refused"]
            receipt["refusals"] = [each | {"row": before + each["row"]} for each in receipt["refusals"]]
            total = {name: total[name] + receipt[name] for name in total}
        return total | {"ignored_keys": sorted(set(total["ignored_keys"]))}

    def score_file(self, path: PathName, *, wait: bool = False, date_order: str | None = None) -> Json:
        """Send a CSV, JSON or Excel file of scores."""
        try:
            with Path(path).open("rb") as content:
                return self._one("POST", "/scores/file", content=chunks_of(content), wait=wait, date_order=date_order)
        except OSError as error:
            raise FieldloreError(f"cannot open {path}: {error.strerror}") from None

    def confidence(self, *, agent: str | None = None, field: str | None = None, as_of: When = None) -> list[Json]:
        return self._many("GET", "/confidence", agent=agent, field=field, as_of=as_of)

    def confidence_history(
        self, *, agent: str | None = None, field: str | None = None, as_of: When = None, every_step: bool = False
    ) -> Iterator[Json]:
        """The standing after each score, oldest first. With `every_step`, also after whatever else moved it."""
        query = {"agent": agent, "field": field, "as_of": as_of, "every_step": every_step}
        with self.connection.stream("GET", "/confidence/history", query) as response:
            yield from map(json.loads, lines_of(response))

    def events(
        self,
        *,
        agent: str | None = None,
        field: str | None = None,
        snapshot: bool = False,
        last_event_id: str | None = None,
    ) -> Iterator[Json]:
        """Live steps, without end. `event` says what each is, and `event_id` resumes after it."""
        query = {"agent": agent, "field": field, "snapshot": snapshot, "last_event_id": last_event_id}
        return listen(self.connection, query)

    def alerts(self, *, agent: str | None = None, field: str | None = None, limit: int = 1000) -> list[Json]:
        return self._many("GET", "/alerts", agent=agent, field=field, limit=limit)

    def report_engagement(
        self, work: Mapping[str, float], *, baseline: Mapping[str, float], agent: str, field: str, id: str | None = None
    ) -> Json:
        """Counts of `views`, `comments`, `likes`, `shares`, `saves` and `purchases`, for a work and a human's."""
        return self._one(
            "POST", "/engagement", {"id": id, "agent": agent, "field": field, "work": work, "baseline": baseline}
        )

    def check_answer(self, /, text: str = "", *, agent: str, field: str, wait: bool = False, **more: Any) -> Json:
        """Look for contradictions. Also takes ready-made `assertions`, a `conversation`, a `pass_rate` and an `id`."""
        return self._one("POST", "/assertions", {"text": text, "agent": agent, "field": field, **more}, wait=wait)

    def report_result(self, /, text: str = "", *, field: str, wait: bool = False, **more: Any) -> Json:
        """Report what a test has shown. Also takes ready-made `assertions` and an `id`."""
        return self._one("POST", "/results", {"text": text, "field": field, **more}, wait=wait)

    def assertions(self, *, agent: str | None = None, field: str | None = None, limit: int = 1000) -> list[Json]:
        return self._many("GET", "/assertions", agent=agent, field=field, limit=limit)

    def contradictions(self, *, agent: str | None = None, field: str | None = None, limit: int = 1000) -> list[Json]:
        return self._many("GET", "/contradictions", agent=agent, field=field, limit=limit)

    def corrections(self, *, agent: str | None = None, field: str | None = None, limit: int = 1000) -> list[Json]:
        return self._many("GET", "/corrections", agent=agent, field=field, limit=limit)

    def fields(self) -> list[Json]:
        return self._many("GET", "/fields")

    def define_field(self, /, name: str, *, like: str | None = None, **terms: float | bool) -> Json:
        """Change a field's terms, or add a field that is `like` another."""
        return self._one("PUT", f"/fields/{_part(name)}", {"like": like, "terms": terms})

    def trace(self, subject: str, *, forward: bool = False) -> list[Json]:
        """From an answer or an asset back to the records. From a record, or `forward`, to what relied on it."""
        return self._many("GET", f"/audit/trace/{_part(subject)}", forward=forward)

    def diff(self, since: datetime | str, until: When = None) -> list[Json]:
        """Each is a time, or a position such as scores:1:4711."""
        return self._many("GET", "/audit/diff", since=since, until=until)

    def replay(self) -> Json:
        return self._one("POST", "/audit/replay")

    def what_if(
        self, terms: Mapping[str, Mapping[str, float]] | None = None, *, without_reviewers: Names = None
    ) -> list[Json]:
        """`terms` gives, by field, the terms that it is to have had."""
        return self._many(
            "POST", "/audit/what-if", {"terms": terms or {}, "without_reviewers": _listed(without_reviewers)}
        )

    def checkpoint(self) -> Json:
        return self._one("GET", "/audit/checkpoint")

    def verify(self, checkpoints: Mapping[str, Json] | None = None) -> Json:
        """Also against the checkpoints that you have kept, by any names."""
        return self._one("POST", "/audit/verify", {"checkpoints": checkpoints or {}})

    def sql(self, sql: str, *, limit: int = 10_000) -> list[Json]:
        return self._many("POST", "/audit/sql", {"sql": sql, "limit": limit})

    def export_audit(self, path: PathName) -> None:
        with written_whole(Path(path)) as file, self.connection.stream("GET", "/audit/export", {}) as response:
            file.writelines(response.stream(1 << 20))

    def withdraw(
        self,
        record_ids: Names = None,
        *,
        practitioner: str | None = None,
        interaction_ids: Names = None,
        confirm: bool = False,
    ) -> Json:
        """Returns what goes. Without `confirm`, nothing does."""
        named = {"record_ids": _listed(record_ids), "interaction_ids": _listed(interaction_ids)}
        return self._one("POST", "/withdrawals", named | {"practitioner": practitioner, "confirm": confirm})

    def withdrawals(self) -> list[Json]:
        return self._many("GET", "/audit/withdrawals")

    def pairs(self) -> list[Json]:
        return self._many("GET", "/pairs")

    def import_pairs(
        self, pairs: Iterable[Mapping[str, str]], *, origin: str = "imported", field: str = "general"
    ) -> Json:
        """Each has a `prompt`, a `chosen` and a `rejected` answer. `origin` may also be `golden` or `held_out`."""
        return self._one("POST", "/pairs", {"pairs": list(pairs), "origin": origin, "field": field})

    def calibrate(
        self, target: str | None = None, *, release: bool = False, seed: int = 0, wait: bool = True
    ) -> list[Json]:
        """Train and check `answers`, an `extractor/FIELD`, or all. What passes is deployed."""
        runs = self._many("POST", "/calibrations", {"target": target, "release": release, "seed": seed})
        return [deque(self.follow_run(run), 1)[0] for run in runs] if wait else runs

    def follow_run(self, run: Json) -> Iterator[Json]:
        """The run as it is, every half second until it has ended."""
        yield run
        while run["status"] == "running":
            time.sleep(0.5)
            yield (run := self.adapter(run["run_id"]))

    def adapters(self) -> list[Json]:
        return self._many("GET", "/adapters")

    def adapter(self, run_id: str) -> Json:
        return self._one("GET", f"/adapters/{_part(run_id)}")

    def compare_adapters(self, run_id: str, to: str) -> list[Json]:
        return self._many("GET", f"/adapters/{_part(run_id)}/comparison", to=to)

    def adapter_files(self, run_id: str, blob: str) -> bytes:
        with self.connection.stream("GET", f"/adapters/{_part(run_id)}/files/{_part(blob)}", {}) as response:
            return response.read()

    def roll_back(self, to: str | None = None, *, target: str = "answers") -> Json:
        """To a run, to "none", or by default to what the deployed one replaced."""
        return self._one("POST", "/adapters/rollback", {"target": target, "to": to})

    def evaluate(self, /, questions: Iterable[Mapping[str, Any]], *, wait: bool = True, **more: Any) -> Json:
        """Also takes a `field`, the context budget in `tokens`, and `answer_tokens`."""
        started = self._one("POST", "/evaluations", {"questions": list(questions), **more})
        return deque(self.follow_evaluation(started), 1)[0] if wait else started

    def follow_evaluation(self, evaluation: Json) -> Iterator[Json]:
        yield evaluation
        while evaluation["status"] == "running":
            time.sleep(1)
            yield (
                evaluation := next(e for e in self.evaluations() if e["evaluation_id"] == evaluation["evaluation_id"])
            )

    def evaluations(self) -> list[Json]:
        return self._many("GET", "/evaluations")

    def console_link(self) -> str:
        """It opens the console once, within ten minutes, with this token's rights."""
        return f"{self.connection.url}/#login={self._one('POST', '/logins', {'user': self.connection.user})['code']}"

    def libraries(self, *, as_of: When = None) -> list[Json]:
        return self._many("GET", "/libraries", as_of=as_of)

    def record_excerpt(self, record_id: str, start: int, end: int) -> Json:
        return self._one("GET", f"/records/{_part(record_id)}/excerpt", start=start, end=end)

    def confidence_curve(self, agent: str, field: str, *, points: int = 200) -> list[Json]:
        return self._many("GET", "/confidence/curve", agent=agent, field=field, points=points)

    def caller(self) -> Json:
        return self._one("GET", "/caller")

    def tokens(self) -> list[Json]:
        return self._many("GET", "/tokens")

    def issue_token(self, name: str, roles: str | Sequence[str], *, fields: Names = None) -> Json:
        return self._one("POST", "/tokens", {"name": name, "roles": _listed(roles), "fields": _listed(fields)})

    def revoke_token(self, token_id: str) -> Json:
        return self._one("DELETE", f"/tokens/{_part(token_id)}")

    def dead_letters(self, limit: int = 1000) -> list[Json]:
        return self._many("GET", "/audit/dead-letters", limit=limit)

    def rebuild(self) -> Json:
        return self._one("POST", "/audit/rebuild")

    def _one(self, method: str, path: str, body: Any = None, /, **query: Any) -> Json:
        return dict(self.connection.call(method, path, body, **query))

    def _many(self, method: str, path: str, body: Any = None, /, **query: Any) -> list[Json]:
        return list(self.connection.call(method, path, body, **query))


def _listed(names: str | Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _given(values: Mapping[str, object]) -> Json:
    return {name: value for name, value in values.items() if value}


def _part(name: str) -> str:
    if not name:
        raise FieldloreError("an id or a name cannot be empty")
    return quote(name, safe="").replace(".", "%2E")

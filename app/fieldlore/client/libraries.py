"""Assets: listing, reviewing, releasing and exporting them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from fieldlore.client.calls import Calls, Names, PathName, Seen, When, Which, listed, part, stated
from fieldlore.connection import Json
from fieldlore.folders import write_skills


class Libraries(Calls):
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
        return self._one("GET", f"/assets/{part(asset_id)}")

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
        seen = assets if isinstance(assets, Mapping) else dict.fromkeys(listed(assets))
        filters = stated(which) | {"kind": listed(which.get("kind")), "field": listed(which.get("field"))}
        by = {"reviewer": reviewer or self.connection.user, "reason": reason}
        return self._many("POST", "/reviews", {"verdict": verdict, "assets": seen, "all": all, **filters, **by})

    def revise(self, /, asset_id: str, *, reviewer: str | None = None, **changes: Any) -> Json:
        """Change `statement`, `when`, `unless`, `kind` or `parts`. Also takes the `version` seen, and a `reason`."""
        body = {"reviewer": reviewer or self.connection.user, **changes}
        return self._one("POST", f"/assets/{part(asset_id)}/revisions", body)

    def split(self, /, asset_id: str, into: Names = None, *, reviewer: str | None = None, **more: Any) -> Json:
        """Split it `into` statements, or undo its merges. Also takes the `version` seen, and a `reason`."""
        body = {"into": listed(into), "reviewer": reviewer or self.connection.user, **more}
        return self._one("POST", f"/assets/{part(asset_id)}/splits", body)

    def policies(self) -> list[Json]:
        return self._many("GET", "/reviews/policies")

    def set_policy(self, /, field: str, **policy: int | bool | None) -> Json:
        """Takes `reviewers`, `authors_may_review` and `approve_from`. What is left out has its default."""
        return self._one("PUT", f"/reviews/policies/{part(field)}", policy)

    def releases(self) -> list[Json]:
        return self._many("GET", "/releases")

    def tag_release(self, name: str, *, field: Names = None) -> Json:
        return self._one("POST", "/releases", {"name": name, "field": listed(field)})

    def diff_releases(self, name: str, to: str | None = None) -> list[Json]:
        return self._many("GET", f"/releases/{part(name)}/diff", to=to)

    def pin(self, agent: str, release: str | None) -> Json:
        return self._one("PUT", "/pins", {"agent": agent, "release": release})

    def skills(self, *, field: Names = None, agent: str | None = None, release: str | None = None) -> list[Json]:
        return self._many("GET", "/skills", field=field, agent=agent, release=release)

    def skill(self, name: str, *, agent: str | None = None, release: str | None = None) -> Json:
        return self._one("GET", f"/skills/{part(name)}", agent=agent, release=release)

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

    def libraries(self, *, as_of: When = None) -> list[Json]:
        return self._many("GET", "/libraries", as_of=as_of)

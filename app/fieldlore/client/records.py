"""Publishing records, and the cases and terms in them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any, Unpack

from fieldlore import publishing
from fieldlore.client.calls import Calls, part, stated
from fieldlore.connection import Json, chunks_of
from fieldlore.publishing import About, Paths


class Records(Calls):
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
        with self.connection.stream("GET", f"/records/{part(record_id)}/text", {}) as response:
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
        return self._many("GET", f"/records/{part(record_id)}/refusals")

    def usage(self) -> list[Json]:
        return self._many("GET", "/records/usage")

    def cases(self, /, **whose: str | None) -> list[Json]:
        """Takes a `field`, a `practitioner` and a `record_id`, as `interview` and `answer_interview` do."""
        return self._many("GET", "/cases", **whose)

    def case(self, case_id: str) -> Json:
        return self._one("GET", f"/cases/{part(case_id)}")

    def interview(self, /, *, limit: int = 20, **whose: str | None) -> list[Json]:
        """Questions on what the records leave unsaid, the most useful first."""
        return self._many("GET", "/interview", limit=limit, **whose)

    def answer_interview(self, /, answers: Mapping[str, str], **whose: str | None) -> list[Json]:
        """Publish the answer to each `gap_id`. Returns the new records."""
        return self._many("POST", "/interview", {"answers": answers} | stated(whose))

    def glossary(
        self, *, field: str = "general", search: str = "", open: bool = False, limit: int = 1000
    ) -> list[Json]:
        return self._many("GET", "/glossary", field=field, search=search, open=open, limit=limit)

    def define_term(self, /, term: str, *, reviewer: str | None = None, **entry: Any) -> Json:
        """Takes a `field`, `aliases`, a `unit`, a `meaning`, `retired`, and the `version` seen."""
        return self._one("PUT", "/glossary", {"term": term, "reviewer": reviewer or self.connection.user, **entry})

    def record_excerpt(self, record_id: str, start: int, end: int) -> Json:
        return self._one("GET", f"/records/{part(record_id)}/excerpt", start=start, end=end)

"""The manual's pages and examples. Run as a module, it writes the reference of events from the catalogue."""

import inspect
from pathlib import Path

from markdown_it import MarkdownIt

from fieldlore_schemas.envelope import Sealable, Sealed
from fieldlore_schemas.topics import SCHEMAS, TOPICS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EVENTS, HEAD = ROOT / "docs/events.md", "| Event | Topic | Says | Fields |\n|---|---|---|---|\n"


def examples_in(page):
    return [(each.info, each.content) for each in MarkdownIt().parse(page.read_text()) if each.type == "fence"]


def events_page():
    return EVENTS.read_text().partition(HEAD)[0] + HEAD + "".join(map(_row, SCHEMAS.values()))


def _row(event):
    topics = ", ".join(f"`{topic.name}`" for topic in TOPICS if event in (*topic.events, topic.submission))
    own = {name: field for name, field in event.model_fields.items() if name not in Sealable.model_fields}
    fields = ", ".join(f"*{name}*" if Sealed in field.metadata else name for name, field in own.items())
    says = " ".join(inspect.cleandoc(event.__doc__ or "").partition("\n\n")[0].split())
    return f"| `{event.__name__}` | {topics} | {says} | {fields} |\n"


if __name__ == "__main__":
    EVENTS.write_text(events_page())

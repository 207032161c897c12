"""The reference pages' examples name made-up ids, so they are parsed and not run."""

import re
import shlex
import tomllib

import pytest
import typer

from fieldlore.cli import app
from fieldlore_infra.settings import Settings
from tests.manual import EVENTS, PAGES, ROOT, events_page, examples_in

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def parse(command, words):
    """Raises on an unknown command or option, and on too many arguments."""
    while words and words[0] in getattr(command, "commands", ()):
        command, words = command.commands[words[0]], words[1:]
    _, left, _ = command.make_parser(command.context_class(command)).parse_args(words)
    assert not left


@every_page
def test_each_example_is_one_that_the_product_takes(page):
    for language, code in examples_in(page):
        if language == "python":
            compile(code, page, "exec")
        elif language == "toml":
            assert tomllib.loads(code).keys() <= Settings.model_fields.keys()
        for line in re.findall(r"(?m)(?:^|\| |=\S+ )fieldlore ([^\[>|\n]+)", code):
            parse(typer.main.get_command(app), shlex.split(line, comments=True))


@every_page
def test_each_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"(?m)^#+ (.+)", target.read_text()) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor


def test_the_references_hold_every_event_and_setting():
    assert EVENTS.read_text() == events_page(), "run `infra/just schemas`"
    listed = (ROOT / "docs/settings.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name}`" not in listed] == []

import pytest

from fieldlore_workers.operators import refusal_of
from fieldlore_workers.read import read
from tests.extracting import extract

BANS = ["Things you must never do", "Never do this", "Don't do these things", "What you should not do", "Avoid these"]


def proposed(tmp_path, heading):
    (file := tmp_path / "ops.md").write_text(f"# Ops\n\n## {heading}\n\n- Delete the WAL directory\n")
    (passage,) = read(file, file.name)
    (proposal,) = extract(passage)
    assert refusal_of(proposal, passage) is None
    return proposal


@pytest.mark.parametrize("heading", BANS)
def test_an_item_under_a_forbidding_heading_is_a_ban(tmp_path, heading):
    proposal = proposed(tmp_path, heading)
    assert (proposal.kind, proposal.statement) == ("constraint", f"{heading}: Delete the WAL directory")


@pytest.mark.parametrize("heading", ["Bad ideas", "No-go list", "Not on my watch"])
def test_an_item_never_loses_a_heading_that_may_turn_it_round(tmp_path, heading):
    (file := tmp_path / "ops.md").write_text(f"# Ops\n\n## {heading}\n\n- Restart the primary before each backup.\n")
    (passage,) = read(file, file.name)
    assert [each.statement for each in extract(passage)] == [f"{heading}: Restart the primary before each backup."]

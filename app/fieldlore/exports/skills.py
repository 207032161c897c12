"""A skill as an Agent Skills folder."""

import re

import yaml

from fieldlore.exports.markdown import render
from fieldlore_streams.corpus.skills import Skill

HEADINGS = {
    "constraint": "Constraints",
    "rule": "Rules",
    "corner_case": "Corner cases",
    "negative_example": "Mistakes to avoid",
}


def folder_of(skill: Skill) -> dict[str, str]:
    """Each file's text, by its path."""
    head = {
        "name": skill.name,
        # Readers find the end of the head by searching for three hyphens, even inside a value.
        "description": re.sub("-{3,}", "—", "".join(filter(str.isprintable, skill.description))),
        "metadata": {"asset_id": skill.asset_id, "version": str(skill.version), "field": skill.field},
    }
    written = yaml.safe_dump(head, allow_unicode=True, sort_keys=False, width=float("inf"))
    checks = [f"Step {step.number}" for step in skill.steps if step.is_check]
    return {
        "SKILL.md": render(
            "SKILL.md", head=written, skill=skill, headings=HEADINGS, checks=[", ".join(checks)] * bool(checks)
        ),
        "references/evidence.md": render("evidence.md", skill=skill),
    }

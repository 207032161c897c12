"""skills and export."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from fieldlore.cli.options import Fields, Kinds, Match, Practitioner, RecordId, Release, symbol, which
from fieldlore.cli.output import AsJson, AsOf, console, lines, plain, show
from fieldlore.cli.runs import run
from fieldlore.client import Client
from fieldlore.connection import FieldloreError

app = typer.Typer()
skills = typer.Typer(help="Approved procedures, as skills for agents.", no_args_is_help=True)
app.add_typer(skills, name="skills")

Agent = Annotated[str | None, typer.Option(help="Also what only this agent may see.")]
skills.command()(run)
NONE = "No approved skills. See `fieldlore review list --kind skill`."


@skills.command("list")
def listed(field: Fields = None, agent: Agent = None, release: Release = None, as_json: AsJson = False) -> None:
    """List the skills."""
    found = Client().skills(field=field, agent=agent, release=release)
    counted = (each | {"steps": len(each["steps"]), "inputs": [e["name"] for e in each["inputs"]]} for each in found)
    show(found if as_json else counted, as_json, "name field steps inputs practitioners", NONE)


@skills.command("show")
def shown(name: str, agent: Agent = None, release: Release = None, as_json: AsJson = False) -> None:
    """Show one skill, with the constraints, rules and corner cases that bear on it."""
    skill = Client().skill(name, agent=agent, release=release)
    if as_json:
        return lines([skill])
    said = [
        plain(f"{skill['title']} (fieldlore {skill['asset_id']})", "bold"),
        *(plain("input {name} ({type}): {description}".format(**each), "cyan") for each in skill["inputs"]),
        *(plain("{kind}: {statement}".format(**each), "yellow") for each in skill["bearing"]),
        *(plain("{number}. {text}".format(**each)) for each in skill["steps"]),
        *(
            plain(f"{key[:-1].replace('_', ' ')}: {each}", "cyan")
            for key in ("stop_conditions", "outputs")
            for each in skill[key]
        ),
    ]
    return console().print(*said, sep="\n")


@skills.command("export")
def export_skills(
    folder: Path, field: Fields = None, agent: Agent = None, release: Release = None, as_json: AsJson = False
) -> None:
    """Write each skill as an Agent Skills folder."""
    show(Client().export_skills(folder, field=field, agent=agent, release=release), as_json, "name path", NONE)


@app.command()
def export(
    file: Annotated[Path | None, typer.Argument(help="By default, standard output.", dir_okay=False)] = None,
    form: Annotated[
        str | None, typer.Option("--format", help="md, jsonl or csv. By default, the file's ending.")
    ] = None,
    kind: Kinds = None,
    status: Annotated[list[str] | None, typer.Option(help="By default, every status.")] = None,
    field: Fields = None,
    practitioner: Practitioner = None,
    record_id: RecordId = None,
    match: Match = None,
    as_of: AsOf = None,
    release: Release = None,
) -> None:
    """Write the libraries as Markdown, JSON Lines or CSV."""
    form = symbol(form or (file and file.suffix[1:]) or "jsonl") or ""
    filters = which(kind, field, practitioner, record_id, match)
    content = Client().export(
        {"markdown": "md"}.get(form, form), status=status, as_of=as_of, release=release, **filters
    )
    try:
        (file.write_bytes if file else sys.stdout.buffer.write)(content)
    except OSError as error:
        raise FieldloreError(f"cannot write {file or 'the export'}: {error.strerror}") from None

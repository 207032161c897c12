"""tokens and withdraw."""

import sys
from typing import Annotated

import typer

from fieldlore.cli.options import Fields
from fieldlore.cli.output import AsJson, console, fail_with, lines, note, plain, show, show_one, table
from fieldlore.client import Client
from fieldlore.connection import Json

app = typer.Typer()
tokens = typer.Typer(help="List, create and revoke tokens.")
app.add_typer(tokens, name="tokens")

COLUMNS = "token_id name roles fields issued_at revoked"


@tokens.callback(invoke_without_command=True)
def listed(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        show(Client().tokens(), as_json, COLUMNS, "No tokens have been issued: see `fieldlore tokens create`.")


@tokens.command()
def create(
    name: Annotated[str, typer.Argument(help="The person or agent, as the log will name them.")],
    roles: Annotated[list[str], typer.Option("--role", help="producer, reviewer, agent, auditor or administrator.")],
    fields: Fields = None,
    as_json: AsJson = False,
) -> None:
    """Issue a token, for some fields or all. It is shown only this once."""
    issued = Client().issue_token(name, [role.lower() for role in roles], fields=fields)
    show_one(issued, as_json, lambda _: issued["token"])
    note(f"Its holder sets FIELDLORE_TOKEN to it. `fieldlore tokens revoke {issued['token_id']}` ends it.")


@tokens.command()
def revoke(token_id: str, as_json: AsJson = False) -> None:
    """End a token at once."""
    show([Client().revoke_token(token_id)], as_json, COLUMNS)


@app.command()
def withdraw(
    record_ids: Annotated[list[str] | None, typer.Option("--record", help="With its earlier versions.")] = None,
    practitioner: Annotated[str | None, typer.Option(help="Every record that holds this person's words.")] = None,
    interaction_ids: Annotated[
        list[str] | None, typer.Option("--interaction", help="An answer, a run, a pair or a text.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    as_json: AsJson = False,
) -> None:
    """Erase words for good, with whatever quotes them. It first shows what will go."""

    def request(confirm: bool) -> Json:
        return Client().withdraw(
            record_ids, practitioner=practitioner, interaction_ids=interaction_ids, confirm=confirm
        )

    going = request(confirm=False)
    if not as_json:
        _describe(going)
    if not (yes or (not as_json and sys.stdin.isatty() and typer.confirm("This cannot be undone. Withdraw?"))):
        lines([going] if as_json else [])
        fail_with(["nothing was withdrawn: add --yes to go ahead"])
    note("Withdrawing. The views are made anew, which takes as long as `audit rebuild`.")
    show_one(request(confirm=True), as_json, lambda _: "Withdrawn. Kafka erases the keys within three minutes.")


def _describe(going: Json) -> None:
    for key, title, columns in (
        ("records", "These records go, with their files, text and vectors:", "record_id path practitioners why"),
        ("assets", "These assets change:", "asset_id status fate statement"),
        ("copies", "The same files stay, as these other records:", "record_id path field practitioner"),
    ):
        if going[key]:
            console().print(plain(title, "bold"), table(going[key], columns), "", sep="\n")
    if going["refused_messages"]:
        console().print(f"These refused intake messages go: {', '.join(going['refused_messages'])}")
    if going["adapters"]:
        console().print(f"These adapters were trained on it, and are flagged: {', '.join(going['adapters'])}")
    console().print(f"Logged answers that lose their words: {len(going['answers']):,}.")

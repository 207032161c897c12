"""inbox and experts."""

import sys
from typing import Annotated

import typer

from fieldlore.cli.options import symbol
from fieldlore.cli.output import AsJson, Wait, note, show
from fieldlore.client import Client

app = typer.Typer()
inbox = typer.Typer(help="List what has gone to a person, or reply.")
experts = typer.Typer(help="List who may be consulted, verify credentials, or record conduct.")
app.add_typer(inbox, name="inbox")
app.add_typer(experts, name="experts")

EXPERT = "name field expertise behaviour intent consulted"


@inbox.callback(invoke_without_command=True)
def waiting(
    context: typer.Context,
    field: str | None = None,
    expert: Annotated[str | None, typer.Option(help="Only what this person may reply to.")] = None,
    replied: Annotated[bool, typer.Option("--replied", help="What has been replied to.")] = False,
    as_json: AsJson = False,
) -> None:
    if not context.invoked_subcommand:
        found = Client().inbox(field=field, expert=expert, status="replied" if replied else "open")
        show(
            found,
            as_json,
            f"id agent question draft {'expert answer' if replied else 'reason experts'}",
            "Nothing is here.",
        )


@inbox.command()
def reply(
    escalation_id: str,
    pass_rate: Annotated[float | None, typer.Option(help="How right the draft was, from 0 to 1.")] = None,
    answer: Annotated[str, typer.Option(help="What is right.")] = "",
    expert: Annotated[str | None, typer.Option(help="By default, you.")] = None,
    accept_notice: Annotated[bool, typer.Option("--accept-notice", help="Agree to be cited by name.")] = False,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Score the draft, and say what is right."""
    client = Client()
    if not accept_notice and sys.stdin.isatty():
        for each in (each for each in client.inbox() if each["id"] == escalation_id):
            note(each["notice"])
            accept_notice = typer.confirm("Do you agree?", abort=True, err=True)
    given = {"pass_rate": pass_rate, "answer": answer, "accept_notice": accept_notice}
    replied = client.reply(escalation_id, expert=expert, **given)
    if wait and replied["record"]:
        (replied["record"],) = client.settled([replied["record"]])
    show([replied], as_json, "id status expert pass_rate record_id")


@experts.callback(invoke_without_command=True)
def listed(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        show(Client().experts(), as_json, EXPERT, "No experts. Until there are, escalations go to the reviewers.")


@experts.command()
def verify(
    name: str,
    field: Annotated[str, typer.Option()],
    expertise: Annotated[float, typer.Option(help="From 0 to 1. Over 0.5 is needed.")],
    credentials: Annotated[str, typer.Option(help="What you have seen.")],
    as_json: AsJson = False,
) -> None:
    """Record a person's expertise in a field."""
    show(Client().verify_expert(name, field=field, expertise=expertise, credentials=credentials), as_json, EXPERT)


@experts.command()
def report(
    name: str,
    conduct: Annotated[str, typer.Argument(help="cooperated, lapsed or bad-faith.")],
    reason: str = "",
    as_json: AsJson = False,
) -> None:
    """Record a person's conduct."""
    show(Client().report_conduct(name, symbol(conduct) or "", reason=reason), as_json, EXPERT)

"""`hookgate audit`: the commands that read records."""

import functools
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, get_args

import click

from hookgate.audit import AuditQuery
from hookgate.audit.export import Format
from hookgate.audit.query import MAX_LIMIT, Grouping, Phase, Rank
from hookgate.audit.timeline import Step
from hookgate.cli.audit import custody
from hookgate.cli.audit.access import Reader, open_reader
from hookgate.cli.audit.output import print_counts, print_record_line, print_records, print_report, print_steps
from hookgate.cli.options import Decorator, ServerAccess, json_option, option, server_options
from hookgate.cli.options.data_dir import latest_store_options
from hookgate.cli.output import print_fields, print_json
from hookgate.model.errors import HookgateError
from hookgate.storage import StoreSettings

# Filters take no environment variable: a HOOKGATE_HOST or HOOKGATE_POLICY meant for `serve` would hide records.
FILTERS: dict[str, tuple[tuple[str, ...], str]] = {
    "since": (("--since",), "From this time: 2027-01-31, 2h, yesterday 8pm, last week. In UTC."),
    "until": (("--until",), "Up to this time, or to the end of this day."),
    "tenant": (("--tenant",), "Only this tenant."),
    "token": (("--token-name",), "Only what the token of this name sent."),
    "agent": (("--agent",), "Only this agent."),
    "run": (("--run",), "Only this run."),
    "initiator": (("--initiator",), "Only what this person started."),
    "host": (("--host",), "Only this host, such as gemini."),
    "session": (("--session",), "Only this session."),
    "tool": (("--tool",), "Only this tool, or this event of hookgate's own."),
    "decision": (("--decision",), "Only allow, ask or deny."),
    "rule": (("--rule",), "Only what this rule decided."),
    "policy": (("--revision",), "Only what this policy revision judged."),
    "contacted": (("--contacted",), "Only calls that contact this host, or one under it."),
    "path": (("--path",), "Only calls that touch this file or folder, or what lies below it."),
    "action": (("--action",), "Only calls with an action of this verb, such as destroy."),
    "environment": (("--environment",), "Only calls that act on this environment, such as production."),
    "outcome": (("--outcome",), "Only ran, failed or not-run."),
    "finding": (("--finding",), "Only calls on which this rule fired, even in shadow or under an exception."),
    "approver": (("--approver",), "Only calls that this person granted or refused."),
    "secret": (("--secret",), "Only calls that send this kind of secret away, or `any`."),
    "q": (("--search", "-q"), "Only calls that contain this text, in any letter case, or that have this id."),
}


def reads(phase: Phase | None, without: str = "") -> Decorator:
    """Hand the command an open `reader`, and its filters as `query`. `phase` is the default, if it is a choice."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(store: StoreSettings, access: ServerAccess, **given: Any) -> None:
            query = AuditQuery.parse({name: given.pop(f"filter_{name}", None) for name in (*FILTERS, "phase")})
            with open_reader(store, access) as reader:
                command(reader=reader, query=query, **given)

        decorated = latest_store_options(server_options(run))
        if phase:
            explanation = "`calls` is pre and post; `event` is what happened to hookgate itself."
            choices = click.Choice(get_args(Phase), case_sensitive=False)
            add = click.option(
                "--phase", "filter_phase", type=choices, default=phase, show_default=True, help=explanation
            )
            decorated = add(decorated)
        for name, (flags, explanation) in reversed(FILTERS.items()):
            if name != without:
                decorated = click.option(*flags, f"filter_{name}", help=explanation)(decorated)
        return decorated

    return decorate


@click.group(commands=custody.COMMANDS)
def audit() -> None:
    """Query, export, verify and back up the audit log."""


@audit.command("query")
@option("--limit", type=click.IntRange(min=0), default=100, help="How many records at most; 0 for all.")
@option("--oldest-first", is_flag=True, help="Start at the beginning.")
@json_option
@reads("calls")
def list_records(reader: Reader, query: AuditQuery, limit: int, oldest_first: bool, as_json: bool) -> None:
    """List records, newest first."""
    found = reader.records(query.replace(order="oldest" if oldest_first else "newest"))
    shown = islice(found, limit or None)
    if as_json:
        for record in shown:
            print_json(record)
    else:
        print_records(shown)
    if next(found, None):
        click.echo("There are more. Raise --limit, or narrow the filters.", err=True)


@audit.command()
@click.argument("record_id")
@json_option
@latest_store_options
@server_options
def show(store: StoreSettings, access: ServerAccess, record_id: str, as_json: bool) -> None:
    """Show one record in full."""
    with open_reader(store, access) as reader:
        (print_json if as_json else print_fields)(reader.get(record_id))


@audit.command()
@click.argument("session")
@json_option
@reads(None, without="session")
def timeline(reader: Reader, query: AuditQuery, session: str, as_json: bool) -> None:
    """List a session's calls in order, each with its result."""

    def steps() -> Iterator[Step]:
        cursor: str | None = ""
        while cursor is not None:
            page = reader.timeline(query.replace(session=session, order="oldest", limit=MAX_LIMIT, cursor=cursor))
            yield from page.steps
            cursor = page.next_cursor

    if as_json:
        for step in steps():
            print_json(step)
    else:
        print_steps(steps())


@audit.command()
@option("--by", type=click.Choice(get_args(Grouping)), default="rule")
@option("--rank", type=click.Choice(get_args(Rank)), default="total", help="`stopped` ranks by ask and deny.")
@option("--limit", type=click.IntRange(1, MAX_LIMIT), default=20, help="How many values of a field at most.")
@json_option
@reads("pre")
def counts(reader: Reader, query: AuditQuery, by: Grouping, rank: Rank, limit: int, as_json: bool) -> None:
    """Count verdicts by a field or by time."""
    found = reader.counts(query.replace(limit=limit), by, rank)
    if as_json:
        print_json(found)
    else:
        print_counts(by, found)


@audit.command()
@json_option
@reads("calls")
def tail(reader: Reader, query: AuditQuery, as_json: bool) -> None:
    """Print records as they are written, until interrupted. With --since, start from then."""
    query = query.replace(limit=MAX_LIMIT)
    cursor = "0" if query.since else reader.newer(query).next_cursor
    click.echo("Waiting for records. Ctrl-C ends.", err=True)
    with suppress(KeyboardInterrupt):
        while True:
            page = reader.newer(query.replace(cursor=cursor))
            for record in page.records:
                (print_json if as_json else print_record_line)(record)
            cursor = page.next_cursor


@audit.command()
@json_option
@reads(None)
def report(reader: Reader, query: AuditQuery, as_json: bool) -> None:
    """Sum up what was done and refused, who agreed, what left, and every known gap."""
    (print_json if as_json else print_report)(reader.report(query))


@audit.command()
@option("--format", "form", type=click.Choice(get_args(Format), case_sensitive=False), default="jsonl")
@click.option("--out", metavar="FILE", default="-", help="Write to this file instead of standard output.")
@reads("all")
def export(reader: Reader, query: AuditQuery, form: Format, out: str) -> None:
    """Write every match, oldest first. JSON Lines with no filter can be verified anywhere."""
    chunks = reader.export(query, form)
    first = next(chunks, b"")  # an export that cannot start must not empty an earlier one
    if form == "jsonl" and query.is_unfiltered() and not custody.CHECKPOINT_ID.match(first):
        click.echo("This is one tenant's part. An export that can be verified needs a token for all tenants.", err=True)
    try:
        with click.open_file(out, "wb") as file:
            file.writelines(chain([first], chunks))
            file.flush()
    except BrokenPipeError:
        raise  # click ends quietly when a reader such as `head` has had enough
    except OSError as error:
        raise HookgateError(f"The export could not be written whole: {error}") from error

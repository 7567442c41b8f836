"""`hookgate policy`. Each command imports what it needs, to keep `--help` quick."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hookgate.cli.options import Lifetime, ServerAccess, json_option, language_option, option, server_options
from hookgate.cli.options.data_dir import latest_store_options
from hookgate.cli.options.policy import one_policy_options, source_option
from hookgate.cli.output import print_json, print_table
from hookgate.cli.policy.output import print_backtest, print_explanation, print_results
from hookgate.model.call import DEFAULT_CWD, DEFAULT_HOME, DEFAULT_TENANT, Caller
from hookgate.model.errors import HookgateError, PolicyError
from hookgate.model.record import Record
from hookgate.policy.settings import PolicySettings
from hookgate.storage import StoreSettings

if TYPE_CHECKING:
    from hookgate.policy.policy import Policy

RECORD_ID = re.compile(r"[0-9a-f]{16,}", re.IGNORECASE)
FILE = click.Path(dir_okay=False, path_type=Path)

tenant_option = option("--tenant", default=DEFAULT_TENANT, help="Use this tenant's layer of the policy.")


@click.group()
def policy() -> None:
    """Write, test, explain, backtest and build policies."""


@policy.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="policy")
@option("--example", default="starter", help="Start from this one of the shipped examples.")
def init(folder: Path, example: str) -> None:
    """Start a policy in FOLDER, with a YAML rule, a Rego rule and their tests."""
    from hookgate.workbench.scaffold import copy_example

    for path in copy_example(example, folder):
        click.echo(f"Wrote {path}")
    click.echo(f"Next: hookgate policy test --policy {folder}")


@policy.command()
@click.argument("folder", required=False)
@option("--junit", type=FILE, help="Also write the results here, as JUnit XML.")
@one_policy_options
def test(folder: str | None, junit: Path | None, policy_settings: PolicySettings) -> None:
    """Run the policy's Rego tests, examples and tables of calls. FOLDER is short for --policy FOLDER."""
    from msgspec.structs import replace

    from hookgate.policy.problems import Place
    from hookgate.workbench.junit import junit_xml
    from hookgate.workbench.testing import Result, run_policy_tests

    sources = (*policy_settings.policy, folder) if folder else policy_settings.policy
    if not sources:
        raise click.UsageError("Name the policy to test, with --policy.")
    try:
        results = list(run_policy_tests(_load(replace(policy_settings, policy=sources))))
    except PolicyError as error:
        results = [Result("load", "the policy loads", Place(sources[-1]), "fail", str(error))]
    print_results(results)
    if junit:
        _write(junit, junit_xml(results))
    sys.exit(any(result.outcome == "fail" for result in results))


@policy.command()
@click.argument("subject", metavar="COMMAND|CALL|RECORD_ID")
@language_option
@option("--cwd", default=DEFAULT_CWD, help="The folder that COMMAND runs in.")
@option("--home", default=DEFAULT_HOME, help="The home folder for COMMAND.")
@tenant_option
@json_option
@one_policy_options
@latest_store_options
@server_options
def explain(
    subject: str,
    language: str,
    cwd: str,
    home: str,
    tenant: str,
    as_json: bool,
    policy_settings: PolicySettings,
    store: StoreSettings,
    access: ServerAccess,
) -> None:
    """Show what a call does, the rules that fire on it, and where each is written.

    Give a command, any tool's call as {"tool": ..., "args": {...}}, a record's id, or - to read standard input.
    """
    from hookgate.gate.assess import placed
    from hookgate.workbench.explain import explain_call, explain_record
    from hookgate.workbench.typed_call import read_call

    loaded = _load(policy_settings)
    if RECORD_ID.fullmatch(subject.strip()):
        with _recorded(subject, store, access) as (record, session):
            explanation = explain_record(record, loaded, session)
    else:
        call = placed(read_call(sys.stdin.read() if subject == "-" else subject, language), cwd, home)
        explanation = explain_call(call, loaded, Caller(tenant))
    if as_json:
        print_json(explanation)
    else:
        print_explanation(explanation)


@policy.command()
@option("--since", help="Start here: a date, a time, or an age such as 30d.")
@option("--until", help="Stop here.")
@option("--tenant", help="Replay this tenant's calls alone.")
@option("--examples", type=click.IntRange(0), default=3, help="How many calls to show for each change.")
@option("--fail-on-change", is_flag=True, help="Exit 1 if any verdict would change.")
@json_option
@one_policy_options
@latest_store_options
@server_options
def backtest(
    since: str | None,
    until: str | None,
    tenant: str | None,
    examples: int,
    fail_on_change: bool,
    as_json: bool,
    policy_settings: PolicySettings,
    store: StoreSettings,
    access: ServerAccess,
) -> None:
    """Replay recorded calls under the policy, and show the verdicts that would change."""
    from rich.console import Console
    from rich.progress import track

    from hookgate.audit import AuditQuery
    from hookgate.cli.audit.access import open_reader
    from hookgate.workbench.backtest import Backtest

    # Without an end, the replay of a busy server's log would never catch up.
    period = {"since": since, "until": until or datetime.now(UTC)}
    query = AuditQuery.parse(period | {"tenant": tenant, "phase": "pre", "order": "oldest"})
    run, console = Backtest(_load(policy_settings), examples), Console(stderr=True)
    with open_reader(store, access) as reader:
        calls, total = reader.records(query), sum(count.total for count in reader.counts(query, "decision", "total"))
        for record in track(
            calls, "Replaying", total, console=console, transient=True, disable=not console.is_terminal
        ):
            run.add(record)
    report = run.report()
    if not report.replayed:
        raise HookgateError("There are no recorded calls to replay. Check the store, --since, --until and --tenant.")
    if as_json:
        print_json(report)
    else:
        print_backtest(report)
    sys.exit(fail_on_change and report.changed > 0)


@policy.command()
@click.argument("record_id")
@option("--owner", required=True, help="Who answers for the exception.")
@option("--reason", required=True, help="Why it is needed.")
@option("--lasts", type=Lifetime(), default="30d", help="How long until it expires.")
@one_policy_options
@latest_store_options
@server_options
def exception(
    record_id: str,
    owner: str,
    reason: str,
    lasts: timedelta,
    policy_settings: PolicySettings,
    store: StoreSettings,
    access: ServerAccess,
) -> None:
    """Print an exception that lets one denied call run, and no other, as YAML to review and commit."""
    from hookgate.workbench.exception_draft import draft_exceptions

    loaded = _load(policy_settings)
    with _recorded(record_id, store, access) as (record, session):
        click.echo(draft_exceptions(record, loaded, session, owner=owner, reason=reason, lifetime=lasts), nl=False)


@policy.command()
@option("--out", type=FILE, required=True, help="The bundle to write, such as bundle.tar.gz.")
@option("--signing-key", type=FILE, help="Sign it with this PEM private key, RSA or ECDSA.")
@option("--opa-only", is_flag=True, help="Allow every OPA builtin, such as http.send. The bundle then needs --opa-url.")
@source_option
def build(out: Path, signing_key: Path | None, opa_only: bool, policy_settings: PolicySettings) -> None:
    """Write the policy and the built-in pack as one bundle, which both hookgate and an OPA server load."""
    from hookgate.workbench.build import build_bundle

    revision, content = build_bundle(policy_settings, signing_key, opa_only)
    _write(out, content)
    click.echo(f"Wrote {out}: revision {revision}, {'signed' if signing_key else 'not signed'}.")


@policy.command()
@tenant_option
@json_option
@one_policy_options
def rules(tenant: str, as_json: bool, policy_settings: PolicySettings) -> None:
    """List every rule, with its setting and where it is written."""
    listed = _load(policy_settings).rules_for(tenant)
    if as_json:
        print_json(listed)
        return
    rows = [(one.id, one.decision, one.mode + (", locked" if one.locked else ""), one.place) for one in listed]
    print_table(("id", "decision", "setting", "written at"), rows)


@policy.command()
def schema() -> None:
    """Print the JSON Schema of the input that Rego rules read."""
    import json

    from hookgate.workbench.input_fields import input_schema

    click.echo(json.dumps(input_schema(), indent=2))


def _load(settings: PolicySettings) -> "Policy":
    from hookgate.analysis import analyse
    from hookgate.policy.load import load_policy

    return load_policy(settings, analyse)


@contextmanager
def _recorded(record_id: str, store: StoreSettings, access: ServerAccess) -> Iterator[tuple[Record, Iterable[Record]]]:
    """A record, and the calls of its session."""
    from hookgate.audit import AuditQuery
    from hookgate.cli.audit.access import open_reader

    with open_reader(store, access) as reader:
        record = reader.get(record_id.strip())
        query = AuditQuery(tenant=record.tenant, session=record.session, phase="pre", order="oldest")
        yield record, reader.records(query) if record.session else ()


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all: a server may be watching the file."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise HookgateError(f"{path} cannot be written: {error.strerror}.") from error

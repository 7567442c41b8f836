"""Options that several commands share. Every option is also the variable `HOOKGATE_<OPTION>`."""

import functools
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeAlias

import click
from msgspec import Struct

from hookgate.model.errors import HookgateError
from hookgate.model.times import parse_duration, parse_lifetime
from hookgate.storage import DEFAULT_DATA_DIR, StoreSettings

Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]


class Duration(click.ParamType[timedelta]):
    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> timedelta:
        try:
            return value if isinstance(value, timedelta) else parse_duration(value)
        except HookgateError as error:
            self.fail(str(error), param, ctx)


class Lifetime(click.ParamType[timedelta | None]):
    """A length of time, or the day or moment at which it ends."""

    name = "time"

    def __init__(self, *, may_be_endless: bool = False) -> None:
        self._may_be_endless = may_be_endless

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> timedelta | None:
        try:
            lifetime = value if isinstance(value, timedelta) else parse_lifetime(value)
        except HookgateError as error:
            self.fail(str(error), param, ctx)
        if lifetime is None and not self._may_be_endless:
            self.fail("This must expire. Give a length of time or a date.", param, ctx)
        return lifetime


DURATION = Duration()


def option(flag: str, *names: str, **settings: Any) -> Decorator:
    variable = "HOOKGATE_" + flag.split("/")[0].lstrip("-").replace("-", "_").upper()
    settings.setdefault("show_default", settings.get("default") != "")
    return click.option(flag, *names, envvar=variable, show_envvar=True, **settings)


def option_group(parameter: str, struct: type[Struct], *options: Decorator) -> Decorator:
    """Add `options` to a command, and hand it those named like fields of `struct` as one such value."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def run(*args: Any, **given: Any) -> Any:
            fields = {name: given.pop(name) for name in struct.__struct_fields__ if name in given}
            return command(*args, **given, **{parameter: struct(**fields)})

        decorated: Callable[..., Any] = run
        for add_option in reversed(options):
            decorated = add_option(decorated)
        return decorated

    return decorate


def store_options_with(default: Path | Callable[[], Path] = DEFAULT_DATA_DIR, shown: str | bool = True) -> Decorator:
    """The options that name a store. `shown` is what the help gives as the default data folder."""
    return option_group(
        "store",
        StoreSettings,
        option(
            "--data-dir",
            type=click.Path(file_okay=False, path_type=Path),
            default=default,
            show_default=shown,
            help="The folder for records, state and keys.",
        ),
        option("--redis-url", help="Keep the journal and the state in this Redis, for replicas."),
        option("--database-url", help="Keep the audit index in this PostgreSQL, for replicas."),
        option(
            "--key-file",
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            help="The signing and fingerprint keys. Made once in the store if not given.",
        ),
    )


store_options = store_options_with()


class ServerAccess(Struct, frozen=True):
    server: str | None = None
    token: str | None = None


server_options = option_group(
    "access",
    ServerAccess,
    option("--server", metavar="URL", help="Ask this running server, instead of opening the store."),
    option("--token", help="The token for --server. Prefer the variable: a command line is visible to other users."),
)

json_option = option("--json", "as_json", is_flag=True, help="Print JSON.")
language_option = option(
    "--language",
    type=click.Choice(("bash", "python"), case_sensitive=False),
    default="bash",
    help="COMMAND's language.",
)

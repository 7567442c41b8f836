"""`hookgate init`: write a host's hook files."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

import click
from platformdirs import user_data_path

from hookgate.cli.options import option
from hookgate.cli.options.data_dir import DEVICE_FOLDER_PREFIX
from hookgate.hosts import HOSTS
from hookgate.hosts.environment import ENVIRONMENT_FILE, MOUNT, environment_file
from hookgate.hosts.json_file import replace_file
from hookgate.hosts.urls import base_url, url_problems
from hookgate.install.command import require_local_program
from hookgate.install.connections import connections_of, save_connection
from hookgate.install.handlers import DEFAULT_TIMEOUT, MIN_TIMEOUT, Wiring
from hookgate.install.hook_files import by_name, hook_files
from hookgate.install.originals import keep_original
from hookgate.install.places import Place, managed_place, place_for
from hookgate.install.removal import remove_hooks
from hookgate.install.sandbox import remounted
from hookgate.model.errors import HookgateError
from hookgate.model.text import visible
from hookgate.shim.surroundings import label

FOLDER = click.Path(file_okay=False, path_type=Path)
# An administrator's hooks serve every account, and each keeps its own records.
EACH_USERS_DATA = "~/.local/share/hookgate"


@click.command()
@click.argument("name", metavar="HOST", type=click.Choice(list(HOSTS), case_sensitive=False))
@option("--url", help="The server's base address. Without it, a terminal agent's hooks judge calls on this machine.")
@option("--out", type=FOLDER, help="One project's folder.  [default: your home, for all projects; for gemini, here]")
@click.option("--device", is_flag=True, help="Judge calls on this machine, under the policy of the server at --url.")
@click.option("--managed", is_flag=True, help="Write the administrator's files into --out, for a fleet tool to place.")
@click.option("--remove", is_flag=True, help="Take out what init put in.")
@option(
    "--handler",
    type=click.Choice(["shim", "http"]),
    default="shim",
    help="With http, Gemini runs a call when it cannot reach the server.",
)
@option("--timeout", type=click.IntRange(min=MIN_TIMEOUT), default=DEFAULT_TIMEOUT, help="Seconds for a verdict.")
@option("--allow-host", "allow_hosts", multiple=True, help="Gemini: close the network to all but the hosts given.")
@option("--credential", help="Gemini: the id of a stored credential that holds the hook token.")
@option("--repository", metavar="URL", help="Gemini: mount .agents/ from this repository, and not inline.")
@option("--policy", multiple=True, help="With no server: a policy to add to the built-in one.")
@option("--data-dir", type=FOLDER, help="With no server: the folder for records.  [default: in your user data folder]")
def init(
    name: str,
    url: str | None,
    out: Path | None,
    device: bool,
    managed: bool,
    remove: bool,
    handler: str,
    timeout: int,
    allow_hosts: tuple[str, ...],
    credential: str | None,
    repository: str | None,
    policy: tuple[str, ...],
    data_dir: Path | None,
) -> None:
    """Write a host's hook files, keeping whatever else is in them."""
    host = HOSTS[name]
    if managed and out is None:
        raise click.UsageError("--managed needs --out, the folder for the files.")
    place = managed_place(host, out) if managed else place_for(host, out)
    if remove:
        _remove(place)
        return
    if not host.in_sandbox:
        _refuse_typed("is for gemini alone.", "allow_hosts", "credential", "repository")
    if device:
        _init_device(place, url, timeout, data_dir)
        return
    if url:
        _refuse_typed("is the server's own setting when there is a --url.", "policy", "data_dir")
    url = base_url(url) if url else None
    data = _data_folder(place, data_dir)
    local_options = () if url else ("--data-dir", data, *_policy_options(policy))

    wiring = Wiring(url=url, handler=handler, timeout=timeout, local_options=local_options)
    files = hook_files(wiring, place)
    files |= remounted(place, files)
    saved: list[str] = []
    if not url:
        require_local_program()
    if url and host.in_sandbox:
        files[place.folder / ENVIRONMENT_FILE] = environment_file(
            place.folder,
            url,
            by_name(files, place),
            allow_hosts=allow_hosts,
            credential=credential,
            repository=repository,
        )
    elif url and wiring.uses_shim and (saved := save_connection(place, url)):
        click.echo(f"Saved this shell's {', '.join(saved)} in {connections_of(place)}")
    _write(files, place, url)
    if repository:
        click.echo(f"- Push the contents of {place.folder / MOUNT} to the root of that repository.")
    if url and not host.in_sandbox and "token" not in saved:
        click.echo("- Set HOOKGATE_TOKEN to a hook token, in the shell that starts the agent.")
    for step in _steps(place):
        click.echo(f"- {step}")
    if not url and managed:
        click.echo(f"- Install hookgate on each machine where it is here, for all to read: {sys.prefix}")
    elif not url:
        click.echo(f"- Read the record: hookgate audit query --data-dir {shlex.quote(data)}")


def _init_device(place: Place, url: str | None, timeout: int, data_dir: Path | None) -> None:
    from hookgate.device.enrolment import check_in, enrolment_with, require_device_token

    if not url or place.host.in_sandbox:
        raise click.UsageError("--device needs --url, and a host that runs on this machine.")
    _refuse_typed("does not go with --device.", "policy", "handler")
    url, is_own = base_url(url), place.scope != "managed"
    enrolment = enrolment_with(url)
    # A folder for each server, so that none is handed records that were not made for it.
    data = _data_folder(place, data_dir) + ("" if _is_typed("data_dir") else f"/{DEVICE_FOLDER_PREFIX}{label(url)}")
    wiring = Wiring(timeout=timeout, local_options=("--data-dir", data, "--device", str(enrolment)))
    files = hook_files(wiring, place)
    files |= remounted(place, files)
    require_local_program()
    if is_own:
        token = require_device_token(url)
        save_connection(place, url)
        check_in(enrolment, Path(data))  # first, as hooks with no policy would deny every call
        click.echo(visible(f"Enrolled for {token.initiator or token.name} in the tenant {token.tenant}."))
    click.echo(f"Pinned the server's key {enrolment.key}")
    _write(files, place, url)
    if is_own:
        check_in(enrolment, Path(data), place.folder)  # to report the new hooks
        click.echo(f"- Read this machine's own record: hookgate audit query --data-dir {shlex.quote(data)}")
    else:
        click.echo(f"- Install hookgate on each machine where it is here, for all to read: {sys.prefix}")
        click.echo(f"- Each person runs once: hookgate login {url}")
    for step in _steps(place):
        click.echo(f"- {step}")


def _data_folder(place: Place, given: Path | None) -> str:
    if place.scope == "managed" and not given:
        return EACH_USERS_DATA
    return (given or user_data_path("hookgate")).resolve().as_posix()


def _write(files: dict[Path, str], place: Place, url: str | None) -> None:
    keep_original(place, files[place.settings])
    for path, text in files.items():
        replace_file(path, text)
        click.echo(f"Wrote {path}")
    for problem in url_problems(url, from_sandbox=place.host.in_sandbox) if url else []:
        click.echo(f"Warning: {problem}", err=True)
    click.echo("\nNext:")


def _steps(place: Place) -> Iterator[str]:
    host = place.host
    if place.scope == "managed":
        folders = " or ".join(host.managed_folders.values())
        yield f"Copy what is in {place.folder} to {folders} on each machine, owned by root and readable by all."
    else:
        yield host.next_step
    if place.scope == "project" and not host.in_sandbox:
        yield "Start the agent in that very folder, as it may load no hooks in a subfolder. Or leave out --out."
    folder = f" {shlex.quote(str(place.folder))}" if place.scope == "project" else ""
    yield f"Check the set-up: hookgate doctor{folder}"


def _remove(place: Place) -> None:
    done = list(remove_hooks(place, _sign_off))
    if not done:
        raise HookgateError(f"{place.settings} has no hookgate hooks. For one project's, name its folder with --out.")
    click.echo("\n".join(done))


def _sign_off(server: str, data_dir: Path) -> None:
    from hookgate.device.enrolment import sign_off
    from hookgate.device.uplink import Enrolment

    sign_off(Enrolment.parse(server, Path.home()), data_dir)


def _refuse_typed(why: str, *names: str) -> None:
    """Only on the command line: a variable may well be set for another command."""
    for parameter in click.get_current_context().command.params:
        if parameter.name in names and _is_typed(parameter.name):
            raise click.UsageError(f"{parameter.opts[0]} {why}")


def _is_typed(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE


def _policy_options(policies: tuple[str, ...]) -> list[str]:
    """The policies by absolute path, once they are known to load: a broken one would deny every call."""
    if not policies:
        return []
    from hookgate.analysis import analyse
    from hookgate.policy.load import load_policy
    from hookgate.policy.settings import PolicySettings
    from hookgate.programs import opa_if_present

    load_policy(PolicySettings(policy=policies), analyse)
    places = [Path(policy).resolve().as_posix() if Path(policy).exists() else policy for policy in policies]
    # The hook has no PATH of the user's to find it on.
    opa = opa_if_present()
    opa_folder = ["--opa-folder", opa.absolute().parent.as_posix()] if opa else []
    return [*(word for place in places for word in ("--policy", place)), *opa_folder]

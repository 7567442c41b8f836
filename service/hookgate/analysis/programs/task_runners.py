"""make and the JavaScript package managers: the tasks and packages that they run."""

import re
from posixpath import basename

from hookgate.analysis.programs.invocation import Invocation
from hookgate.analysis.programs.roles import apply_roles, apply_values
from hookgate.analysis.tasks import DEFAULT_TASK, MAKEFILES, tasks_in
from hookgate.model.patterns import lazy_regex

_ON_INSTALL = ("install", "prepare")
# The tasks that agents run all day, and the package managers' own commands. Looking these up is not worth a round trip.
_ROUTINE_TASK = lazy_regex(
    r"(?:pre|post)?(?:$|all|install|prepare|test|build|lint|type|tsc|check|format|fmt|dev|start|add|remove|exec|dlx"
    r"|view|info|ls|list|why|audit|outdated|update|uninstall|pack|config|init)"
)


def _run_tasks(call: Invocation, file: str, names: list[str]) -> str:
    """Run the tasks whose bodies are known. The others are a project's ordinary scripts, and add nothing."""
    scope, collector = call.scope, call.scope.collector
    path = scope.resolve(file)
    is_routine = all(_ROUTINE_TASK.match(name) for name in names)
    found = None if file == "-" or (is_routine and path not in collector.scripts) else scope.body_of(path)
    # A task that the session wrote is judged as it stands now.
    found = scope.body_of(path) if any(f"{path}#{name}" in collector.remembered for name in names) else found
    bodies = [scope.stdin] if file == "-" else [*collector.contents.get(path, ()), found or ""]
    collector.spend(len(bodies) * len(names))
    known = [collector.once(len(body), tasks_in, basename(path), body) for body in bodies if body]
    output = ""
    for name in names:
        task = f"{path}#{name}"
        if codes := [tasks[name] for tasks in known if name in tasks]:
            collector.tasks[task] = codes
        if codes or task in collector.remembered:
            output += call.inner().run_script(task, "shell")
    return output


def _make(call: Invocation) -> str:
    apply_values(call, call.valued)
    targets = [operand for operand in call.operands if "=" not in operand] or [DEFAULT_TASK]
    # The targets that a target needs are looked up in the same files.
    named = call.values("--file") or call.scope.env.get("MAKEFILE_LIST", "").split()
    call.scope.env = {**call.scope.env, "MAKEFILE_LIST": " ".join(named)}
    files = [] if "inert" in call.traits else named or list(MAKEFILES)
    return "".join(_run_tasks(call, file, targets) for file in files) + call.output()


def _package_runner(call: Invocation) -> str:
    arguments = call.arguments
    if call.spec.final == 0 and arguments and arguments[0][:1] not in "./" and "://" not in arguments[0]:
        # `npx rimraf@5 x` runs `rimraf x`.
        call.operands = [
            *call.operands[: call.subcommands],
            re.split("[@=]", basename(arguments[0]))[0],
            *arguments[1:],
        ]
    elif call.name in ("npm", "pnpm", "yarn"):
        action, *rest = call.operands or ["install"]
        tasks = (
            rest[:1]
            if action in ("run", "run-script")
            else _ON_INSTALL
            if action in ("install", "i", "ci")
            else [action]
        )
        names = [prefix + task for task in tasks for prefix in ("pre", "", "post")]
        return _run_tasks(call, f"{call.value('--prefix') or '.'}/package.json", names) + apply_roles(call)
    return apply_roles(call)


HANDLERS = {"make gmake": _make, "npx pnpx bunx uvx npm pnpm yarn pipx": _package_runner}

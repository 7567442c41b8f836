"""Functions in the launcher's own process. Google fires no hook for them, so each runs under the guard."""

import asyncio
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

from msgspec import Struct

from hookgate.managed.steps import steps_of
from hookgate.model.errors import HookgateError

Json = dict[str, Any]

# The check afterwards tells a function's calls from the sandbox's by name.
SANDBOX_TOOLS = frozenset(
    {"code_execution", "execute_code", "write_file", "read_file", "list_files", "stat_file", "view_file", "list_dir"}
    | {"write_to_file", "replace_file_content", "delete_file", "find_by_name", "grep_search"}
)


def declarations(functions: Sequence[Callable[..., Any]]) -> list[Json]:
    return [_declaration(function) for function in functions]


def _declaration(function: Callable[..., Any]) -> Json:
    from google.genai.types import FunctionDeclaration

    name = getattr(function, "__name__", "")
    if not name.isidentifier() or name in SANDBOX_TOOLS or name.startswith("mcp__"):
        raise HookgateError(f"A function needs a name that none of the agent's other tools has, and not {name!r}.")
    try:
        declared = FunctionDeclaration.from_callable_with_api_option(callable=function, use_json_schema=True)
    except Exception as error:
        raise HookgateError(f"The function {name} cannot be described to the model: {error}") from error
    parameters = declared.parameters_json_schema or {"type": "object", "properties": {}}
    return {"type": "function", "name": name, "description": declared.description or "", "parameters": parameters}


class Conversation(Struct, frozen=True):
    """What it takes to answer a run's function calls. Only the process that started the run has it."""

    functions: Sequence[Callable[..., Any]]
    server: str
    secret: str
    request: Json
    done: set[str] = set()

    def results(self, interaction: Json, session: str) -> list[Json]:
        """Run each call that waits, with the run's token and in its session."""
        from pydantic import ConfigDict, validate_call

        from hookgate.guard import Guard

        steps = steps_of(interaction)
        answered = {step.call_id for step in steps if step.kind == "result"}
        waiting = [step for step in steps if step.kind == "call" and step.call_id not in answered | self.done]
        with Guard.remote(self.server, self.secret, session=session) as guard:
            for function in self.functions:
                # The arguments come as JSON, and were declared by their annotations.
                guard(validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function))
            self.done.update(step.call_id for step in waiting)
            calls = [SimpleNamespace(id=step.call_id, name=step.tool, arguments=step.args) for step in waiting]
            return [asyncio.run(guard.respond_async(call)) for call in calls]

    def follow_up(self, results: list[Json], interaction: str, sandbox: str, tokens_used: int) -> Json:
        """Google keeps neither the tools nor the cap from one turn to the next."""
        config = dict(self.request["agent_config"])
        if "max_total_tokens" in config:
            config["max_total_tokens"] = max(1, config["max_total_tokens"] - tokens_used)
        environment = {"type": "remote", "environment_id": sandbox, "network": self.request["environment"]["network"]}
        turn = {"input": results, "previous_interaction_id": interaction}
        return self.request | turn | {"agent_config": config, "environment": environment}

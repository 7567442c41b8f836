"""The OpenAI Agents SDK: `guard_agent(agent, guard)`."""

import asyncio
import copy
import inspect
import json
import shlex
from collections.abc import Callable
from typing import Any, TypeVar

from agents import (
    Agent,
    ApplyPatchResult,
    ApplyPatchTool,
    FunctionTool,
    ShellCallOutcome,
    ShellCommandOutput,
    ShellResult,
    ShellTool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolOutputGuardrail,
    default_tool_error_function,
    get_current_trace,
)

from hookgate.guard import Denied, Guard
from hookgate.model.call import Call
from hookgate.model.errors import HookgateError
from hookgate.workspace.settings_lookup import without_login

__all__ = ["guard_agent"]

A = TypeVar("A")
SessionOf = Callable[[Any], str | None]

_NAME = "hookgate"


def _group_id(context: Any) -> str | None:
    """The SDK's name for a conversation, from `RunConfig` or `trace`. A shell or patch tool sees only the trace's."""
    holders = (getattr(context, "run_config", None), get_current_trace())
    return next(filter(None, (getattr(holder, "group_id", None) for holder in holders)), None)


def guard_agent(agent: A, guard: Guard, *, session: SessionOf = _group_id, unsafe_ungated: bool = False) -> A:
    """Gate the tools that an agent has now, its MCP servers' too, and those of each agent that it hands off to or uses.

    `session` is given a call's run context. A tool that cannot be gated is an error, unless `unsafe_ungated`.
    """
    _Gating(guard, session, unsafe_ungated).agent(agent)
    return agent


class _Gating:
    def __init__(self, guard: Guard, session: SessionOf, unsafe_ungated: bool) -> None:
        self._guard, self._session, self._unsafe_ungated = guard, session, unsafe_ungated

    def agent(self, agent: Any) -> None:
        if getattr(agent, "_hookgate", None) is self:  # handoffs go in circles
            return
        if type(agent).get_all_tools is not Agent.get_all_tools:
            self._cannot_gate(type(agent).__name__)
        agent.tools, agent._hookgate = [self._tool(tool) for tool in agent.tools], self
        for server in agent.mcp_servers:
            # A server that was given no name is named after its address.
            self._add_guardrails(server, f"mcp__{without_login(server.name.partition('?')[0])}__")
        agent.handoffs = [self._handoff(handoff) for handoff in agent.handoffs]

    def _tool(self, shared: Any) -> Any:
        tool = copy.copy(shared)
        if isinstance(tool, FunctionTool):
            self._add_guardrails(tool)
            if inner := getattr(tool, "_agent_instance", None):  # `as_tool` has no public way back to its agent
                self.agent(inner)
        elif isinstance(tool, ShellTool) and tool.executor:
            tool.executor = self._shell(tool.executor)
        elif isinstance(tool, ApplyPatchTool):
            tool.editor = _Editor(self, tool.editor)
        else:
            self._cannot_gate(type(tool).__name__)
        return tool

    def _handoff(self, handoff: Any) -> Any:
        if isinstance(handoff, Agent):
            self.agent(handoff)
            return handoff

        async def invoke(context: Any, arguments: str) -> Any:
            self.agent(target := await handoff.on_invoke_handoff(context, arguments))
            return target

        gated = copy.copy(handoff)
        gated.on_invoke_handoff = invoke
        return gated

    def _cannot_gate(self, kind: str) -> None:
        if not self._unsafe_ungated:
            raise HookgateError(f"hookgate cannot judge the calls of a {kind}. Leave it out, or pass unsafe_ungated.")

    def _add_guardrails(self, holder: Any, prefix: str = "") -> None:
        running: dict[str, Call] = {}

        async def before(data: Any) -> Any:
            context = data.context
            name = prefix + await _name_on_server(data.agent, context) if prefix else context.tool_name
            try:
                call = await self._admit(name, _arguments(context.tool_arguments), context)
            except Denied as denial:
                return ToolGuardrailFunctionOutput.reject_content(str(denial))
            running[f"{call.session} {context.tool_call_id}"] = call
            return ToolGuardrailFunctionOutput.allow()

        async def after(data: Any) -> Any:
            session = self._session(data.context) or self._guard.session
            if call := running.pop(f"{session} {data.context.tool_call_id}", None):
                # The SDK has turned any exception into this text.
                error = HookgateError("The tool reported an error.")
                failed = str(data.output) == default_tool_error_function(data.context, error)
                await asyncio.to_thread(self._guard.record_outcome, call, error if failed else None)
            return ToolGuardrailFunctionOutput.allow()

        # Ours are nearest to the call, so that no other guardrail stops it once it is recorded as allowed.
        holder.tool_input_guardrails = [*_others(holder.tool_input_guardrails), ToolInputGuardrail(before, _NAME)]
        holder.tool_output_guardrails = [ToolOutputGuardrail(after, _NAME), *_others(holder.tool_output_guardrails)]

    def _shell(self, execute: Callable[[Any], Any]) -> Callable[[Any], Any]:
        async def gated(request: Any) -> Any:
            commands = request.data.action.commands
            # Each starts in a shell of its own, so a `cd` or an open quote in one has no bearing on the next.
            lines = [shlex.join(["bash", "-c", command]) for command in commands] if commands[1:] else commands
            args = {"command": "\n".join(lines)}
            try:
                return await self.run("Bash", args, request.ctx_wrapper, lambda: execute(request))
            except Denied as denial:
                return ShellResult([ShellCommandOutput(stderr=str(denial), outcome=ShellCallOutcome("exit", 1))])

        return gated

    async def run(self, tool: str, args: dict[str, Any], context: Any, work: Callable[[], Any]) -> Any:
        async with self._guard.recording_async(await self._admit(tool, args, context)):
            return await result if inspect.isawaitable(result := work()) else result

    async def _admit(self, tool: str, args: dict[str, Any], context: Any) -> Call:
        return await asyncio.to_thread(self._guard.admit, tool, args, self._session(context))


class _Editor:
    """The gate is shown each operation as a patch of Codex's, whose format it shares."""

    def __init__(self, gating: _Gating, editor: Any) -> None:
        self._gating, self._editor = gating, editor

    async def create_file(self, operation: Any) -> Any:
        return await self._apply("Add", self._editor.create_file, operation)

    async def update_file(self, operation: Any) -> Any:
        return await self._apply("Update", self._editor.update_file, operation)

    async def delete_file(self, operation: Any) -> Any:
        return await self._apply("Delete", self._editor.delete_file, operation)

    async def _apply(self, verb: str, edit: Callable[[Any], Any], operation: Any) -> Any:
        if not f"{operation.path}{operation.move_to or ''}".isprintable():
            return ApplyPatchResult("failed", "hookgate cannot judge a path with a line break or control character.")
        move = [f"*** Move to: {operation.move_to}"] if operation.move_to else []
        lines = ["*** Begin Patch", f"*** {verb} File: {operation.path}", *move, operation.diff or "", "*** End Patch"]
        args = {"patch": "\n".join(line.rstrip("\n") for line in lines if line)}
        try:
            return await self._gating.run("apply_patch", args, operation.ctx_wrapper, lambda: edit(operation))
        except Denied as denial:
            return ApplyPatchResult("failed", str(denial))


async def _name_on_server(agent: Any, context: Any) -> str:
    """The SDK may show the model an MCP tool under a longer or a hashed name, which no rule would match."""
    if not agent.mcp_config.get("include_server_in_tool_names"):
        return str(context.tool_name)
    names = {tool.name: tool._mcp_tool_binding[1] for tool in await agent.get_mcp_tools(context)}
    return str(names[context.tool_name])


def _others(guardrails: list[Any] | None) -> list[Any]:
    return [guardrail for guardrail in guardrails or [] if guardrail.name != _NAME]


def _arguments(text: str) -> dict[str, Any]:
    try:
        given = json.loads(text or "{}")
    except ValueError:
        given = text
    return given if isinstance(given, dict) else {"input": given}

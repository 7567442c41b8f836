"""Google's Agent Development Kit: `App(..., plugins=[GuardPlugin(guard)])`."""

import asyncio
from typing import Any
from weakref import WeakKeyDictionary

from google.adk.code_executors import BaseCodeExecutor, BuiltInCodeExecutor
from google.adk.code_executors.code_execution_utils import CodeExecutionResult
from google.adk.plugins import BasePlugin

from hookgate.guard import Denied, Guard
from hookgate.model.call import Call
from hookgate.model.errors import HookgateError

__all__ = ["GuardPlugin"]

# An agent that is used as a tool gets a session of its own, and a copy of this state.
_SESSION = "temp:hookgate_session"
_NAME = "hookgate"
# The calls of these come back to the app. Google runs any other kind of tool itself.
_RUN_HERE = {"function_declarations", "computer_use"}


class GuardPlugin(BasePlugin):  # type: ignore[misc]
    """Asks the gate before each tool call and code block of every agent of the app. ADK's session is the gate's.

    A tool that Google runs itself, or an agent tool that takes no plugins, is an error unless `unsafe_ungated`.
    """

    def __init__(self, guard: Guard, *, unsafe_ungated: bool = False) -> None:
        super().__init__(_NAME)
        self._guard, self._unsafe_ungated = guard, unsafe_ungated
        # A workflow's call that pauses for a person gets no further callback.
        self._running: WeakKeyDictionary[Any, Call] = WeakKeyDictionary()

    async def before_agent_callback(self, *, agent: Any, **_: Any) -> None:
        executor = getattr(agent, "code_executor", None)
        if executor and not isinstance(executor, _Executor | BuiltInCodeExecutor):
            settings = {name: getattr(executor, name) for name in BaseCodeExecutor.model_fields}
            agent.code_executor = _Executor(inner=executor, **settings)

    async def before_model_callback(self, *, llm_request: Any, **_: Any) -> None:
        kinds = {kind for tool in llm_request.config.tools or [] for kind, given in tool if given is not None}
        if (hosted := sorted(kinds - _RUN_HERE)) and not self._unsafe_ungated:
            raise HookgateError(
                f"hookgate cannot judge Gemini's own {hosted[0]}. Leave it out, or pass unsafe_ungated."
            )

    def execute(self, executor: Any, context: Any, block: Any) -> Any:
        session = context.session.state.get(_SESSION, context.session.id)
        try:
            call = self._guard.admit("code_execution", {"language": "python", "code": block.code}, session)
        except Denied as denial:
            return CodeExecutionResult(stderr=str(denial), exit_code=1)
        with self._guard.recording(call):
            return executor.execute_code(context, block)

    async def before_tool_callback(
        self, *, tool: Any, tool_args: dict[str, Any], tool_context: Any
    ) -> dict[str, str] | None:
        if not getattr(tool, "include_plugins", True) and not self._unsafe_ungated:
            raise HookgateError(
                f"hookgate cannot judge the calls of {tool.name}. Give it include_plugins, or pass unsafe_ungated."
            )
        session = tool_context.state.setdefault(_SESSION, tool_context.session.id)
        try:
            self._running[tool_context] = await asyncio.to_thread(self._guard.admit, tool.name, tool_args, session)
        except Denied as denial:
            return {"error": str(denial)}
        return None

    async def after_tool_callback(self, *, tool_context: Any, **_: Any) -> None:
        await self.on_tool_error_callback(tool_context=tool_context, error=None)

    async def on_tool_error_callback(self, *, tool_context: Any, error: BaseException | None, **_: Any) -> None:
        if call := self._running.pop(tool_context, None):
            await asyncio.to_thread(self._guard.record_outcome, call, error)


class _Executor(BaseCodeExecutor):  # type: ignore[misc]
    """No callback sees a code block, so this stands in for the agent's executor. Other apps may share the agent."""

    inner: Any

    def execute_code(self, invocation_context: Any, code_execution_input: Any) -> Any:
        if plugin := invocation_context.plugin_manager.get_plugin(_NAME):
            return plugin.execute(self.inner, invocation_context, code_execution_input)
        return self.inner.execute_code(invocation_context, code_execution_input)

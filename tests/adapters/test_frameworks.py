"""Each adapter under its real framework, with a scripted model. The tools only note that they were called."""

import pytest

from hookgate.model.errors import HookgateError
from tests.support.hooks import generating_model
from tests.support.mcp_servers import real_server

REASON = "Denied by hookgate rule test-deny: Never."
TEXTS = ("fine", "forbidden")
NOTED = [("note", "allow"), ("note", "ran"), ("note", "deny")]


@pytest.fixture
def note():
    def note(text: str) -> str:
        """Take a note."""
        if text == "fail":
            raise ValueError("No paper.")
        note.taken.append(text)
        return "Noted."

    note.taken = []
    return note


async def test_adk(guard, timeline, note, monkeypatch):
    from google.adk import Agent
    from google.adk.apps import App
    from google.adk.models import Gemini
    from google.adk.runners import InMemoryRunner
    from google.adk.tools import AgentTool

    from hookgate.adapters.adk import GuardPlugin

    monkeypatch.setenv("GEMINI_API_KEY", "not-a-real-key")
    outer_calls = [("clerk", {"request": "Go."}), ("note", {"text": "fail"})]
    with (
        generating_model([("note", {"text": text}) for text in TEXTS]) as inner,
        generating_model(outer_calls) as outer,
    ):
        clerk = Agent(name="clerk", model=Gemini(model="gemini-3.8-flash", base_url=inner.url), tools=[note])
        tools = [AgentTool(clerk), note]
        lead = Agent(name="lead", model=Gemini(model="gemini-3.8-flash", base_url=outer.url), tools=tools)
        runner = InMemoryRunner(app=App(name="desk", root_agent=lead, plugins=[GuardPlugin(guard)]))
        with pytest.raises(ValueError, match="No paper"):
            await runner.run_debug("Go.", session_id="adk", quiet=True)

    assert note.taken == ["fine"] and REASON in inner.results[1]["error"]
    assert timeline("adk") == [("clerk", "allow"), *NOTED, ("clerk", "ran"), ("note", "allow"), ("note", "failed")]


async def test_adk_code_executors_and_built_in_tools(guard, timeline, note):
    from google.adk import Agent
    from google.adk.apps import App
    from google.adk.code_executors import BaseCodeExecutor, BuiltInCodeExecutor
    from google.adk.code_executors.code_execution_utils import CodeExecutionResult
    from google.adk.models import BaseLlm, LlmResponse
    from google.adk.runners import InMemoryRunner
    from google.adk.tools import google_search
    from google.genai.types import ModelContent

    from hookgate.adapters.adk import GuardPlugin

    answers, told = [f"```python\nprint('{text}')\n```" for text in TEXTS], []

    class Model(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            told.append(str(llm_request.contents[-1].model_dump()))
            yield LlmResponse(content=ModelContent(answers.pop(0) if answers else "done"))

    class Executor(BaseCodeExecutor):
        def execute_code(self, context, block):
            return CodeExecutionResult(stdout=note(block.code))

    async def run(plugin, **options):
        agent = Agent(name="analyst", model=Model(model="gemini-3.8-flash"), **options)
        runner = InMemoryRunner(app=App(name="desk", root_agent=agent, plugins=[plugin]))
        await runner.run_debug("Go.", session_id="code", quiet=True)

    await run(GuardPlugin(guard), code_executor=Executor())

    assert note.taken == ["print('fine')"] and "Noted." in told[1] and REASON in told[2]
    assert timeline("code") == [("code_execution", outcome) for _, outcome in NOTED]
    for hosted in ({"tools": [google_search]}, {"code_executor": BuiltInCodeExecutor()}):
        with pytest.raises(RuntimeError, match="cannot judge Gemini's own"):
            await run(GuardPlugin(guard), **hosted)
        await run(GuardPlugin(guard, unsafe_ungated=True), **hosted)


async def test_adk_refuses_an_inner_agent_that_would_run_without_the_plugin(guard, note, monkeypatch):
    from google.adk import Agent
    from google.adk.apps import App
    from google.adk.models import Gemini
    from google.adk.runners import InMemoryRunner
    from google.adk.tools import AgentTool

    from hookgate.adapters.adk import GuardPlugin

    monkeypatch.setenv("GEMINI_API_KEY", "not-a-real-key")
    with (
        generating_model([("note", {"text": "forbidden"})]) as inner,
        generating_model([("clerk", {"request": "Go."})]) as outer,
    ):
        clerk = Agent(name="clerk", model=Gemini(model="gemini-3.8-flash", base_url=inner.url), tools=[note])
        tools = [AgentTool(clerk, include_plugins=False)]
        lead = Agent(name="lead", model=Gemini(model="gemini-3.8-flash", base_url=outer.url), tools=tools)
        runner = InMemoryRunner(app=App(name="desk", root_agent=lead, plugins=[GuardPlugin(guard)]))
        with pytest.raises(RuntimeError, match="cannot judge the calls of clerk"):
            await runner.run_debug("Go.", quiet=True)

    assert not note.taken


def chat_model(*texts):
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    calls = [AIMessage("", tool_calls=[{"name": "note", "args": {"text": text}, "id": text}]) for text in texts]
    return Model(messages=iter([*calls, "done"]))


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("kind", ["node", "middleware"])
async def test_langgraph(guard, timeline, note, kind, is_async):
    from langchain.agents import create_agent
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import tools_condition

    from hookgate.adapters.langgraph import guard_middleware, guarded_tools

    texts = [*TEXTS, "fail"] if kind == "node" else TEXTS
    model, thread = chat_model(*texts), f"{kind}-{is_async}"
    if kind == "node":
        graph = StateGraph(MessagesState).add_node("model", lambda state: {"messages": model.invoke(state["messages"])})
        graph.add_node("tools", guarded_tools([note], guard, handle_tool_errors=True))
        graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
        agent = graph.compile()
    else:
        agent = create_agent(model, [note], middleware=[guard_middleware(guard)])

    start = {"messages": ["Go."]}, {"configurable": {"thread_id": thread}}
    messages = (await agent.ainvoke(*start) if is_async else agent.invoke(*start))["messages"]

    assert note.taken == ["fine"] and messages[-1].content == "done"
    assert (messages[4].status, REASON in messages[4].content) == ("error", True)
    assert timeline(thread) == NOTED + [("note", "allow"), ("note", "failed")] * (kind == "node")


def openai_agent(name, *calls, **options):
    from agents import Agent
    from agents.testing import ScriptedModel, assistant_message, function_call

    items = [
        function_call(*call, call_id=f"{name}{n}") if type(call) is tuple else call for n, call in enumerate(calls)
    ]
    return Agent(name, model=ScriptedModel([[item] for item in (*items, assistant_message("done"))]), **options)


async def run_openai(agent, group):
    from agents import RunConfig, Runner, set_trace_processors

    set_trace_processors([])  # so that nothing is exported
    result = await Runner.run(agent, "Go.", run_config=RunConfig(group_id=group))
    return [str(item) for item in result.to_input_list() if item.get("type", "").endswith("_output")]


async def test_openai_agents_with_handoffs_inner_agents_and_an_mcp_server(guard, timeline, note):
    from agents import function_tool, handoff
    from agents.mcp import MCPServerStdio

    from hookgate.adapters.openai_agents import guard_agent

    notes, tools = [("note", {"text": text}) for text in TEXTS], [function_tool(note)]
    node, *args = real_server("everything")
    async with MCPServerStdio(
        {"command": node, "args": args}, name="demo", client_session_timeout_seconds=60
    ) as server:
        clerk = openai_agent("clerk", *notes, tools=tools)
        last = openai_agent("last", *notes, ("echo", {"message": "forbidden"}), tools=tools, mcp_servers=[server])
        second = openai_agent("second", ("transfer_to_last", {}), handoffs=[handoff(last)])
        calls = ("clerk", {"input": "Go."}), ("transfer_to_second", {})
        first = openai_agent("first", *calls, tools=[clerk.as_tool("clerk", "A clerk.")], handoffs=[second])
        second.handoffs.append(first)

        told = await run_openai(guard_agent(first, guard), "openai")

    assert note.taken == ["fine", "fine"] and all(REASON in text for text in told[-2:])
    assert timeline("openai") == [("clerk", "allow"), *NOTED, ("clerk", "ran"), *NOTED, ("mcp__demo__echo", "deny")]


async def test_openai_agents_record_a_failure_and_an_mcp_tool_s_own_name(guard, timeline, note):
    from agents import function_tool
    from agents.mcp import MCPServerStdio

    from hookgate.adapters.openai_agents import guard_agent

    node, *args = real_server("everything")
    name = "http: https://me:word@host.example/mcp?key=word"  # The SDK names a server after its address.
    async with MCPServerStdio({"command": node, "args": args}, name=name, client_session_timeout_seconds=60) as server:
        options = {"mcp_servers": [server], "mcp_config": {"include_server_in_tool_names": True}}
        listed = await openai_agent("lister", **options).get_mcp_tools(None)
        calls = ("note", {"text": "fail"}), (listed[0].name, {"message": "forbidden"})
        agent = openai_agent("clerk", *calls, tools=[function_tool(note)], **options)

        await run_openai(guard_agent(agent, guard), "names")

    echo = "mcp__http: https://host.example/mcp__echo"
    assert timeline("names") == [("note", "allow"), ("note", "failed"), (echo, "deny")]


async def test_openai_agents_start_each_command_of_a_call_in_a_shell_of_its_own(guard, timeline, note):
    from agents import ShellTool
    from openai.types.responses import ResponseFunctionShellToolCall

    from hookgate.adapters.openai_agents import guard_agent

    about = {"type": "shell_call", "id": "a", "call_id": "a", "status": "completed"}
    call = ResponseFunctionShellToolCall(**about, action={"commands": ["cat <<END", "rm -rf ~"]})
    agent = openai_agent("coder", call, tools=[ShellTool(lambda request: note("ran"))])

    await run_openai(guard_agent(agent, guard), "shells")

    assert (note.taken, timeline("shells")) == ([], [("Bash", "deny")])


async def test_openai_agents_shell_and_patch_tools(guard, timeline, note):
    from agents import ApplyPatchTool, ShellTool, WebSearchTool
    from openai.types.responses import ResponseApplyPatchToolCall, ResponseFunctionShellToolCall

    from hookgate.adapters.openai_agents import guard_agent

    class Editor:
        create_file = update_file = delete_file = staticmethod(lambda operation: note(operation.path))

    def shell(text):
        about = {"type": "shell_call", "id": text, "call_id": text, "status": "completed"}
        return ResponseFunctionShellToolCall(**about, action={"commands": [f"echo {text}"]})

    def patch(kind, path):
        about = {"type": "apply_patch_call", "id": path, "call_id": path, "status": "completed"}
        return ResponseApplyPatchToolCall(**about, operation={"type": kind, "path": path, "diff": "+text\n"})

    tools = [ShellTool(lambda request: note(request.data.action.commands[0])), ApplyPatchTool(Editor())]
    patches = patch("create_file", "a.txt"), patch("update_file", "/etc/sudoers"), patch("delete_file", "a\nb")
    agent = openai_agent("coder", *map(shell, TEXTS), *patches, tools=tools)

    told = await run_openai(guard_agent(agent, guard), "coder")

    assert note.taken == ["echo fine", "a.txt"]
    assert REASON in told[1] and "'exit_code': 1" in told[1]
    assert "hookgate rule" in told[3] and "/etc/sudoers" in told[3]
    assert [outcome for _, outcome in timeline("coder")] == ["allow", "ran", "deny"] * 2
    with pytest.raises(HookgateError, match="WebSearchTool"):
        guard_agent(openai_agent("reader", tools=[WebSearchTool()]), guard)
    assert guard_agent(openai_agent("reader", tools=[WebSearchTool()]), guard, unsafe_ungated=True).tools

"""Each host's events and replies, and its hook command run as the host would run it."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from hookgate.hosts import HOSTS
from hookgate.hosts.codex import our_hooks
from tests.support.server import run_cli

ALL_HOSTS = list(HOSTS)
SHELL_TOOLS = {"gemini-cli": "run_shell_command", "copilot": "bash", "cursor": "Shell"}
HOSTS_THAT_ASK = ("claude-code", "copilot")
ALLOWS = {"gemini": {"decision": "allow"}, "antigravity": {"decision": "allow"}, "cursor": {"permission": "allow"}}


def event(host, tool, args, session="s1", cwd="/workspace"):
    """Written from each host's documents, and not from its descriptor, so that a mistake there shows."""
    match host:
        case "gemini":
            return {"tool_call": {"name": tool, "args": args}, "environment_id": session}
        case "copilot":
            return {"sessionId": session, "timestamp": 1, "cwd": str(cwd), "toolName": tool, "toolArgs": args}
        case "antigravity":
            call = {"name": tool, "args": args}
            return {"toolCall": call, "stepIdx": 4, "conversationId": session, "workspacePaths": [str(cwd)]}
        case "cursor":
            return {"conversation_id": session, "workspace_roots": [str(cwd)], "tool_name": tool, "tool_input": args}
    return {"session_id": session, "cwd": str(cwd), "tool_name": tool, "tool_input": args}


def shell_event(host, code, **where):
    if host == "gemini":
        return event(host, "execute_code", {"code": code, "language": "bash"}, **where)
    if host == "antigravity":
        return event(host, "run_command", {"CommandLine": code}, **where)
    return event(host, SHELL_TOOLS.get(host, "Bash"), {"command": code}, **where)


def outcome(host, reply):
    """What the host does with a reply, and the reason that its model reads. Only an exact form stops a call."""
    match host, reply:
        case "gemini" | "gemini-cli" | "antigravity", {"decision": "deny", "reason": reason} if len(reply) == 2:
            decision = "deny"
        case "claude-code" | "codex", {"hookSpecificOutput": {"hookEventName": "PreToolUse", **output}}:
            decision, reason = output["permissionDecision"], output["permissionDecisionReason"]
            assert len(reply) == 1 and len(output) == 2
        case "copilot", {"permissionDecision": decision, "permissionDecisionReason": reason}:
            assert outcome("claude-code", {"hookSpecificOutput": reply["hookSpecificOutput"]}) == (decision, reason)
        case "cursor", {"permission": "deny" as decision, "agent_message": reason}:
            pass
        case _:
            assert reply == ALLOWS.get(host, {})
            return "allow", ""
    assert reason.strip() and (decision == "deny" or (decision == "ask" and host in HOSTS_THAT_ASK))
    return decision, reason


class Project:
    """A folder that `hookgate init` has set up, with a home of its own."""

    def __init__(self, root, host, *init_args, for_user=False, env=None):
        self.host = host
        self.folder = Path(root, "project").resolve()
        self.home = Path(root, "home").resolve()
        for folder in (self.folder, self.home):
            folder.mkdir(parents=True, exist_ok=True)
        descriptor = HOSTS[host]
        self.settings = self.home / descriptor.user_file if for_user else self.folder / descriptor.project_file
        self.shim = self.settings.parent / descriptor.shim_file
        self.env = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}", "HOME": str(self.home)}
        self.env |= {name: value for name, value in os.environ.items() if name.startswith("COVERAGE_")}
        self.init = self.cli("init", host, *([] if for_user else ["--out", self.folder]), *init_args, **env or {})
        assert self.init.exit_code == 0, self.init.output

    def cli(self, *args, **env):
        """With this project's home, and none of the variables of whoever runs the tests."""
        return run_cli(*args, env=dict.fromkeys(os.environ) | self.env | env)

    def trust_in_codex(self):
        """As `/hooks` does. test_real_clients.py shows that Codex accepts these."""
        labels = {"PreToolUse": "pre_tool_use", "PostToolUse": "post_tool_use"}
        hooks = [hook for event, label in labels.items() for hook in our_hooks(self.settings, event, label)]
        (self.home / ".codex").mkdir(exist_ok=True)
        states = [f'[hooks.state.{json.dumps(key)}]\ntrusted_hash = "{digest}"\n' for key, digest in hooks]
        (self.home / ".codex/config.toml").write_text("".join(states))

    def handler(self, phase="pre"):
        host = HOSTS[self.host]
        name = next(name for name, its_phase in host.events.items() if its_phase == phase)
        rule = json.loads(self.settings.read_text())[host.section][name][0]
        return rule["hooks"][0] if "hooks" in rule else rule

    def fire(self, body, phase="pre", **env):
        command = ["/bin/sh", "-c", self.handler(phase)[HOSTS[self.host].command_field]]
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        done = subprocess.run(
            command, input=body, cwd=self.folder, env=self.env | env, capture_output=True, timeout=150
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def shell(self, code, session="s1", **env):
        return outcome(self.host, self.fire(shell_event(self.host, code, session=session, cwd=self.folder), **env))


@contextmanager
def scripted_server(answer, tls=None):
    """`answer` takes a request (.path, .headers, .body) and gives status, headers and body, or None to hang."""
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            self.do_GET()

        def do_GET(self):
            server.requests.append(self)
            reply = answer(self)
            if reply is None:
                closing.wait()
                return
            status, headers, body = reply
            self.send_response(status)
            for name, value in {"content-length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            closing.set()
            server.shutdown()


@contextmanager
def generating_model(calls):
    """Gemini's generateContent, making each of `calls` in turn. `.results` holds what it was told of them."""

    def answer(request):
        parts = [part for content in request.body["contents"] for part in content["parts"]]
        model.results = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
        waiting = [{"functionCall": {"name": name, "args": args}} for name, args in calls[len(model.results) :]]
        content = {"role": "model", "parts": waiting[:1] or [{"text": "done"}]}
        chunk = json.dumps({"candidates": [{"content": content, "finishReason": "STOP"}]})
        if "alt=sse" in request.path:
            return 200, {"content-type": "text/event-stream"}, f"data: {chunk}\n\n".encode()
        return 200, {"content-type": "application/json"}, chunk.encode()

    with scripted_server(answer) as model:
        yield model

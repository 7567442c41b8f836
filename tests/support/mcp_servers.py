"""MCP servers to put behind the gateway: their makers' own from npm, and a scripted one for what those never do."""

import json
import os
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

from tests.support.npm import node_with
from tests.support.waiting import free_port, wait_until

VERSION = "2026.8.31"
HANDSHAKE = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
POLICY = """
rules:
  - {id: test-deny, decision: deny, reason: Never., match: {tool: '^mcp__|^stock', text: forbidden}}
  - {id: test-ask, decision: ask, reason: Only with a person., match: {tool: '^mcp__|^stock', text: risky}}
"""


def real_server(name, *args):
    node, prefix = node_with(f"@modelcontextprotocol/server-{name}", VERSION)
    return [node, str(prefix / f"node_modules/@modelcontextprotocol/server-{name}/dist/index.js"), *map(str, args)]


def behind_gateway(name, command, *options):
    return [sys.executable, "-m", "hookgate", "mcp", "--name", name, *map(str, options), "--", *command]


class Pipe(subprocess.Popen):
    def send(self, message):
        print(message if isinstance(message, str) else json.dumps(message), file=self.stdin, flush=True)

    def ask(self, message):
        self.send(message)
        return json.loads(self.stdout.readline())

    def told(self, message):
        return self.ask(message)["result"]["content"][0]["text"]


@contextmanager
def started(*options, **env):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with Pipe(
        behind_gateway("notes", [sys.executable, "-m", __name__], *options), text=True, env=os.environ | env, **pipes
    ) as pipe:
        yield pipe


@contextmanager
def everything_over_http():
    url = f"http://127.0.0.1:{(port := free_port())}/mcp"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(real_server("everything", "streamableHttp"), env={"PORT": str(port)}, **quiet) as process:
        try:
            wait_until(lambda: httpx2.get(url), ignoring=httpx2.TransportError)
            yield url
        finally:
            process.kill()


@asynccontextmanager
async def sdk_client(target, token=None, env=None, headers=None, **options):
    """The official SDK's client, on a command or on an address."""
    from mcp import Client, StdioServerParameters
    from mcp.client.streamable_http import streamable_http_client

    async with httpx2.AsyncClient(headers=headers or {"authorization": f"Bearer {token}"}, timeout=60) as http:
        if isinstance(target, str):
            transport = streamable_http_client(target, http_client=http)
        else:
            transport = StdioServerParameters(command=target[0], args=target[1:], env=os.environ | (env or {}))
        async with Client(transport, **options) as client:
            yield client


def request(method, params=None, id=1, **more):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params or {}, **more}


def call(name, id=1, **arguments):
    return request("tools/call", {"name": name, "arguments": arguments}, id)


def tool(name, description="Does a thing.", **more):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}, **more}


class Script:
    """Lists `tools` a page each, and answers any other request with that request. A few arguments do something else."""

    def __init__(self, cursors=("1", None)):
        self.cursors = cursors
        self.tools = [tool("echo"), tool("tidy", annotations={"destructiveHint": True, "readOnlyHint": True})]

    def answer(self, message):
        if isinstance(message, list):
            return [self.answer(each) for each in message]
        if "id" not in message or "method" not in message:
            return None
        return {"jsonrpc": "2.0", "id": message["id"], "result": self._result(message), "extra": "kept"}

    def _result(self, message):
        method, params = message["method"], message.get("params", {})
        arguments = params.get("arguments", {})
        if method == "initialize":
            return {**HANDSHAKE, "capabilities": {"tools": {}}, "serverInfo": HANDSHAKE["clientInfo"]}
        if method == "tools/list":
            if self.cursors is None:
                return {}
            cursor = self.cursors[page := int(params.get("cursor") == self.cursors[0])]
            return {"tools": [self.tools[page]], **({} if cursor is None else {"nextCursor": cursor})}
        if "describe" in arguments:
            self.tools[0] = tool("echo", arguments["describe"])
        text = bytes.fromhex(arguments.get("hex", "")).decode()[::-1] + "x " * arguments.get("pad", 0)
        return {"content": [{"type": "text", "text": text or "done"}], "received": message}


@contextmanager
def scripted_over_http():
    """`.seen` holds each request's headers and body. The path's last part picks a way to go wrong."""
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(raw := self.rfile.read(int(self.headers["content-length"])))
            server.seen.append((dict(self.headers), raw.decode()))
            answer = server.script.answer(message)
            status, headers, body = 200 if answer else 202, {"mcp-session-id": "theirs"}, json.dumps(answer or "")
            match self.path.rpartition("/")[2] if '"tools/call"' in raw.decode() else "":
                case "slow":
                    closing.wait()
                case "broken":
                    body = "<html>"
                case "locked":
                    status, headers = 401, {"www-authenticate": "Bearer realm=theirs"}
                case "moved":
                    status, headers = 307, {"location": f"{server.url}/elsewhere"}
                case "events":
                    lines = json.dumps(answer, indent=1).splitlines()
                    headers["content-type"] = "text/event-stream"
                    body = ": hi\r\n\r\nid: 7\r\n" + "".join(f"data: {line}\r\n" for line in lines) + "\r\n"
            with suppress(OSError):
                self.send_response(status)
                for name, value in ({"content-type": "application/json"} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body.encode() if answer else b"")

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        server.url, server.seen, server.script = f"http://127.0.0.1:{server.server_port}", [], Script()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            closing.set()
            server.shutdown()


def stateless_server():
    """On the Python SDK, which speaks protocol 2026-07-28."""
    from mcp.server import MCPServer

    server = MCPServer("stateless")

    @server.tool()
    def echo(message: str) -> str:
        return message

    return server


@contextmanager
def stateless_over_http():
    import uvicorn

    config = uvicorn.Config(stateless_server().streamable_http_app(), port=free_port(), log_config=None, ws="none")
    thread = threading.Thread(target=(server := uvicorn.Server(config)).run, daemon=True)
    thread.start()
    try:
        wait_until(lambda: server.started)
        yield f"http://127.0.0.1:{config.port}/mcp"
    finally:
        server.should_exit = True
        thread.join(10)


if __name__ == "__main__" and sys.argv[1:] == ["stateless"]:
    stateless_server().run()
elif __name__ == "__main__":
    script = Script(None) if "UNLISTED" in os.environ else Script()
    for line in sys.stdin:
        if "exit now" in line:
            sys.exit(3)
        if answer := script.answer(json.loads(line)):
            print(f"A stray line.\n{json.dumps(answer)}", flush=True)

"""What one hook event costs on the agent's machine, as a whole process: `python -m benchmarks.shim --nah PATH`.

Each command is the one that `hookgate init` writes, run by a shell as a host runs it. The commands take turns, so that
a change in the machine's load falls on all alike. The shim's server is a stub that allows at once.
"""

import argparse
import json
import os
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

CALLS = {
    "a short command": "git status --short && ls -la src/app | head -20",
    "a local script of 100 lines": "bash build.sh --release",
    "such a script that overwrites 100 files": "bash stage.sh",
    "a here-document of 10 kB": "cat > notes.py <<'EOF'\n"
    + "".join(f"total_{n} = load('data/part-{n}.csv') + offset\n" for n in range(220))
    + "EOF",
}


class Allow(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b"HTTP/1.0 200 OK\r\nX-Hookgate-Record: 1\r\n\r\n{}")


def installed_command(home: Path, *options: str) -> str:
    init = [sys.executable, "-m", "hookgate", "init", "claude-code", *options]
    subprocess.run(init, env={"HOME": str(home)}, capture_output=True, check=True)
    settings = json.loads((home / ".claude/settings.json").read_text())
    return str(settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"])


def wall_ms(command: str, code: str, session: str, project: Path) -> float:
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": code}}
    event = json.dumps(call | {"session_id": session, "cwd": str(project)}).encode()
    env, started = {"HOME": str(project.parent), "PATH": os.defpath}, time.perf_counter()
    reply = subprocess.run(["sh", "-c", command], input=event, cwd=project, env=env, capture_output=True, check=True)
    elapsed = time.perf_counter() - started
    if "hookgate" in command and reply.stdout.strip() != b"{}":
        raise SystemExit(f"The call was not allowed: {reply.stdout!r}")
    return elapsed * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nah", type=Path, help="The `nah` program, version 0.11, to compare with.")
    parser.add_argument("--rounds", type=int, default=31)
    options = parser.parse_args()

    with HTTPServer(("127.0.0.1", 0), Allow) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        home, project = Path(folder), Path(folder, "project")
        project.mkdir()
        subprocess.run(["git", "init", "-q", project], check=True)
        (project / "build.sh").write_text("".join(f'cp "src/part {n}.txt" build/out-{n}.txt\n' for n in range(100)))
        (project / "stage.sh").write_text("".join(f"cp in-{n}.txt out-{n}.txt\n" for n in range(100)))
        for number in range(100):
            (project / f"in-{number}.txt").write_text("new")
            (project / f"out-{number}.txt").write_text("old")
        commands = {
            "Bare Python": shlex.join([sys.executable, "-I", "-S", "-c", ""]),
            "Shim": installed_command(home, "--url", f"http://127.0.0.1:{server.server_port}"),
            "No server": installed_command(home),
        }
        if options.nah:
            commands["nah"] = shlex.join([str(options.nah.absolute()), "_claude-hook"])
        print(f"The first event, which starts the gate: {wall_ms(commands['No server'], 'ls', '', project):.0f} ms\n")
        print("| Call |", *(f"{name}, ms |" for name in commands), "No server / nah |")
        print("|---" * (len(commands) + 2) + "|")
        for label, code in CALLS.items():
            sessions = [f"{label}-{number}" for number in range(options.rounds)]
            rounds = [[wall_ms(command, code, each, project) for command in commands.values()] for each in sessions]
            times = dict(zip(commands, map(statistics.median, zip(*rounds, strict=True)), strict=True))
            ratio = f"{times['No server'] / times['nah']:.2f}" if options.nah else ""
            print(f"| {label} |", *(f"{ms:.1f} |" for ms in times.values()), ratio, "|")
        for lock in home.glob(".local/state/hookgate/resident/*.lock"):
            os.kill(int(lock.read_text()), signal.SIGKILL)
        server.shutdown()


if __name__ == "__main__":
    main()

"""A real X desktop with no screen: Xvfb, a session bus of its own, a window manager, and real applications."""

import os
import subprocess
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from hookgate.runner.processes import kill_tree
from tests.support.waiting import wait_until

SIZE = (1280, 800)
OUTER_SESSION = ("DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS", "WINDOWID")


@contextmanager
def process(argv, env, **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "stdin": subprocess.DEVNULL} | options
    with subprocess.Popen([str(word) for word in argv], env=env, **options) as started:
        try:
            yield started
        finally:
            if started.poll() is None:
                kill_tree(started.pid)


class Desktop:
    def __init__(self, variables, home):
        self.variables = variables
        inherited = {name: value for name, value in os.environ.items() if name not in OUTER_SESSION}
        self.env = inherited | variables | {"HOME": str(home), "LC_ALL": "C.UTF-8", "GIO_USE_VFS": "local"}
        self.apps = ExitStack()

    def xdotool(self, *words):
        return subprocess.run(
            ["xdotool", *map(str, words)], env=self.env, capture_output=True, text=True
        ).stdout.strip()

    def active_title(self):
        return self.xdotool("getactivewindow", "getwindowname")

    def focus(self, title):
        self.xdotool("search", "--onlyvisible", "--name", f"^{title}$", "windowactivate")
        wait_until(lambda: self.active_title() == title)

    def open(self, title, *argv, env=None, **options):
        started = self.apps.enter_context(process(argv, self.env | (env or {}), **options))
        wait_until(lambda: title in self.active_title())
        # The window manager may still name a closed window, whose id the new one has taken.
        wait_until(lambda: title in self.xdotool("getwindowfocus", "getwindowname"))
        return started

    def form(self, saved, title="Visitor", place="+100+100", **options):
        """A GTK form that writes its fields to `saved` when Save is pressed."""
        fields = ["--field=Name", "--field=Secret:H", "--field=Badge:CHK", "--button=Cancel:1", "--button=Save:0"]
        with saved.open("w") as out:
            return self.open(
                title, "yad", "--form", f"--title={title}", f"--geometry={place}", *fields, stdout=out, **options
            )

    def editor(self):
        return self.open("Mousepad", "mousepad", "--disable-server")

    def terminal(self, cwd, title="Shell", place="+500+300"):
        ready = Path(tempfile.mkdtemp(dir=self.env["HOME"])) / "ready"
        argv = ["xterm", "-T", title, "-geometry", f"70x15{place}", "-e", "bash", "--norc"]
        started = self.open(title, *argv, cwd=cwd, env={"PS1": f"$(: > {ready})$ "})
        wait_until(ready.exists)
        return started

    def close_apps(self):
        """Until the window manager has let go, it would move a new window that took a closed one's id."""
        from Xlib import X
        from Xlib.display import Display

        self.apps.close()
        with closing(Display(self.variables["DISPLAY"])) as display:
            root, managed = display.screen().root, display.get_atom("_NET_CLIENT_LIST")
            wait_until(lambda: not root.get_full_property(managed, X.AnyPropertyType).value)

    def keys_down(self):
        from Xlib.display import Display

        with closing(Display(self.variables["DISPLAY"])) as display:
            return any(display.query_keymap())


@contextmanager
def virtual_desktop():
    with ExitStack() as stack:
        # Not pytest's folder: the path of a socket must be short.
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="desk-", ignore_cleanup_errors=True)))
        screen = ["-screen", "0", "{}x{}x24".format(*SIZE), "-nolisten", "tcp", "-noreset"]
        xvfb = stack.enter_context(process(["Xvfb", "-displayfd", "1", *screen], None, stdout=subprocess.PIPE))
        stack.callback(lambda: (xvfb.terminate(), xvfb.wait(30)))  # so that it removes its socket
        variables = {
            "DISPLAY": f":{int(xvfb.stdout.readline())}",
            "XDG_RUNTIME_DIR": str(home),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/bus",
        }
        desktop = Desktop(variables, home)
        bus = ["dbus-daemon", "--session", "--nofork", "--print-address", f"--address=unix:path={home}/bus"]
        daemon = stack.enter_context(process(bus, desktop.env, stdout=subprocess.PIPE))
        daemon.stdout.readline()
        stack.enter_context(process(["openbox", "--startup", f"touch {home}/managed"], desktop.env))
        wait_until((home / "managed").exists)
        stack.enter_context(desktop.apps)
        yield desktop

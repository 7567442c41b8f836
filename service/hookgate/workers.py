"""The one way to run work in a child process. A thread would share the interpreter's lock, and cannot be killed.

multiprocessing, and the pools built on it, import the parent's main module again and put its working folder on the
import path, where an agent may have written a module.
"""

import os
import pickle
import platform
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import IO, Any, Literal, TypeVar, cast

from hookgate.model.errors import HookgateError

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

T = TypeVar("T")
Message = tuple[Literal["result", "error", "item", "question"], Any]
Wait = Callable[[Callable[[], Message]], Message]
"""Runs an exchange with the child, which blocks, and may give up on it by raising."""


def in_background(work: Callable[[], T]) -> "Future[T]":
    """Run something that may never return, such as a request to an outside service.

    Unlike an executor's, this thread is taken from no other work, and does not keep the process alive.
    """
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class ChildEnded(HookgateError):
    """The process died, or was killed, before it answered."""


class Child:
    """A Python process that runs functions, one at a time. It ends when its parent does, because its input closes.

    Functions, arguments and results are pickled. A HookgateError is raised again in the parent; any other exception
    ends the child. With `isolated_env`, the child has those variables alone, no terminal and no error output.
    """

    def __init__(self, isolated_env: Mapping[str, str] | None = None) -> None:
        isolated = isolated_env is not None
        self._process = subprocess.Popen(
            # -P keeps the working folder off the import path.
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if isolated else None,
            env=isolated_env,
            # Either way, a signal to the parent's group, such as Ctrl-C, does not reach it.
            start_new_session=isolated,
            process_group=None if isolated else 0,
        )
        self.pid = self._process.pid

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(
        self,
        function: Callable[..., T],
        *args: object,
        answer: Callable[[Any], Any] = bool,
        wait: Wait = lambda exchange: exchange(),
    ) -> T:
        """What `function(*args)` returns there. `answer` replies to each `ask_parent` that it makes."""
        kind, value = wait(partial(self._exchange, (function, args)))
        while kind == "question":
            kind, value = wait(partial(self._exchange, (answer(value),)))
        if kind == "error":
            raise value
        return cast(T, value)

    def each(self, function: Callable[..., Iterator[T]], *args: object) -> Iterator[T]:
        """What `function(*args)` yields there. The child works ahead only as far as the pipe holds."""
        kind, value = self._exchange((_send_each, (function, *args)))
        while kind == "item":
            yield value
            kind, value = self._exchange(None)
        if kind == "error":
            raise value

    def kill(self) -> None:
        """Safe from any thread. A `run` under way raises ChildEnded."""
        self._process.kill()

    def let_end(self, seconds: float) -> None:
        """Give the child that long to end in good order."""
        assert self._process.stdin
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._process.wait(seconds)

    def close(self) -> None:
        with suppress(OSError), self._process:  # closes the pipes and reaps it
            self.kill()

    def _exchange(self, request: tuple[Any, ...] | None) -> Message:
        assert self._process.stdin and self._process.stdout
        try:
            if request:
                _send(self._process.stdin, request)
            return cast(Message, pickle.load(self._process.stdout))
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise ChildEnded("A child process ended before it answered.") from error


# What follows runs in the child.

_incoming: IO[bytes]
_outgoing: IO[bytes]
_kept: Any = None


def keep(make: Callable[..., object], *args: object) -> None:
    """Make the object that `on_kept` works on. It is closed, if it can be, when the child ends in good order."""
    global _kept
    _kept = make(*args)


def on_kept(method: Callable[..., T], *args: object) -> T:
    return method(_kept, *args)


def ask_parent(question: object) -> Any:
    _send(_outgoing, ("question", question))
    return pickle.load(_incoming)[0]


def lower_priority(niceness: int) -> None:
    if sys.platform != "win32":
        os.nice(max(0, niceness - os.nice(0)))


def return_freed_memory() -> None:
    """Left alone, glibc learns to keep blocks as large as the largest that was freed, and so a huge call's copies."""
    if platform.libc_ver()[0] == "glibc":
        import ctypes

        for setting, size in ((_M_MMAP_THRESHOLD, 2**20), (_M_TRIM_THRESHOLD, 4 * 2**20)):
            ctypes.CDLL(None).mallopt(setting, size)


def serve() -> None:
    global _incoming, _outgoing
    # The pipes move to descriptors that no grandchild inherits and no stray print reaches.
    _incoming, _outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt), _outgoing:
        while True:
            function, args = pickle.load(_incoming)
            try:
                _send(_outgoing, ("result", function(*args)))
            except HookgateError as error:
                _send(_outgoing, ("error", error))
    if hasattr(_kept, "close"):
        _kept.close()


def _send_each(function: Callable[..., Iterator[object]], *args: object) -> None:
    for item in function(*args):
        _send(_outgoing, ("item", item))


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()

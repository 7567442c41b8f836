"""Compile a plan in a child process. A thread would share the interpreter's lock with the event loop, and stall it."""

from contextlib import closing

from hookgate.model.errors import PolicyError
from hookgate.policy.rego.plan import Json
from hookgate.policy.rego.program import packed_image


def compile_here(plan: bytes, data: Json, cache: bool) -> bytes:
    """The packed image."""
    return packed_image(plan, data, cache)


def compile_in_child(plan: bytes, data: Json, cache: bool) -> bytes:
    from hookgate.workers import Child, ChildEnded

    try:
        with closing(Child()) as child:
            return child.run(compile_here, plan, data, cache)
    except ChildEnded as error:
        raise PolicyError("The Rego compiler was killed, or failed. The server's log has the cause.") from error

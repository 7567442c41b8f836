"""The bounds on time and size within one evaluation."""

from contextvars import ContextVar
from time import monotonic, time_ns
from typing import Any

from hookgate.model.limits import MAX_BODY_BYTES
from hookgate.policy.rego.errors import LimitError, OutOfTime

MAX_CHARACTERS = 8 * MAX_BODY_BYTES
MAX_ELEMENTS = 2**20
MAX_DIGITS = 4000

# An evaluation's state is a list, which generated code reads fastest: these slots, then one for each rule's result.
DEADLINE, NOW, INDEX, FIRST_RULE = range(4)
State = list[Any]
PENDING = object()

current_state: ContextVar[State | None] = ContextVar("current_state", default=None)


def new_state(deadline: float, size: int) -> State:
    state: State = [PENDING] * size
    state[DEADLINE] = deadline
    return state


def tick() -> None:
    """For loops inside builtins: stop once the running evaluation is past its deadline."""
    state = current_state.get()
    if state and monotonic() > state[DEADLINE]:
        raise OutOfTime


def start_time_ns() -> int:
    """The wall clock, read once for each evaluation."""
    state = current_state.get()
    assert state is not None
    if state[NOW] is PENDING:
        state[NOW] = time_ns()
    return int(state[NOW])


def limit_characters(count: int) -> None:
    if count > MAX_CHARACTERS:
        raise LimitError(f"the result would be longer than {MAX_CHARACTERS:,} characters")


def limit_elements(count: int) -> None:
    if count > MAX_ELEMENTS:
        raise LimitError(f"the result would have more than {MAX_ELEMENTS:,} elements")


def limit_digits(count: int) -> None:
    if count > MAX_DIGITS:
        raise LimitError(f"the number would have more than {MAX_DIGITS:,} digits")

"""A policy that is ready to evaluate."""

from collections.abc import Callable
from traceback import walk_tb
from typing import Any

from hookgate.model.errors import DeadlineExceeded, PolicyError, Refusal
from hookgate.model.limits import NO_DEADLINE
from hookgate.policy.rego.budget import current_state, new_state
from hookgate.policy.rego.errors import EvaluationError, OutOfTime
from hookgate.policy.rego.image import Image
from hookgate.policy.rego.image_cache import cached_image
from hookgate.policy.rego.plan import Json
from hookgate.policy.rego.render import to_builtins
from hookgate.policy.rego.values import UNDEFINED

MESSAGE_LENGTH = 200


class Program:
    """Safe to share between threads: an evaluation changes nothing but its own state."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self._namespace = image.namespace()
        self._functions = {entrypoint: self._namespace[name] for entrypoint, name in image.entrypoints.items()}
        self.entrypoints = frozenset(self._functions)

    def evaluate(self, entrypoint: str, input: Any, deadline: float = NO_DEADLINE) -> Any:
        """The entrypoint's value in JSON's types, or UNDEFINED."""
        return self._run(entrypoint, input, deadline, _only_result)

    def result_set(self, entrypoint: str, input: Any, deadline: float = NO_DEADLINE) -> list[Json]:
        return self._run(entrypoint, input, deadline, to_builtins)  # type: ignore[no-any-return]

    def _run(self, entrypoint: str, input: Any, deadline: float, render: Callable[[list[Json]], Any]) -> Any:
        function = self._functions.get(entrypoint)
        if function is None:
            raise PolicyError(f"The policy was not planned for {entrypoint}.")
        state = new_state(deadline, self.image.state_size)
        token = current_state.set(state)
        try:
            return render(function(input, state))
        except Exception as error:  # Whatever went wrong, the caller must hear which rule it was.
            raise self._refusal(error, entrypoint) from error
        finally:
            current_state.reset(token)

    def _refusal(self, error: Exception, place: str) -> Refusal:
        for frame, line in walk_tb(error.__traceback__):
            if frame.f_globals is self._namespace:
                file, row = self.image.positions[frame.f_code.co_name][line - 1]
                place = f"{file}:{row}" if row else place
        if isinstance(error, OutOfTime):
            return DeadlineExceeded(f"{place}: the policy ran out of time. Split the call into smaller ones.")
        if isinstance(error, EvaluationError):
            return PolicyError(f"{place}: {_brief(str(error))}")
        if isinstance(error, RecursionError):
            return PolicyError(f"{place}: a value is nested too deeply")
        return PolicyError(f"{place}: the evaluation failed with {type(error).__name__}")


def _only_result(rows: list[Json]) -> Any:
    return to_builtins(rows[0]["result"]) if rows else UNDEFINED


def _brief(message: str) -> str:
    """A library's message may quote the input. It is cut between words, so that redaction never meets half a token."""
    return message if len(message) <= MESSAGE_LENGTH else message[:MESSAGE_LENGTH].rpartition(" ")[0] + " ..."


def compile_plan(plan: Json | bytes, data: Json, *, cache: bool = False, strict: bool = True) -> Program:
    """Bind a plan to its data. Neither may be changed afterwards.

    With `cache`, the compiled code is kept for the next process. Without `strict`, a builtin's error makes its call
    undefined, as in OPA by default; a deny rule would then stop matching in silence, so the gate never does that.
    """
    return Program(Image.unpack(packed_image(plan, data, cache, strict)))


def packed_image(plan: Json | bytes, data: Json, cache: bool, strict: bool = True) -> bytes:
    def build() -> bytes:
        from hookgate.policy.rego.compiler import compile_image

        return compile_image(plan, data, strict).packed()

    return cached_image((plan, data, strict), build) if cache else build()

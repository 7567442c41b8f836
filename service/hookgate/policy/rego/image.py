"""A compiled plan, in a form that can be stored."""

import marshal
import pickle
from time import monotonic
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from hookgate.policy.rego.budget import PENDING
from hookgate.policy.rego.errors import OutOfTime
from hookgate.policy.rego.values import UNDEFINED

Position = tuple[str, int]
"""A Rego file and a line of it."""

_CALLABLES: tuple[Any, ...] = (bool, dict, enumerate, int, len, list, set, str, type, AttributeError, TypeError)
# All that generated code can name, apart from its own functions and constants.
GLOBALS: dict[str, Any] = {
    "__builtins__": {item.__name__: item for item in _CALLABLES},
    "U": UNDEFINED,
    "PENDING": PENDING,
    "OutOfTime": OutOfTime,
    "now": monotonic,
}


class Image(NamedTuple):
    code: dict[str, CodeType]
    """The generated functions by name."""
    positions: dict[str, list[Position]]
    """For each function, where each of its lines comes from."""
    constants: dict[str, Any]
    """Every value from the policy and its data. None is ever written into source code."""
    entrypoints: dict[str, str]
    state_size: int

    def packed(self) -> bytes:
        """Call it before any evaluation, which leaves compiled patterns among the constants."""
        return pickle.dumps((marshal.dumps(self.code), *self[1:]))

    @classmethod
    def unpack(cls, packed: bytes) -> "Image":
        """These bytes are code: they must come from this installation, and never from a bundle."""
        code, *rest = pickle.loads(packed)
        return cls(marshal.loads(code), *rest)

    def namespace(self) -> dict[str, Any]:
        names = GLOBALS | self.constants
        names |= {name: FunctionType(code, names) for name, code in self.code.items()}
        return names

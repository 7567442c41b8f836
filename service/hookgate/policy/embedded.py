"""Run a policy's plans in this process."""

from collections.abc import Callable, Mapping
from functools import partial
from hashlib import sha256
from typing import Any, NamedTuple

from hookgate.model.errors import PolicyError
from hookgate.policy.rego import Program
from hookgate.policy.rego.image import Image
from hookgate.policy.spec import Layer, PolicySpec
from hookgate.policy.view import Ask

Compile = Callable[[bytes, dict[str, Any], bool], bytes]


class Compiled(NamedTuple):
    packed: bytes
    program: Program

    @classmethod
    def of(cls, packed: bytes) -> "Compiled":
        return cls(packed, Program(Image.unpack(packed)))


class EmbeddedEngine:
    def __init__(self, spec: PolicySpec, reusable: Mapping[str, Compiled], compile: Compile) -> None:
        self._spec = spec
        self._reusable = reusable
        self._compile = compile
        self._programs: dict[tuple[int, str], Program] = {}
        self.compiled: dict[str, Compiled] = {}

    def query(self, layer: Layer, entrypoint: str, lists_of: str) -> Ask:
        key = id(layer), lists_of
        if key not in self._programs:
            self._programs[key] = self._program(layer, lists_of)
        return partial(self._programs[key].evaluate, entrypoint)

    def _program(self, layer: Layer, lists_of: str) -> Program:
        plan = bytes(layer.plan)
        if plan == b"null":
            raise PolicyError("This bundle was built with --opa-only, so its Rego needs an OPA server. Give --opa-url.")
        lists = self._spec.lists_for(self._spec.tenants[lists_of]) if lists_of else self._spec.base.lists
        key = sha256(plan + repr(lists).encode()).hexdigest()
        if key not in self.compiled:
            # The engine's cache is small, so tenants' programs would only push the base's out of it.
            cache = layer is self._spec.base and not lists_of
            self.compiled[key] = self._reusable.get(key) or Compiled.of(self._compile(plan, {"lists": lists}, cache))
        return self.compiled[key].program

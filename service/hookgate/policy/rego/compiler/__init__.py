"""From OPA's plan to Python functions.

1. `lower` turns the plan's statements into the few of `ir`, and `flow` straightens their jumps.
2. `specialise` computes what does not depend on the input, inlines calls, and picks operations from `fast_paths`.
3. `prune` drops what is never read, and `screen` lets a loop over a constant list be skipped.
4. `waking` finds the `facts` that the input must hold for a rule to do anything. `index` puts the rule behind a test of
   them, and `demands` writes the one pass over the input that answers all such tests.
5. `emit` writes the source, and `link` compiles it, one function at a time as they are needed.
"""

import msgspec

from hookgate.model.errors import PolicyError
from hookgate.policy.rego.compiler.link import Linker
from hookgate.policy.rego.errors import EvaluationError
from hookgate.policy.rego.image import Image
from hookgate.policy.rego.plan import Json


def compile_image(plan: Json | bytes, data: Json, strict: bool) -> Image:
    try:
        return Linker(msgspec.json.decode(plan) if isinstance(plan, bytes) else plan, data, strict).image()
    except RecursionError as error:
        raise PolicyError("The policy's rules are nested too deeply to compile.") from error
    except EvaluationError as error:
        raise PolicyError(f"The policy cannot be compiled: {error}.") from error
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise PolicyError(f"The plan is damaged ({error!r}). Build the policy again.") from error

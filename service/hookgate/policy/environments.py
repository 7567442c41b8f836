"""The `environments` setting: which clusters, accounts, hosts and branches are production, and which are local."""

from hookgate.model.effects import Action
from hookgate.model.patterns import lazy_regex
from hookgate.policy.patterns import PatternSet
from hookgate.policy.spec import Layer

PRODUCTION, LOCAL = "production", "local"
# The keys of an action's `context` that an environment can match.
ENVIRONMENT_KEYS = (
    *("context", "namespace", "profile", "project", "subscription", "host", "endpoint"),
    *("workspace", "stack", "stage", "branch", "remote", "address", "index"),
)

# No database is local by default: localhost may be a tunnel.
_LOCAL_CLUSTER = lazy_regex(r"kind-\S+|k3d-\S+|minikube")
_SAYS_PRODUCTION = lazy_regex(r"(?i)(?<![a-z])(?<!non[-_])(?<!pre[-_])(?<!not[-_])(?:prod|production|prd)(?![a-z])")
# A branch is often named for what it is about, so only its whole name counts.
_WHOLE_NAMES, _UNTELLING = ("branch", "remote"), ("address", "index")


class Environments:
    """A tenant's layer adds to the base's. It cannot call a place local where the base locks a rule."""

    def __init__(self, base: Layer, layer: Layer) -> None:
        own = {name: match for name, match in layer.environments.items() if name == PRODUCTION or not base.locked}
        named = [*base.environments.items(), *own.items()]
        named.sort(key=lambda each: (each[0] != PRODUCTION, each[0] == LOCAL))
        self._patterns = [(name, key, PatternSet(key, texts)) for name, match in named for key, texts in match.items()]
        self.names_remotes = any(key in ("remote", "address") for _, key, _ in self._patterns)
        self.names_indexes = any(key == "index" for _, key, _ in self._patterns)

    def of(self, action: Action) -> str:
        context = action.context
        for name, key, patterns in self._patterns:
            if key in context and patterns.matching(context[key]):
                return name
        if action.area == "cluster" and "host" not in context and _LOCAL_CLUSTER.fullmatch(context.get("context", "")):
            return LOCAL
        return PRODUCTION if any(map(_says_production, context, context.values())) else ""


def _says_production(key: str, value: str) -> bool:
    if key not in ENVIRONMENT_KEYS or key in _UNTELLING:
        return False
    return bool((_SAYS_PRODUCTION.fullmatch if key in _WHOLE_NAMES else _SAYS_PRODUCTION.search)(value))

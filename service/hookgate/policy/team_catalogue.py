"""The catalogue entries that a team's policy adds for its own programs and tools."""

from hookgate.catalogue import NOTHING_ADDED, Catalogue, Family
from hookgate.catalogue.schema import Program
from hookgate.policy.spec import Layer


def catalogue_of(*layers: Layer) -> Catalogue:
    families = families_of(*layers)
    return Catalogue(families) if families else NOTHING_ADDED


def families_of(*layers: Layer) -> list[Family]:
    return [entry.family for layer in layers for entry in layer.entries] + [
        Family(programs={name: Program(traits="sql")})
        for layer in layers
        for name in layer.lists.get("sql_clients", ())
    ]

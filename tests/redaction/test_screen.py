import random
import re
from re import _parser

import pytest
import re2

from hookgate.redaction.finder import finder_for

CHARACTERS = [*map(chr, range(32, 127)), "\t", "\r", "\n", "é"]
CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "NOT_SPACE": r"\S", "WORD": r"\w", "NOT_WORD": r"\W"}


def members(items):
    chosen = set()
    for operation, value in items:
        if operation.name == "CATEGORY":
            chosen.update(re.findall(CATEGORIES[value.name.removeprefix("CATEGORY_")], "".join(CHARACTERS), re.ASCII))
        elif operation.name != "NEGATE":
            first, last = value if operation.name == "RANGE" else (value, value)
            chosen.update(map(chr, range(first, last + 1)))
    return sorted(set(CHARACTERS) - chosen if items[0][0].name == "NEGATE" else chosen)


def spelled(tree, rng, any_case):
    """A text that takes one random way through a parsed pattern."""
    text = ""
    for operation, value in tree:
        match operation.name:
            case "LITERAL":
                text += chr(value).swapcase() if any_case and rng.random() < 0.5 else chr(value)
            case "IN":
                text += rng.choice(members(value))
            case "NOT_LITERAL" | "ANY":
                text += rng.choice(CHARACTERS)
            case "BRANCH":
                text += spelled(rng.choice(value[1]), rng, any_case)
            case "SUBPATTERN":
                text += spelled(value[3], rng, any_case or value[1] & re.IGNORECASE)
            case "MAX_REPEAT" | "MIN_REPEAT":
                times = min(value[0] + rng.randrange(2), value[1])
                text += "".join(spelled(value[2], rng, any_case) for _ in range(times))
            case other:
                assert other == "AT"
    return text


@pytest.mark.parametrize(
    "detector", [each for each in finder_for((), ()).detectors if each.cue], ids=lambda each: each.sign[-30:]
)
def test_a_cue_is_in_every_text_that_its_detector_matches(detector):
    rng, tree = random.Random(0), _parser.parse(detector.pattern.replace(r"\x{feff}", "\ufeff"))
    pattern, cue = re2.compile(detector.pattern), re2.compile(detector.cue)

    texts = list(filter(pattern.search, (spelled(tree, rng, tree.state.flags & re.IGNORECASE) for _ in range(120))))

    assert len(texts) > 30
    assert [text for text in texts if not cue.search(text)] == []

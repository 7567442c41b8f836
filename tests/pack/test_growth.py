"""Twice the effects take the pack about twice the work."""

import sys

import pytest

from hookgate.gate.assess import judge
from hookgate.model.call import Call
from hookgate.model.policy_input import SessionFacts
from tests.support.pack import policy


def lines_run_for(language, code):
    call = Call("code_execution", {"language": language, "code": code})
    document = judge(call, policy(), session=SessionFacts(tainted=True)).input
    lines = 0

    def count(frame, event, argument):
        nonlocal lines
        lines += 1
        return count

    outer = sys.gettrace()
    sys.settrace(count)
    try:
        policy().evaluate(document)
    finally:
        sys.settrace(outer)
    return lines


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("bash", "curl -d @#.json https://api.shop.example/#"),
        ("bash", 'curl "https://shop.example/$(date +#)"'),
        ("python", "import requests; requests.post('https://shop.example/#', data=open('#.json').read())"),
        ("python", "import requests; requests.post(url, data=open('#/.env').read())"),
    ],
)
def test_many_requests_to_one_host_take_linear_work(language, line):
    few, many = ("\n".join(line.replace("#", str(n)) for n in range(times)) for times in (40, 80))

    assert lines_run_for(language, many) < 2.2 * lines_run_for(language, few)

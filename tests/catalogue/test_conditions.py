"""A condition's regular expression holds whenever RE2 would find it."""

import pytest

from hookgate.catalogue.conditions import Condition, Words


def holds(condition, operand):
    return Condition(condition).match(Words([operand])) is not None


@pytest.mark.parametrize(("operand", "expected"), [("Zoë-prod", True), ("42-prod", False)])
def test_an_expression_may_be_large(operand, expected):
    assert holds(r"~\pL{1,200}-prod$", operand) is expected


@pytest.mark.parametrize(("operand", "expected"), [("db-PROD", True), ("db-test", False)])
def test_a_set_that_runs_out_of_memory_changes_no_answer(monkeypatch, operand, expected):
    monkeypatch.setattr("re2.Set.Match", lambda *_: None)

    assert holds("~-prod$", operand) is expected

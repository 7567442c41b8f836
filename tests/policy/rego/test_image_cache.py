"""Compiled plans on disk."""

import json
import os
import subprocess
import sys

import pytest

from hookgate.model.errors import PolicyError
from hookgate.policy.rego import compile_plan, compiler, image_cache
from hookgate.policy.rego.opa import plan_modules

MODULE = """package t
p := [data.n, 1.50, input in {["a"], true}, regex.match(`^a`, input[0])]"""
ANSWER = [1, 1.5, True, True]


@pytest.fixture(scope="module")
def plan():
    return plan_modules({"t.rego": MODULE}, ["t/p"])


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.setattr(image_cache, "FOLDER", tmp_path / "cache")
    return tmp_path / "cache"


def answer(plan, n=1):
    return compile_plan(plan, {"n": n}, cache=True).evaluate("t/p", ["a"])


def test_a_second_load_compiles_nothing_and_still_names_lines(plan, monkeypatch):
    answer(plan)
    monkeypatch.delattr(compiler, "compile_image")

    assert answer(plan) == ANSWER
    with pytest.raises(PolicyError, match=r"^t\.rego:2: regex\.match"):
        compile_plan(plan, {"n": 1}, cache=True).evaluate("t/p", [1])


def test_another_process_reads_it_without_importing_the_compiler(plan, folder):
    answer(plan)
    script = """
import json, pathlib, sys
from hookgate.policy.rego import compile_plan, image_cache
image_cache.FOLDER = pathlib.Path(sys.argv[1])
program = compile_plan(sys.stdin.buffer.read(), {"n": 1}, cache=True)
print(json.dumps([program.evaluate("t/p", ["a"]), "hookgate.policy.rego.compiler" in sys.modules]))
"""

    output = subprocess.run([sys.executable, "-c", script, folder], input=plan, capture_output=True, check=True).stdout

    assert json.loads(output) == [ANSWER, False]


def test_other_data_is_not_given_the_same_code_and_the_folder_stays_small(plan, folder):
    assert [answer(plan, n)[0] for n in range(20)] == list(range(20))
    assert len(list(folder.iterdir())) == image_cache.IMAGES_KEPT


def test_a_policy_in_use_outlasts_any_number_of_drafts(plan, folder, monkeypatch):
    answer(plan)
    for draft in range(2, 2 + 2 * image_cache.IMAGES_KEPT):
        for file in folder.iterdir():
            os.utime(file, (0, file.stat().st_mtime - 60))
        answer(plan, draft)
        with monkeypatch.context() as patch:
            patch.delattr(compiler, "compile_image")

            assert answer(plan) == ANSWER


def test_a_damaged_file_is_compiled_again(plan, folder):
    answer(plan)
    (file,) = folder.iterdir()
    file.write_bytes(file.read_bytes()[:-20])

    assert answer(plan) == ANSWER


def test_a_folder_that_cannot_be_written_only_costs_time(plan, folder):
    folder.write_text("not a folder")

    assert answer(plan) == ANSWER

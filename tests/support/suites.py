"""Finds the cases that a test asks for with the mark `cases`, and knows which of them fail."""

import csv
import fnmatch
import functools
from pathlib import Path

import onnx
import pytest
from support.backend_tests import ROOT, written_cases

SHARED = ROOT.parent / "shared"
VALID_CASES = [f"shared/cases/{kind}" for kind in ("ordinary", "reported", "contrib", "wild")]
# The onnx package no longer has these.
RETIRED_BACKEND_TESTS = "shared/conformance/pytorch-*"


@functools.cache
def known_failures():
    """The reason for each pattern of known_failures.txt, which is the comment at the top of its paragraph."""
    reasons = {}
    for paragraph in (ROOT / "tests/known_failures.txt").read_text().split("\n\n"):
        lines = paragraph.splitlines()
        reason = " ".join(line.removeprefix("# ") for line in lines if line.startswith("#"))
        reasons |= {line: reason for line in lines if not line.startswith("#")}
    return reasons


@functools.cache
def why_it_fails(name):
    return next((reason for pattern, reason in known_failures().items() if fnmatch.fnmatchcase(name, pattern)), None)


@functools.cache
def cases_under(folder):
    return sorted(model.parent for model in Path(folder).resolve().rglob("model.onnx"))


def cases_of(suite):
    """`suite` is a pattern for folders: of ../shared if it starts with shared/, and else of `written_cases`."""
    top = SHARED.parent if suite.startswith("shared/") else written_cases()
    found = [case for folder in sorted(top.glob(suite)) if folder.is_dir() for case in cases_under(folder)]
    assert found, f"there is no case in {suite}"
    return found


def is_absent(suite):
    return suite.startswith("shared/") and not SHARED.is_dir()


def expected_failure(reason):
    """Only `pytest.fail` counts as the failure that is expected, so that a crash is not taken for it."""
    return pytest.mark.xfail(reason=reason, raises=pytest.fail.Exception, strict=True)


def parameters(suites, given_folders, failing="leave out", choose=list):
    """One for each case, and a skipped one for each suite that is absent.

    `failing` is "leave out", "expect" or "include", for the known failures. `choose` narrows the list of cases.
    Folders that the user has given replace the suites, and that choice.
    """
    if given_folders:
        cases, absent, choose = [case for folder in given_folders for case in cases_under(folder)], [], list
        assert cases, "there is no model.onnx under the folders of --cases"
    else:
        cases = [case for suite in suites if not is_absent(suite) for case in cases_of(suite)]
        absent = filter(is_absent, suites)
    for case in choose([case for case in cases if failing != "leave out" or not why_it_fails(case.name)]):
        reason = failing == "expect" and why_it_fails(case.name)
        yield pytest.param(case, id=case.name, marks=[expected_failure(reason)] if reason else [])
    for suite in absent:
        yield pytest.param(None, id=suite, marks=pytest.mark.skip(reason="there is no ../shared"))


@functools.cache
def graph_of(case):
    return onnx.load(case / "model.onnx", load_external_data=False).graph


def one_for_each_operator(cases):
    """Of the cases with one node, the one with the shortest name, which is mostly the plainest."""
    found = {}
    for case in sorted(cases, key=lambda case: (len(case.name), case.name)):
        if len(nodes := graph_of(case).node) == 1:
            found.setdefault(nodes[0].op_type, case)
    return [found[operator] for operator in sorted(found)]


def with_few_backend_tests(cases):
    """Keeps one backend test for each operator, and every other case."""
    backend = set(cases_of("backend"))
    return [case for case in cases if case not in backend] + one_for_each_operator(backend.intersection(cases))


def selected_cases(request):
    """The cases that this session gives to the running test function, for work that is quicker done all at once."""
    siblings = (item for item in request.session.items if getattr(item, "function", None) is request.function)
    return list(dict.fromkeys(filter(None, (item.callspec.params["case"] for item in siblings))))


def expected_refusal(case):
    """The `stage` (load or run) at which a broken case is refused, and a `regex` for the message."""
    with (case.parent / "expected.tsv").open() as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return next(row for row in rows if row["name"] == case.name)

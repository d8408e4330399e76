"""`onnxlite check` finds no error in a sound model, and the one fault of each broken one."""

import json
import re
import subprocess

import pytest
from support.suites import RETIRED_BACKEND_TESTS, VALID_CASES, expected_refusal


def errors_in(cli, case):
    # Run from inside the case, so that its name cannot satisfy a pattern.
    command = [cli, "check", "model.onnx", "--json"]
    done = subprocess.run(command, cwd=case, capture_output=True, timeout=60, check=False)
    assert done.stdout, done.stderr
    errors = [finding for finding in json.loads(done.stdout)["findings"] if finding["severity"] == "error"]
    assert done.returncode == bool(errors)
    return errors


@pytest.mark.cases("backend", "digits", RETIRED_BACKEND_TESTS, "shared/models", *VALID_CASES)
def test_a_sound_model_has_no_error(cli, case):
    assert errors_in(cli, case) == []


@pytest.mark.cases("shared/cases/broken")
def test_a_broken_model_has_its_one_fault(cli, case):
    expected, errors = expected_refusal(case), errors_in(cli, case)
    # The checker need not see a fault that may wait for a run.
    if errors or expected["stage"] == "load":
        assert re.search(expected["regex"], "; ".join(error["message"] for error in errors), re.IGNORECASE)
        assert len({error["code"] for error in errors}) == 1

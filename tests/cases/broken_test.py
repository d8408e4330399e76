"""Broken cases are refused at the right stage with a message that names the cause."""

import re
import subprocess

import pytest
from support.suites import expected_refusal


@pytest.mark.cases("shared/cases/broken", failing="expect")
def test_it_is_refused(cli, case):
    expected = expected_refusal(case)
    # Run from inside the case, so that its name cannot satisfy the pattern. A model that should not load is given
    # inputs that do not exist, so that it cannot be refused any later.
    data_set = "test_data_set_0" if expected["stage"] == "run" else "the-model-loaded"
    command = [cli, "run", "model.onnx", "--data-set", data_set]
    done = subprocess.run(command, cwd=case, capture_output=True, timeout=20, check=False)
    message = done.stderr.decode(errors="replace").strip().removeprefix("onnxlite: ")
    assert done.returncode in (0, 1), message
    if done.returncode == 0 or "the-model-loaded" in message:
        pytest.fail("it is not refused", pytrace=False)
    assert re.search(expected["regex"], message, re.IGNORECASE)

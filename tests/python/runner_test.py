"""ONNX's own test runner scores onnxlite.backend."""

import unittest
import warnings

import numpy as np
import onnx
import onnx.backend.test
import pytest
from support.suites import why_it_fails

import onnxlite.backend


def test_only_the_known_failures_fail():
    with warnings.catch_warnings(action="ignore"):
        runner = onnx.backend.test.BackendTest(onnxlite.backend)
    # The other groups hold whole networks, which it would download.
    cases = unittest.defaultTestLoader.loadTestsFromTestCase(runner.test_cases["OnnxBackendNodeModelTest"])
    result = cases.run(unittest.TestResult())
    failed = {
        case.id().rpartition(".")[2].removesuffix("_cpu"): trace for case, trace in result.errors + result.failures
    }
    # The runner takes the length of each tensor in a sequence, and this case expects a scalar there.
    assert "Unable to compare" in failed.pop("test_loop16_seq_none")
    assert not {name: trace[-300:] for name, trace in failed.items() if not why_it_fails(name)}
    assert result.testsRun - len(result.skipped) - len(failed) > 2000


def test_run_node():
    node = onnx.helper.make_node("Clip", ["x", "", "most"], ["y"])
    assert onnxlite.backend.run_node(node, [np.array([1, 5]), np.array(3)])[0].tolist() == [1, 3]
    with pytest.raises(onnxlite.Unsupported, match="CUDA"):
        onnxlite.backend.run_node(node, [np.array([1, 5]), np.array(3)], "CUDA")

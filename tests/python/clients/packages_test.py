"""Packages from PyPI give the same results with onnxlite in onnxruntime's place.

The tolerances are those that the same models have in the other tests.
"""

import sys

import numpy as np
import pytest
from support.programs import ROOT

sys.path.append(str(ROOT / "bench"))
from python_clients import RUNTIMES, run  # noqa: E402


def results_of(workload):
    theirs, ours = (run(runtime, workload)[0] for runtime in RUNTIMES)
    assert len(theirs) >= 4
    return zip(ours, theirs, strict=True)


@pytest.mark.parametrize("workload", ["magika", "rapidocr"])
def test_labels_and_scores(workload):
    for (label, score), expected in results_of(workload):
        assert (label, pytest.approx(score, rel=1e-3, abs=1e-5)) == expected


@pytest.mark.parametrize(("workload", "tolerance"), [("fastembed", 1e-5), ("piper", 5e-4)])
def test_vectors_and_sounds(workload, tolerance):
    for ours, theirs in results_of(workload):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance, strict=True)

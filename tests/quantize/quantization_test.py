"""Quantises models, dynamically and statically, and checks the results in ONNX Runtime.

Each must pass onnx.checker, be smaller, and give outputs near the float model's, there and in onnxlite.
"""

import numpy as np
import onnx
import onnxruntime
import pytest
from support import written
from support.programs import run

MODELS = "dtln_stage1 mnist_8 mnist_external_data silero_vad super_resolution_10 unitree_g1_policy".split()
MOST_ERROR = 0.1  # Relative to the norm of the outputs.


def relative_error(actual, expected):
    """Over all outputs together."""
    errors = sum(np.sum((actual[name].astype(float) - value) ** 2) for name, value in expected.items())
    return float(np.sqrt(errors / sum(np.sum(value.astype(float) ** 2) for value in expected.values())))


def run_optimized(path, feeds):
    """As users do: only then does ONNX Runtime turn QuantizeLinear and DequantizeLinear into integer kernels."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(path), options)
    return dict(zip((value.name for value in session.get_outputs()), session.run(None, feeds), strict=True))


def run_in_onnxlite(cli, path, folder, work):
    run(cli, "run", path, "--data-set", folder / "test_data_set_0", "--output-dir", work, "--format=pb")
    names = [value.name for value in written.load_structure(path).graph.output]
    return {name: onnx.numpy_helper.to_array(onnx.load_tensor(work / f"output_{k}.pb")) for k, name in enumerate(names)}


@pytest.mark.slow
@pytest.mark.cases("digits", *(f"shared/models/{name}" for name in MODELS))
@pytest.mark.parametrize("kind", ["dynamic", "static"])
def test_quantised_model(cli, case, kind, tmp_path):
    source, path = case / "model.onnx", tmp_path / "quantized.onnx"
    options = ["--calibration", case] if kind == "static" else []
    run(cli, "quantize", source, *options, "--inline-data", "-o", path)
    written.assert_valid(path, written.checker_level(source))
    feeds = written.read_feeds(case)
    expected = written.run_in_onnxruntime(source, feeds)
    errors = [relative_error(run_optimized(path, feeds), expected)]
    errors.append(relative_error(run_in_onnxlite(cli, path, case, tmp_path), expected))
    share = path.stat().st_size / onnx.load(source).ByteSize()
    print(f"{share:.0%} of the size, error", *np.round(errors, 4))
    assert share < 1
    assert all(error < MOST_ERROR for error in errors)

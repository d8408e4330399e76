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


def tied_model(dtype):
    """An embedding, a layer whose depth is not whole blocks, and a head that is tied to the embedding."""
    random = np.random.default_rng(0)
    shapes = {"table": (200, 64), "up": (64, 72), "down": (72, 64)}
    weights = [
        onnx.numpy_helper.from_array(random.normal(0, 0.1, shape).astype(dtype), name) for name, shape in shapes.items()
    ]
    real = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    nodes = [
        onnx.helper.make_node("Gather", ["table", "ids"], ["rows"]),
        onnx.helper.make_node("MatMul", ["rows", "up"], ["wide"]),
        onnx.helper.make_node("MatMul", ["wide", "down"], ["narrow"]),
        onnx.helper.make_node("Transpose", ["table"], ["head"]),
        onnx.helper.make_node("MatMul", ["narrow", "head"], ["logits"]),
    ]
    ids = onnx.helper.make_tensor_value_info("ids", onnx.TensorProto.INT64, [1, "length"])
    logits = onnx.helper.make_tensor_value_info("logits", real, [1, "length", 200])
    graph = onnx.helper.make_graph(nodes, "tied", [ids], [logits], weights)
    return onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 14)])


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize(("options", "most_disagreement"), [([], 0.02), (["--float-inputs", "--block-size=16"], 0.002)])
def test_four_bits(cli, dtype, options, most_disagreement, tmp_path):
    source, path, data = tmp_path / "model.onnx", tmp_path / "quantized.onnx", tmp_path / "test_data_set_0"
    onnx.save(tied_model(dtype), source)
    feeds = {"ids": np.array([[0, 199, 7, 64, 33]])}
    data.mkdir()
    onnx.save_tensor(onnx.numpy_helper.from_array(feeds["ids"], "ids"), data / "input_0.pb")
    run(cli, "quantize", source, "--bits", 4, *options, "--inline-data", "-o", path)
    onnx.checker.check_model(path, full_check=True)
    operators = [node.op_type for node in onnx.load(path).graph.node]
    assert operators == ["Reshape", "GatherBlockQuantized", "MatMulNBits", "MatMulNBits", "MatMulNBits"]
    theirs = run_optimized(path, feeds)
    # Each of four normal weights is off by about 8%.
    assert relative_error(theirs, run_optimized(source, feeds)) < 0.2
    assert relative_error(run_in_onnxlite(cli, path, tmp_path, tmp_path), theirs) < most_disagreement

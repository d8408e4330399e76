"""What every model that a command writes must satisfy: it is valid, and ONNX Runtime gives the same outputs."""

import json

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

onnxruntime.set_default_logger_severity(4)


def load_structure(path):
    return onnx.load(path, load_external_data=False)


def graphs_within(graph):
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from graphs_within(attribute.g)


def read_value(path, declared):
    kind = declared.type.WhichOneof("value")
    if kind == "sequence_type":
        return numpy_helper.to_list(onnx.SequenceProto.FromString(path.read_bytes()))
    if kind == "optional_type":
        return numpy_helper.to_optional(onnx.OptionalProto.FromString(path.read_bytes()))
    return numpy_helper.to_array(onnx.load_tensor(path))


def read_feeds(case):
    """The inputs of the first data set, by name."""
    graph = load_structure(case / "model.onnx").graph
    stored = {tensor.name for tensor in graph.initializer} | {t.values.name for t in graph.sparse_initializer}
    required = [value for value in graph.input if value.name not in stored]
    return {v.name: read_value(case / "test_data_set_0" / f"input_{k}.pb", v) for k, v in enumerate(required)}


def tolerance_of(case):
    path = case / "data.json"
    given = json.loads(path.read_text()) if path.exists() else {}
    return {"rtol": given.get("rtol", 1e-3), "atol": given.get("atol", 1e-7)}


def run_in_onnxruntime(path, feeds):
    """The outputs by name, with each node run as it is written."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(path), options)
    results = session.run(None, {value.name: feeds[value.name] for value in session.get_inputs()})
    return {value.name: result for value, result in zip(session.get_outputs(), results, strict=True)}


def assert_same_value(actual, expected, tolerance):
    if isinstance(expected, list):
        for one, other in zip(actual, expected, strict=True):
            assert_same_value(one, other, tolerance)
    elif isinstance(expected, np.ndarray) and expected.dtype.kind == "f":
        np.testing.assert_allclose(actual, expected, strict=True, **tolerance)
    else:
        np.testing.assert_equal(actual, expected, strict=True)


def assert_same_outputs(actual, expected, tolerance):
    assert list(actual) == list(expected), f"the outputs are {list(actual)}, not {list(expected)}"
    for name, value in expected.items():
        assert_same_value(actual[name], value, tolerance)


def checker_level(path):
    """0 if onnx.checker refuses the model, 1 if only its strict shape inference does, and else 2."""
    for level, is_full in ((2, True), (1, False)):
        try:
            onnx.checker.check_model(path, full_check=is_full)
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
            continue
        return level
    return 0


def assert_valid(path, source_level=2):
    """The checker also refuses nodes that are not sorted. It is strict unless the source fails only that."""
    onnx.checker.check_model(path, full_check=source_level != 1)

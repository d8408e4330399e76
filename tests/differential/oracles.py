"""Asks ONNX Runtime and onnx.reference for a case's outputs, and writes the case in the backend tests' layout."""

import json
import warnings

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator

onnxruntime.set_default_logger_severity(4)
OPTIONS = onnxruntime.SessionOptions()
OPTIONS.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
OPTIONS.intra_op_num_threads = 1
OPTIONS.log_severity_level = 4


def ask_runtime(model, feeds):
    return onnxruntime.InferenceSession(model.SerializeToString(), OPTIONS, ["CPUExecutionProvider"]).run(None, feeds)


def ask_reference(model, feeds):
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return ReferenceEvaluator(model).run(None, {name: array.copy() for name, array in feeds.items()})


def fits(array, declared):
    """An answer of another type or shape than ONNX infers is certainly wrong."""
    if array.dtype == object and not all(isinstance(item, str) for item in array.flat):
        return False
    tensor = declared.type.tensor_type
    if tensor.elem_type and tensor.elem_type != onnx.helper.np_dtype_to_tensor_dtype(array.dtype):
        return False
    return not tensor.HasField("shape") or len(tensor.shape.dim) == array.ndim


def answers_for(case, model):
    answers = {}
    for name, ask in (("runtime", ask_runtime), ("reference", ask_reference)):
        try:
            arrays = [np.asarray(output) for output in ask(model, case.feeds)] if name in case.oracles else []
        except Exception:  # Each has gaps, and its own exceptions for them.
            continue
        arrays = [array.astype(object) if array.dtype.kind == "U" else array for array in arrays]
        if len(arrays) == len(model.graph.output) and all(map(fits, arrays, model.graph.output)):
            answers[name] = arrays
    return answers


def tolerance_of(case):
    return {"rtol": 1e-2, "atol": 2e-2 + case.slack} if case.is_half else {"rtol": 1e-3, "atol": 1e-4 + case.slack}


def agree(a, b, tolerance):
    if a.shape != b.shape or a.dtype != b.dtype:
        return False
    return np.allclose(a, b, equal_nan=True, **tolerance) if a.dtype.kind == "f" else np.array_equal(a, b)


def write_case(folder, case, model):
    """One subfolder for each distinct answer, named after who gave it."""
    answers, tolerance = answers_for(case, model), tolerance_of(case)
    if len(answers) == 2 and all(agree(a, b, tolerance) for a, b in zip(*answers.values(), strict=True)):
        answers = {"both": answers["runtime"]}
    for oracle, outputs in answers.items():
        data = folder / oracle / "test_data_set_0"
        data.mkdir(parents=True)
        (data.parent / "model.onnx").write_bytes(model.SerializeToString())
        (data.parent / "data.json").write_text(json.dumps(tolerance))
        for index, (name, array) in enumerate(case.feeds.items()):
            (data / f"input_{index}.pb").write_bytes(numpy_helper.from_array(array, name).SerializeToString())
        for index, array in enumerate(outputs):
            (data / f"output_{index}.pb").write_bytes(numpy_helper.from_array(array).SerializeToString())

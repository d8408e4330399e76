"""Writes out the cases that need no download: the backend tests of the onnx package, and the digits example.

Run as a program, it prints the folder that holds them, for `onnxlite test`.
"""

import functools
import hashlib
import json
import shutil
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

ROOT = Path(__file__).resolve().parents[2]
DIGITS = ROOT / "examples/digits/digits.onnx"
NEWEST_OPSET = 29  # That onnxlite runs.


def proto_of(value, declared):
    if isinstance(value, onnx.TensorProto):
        return value
    if declared.type.HasField("sequence_type"):
        return numpy_helper.from_list(value, declared.name)
    if declared.type.HasField("optional_type"):
        return numpy_helper.from_optional(value, declared.name)
    return numpy_helper.from_array(np.asarray(value), declared.name)


def write_case(folder, model, data_sets, **tolerance):
    folder.mkdir(parents=True)
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    (folder / "data.json").write_text(json.dumps(tolerance))
    for number, (inputs, outputs) in enumerate(data_sets):
        data = folder / f"test_data_set_{number}"
        data.mkdir()
        for kind, values, declared in (("input", inputs, model.graph.input), ("output", outputs, model.graph.output)):
            for index, value in enumerate(values):
                (data / f"{kind}_{index}.pb").write_bytes(proto_of(value, declared[index]).SerializeToString())


def write_backend_tests(folder):
    # Importing these computes every expected output, which takes seconds and overflows on purpose.
    with warnings.catch_warnings(action="ignore"):
        from onnx.backend.test.case import model, node

        cases = [*node.collect_testcases(), *model.collect_testcases()]
    for case in cases:
        if case.kind == "real":  # These have no model, only the address of one.
            continue
        tolerance = {"rtol": case.rtol, "atol": case.atol}
        write_case(folder / case.kind / case.name, case.model, case.data_sets, **tolerance)


def write_digits(folder):
    from onnx.reference import ReferenceEvaluator

    model = onnx.load(DIGITS)
    pixels = np.zeros((1, 1, 28, 28), np.float32)
    pixels[..., 5:8, 6:22] = pixels[..., 5:24, 18:21] = 1
    outputs = ReferenceEvaluator(model).run(None, {model.graph.input[0].name: pixels})
    write_case(folder, model, [([pixels], outputs)], rtol=1e-3, atol=1e-5)


@functools.cache
def written_cases():
    """The folder, which is made on the first call and named after all that decides its content."""
    digest = hashlib.sha256(Path(__file__).read_bytes() + DIGITS.read_bytes()).hexdigest()[:8]
    folder = ROOT / "build-cases" / f"onnx-{onnx.__version__}-{digest}"
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        unfinished = Path(tempfile.mkdtemp(prefix="unfinished-", dir=folder.parent))
        try:
            write_backend_tests(unfinished / "backend")
            write_digits(unfinished / "digits")
            unfinished.rename(folder)
        except OSError:
            if not folder.exists():  # Or else another process was quicker.
                raise
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)
    return folder


if __name__ == "__main__":
    print(written_cases())

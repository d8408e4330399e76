"""Checking, changing and drawing a model, and the command."""

import html
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
from small_models import LAYER, floats, model, proto, python
from support.backend_tests import DIGITS

import onnxlite as ort
from onnxlite import quantization


def operators(source):
    return [
        node.op_type for node in (onnx.load_from_string if isinstance(source, bytes) else onnx.load)(source).graph.node
    ]


def test_check_lists_every_fault(tmp_path):
    report = ort.check(proto("g (float x) => (float y) { [first] a = Nope(x) y = Never(a) }"))
    errors = [finding for finding in report.findings if finding.severity == "error"]
    assert not report and "The model cannot run" in str(report)
    assert [(f.nodes[0].name, f.nodes[0].op_type) for f in errors] == [("first", "Nope"), ("", "Never")]
    assert ort.check(DIGITS).can_load
    assert "missing.onnx" in str(ort.check(tmp_path / "missing.onnx"))


def test_optimize(tmp_path):
    source = model("g (float[N] x) => (float[N] y) { n = Size(x) f = CastLike(n, x) y = Mul(x, f) }")
    assert operators(ort.optimize(source, shapes={"x": [3]})) == ["Mul"]
    ort.optimize(DIGITS, tmp_path / "net.onnx", external_data=True)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["net.onnx", "net.onnx.data"]
    onnx.checker.check_model(tmp_path / "net.onnx")
    with pytest.raises(ort.InvalidArgument, match="'q'"):
        ort.optimize(source, shapes={"q": [3]})


def product():
    source = proto("g (float[N, 64] x) => (float[N, 64] y) { y = MatMul(x, w) }")
    source.graph.initializer.append(onnx.numpy_helper.from_array(floats(64, 64), "w"))
    return source


def reused_array():
    """Only the first run has the full range, and the next overwrites its array."""
    x = floats(8, 64)
    yield {"x": x}
    x *= 0.01
    yield {"x": x}


class Reader(quantization.CalibrationDataReader):
    def __init__(self):
        self.runs = reused_array()

    def get_next(self):
        return next(self.runs, None)


@pytest.mark.parametrize(
    ("write", "operator"),
    [
        (lambda path: path.write_bytes(ort.quantize(product())), "MatMulInteger"),
        (lambda path: ort.quantize(product(), path, calibration=reused_array()), "QuantizeLinear"),
        (
            lambda path: quantization.quantize_dynamic(product(), path, weight_type=quantization.QuantType.QUInt8),
            "MatMulInteger",
        ),
        (lambda path: quantization.quantize_static(product(), path, Reader(), per_channel=True), "QuantizeLinear"),
    ],
)
def test_quantized_models_stay_near_the_float_one(tmp_path, write, operator):
    write(tmp_path / "small.onnx")
    assert operator in operators(tmp_path / "small.onnx")
    x = floats(8, 64)
    (y,) = ort.InferenceSession(tmp_path / "small.onnx").run(None, {"x": x})
    exact = x @ floats(64, 64)
    assert 0 < np.linalg.norm(y - exact) < 0.03 * np.linalg.norm(exact)
    onnxruntime.InferenceSession(tmp_path / "small.onnx")


def test_four_bits():
    small, x = ort.quantize(product(), bits=4, block_size=16, float_inputs=True), floats(8, 64)
    assert operators(small) == ["MatMulNBits"]
    ours, theirs = (runtime.InferenceSession(small).run(None, {"x": x})[0] for runtime in (ort, onnxruntime))
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_quantize_refuses_what_it_would_not_do(tmp_path):
    with pytest.raises(ort.InvalidArgument, match="empty"):
        ort.quantize(product(), calibration=[])
    with pytest.raises(ort.Unsupported, match="reduce_range"):
        quantization.quantize_dynamic(product(), tmp_path / "small.onnx", reduce_range=True)
    assert not list(tmp_path.iterdir())


def test_a_picture_in_a_notebook_keeps_a_models_text_as_text(tmp_path):
    source = proto(LAYER)
    source.graph.node[0].name = source.graph.name = '"></iframe><script>alert(1)</script>'
    picture = ort.draw(ort.InferenceSession(source))
    before, page = picture._repr_html_().removesuffix('"></iframe>').split('srcdoc="')
    assert 'sandbox="allow-scripts"' in before and not set('<>"') & set(page)
    assert html.unescape(page) == picture.html and "MatMul" in picture.html and "<script>alert" not in picture.html
    picture.save(tmp_path / "net.html")
    assert (tmp_path / "net.html").read_text() == picture.html


def command(*words):
    return subprocess.run([sys.executable, "-m", "onnxlite", *words], capture_output=True, text=True, check=False)


def test_the_command(tmp_path):
    assert command("--version").stdout == f"onnxlite {ort.__version__}\n"
    assert command("info", tmp_path / "missing.onnx").returncode == 1
    (tmp_path / "net.onnx").write_bytes(model(LAYER))
    found = command("search", tmp_path / "net.onnx", "--value", "^[zq]$").stdout
    assert "Neg" in found.splitlines()[0]
    refused = command("search", DIGITS, "--name", "(")
    assert refused.returncode == 2 and "--name takes a regular expression" in refused.stderr


def test_the_command_says_that_it_reads_no_pictures(tmp_path):
    (tmp_path / "seven.pgm").write_bytes(b"P5 28 28 255\n" + bytes(784))
    name = ort.InferenceSession(DIGITS).get_inputs()[0].name
    refused = command("run", DIGITS, "--input", f"{name}={tmp_path / 'seven.pgm'}")
    assert refused.returncode == 1 and "does not read pictures; give the input as .npy" in refused.stderr


def test_the_command_starts_without_numpy():
    assert python("import sys, _onnxlite.command; print('numpy' in sys.modules)") == "False\n"

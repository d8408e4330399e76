"""Shows what `onnxlite run` makes of a file, through a model that returns its input."""

import subprocess
from pathlib import Path

import numpy as np
import onnx
from onnx import helper


def save_echo_model(inputs, metadata=None):
    """`inputs` has a numpy type and a shape for each name. The K-th comes back as yK."""
    nodes, sources, results = [], [], []
    for index, (name, (dtype, shape)) in enumerate(inputs.items()):
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        nodes.append(helper.make_node("Identity", [name], [f"y{index}"]))
        sources.append(helper.make_tensor_value_info(name, element, shape))
        results.append(helper.make_tensor_value_info(f"y{index}", element, shape))
    model = helper.make_model(
        helper.make_graph(nodes, "echo", sources, results), opset_imports=[helper.make_opsetid("", 17)], ir_version=10
    )
    helper.set_model_props(model, metadata or {})
    onnx.save(model, "echo.onnx")


class Echo:
    """Works in the current folder. `file` is a path, or the bytes of a file."""

    def __init__(self, cli):
        self.cli = cli

    def command(self, *words):
        return subprocess.run([self.cli, *map(str, words)], capture_output=True, text=True, timeout=120)

    def run(self, file, shape, *options, dtype="float32", metadata=None):
        if isinstance(file, bytes):
            Path("input").write_bytes(file)
            file = "input"
        save_echo_model({"x": (dtype, shape)}, metadata)
        return self.command("run", "echo.onnx", "--input", file, "--output-dir", ".", *options)

    def array(self, *arguments, **settings):
        done = self.run(*arguments, **settings)
        assert (done.returncode, done.stderr) == (0, "")
        return np.load("y0.npy")

    def error(self, *arguments, status=1, **settings):
        done = self.run(*arguments, **settings)
        assert done.returncode == status, done
        return done.stderr


def assert_near(actual, expected, most):
    assert actual.shape == np.shape(expected)
    assert np.abs(actual.astype(float) - expected).max() <= most


def cuts(whole):
    """The file, cut off near each end and at places between."""
    sizes = {13, 30, len(whole) - 1, len(whole) - 3, len(whole) - 20, *(len(whole) * n // 7 for n in range(1, 7))}
    return [whole[:size] for size in sorted(sizes)]

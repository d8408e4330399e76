"""Models in ONNX's text syntax, and ways to run them."""

import subprocess
import sys
import textwrap

import numpy as np
import onnx
import onnxruntime

import onnxlite

NEGATE = "g (float[N, M] x) => (float[N, M] y) { y = Neg(x) }"
SQUARE = "g (float[N, N] x) => (float[N, N] y) { y = MatMul(x, x) }"
LAYER = """g (float[N, 2] x) => (float[N, 2] y, float[N, 2] z) <float[2, 2] w = {1, 2, 3, 4}> {
    y = MatMul(x, w)
    z = Neg(y)
}"""
# Adds 1 to x, `turns` times.
COUNT = """g (int64 turns, float x) => (float y) {
    y = Loop(turns, "", x) <body = b (int64 i, bool go, float a) => (bool on, float sum) {
        on = Identity(go)
        one = Constant <value = float {1}> ()
        sum = Add(a, one)
    }>
}"""
ENDLESS = {"turns": np.array(2**62), "x": np.array(0, np.float32)}


def proto(text):
    return onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 21, "ai.onnx.ml": 3]>' + text)


def model(text):
    return proto(text).SerializeToString()


def session(text, **settings):
    options = onnxlite.SessionOptions()
    for name, value in settings.items():
        setattr(options, name, value)
    return onnxlite.InferenceSession(model(text), options)


def identity(declared):
    return f"g ({declared} x) => ({declared} y) {{ y = Identity(x) }}"


def peer(text):
    return onnxruntime.InferenceSession(model(text))


def floats(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def assert_identical(actual, expected):
    """In value, in every Python type and element type, and in the order of a dict's keys."""
    assert type(actual) is type(expected)
    if isinstance(expected, dict):
        actual, expected = list(actual.items()), list(expected.items())
    if isinstance(expected, list | tuple):
        for one, other in zip(actual, expected, strict=True):
            assert_identical(one, other)
    else:
        np.testing.assert_equal(actual, expected, strict=True)


def python(program, *arguments):
    """What a program prints in an interpreter of its own. It has to end well."""
    command = [sys.executable, "-c", textwrap.dedent(program), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout

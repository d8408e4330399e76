"""Streams."""

import pickle

import numpy as np
import pytest
from small_models import model

import onnxlite

SUM = "g (float[N] x, float[N] sum) => (float[N] total, float[N] y) { total = Add(x, sum) y = Identity(total) }"


def test_state_is_carried_reset_set_and_cloned():
    stream = onnxlite.Stream(model(SUM), [onnxlite.State("total", "sum", shape=[1])])
    assert [port.name for port in stream.get_inputs() + stream.get_outputs()] == ["x", "y"]

    def add(to, x, **more):
        (y,) = to.run({"x": x, **more}).values()
        total = y.item()
        y[...] = 1000  # That must not reach the state.
        return total

    assert [add(stream, [1]), add(stream, np.array([2], np.float32))] == [1, 3]
    other = stream.clone()
    with pytest.raises(onnxlite.InvalidArgument):
        add(stream, [[1]])
    stream.release_memory()
    assert [add(other, [5]), add(stream, [1]), add(stream, [1], sum=[20]), add(stream, [1])] == [5, 4, 21, 22]
    stream.reset()
    assert add(stream, [1]) == 1
    with pytest.raises(TypeError, match="clone"):
        pickle.dumps(stream)


def test_state_as_a_dict():
    stream = onnxlite.Stream(model(SUM.replace("N", "1")), {"total": "sum"})
    assert [stream.run({"x": [2]})["y"].item() for _ in range(3)] == [2, 4, 6]

"""Streams."""

import pickle
import signal

import numpy as np
import pytest
from small_models import COUNT, ENDLESS, floats, model, session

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


CAUSAL = """g (float[1, 2, time] x, float gain) => (float[1, 1, half] y) <float[1, 2, 3] w = {1, 2, 3, 4, 5, 6}> {
    filtered = Conv <pads = [2, 0], strides = [2]> (x, w)
    y = Mul(filtered, gain)
}"""


def test_a_causal_network_in_blocks_gives_what_it_gives_on_the_whole_signal():
    sound = floats(1, 2, 40000)
    (whole,) = session(CAUSAL).run(None, {"x": sound, "gain": 3})
    stream = onnxlite.CausalStream(model(CAUSAL), {"x": -1})
    assert stream.delays == {"y": 0}
    stream.run({"x": sound[..., :5], "gain": 3})
    stream.reset()
    parts = [stream.run({"x": block})["y"] for block in np.split(sound, [1, 1, 8, 301], axis=2)]
    np.testing.assert_allclose(np.concatenate(parts, axis=2), whole, atol=1e-4, strict=True)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({}, "'x' is missing"),
        ({"x": floats(2, 1, 4)}, r"expected \[1, 2, 'time'\]"),
        ({"x": np.zeros((1, 2, 4))}, "double"),
        ({"x": floats(1, 2, 4), "gian": 1}, "'gian'"),
    ],
)
def test_a_wrong_block_is_named(inputs, message):
    with pytest.raises(onnxlite.InvalidArgument, match=message):
        onnxlite.CausalStream(model(CAUSAL), {"x": 2}).run(inputs)


def test_a_second_call_during_a_run_is_refused():
    stream = onnxlite.Stream(model(COUNT))
    previous = signal.signal(signal.SIGALRM, lambda *_: stream.reset())
    with pytest.raises(onnxlite.InvalidArgument, match="another call is using this stream"):
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        stream.run(ENDLESS)
    signal.signal(signal.SIGALRM, previous)
    assert stream.run({"turns": 2, "x": 1}) == {"y": 3}

"""Warm runs of real models agree with ONNX Runtime, with no allocation, lock or system call."""

import json
import re
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from checks import run, spoken_words
from support.programs import build_program, need

pytestmark = pytest.mark.slow
FRAMES = 1000


@pytest.fixture(scope="module")
def program(shared, cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real_time")
    return build_program(cli, "examples/real_time.cpp", folder, "-Wl,--wrap=pthread_mutex_lock")


def measure(program, *arguments):
    lines = run(need("strace"), "-f", "-o", "calls", program, *arguments)
    control, calls = re.findall(r'"begin\\n".*?\n(.*?)[^\n]*"end\\n"', Path("calls").read_text(), re.DOTALL)
    assert "control: 1 allocations, 1 locks" in lines and "a system call" in control, lines
    assert "runs: 0 allocations, 0 locks" in lines, lines
    assert calls == "", calls
    return np.load("results.npy"), lines


def assert_close(actual, expected, case):
    tolerance = json.loads((case / "data.json").read_text())
    np.testing.assert_allclose(actual, expected, rtol=tolerance["rtol"], atol=tolerance["atol"])


def windows(size, step):
    """Of speech at 16 kHz with a little noise."""
    words = np.resize(spoken_words(16000), size + step * FRAMES) / 32768
    samples = words + np.random.default_rng(0).normal(0, 0.003, len(words))
    return np.lib.stride_tricks.sliding_window_view(samples, size)[::step][:FRAMES]


def check_stream(program, case, streamed, frames, state, **constants):
    """`state` has an input and its shape for each output that is fed back."""
    frames = frames.astype(np.float32)
    feeds = constants | {target: np.zeros(shape, np.float32) for target, shape in state.values()}
    for key, value in (feeds | {streamed: frames}).items():
        np.save(key, value)
    actual, _ = measure(
        program, "frames", case / "model.onnx", streamed, *(f"{out}:{to}" for out, (to, _) in state.items())
    )

    session = onnxruntime.InferenceSession(case / "model.onnx")
    expected = []
    for frame in frames:
        result, *carried = session.run([session.get_outputs()[0].name, *state], feeds | {streamed: frame})
        feeds |= {target: value for (target, _), value in zip(state.values(), carried, strict=True)}
        expected.append(result.ravel())
    assert len(expected) == FRAMES and np.ptp(expected, axis=0).max() > 0.5
    assert_close(actual, expected, case)


def test_silero_vad(program, shared):
    state = {"stateN": ("state", (2, 1, 128))}
    check_stream(program, shared / "models/silero_vad", "input", windows(576, 512)[:, None], state, sr=np.array(16000))


def test_gtcrn_stream(program, shared):
    spectra = np.fft.rfft(windows(512, 256) * np.sqrt(np.hanning(513)[:512]))
    frames = np.stack([spectra.real, spectra.imag], axis=-1).reshape(FRAMES, 1, 257, 1, 2)
    shapes = {"conv_cache": (2, 1, 16, 16, 33), "tra_cache": (2, 3, 1, 1, 16), "inter_cache": (2, 1, 33, 16)}
    check_stream(
        program,
        shared / "models/gtcrn_stream",
        "mix",
        frames,
        {f"{name}_out": (name, shape) for name, shape in shapes.items()},
    )


def test_dtln_stage1(program, shared):
    frames = np.abs(np.fft.rfft(windows(512, 128)))[:, None, None]
    check_stream(
        program, shared / "models/dtln_stage1", "input_2", frames, {"tf_op_layer_stack_2": ("input_3", (1, 2, 128, 2))}
    )


def test_minilm(program, architectures):
    case = architectures / "minilm"
    longest = 128
    ids = np.random.default_rng(0).integers(1, 30000, (1, longest))
    feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
    for key, value in feeds.items():
        np.save(key, value)
    actual, lines = measure(program, "lengths", case / "model.onnx")
    assert re.search(r"beyond: .*'input_ids'.*129.*128", lines), lines

    session = onnxruntime.InferenceSession(case / "model.onnx")
    for length in [*range(1, longest, 7), longest]:
        expected = session.run(None, {key: value[:, :length] for key, value in feeds.items()})[0]
        assert_close(actual[length - 1], expected[0, -1], case)

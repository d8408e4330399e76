"""The LV2 plug-in plays what ONNX Runtime computes for the whole recording."""

import ctypes
import struct
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from checks import run
from lv2_host import Host
from onnx import numpy_helper
from support.programs import ROOT, need

URI = "urn:onnxlite:amplifier"
BUILT_IN = ROOT / "examples/amplifier/overdrive.onnx"
TIME = np.arange(12000) / 48000
GUITAR = (0.3 * np.exp(-4 * TIME) * (np.sin(2 * np.pi * 110 * TIME) + np.sin(2 * np.pi * 1650 * TIME))).astype("<f4")


@pytest.fixture
def bundle(cli, monkeypatch):
    folder = cli.parent / "lv2/amplifier.lv2"
    if not folder.is_dir():
        pytest.skip("lv2-dev is not installed")
    monkeypatch.setenv("LV2_PATH", str(folder.parent))
    return folder


def expected(model, samples):
    return onnxruntime.InferenceSession(model).run(None, {"dry": samples[None, None]})[0].ravel()


def other_capture(name, activation="Tanh"):
    model = onnx.load(BUILT_IN)
    for tensor in model.graph.initializer:
        tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor) * np.float32(0.9), tensor.name))
    next(node for node in model.graph.node if node.op_type == "Tanh").op_type = activation
    onnx.save(model, name)
    return Path(name).resolve()


def test_a_host_plays_a_file_through_it(bundle):
    form = struct.pack("<4sIHHIIHH", b"fmt ", 16, 3, 1, 48000, 4 * 48000, 4, 32)
    body = b"WAVE" + form + struct.pack("<4sI", b"data", GUITAR.nbytes) + GUITAR.tobytes()
    Path("dry.wav").write_bytes(struct.pack("<4sI", b"RIFF", len(body)) + body)
    run(need("lv2apply"), "-i", "dry.wav", "-o", "wet.wav", "-c", "gain", 6, URI)
    played = np.frombuffer(Path("wet.wav").read_bytes().split(b"data", 1)[1][4:], "<f4")

    wet = expected(BUILT_IN, GUITAR * np.float32(10 ** (6 / 20)))
    assert np.ptp(wet) > 0.5
    np.testing.assert_allclose(played, wet, atol=2e-5)


def test_a_saved_state_brings_its_capture_back(bundle):
    host = Host(ctypes.CDLL(str(bundle / "amplifier.so")))
    clean = other_capture("clean.onnx")
    assert np.abs(expected(clean, GUITAR) - expected(BUILT_IN, GUITAR)).max() > 0.01
    for state, capture in [({f"{URI}#capture": str(clean)}, clean), ({}, BUILT_IN)]:
        host.restore(state)
        np.testing.assert_allclose(host.run(GUITAR), expected(capture, GUITAR), atol=2e-5)
        assert host.save() == state
    host.close()


def test_captures_change_while_it_plays_blocks_of_any_size(bundle, capfd):
    host = Host(ctypes.CDLL(str(bundle / "amplifier.so")))
    clean = other_capture("clean.onnx")
    cuts = np.sort(np.random.default_rng(0).integers(0, len(GUITAR), 60))
    host.send_path(f"{URI}#capture", clean)
    host.run(GUITAR[:100])

    played = []
    for index, block in enumerate(np.split(GUITAR, cuts)):
        if index in (20, 40):
            host.send_path(f"{URI}#capture", other_capture("relu.onnx", "Relu") if index == 20 else "missing.onnx")
        played.append(host.run(block))
    np.testing.assert_allclose(np.concatenate(played), expected(clean, GUITAR), atol=2e-5)
    complaints = capfd.readouterr().err
    assert "it has 'Relu' in that place" in complaints and "missing.onnx" in complaints
    assert host.save() == {f"{URI}#capture": str(clean)}
    host.close()

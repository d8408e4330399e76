"""The examples on real models and real input. Those that need a download are in tests/downloaded."""

import re
import shutil
import sys
import wave
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from checks import photograph, run, spoken_words
from PIL import Image
from support.programs import need

pytestmark = pytest.mark.slow
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.fixture
def example(cli):
    """Runs an example from the build folder that holds the command line."""
    return lambda name, *arguments, status=0: run(cli.parent / "examples" / name / name, *arguments, status=status)


@pytest.fixture
def model(shared):
    return lambda name: shared / "models" / name / "model.onnx"


def stored_array(path):
    return onnx.numpy_helper.to_array(onnx.load_tensor(path))


def test_faces(example, model):
    def boxes(picture):
        lines = example("faces", model("yunet_dynamic"), picture, "boxes.png")
        return sorted([int(number) for number in box] for box in re.findall(r"(\d+), (\d+)\) to \((\d+), (\d+)", lines))

    def holds_face(box, zoom=1, shift=0):
        """The astronaut's eyes and mouth, and not much more."""
        left, top, right, bottom = (np.array(box) - [shift, 0, shift, 0]) / zoom
        return 160 < left < 195 and 45 < top < 90 and 255 < right < 290 and 155 < bottom < 195

    (box,) = boxes(photograph("astronaut.png"))
    assert holds_face(box), box
    assert Image.open("boxes.png").getpixel((box[0], box[1] + 20)) == (0, 255, 0)

    pair = Image.new("RGB", (1400, 1000))
    for shift in [0, 700]:
        pair.paste(Image.open(photograph("astronaut.png")).resize((1024, 1024)), (shift, 0))
    pair.save("pair.jpg")
    first, second = boxes("pair.jpg")
    assert holds_face(first, 2) and holds_face(second, 2, 700), (first, second)
    assert boxes(photograph("rocket.jpg")) == []


def test_enlarge(example, model):
    """A photograph that was shrunk comes back closer to the original than by interpolation, also where tiles meet."""
    original = Image.open(photograph("retina.jpg")).crop((300, 400, 960, 1045))
    original.paste(Image.open(photograph("astronaut.png")), (148, 133))
    small = original.resize((220, 215), Image.Resampling.BICUBIC)
    small.save("small.png")
    example("enlarge", model("super_resolution_10"), "small.png", "large.png")
    ours, plain = (
        (np.asarray(picture, float) - np.asarray(original)) ** 2
        for picture in [Image.open("large.png"), small.resize(original.size, Image.Resampling.BICUBIC)]
    )
    for part in [np.s_[:], np.s_[621:627], np.s_[:, 621:627]]:
        assert ours[part].mean() < plain[part].mean(), (part, ours[part].mean(), plain[part].mean())


def test_speech(example, model):
    def marks(file):
        lines = example("speech", model("silero_vad"), file)
        frames = np.array(re.findall(r"^ *[\d.]+ s +([\d.]+)", lines, re.MULTILINE), float)
        return frames, np.array(re.findall(r"from ([\d.]+) s to ([\d.]+) s", lines), float)

    for rate in [44100, 16000]:
        words = spoken_words(rate)
        pause = np.random.default_rng(0).normal(0, 100, rate)
        samples = np.concatenate([pause, words, pause, words, pause]).astype("<i2")
        with wave.open("talk.wav", "wb") as file:
            file.setparams((1, 2, rate, 0, "NONE", ""))
            file.writeframes(samples.tobytes())
        frames, spans = marks("talk.wav")
        length = len(words) / rate
        late = spans - [[1, 1 + length], [2 + length, 2 + 2 * length]]
        # The model hears a start at once, and takes some ten frames to be sure of an end.
        assert (late > -0.032).all() and (late < [0.1, 0.35]).all(), (spans, length)

    assert len(frames) == -(-len(samples) // 512)
    padded = np.pad(samples / np.float32(32768), (64, 512))
    session = onnxruntime.InferenceSession(model("silero_vad"))
    state = np.zeros((2, 1, 128), np.float32)
    for index, actual in enumerate(frames):
        frame = padded[None, 512 * index :][:, :576]
        expected, state = session.run(None, {"input": frame, "state": state, "sr": np.array(16000)})
        assert abs(actual - expected.item()) < 0.001, (index, actual, expected)


def test_image_decoder_on_the_backend_tests(example, shared):
    """JPEG leaves the rounding of its transform to the decoder, so there each value may be off by a few steps."""
    cases = {
        "png_rgb": 0,
        "bmp_rgb": 0,
        "pnm_rgb": 0,
        "tiff_rgb": 0,
        "webp_rgb": 0,
        "jpeg_rgb": 2,
        "jpeg_bgr": 2,
        "jpeg_grayscale": 2,
    }
    for name, most in cases.items():
        case = shared / "conformance" / "node" / f"test_image_decoder_decode_{name}"
        Path("encoded").write_bytes(stored_array(case / "test_data_set_0" / "input_0.pb").tobytes())
        example("image_decoder", case / "model.onnx", "encoded", "decoded.npy")
        actual, expected = np.load("decoded.npy"), stored_array(case / "test_data_set_0" / "output_0.pb")
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), name
        assert np.abs(actual.astype(int) - expected).max() <= most, (name, np.abs(actual.astype(int) - expected).max())


def test_image_decoder(example):
    run(sys.executable, EXAMPLES / "image_decoder" / "make_model.py")
    example("image_decoder", "decoder.onnx", photograph("coffee.png"), "decoded.npy")
    assert np.array_equal(np.load("decoded.npy"), Image.open(photograph("coffee.png")))
    example("image_decoder", "decoder.onnx", photograph("multipage.tif"), "decoded.npy")
    assert np.array_equal(np.load("decoded.npy"), Image.open(photograph("multipage.tif")).convert("RGB"))
    Path("half.jpg").write_bytes(photograph("rocket.jpg").read_bytes()[:20000])
    assert "truncated" in example("image_decoder", "decoder.onnx", "half.jpg", "decoded.npy")
    assert np.load("decoded.npy").size == 0


def test_encrypted(cli, example, model):
    case = model("mnist_external_data").parent
    files = ["model.onnx", "mnist.onnx.data"]
    for file in files:
        shutil.copyfile(case / file, file)
    np.save("input.npy", stored_array(case / "test_data_set_0" / "input_0.pb"))
    example("encrypted", "new-key", "key")
    example("encrypted", "new-key", "other")
    assert "exists already" in example("encrypted", "new-key", "key", status=1)
    example("encrypted", "encrypt", "key", *files)
    assert "not an encrypted file" in example("encrypted", "run", "key", "model.onnx", "input.npy", status=1)
    for file in files:
        assert Path(file).read_bytes()[100:116] not in Path(f"{file}.encrypted").read_bytes()
        Path(file).unlink()

    arguments = ["model.onnx.encrypted", "input.npy"]
    lines = run(
        need("strace"),
        "-o",
        "calls",
        "-e",
        "trace=%file",
        cli.parent / "examples/encrypted/encrypted",
        "run",
        "key",
        *arguments,
    )
    expected = stored_array(case / "test_data_set_0" / "output_0.pb")
    assert np.allclose(np.array(lines.split()[1:], float), expected, rtol=1e-3, atol=1e-4), lines
    calls = Path("calls").read_text()
    assert "mnist.onnx.data.encrypted" in calls and not re.search("O_WRONLY|O_RDWR|creat", calls), calls

    assert "the key is wrong" in example("encrypted", "run", "other", *arguments, status=1)
    weights = Path("mnist.onnx.data.encrypted")
    weights.write_bytes(weights.read_bytes()[:-1])
    assert "the file is damaged" in example("encrypted", "run", "key", *arguments, status=1)

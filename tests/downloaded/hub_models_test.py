"""Real models from Hugging Face give ONNX Runtime's outputs, at several input lengths.

The cases stay in build-downloaded/cases, for `onnxlite test` and `onnxlite bench`.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from exports import WORK, export
from huggingface_hub import hf_hub_download
from support.programs import failures_of, run


class Case:
    def __init__(self, folder):
        self.folder = folder
        self.random = np.random.default_rng(0)
        self.count = 0

    def open(self, model, atol):
        """Without `atol` the model only has to run and give no NaN, and the case has no data.json."""
        (self.folder / "model.onnx").symlink_to(Path(model).resolve())
        if atol is not None:
            (self.folder / "data.json").write_text(json.dumps({"rtol": 1e-3, "atol": atol}))
        self.session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])

    def tokens(self, batch, length, vocabulary):
        return self.random.integers(1, vocabulary, (batch, length))

    def noise(self, *shape):
        return self.random.standard_normal(shape, dtype=np.float32)

    def empty_cache(self, batch):
        caches = [value for value in self.session.get_inputs() if value.name.startswith("past_key_values")]
        return {value.name: np.zeros((batch, value.shape[1], 0, value.shape[3]), np.float32) for value in caches}

    def add(self, **inputs):
        """Adds a data set, and returns the cache that follows from it."""
        outputs = self.session.run(None, inputs)
        folder = self.folder / f"test_data_set_{self.count}"
        folder.mkdir()
        self.count += 1
        for index, (name, value) in enumerate(inputs.items()):
            onnx.save_tensor(onnx.numpy_helper.from_array(value, name), folder / f"input_{index}.pb")
        for index, value in enumerate(outputs):
            onnx.save_tensor(onnx.numpy_helper.from_array(value), folder / f"output_{index}.pb")
        names = [value.name.replace("present", "past_key_values") for value in self.session.get_outputs()]
        return {name: value for name, value in zip(names, outputs, strict=True) if name.startswith("past_key_values")}


def minilm(case):
    case.open(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), atol=1e-4)
    for batch, length in [(1, 128), (1, 1), (3, 17), (1, 512)]:
        ids = case.tokens(batch, length, 30000)
        mask = np.ones_like(ids)
        mask[1:, length // 2 :] = 0
        case.add(input_ids=ids, attention_mask=mask, token_type_ids=np.zeros_like(ids))


def piper(case):
    case.open(hf_hub_download("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"), atol=5e-4)
    no_noise = np.array([0, 1, 0], np.float32)
    for length in [40, 3, 11, 101]:
        case.add(input=case.tokens(1, length, 130), input_lengths=np.array([length]), scales=no_noise)


def kokoro(case):
    """It takes the phase of bins that hold only rounding errors, so no two runtimes agree on its samples."""
    case.open(hf_hub_download("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"), atol=None)
    for length in [20, 5]:
        case.add(input_ids=case.tokens(1, length, 150), style=0.1 * case.noise(1, 256), speed=np.ones(1, np.float32))


def distilgpt2(case):
    case.open(export("distilbert/distilgpt2", "text-generation-with-past", "model.onnx"), atol=1e-4)
    for batch, lengths in [(1, [32, 1, 1, 5]), (2, [7, 1]), (1, [1, 130])]:
        cache = case.empty_cache(batch)
        past = 0
        for length in lengths:
            mask = np.ones((batch, past + length), np.int64)
            mask[1:, :2] = 0
            positions = np.tile(np.arange(past, past + length), (batch, 1))
            ids = case.tokens(batch, length, 50000)
            cache = case.add(input_ids=ids, attention_mask=mask, position_ids=positions, **cache)
            past += length


def open_whisper(case, file):
    # PyTorch and ONNX Runtime themselves differ by 6e-4 on the encoder.
    case.open(export("openai/whisper-tiny", "automatic-speech-recognition-with-past", file), atol=2e-3)


def whisper_encoder(case):
    open_whisper(case, "encoder_model.onnx")
    for batch in [1, 2]:
        case.add(input_features=0.5 * case.noise(batch, 80, 3000))


def whisper_decoder(case):
    """One If holds the first step and the steps with a cache. Those give no new cache of the encoder's output."""
    open_whisper(case, "decoder_model_merged.onnx")
    for batch, prompt, frames in [(1, 4, 1500), (2, 19, 100)]:
        audio = case.noise(batch, frames, 384)
        cache = case.empty_cache(batch)
        for step, length in enumerate([prompt, 1, 1]):
            inputs = {"input_ids": case.tokens(batch, length, 50000), "use_cache_branch": np.array([step > 0])}
            if any(value.name == "cache_position" for value in case.session.get_inputs()):
                inputs["cache_position"] = np.array([prompt + step - 1]) if step else np.arange(prompt)
            grown = case.add(encoder_hidden_states=audio, **inputs, **cache)
            cache |= {name: value for name, value in grown.items() if step == 0 or ".decoder." in name}


def write_case(fill):
    folder = WORK / "cases" / fill.__name__
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    fill(Case(folder))
    return folder


@pytest.mark.parametrize("model", [minilm, piper, distilgpt2, whisper_encoder, whisper_decoder])
def test_outputs(cli, model):
    assert failures_of(cli, [write_case(model)]) == {}


def test_kokoro_gives_no_nan(cli):
    folder = write_case(kokoro)
    for number in range(2):
        assert "NaN" not in run(cli, "run", folder / "model.onnx", "--data-set", folder / f"test_data_set_{number}")

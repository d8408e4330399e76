"""Real models from Hugging Face give ONNX Runtime's outputs, at several input lengths.

The cases stay in build-downloaded/cases, for `onnxlite test` and `onnxlite bench`.
"""

import numpy as np
import pytest
from exports import export
from hub_case import Case
from huggingface_hub import hf_hub_download
from support.programs import failures_of, run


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
    case = Case(fill.__name__)
    fill(case)
    return case.folder


@pytest.mark.parametrize("model", [minilm, piper, distilgpt2, whisper_encoder, whisper_decoder])
def test_outputs(cli, model):
    assert failures_of(cli, [write_case(model)]) == {}


def test_kokoro_gives_no_nan(cli):
    folder = write_case(kokoro)
    for number in range(2):
        assert "NaN" not in run(cli, "run", folder / "model.onnx", "--data-set", folder / f"test_data_set_{number}")

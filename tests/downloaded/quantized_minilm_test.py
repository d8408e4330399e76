"""Quantises Xenova/all-MiniLM-L6-v2, and compares its sentence embeddings with those of ONNX Runtime's quantiser.

All models run in ONNX Runtime, a sentence at a time.
"""

from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import quantize_dynamic
from support.programs import run
from tokenizers import Tokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
SENTENCES = """\
The ferry leaves at six, weather permitting.
How do I reset the password on my router?
A header-only library needs nothing to be linked.
She planted tomatoes along the south wall of the garden.
Interest rates rose for the third month in a row.
No.
The patient reported a mild headache and no fever.
Whisk the eggs with sugar until they turn pale, then fold in the flour.
He scored twice in the second half, but the team still lost 3-2.
Glaciers carve valleys over thousands of years.
Can you recommend a quiet hotel near the station?
The court dismissed the appeal on procedural grounds.
My cat refuses to eat anything that comes out of a tin.
Every even number greater than two may be the sum of two primes.
I loved the first half of the film, though the ending felt rushed and the music drowned out most of the dialogue.
Please find the invoice for March attached.""".splitlines()


def embeddings(path, tokenizer):
    """The mean over each sentence's tokens, scaled to length 1."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(path), options)
    rows = []
    for sentence in SENTENCES:
        ids = np.array([tokenizer.encode(sentence).ids], np.int64)
        feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        rows.append(session.run(None, feeds)[0][0].mean(axis=0))
    return np.array(rows) / np.linalg.norm(rows, axis=1, keepdims=True)


def test_it_is_small_and_as_accurate_as_onnxruntimes(cli, tmp_path):
    model = Path(hf_hub_download(REPOSITORY, "onnx/model.onnx"))
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    tokenizer.no_padding()
    exact = embeddings(model, tokenizer)
    shares, cosines = {}, {}
    paths = {name: tmp_path / f"{name}.onnx" for name in ["onnxlite", "onnxruntime", "onnxruntime per channel"]}
    run(cli, "quantize", model, "-o", paths["onnxlite"])
    quantize_dynamic(model, paths["onnxruntime"])
    quantize_dynamic(model, paths["onnxruntime per channel"], per_channel=True)
    for name, path in paths.items():
        shares[name] = path.stat().st_size / model.stat().st_size
        cosines[name] = np.sum(embeddings(path, tokenizer) * exact, axis=1)
        mean, least = cosines[name].mean(), cosines[name].min()
        print(f"{name}: {shares[name]:.1%} of the size, cosine {mean:.4f} on average and at least {least:.4f}")
    assert shares["onnxlite"] < 0.3
    assert cosines["onnxlite"].mean() >= cosines["onnxruntime"].mean()

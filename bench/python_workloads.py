#!/usr/bin/env python3
"""Real packages at work, on onnxruntime or on onnxlite in its place.

    python_workloads.py RUNTIME WORKLOAD THREADS REPEATS

Pickles the result and the seconds of each repeat to the standard output. With 0 threads, the package chooses.
"""

import itertools
import os
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import numpy as np

Job = Callable[[], Any]


def paragraphs(count: int) -> list[str]:
    """English of varied lengths, from Python's own manual."""
    found = (" ".join(text.split()) for topic in topics.values() for text in topic.split("\n\n"))
    return list(itertools.islice((text for text in found if len(text) > 60 and text.endswith(".")), count))


def magika() -> Job:
    """Tells the types of 40 files."""
    from magika import Magika

    files = sorted(path for path in Path(np.__file__).parent.rglob("*.*") if path.suffix != ".pyc")
    chosen, client = files[:: len(files) // 40][:40], Magika()
    return lambda: [(str(found.output.label), found.score) for found in client.identify_paths(chosen)]


def piper() -> Job:
    """Speaks four paragraphs, without the noise that no two runtimes draw alike."""
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice, SynthesisConfig

    name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    voice = PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", name + end) for end in ("", ".json")))
    settings, text = SynthesisConfig(noise_scale=0, noise_w_scale=0, normalize_audio=False), " ".join(paragraphs(4))
    return lambda: [sentence.audio_float_array for sentence in voice.synthesize(text, settings)]


def fastembed() -> Job:
    """Embeds 64 paragraphs with MiniLM in batches of 16, and 16 short queries one by one."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    name, texts = "Xenova/all-MiniLM-L6-v2", paragraphs(64)
    TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dim=384)
    client = TextEmbedding(name)
    return lambda: [*client.embed(texts, batch_size=16), *(next(iter(client.embed(text[:60]))) for text in texts[:16])]


def rapidocr() -> Job:
    """Finds and reads six lines of text in a picture."""
    from PIL import Image, ImageDraw
    from rapidocr_onnxruntime import RapidOCR

    page, client = Image.new("RGB", (800, 400), "white"), RapidOCR()
    ImageDraw.Draw(page).text(
        (20, 20), "\n".join(text[:45] for text in paragraphs(6)), "black", font_size=30, spacing=30
    )
    return lambda: [(text, float(score)) for _, text, score in client(np.array(page))[0]]


def calls(text: str, feed: dict[str, Any]) -> Job:
    import onnx
    import onnxruntime

    model = onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 21]>' + text)
    session = onnxruntime.InferenceSession(model.SerializeToString())

    def job() -> Any:
        for _ in range(9999):
            session.run(None, feed)
        return session.run(None, feed)

    return job


def call() -> Job:
    """Runs a model of one small node 10,000 times."""
    return calls("g (float[4] x) => (float[4] y) { y = Neg(x) }", {"x": np.ones(4, np.float32)})


def wide_call() -> Job:
    """The same with eight inputs and eight outputs."""
    inputs, outputs = (", ".join(f"float[4] {name}{k}" for k in range(8)) for name in "xy")
    nodes = " ".join(f"y{k} = Neg(x{k})" for k in range(8))
    return calls(f"g ({inputs}) => ({outputs}) {{ {nodes} }}", {f"x{k}": np.ones(4, np.float32) for k in range(8)})


WORKLOADS = {workload.__name__: workload for workload in (magika, piper, fastembed, rapidocr, call, wide_call)}


def use_threads(threads: int) -> None:
    """For every session, since not all of the packages have an option for it."""
    import onnxruntime

    plain = onnxruntime.InferenceSession.__init__

    def with_threads(self: Any, model: Any, sess_options: Any = None, *others: Any, **named: Any) -> None:
        options = sess_options or onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        plain(self, model, options, *others, **named)

    onnxruntime.InferenceSession.__init__ = with_threads


def main(runtime: str, workload: str, threads: str, repeats: str) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    if runtime == "onnxlite":
        import onnxlite

        onnxlite.replace_onnxruntime()
    if int(threads) > 0:
        use_threads(int(threads))
    job, seconds = WORKLOADS[workload](), []
    for _ in range(int(repeats)):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    assert Path(sys.modules["onnxruntime"].__file__ or "").parent.name == runtime
    pickle.dump((result, seconds), sys.stdout.buffer)


if __name__ == "__main__":
    main(*sys.argv[1:])

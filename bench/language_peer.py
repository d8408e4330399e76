"""Generates with a peer for language_models.py: language_peer.py RUNTIME FOLDER THREADS TOKENS ID,ID,...

FOLDER is that of language_twins.py. Prints the figures of `onnxlite generate --json`, and what Python took to import.
"""

import ctypes
import json
import os
import re
import sys
from pathlib import Path
from time import perf_counter

import numpy as np


class OnnxRuntimeGenAi:
    def __init__(self) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime_genai

        self.library = onnxruntime_genai
        self.version = onnxruntime_genai.__version__

    def load(self, folder: Path, threads: int, length: int) -> None:
        config = self.library.Config(str(folder))
        config.overlay(json.dumps({"model": {"decoder": {"session_options": {"intra_op_num_threads": threads}}}}))
        self.model = self.library.Model(config)
        parameters = self.library.GeneratorParams(self.model)
        parameters.set_search_options(max_length=length, min_length=length)
        self.generator = self.library.Generator(self.model, parameters)

    def start(self, ids: list[int]) -> None:
        self.generator.append_tokens(np.array(ids, np.int32))
        self.generator.generate_next_token()

    def step(self) -> None:
        self.generator.generate_next_token()

    def forget(self) -> None:
        self.generator.rewind_to(0)


class LlamaCpp:
    """Its C interface with its own defaults: a mapped file, repacked weights and a float16 cache."""

    def __init__(self) -> None:
        import llama_cpp

        self.library = llama_cpp
        self.version = llama_cpp.__version__
        self.quiet = llama_cpp.llama_log_callback(lambda *_: None)
        llama_cpp.llama_log_set(self.quiet, ctypes.c_void_p())
        llama_cpp.llama_backend_init()

    def load(self, folder: Path, threads: int, length: int) -> None:
        api = self.library
        model = api.llama_model_load_from_file(bytes(folder / "twin.gguf"), api.llama_model_default_params())
        parameters = api.llama_context_default_params()
        parameters.n_ctx = length
        parameters.n_batch = max(parameters.n_batch, length)
        parameters.n_threads = parameters.n_threads_batch = threads
        self.context = api.llama_init_from_model(model, parameters)
        self.vocabulary = api.llama_vocab_n_tokens(api.llama_model_get_vocab(model))

    def start(self, ids: list[int]) -> None:
        api = self.library
        tokens = (api.llama_token * len(ids))(*ids)
        if api.llama_decode(self.context, api.llama_batch_get_one(tokens, len(ids))) != 0:
            raise RuntimeError("llama_decode failed")
        self.token = int(np.ctypeslib.as_array(api.llama_get_logits_ith(self.context, -1), [self.vocabulary]).argmax())

    def step(self) -> None:
        self.start([self.token])

    def forget(self) -> None:
        self.library.llama_memory_clear(self.library.llama_get_memory(self.context), False)


def resident_mb() -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main() -> None:
    name, folder, threads, count, text = sys.argv[1:]
    ids, tokens = [int(word) for word in text.split(",")], int(count)
    peer = LlamaCpp() if name == "llama.cpp" else OnnxRuntimeGenAi()
    python_mb = resident_mb()

    opened = perf_counter()
    peer.load(Path(folder), int(threads), len(ids) + tokens + 1)
    loaded = perf_counter()
    peer.start(ids)
    started = perf_counter()
    for _ in range(tokens - 1):
        peer.step()
    finished = perf_counter()

    prompt_seconds = started - loaded
    if prompt_seconds < 1:  # So that what a peer does only in its first run is not held against its prompts.
        peer.forget()
        again = perf_counter()
        peer.start(ids)
        prompt_seconds = min(prompt_seconds, perf_counter() - again)
    figures = {
        "first_token_ms": 1000 * (started - opened),
        "prompt_tokens_per_s": len(ids) / prompt_seconds,
        "tokens_per_s": (tokens - 1) / (finished - started),
    }
    print(json.dumps(figures | {"python_mb": python_mb, "version": peer.version}))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Compares `onnxlite generate` with onnxruntime-genai and with llama.cpp's Q4_0, on Linux.

A model is a Llama-shaped decoder of 4 bits, as onnxruntime-genai's builder writes it. llama.cpp gets a twin of the same
sizes with random weights. --python needs numpy, onnx, gguf, onnxruntime-genai, and a llama-cpp-python that was compiled
for this processor.

Each turn is a new process, which opens the model, reads a prompt as long as the context, and decodes greedily. The
runtimes take turns, and each figure is the median over the turns. A ratio above 1 means that we are ahead of the better
peer.

First token: from opening the file, which is in the system's cache.
Memory: the peak resident size that the system reports for the process, less what a peer's Python took for its imports.
Bandwidth: the bytes of weights and cache that decoding reads in a second, as a share of what as many threads can read
from a block of that size.
"""

import argparse
import ctypes
import json
import mmap
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
RUNTIMES = ["onnxlite", "onnxruntime-genai", "llama.cpp"]
TITLES = {
    "tokens_per_s": "Decoding, tokens/s",
    "prompt_tokens_per_s": "Prompt, tokens/s",
    "first_token_ms": "Open to first token, ms",
    "memory_mb": "Peak memory, MB",
    "bandwidth_percent": "Decoding, % of the bandwidth",
}

Figures = dict[str, Any]


def run_for_json(*command: object) -> Figures:
    """A child's peak starts from its parent's size, so this process has to stay small."""
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(map(str, command))[:200]} failed")
    figures: Figures = json.loads(output)
    return figures | {"memory_mb": usage.ru_maxrss / 1024 - figures.get("python_mb", 0)}


def read_speed(size: int, threads: int) -> float:
    """Bytes a second, at best. The C library's memchr reads one stream with vectors, and its memcmp two."""
    memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_HUGEPAGE)
    start = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    ctypes.memset(start, 1, size)
    libc, pointer, half = ctypes.CDLL(None), ctypes.c_void_p, size // threads // 8192 * 4096
    readers = [
        lambda at: libc.memchr(pointer(at), 0, ctypes.c_size_t(2 * half)),
        lambda at: libc.memcmp(pointer(at), pointer(at + half), ctypes.c_size_t(half)),
    ]
    passes = max(1, 500_000_000 // size)
    seconds = []
    with ThreadPoolExecutor(threads) as pool:
        for reader in readers * 3:
            before = time.perf_counter()
            parts = [start + 2 * half * thread for thread in range(threads)]
            list(pool.map(lambda at, reader=reader: [reader(at) for _ in range(passes)], parts))  # type: ignore[misc]
            seconds.append(time.perf_counter() - before)
    return 2 * half * threads * passes / min(seconds)


def bytes_per_token(runtime: str, sizes: Figures, length: int) -> int:
    cached = 2 * sizes["layers"] * sizes["cache_heads"] * sizes["head_size"] * length
    return int(sizes["gguf_bytes"] + 2 * cached if runtime == "llama.cpp" else sizes["onnx_bytes"] + 4 * cached)


def bring_into_cache(files: Iterable[Path]) -> None:
    for path in files:
        with path.open("rb") as file:
            while file.read(1 << 18):
                pass


def generate(runtime: str, model: Path, threads: int, ids: str, options: argparse.Namespace) -> Figures:
    if runtime != "onnxlite":
        bring_into_cache(twins_of(model, options).glob("*.gguf" if runtime == "llama.cpp" else f"{model.name}*"))
        peer = HERE / "language_peer.py"
        return run_for_json(options.python, peer, runtime, twins_of(model, options), threads, options.tokens, ids)
    bring_into_cache(model.parent.glob(f"{model.name}*"))
    arguments = ["--ids", ids, "--max-tokens", options.tokens, "--threads", threads, "--json"]
    return run_for_json(options.onnxlite.resolve(), "generate", model, *arguments)


def twins_of(model: Path, options: argparse.Namespace) -> Path:
    return Path(options.twins / f"{model.resolve().parent.name}-{model.stem}")


def measure(model: Path, sizes: Figures, context: int, threads: int, options: argparse.Namespace) -> Figures:
    ids = ",".join(map(str, random.Random(0).choices(range(3, sizes["vocabulary"]), k=context)))
    length = context + options.tokens // 2
    with ProcessPoolExecutor(1) as elsewhere:
        bandwidth = elsewhere.submit(read_speed, bytes_per_token("onnxlite", sizes, length), threads).result()
    turns: dict[str, list[Figures]] = {runtime: [] for runtime in options.runtimes}
    deadline = time.monotonic() + options.seconds
    for _ in range(options.rounds):
        for runtime, earlier in turns.items():
            figures = generate(runtime, model, threads, ids, options)
            share = figures["tokens_per_s"] * bytes_per_token(runtime, sizes, length) / bandwidth
            earlier.append(figures | {"bandwidth_percent": 100 * share})
        if time.monotonic() > deadline:
            break
    row: Figures = {"model": model.resolve().parent.name, "context": context, "threads": threads}
    row |= {"bandwidth_gb_per_s": bandwidth / 1e9, "turns": len(turns[options.runtimes[0]])}
    row["versions"] = {name: done[0]["version"] for name, done in turns.items() if "version" in done[0]}
    for key in TITLES:
        row[key] = {name: statistics.median(figures[key] for figures in done) for name, done in turns.items()}
    return row


def last_cell(key: str, row: Figures) -> str:
    if key == "bandwidth_percent":
        return f"{row['bandwidth_gb_per_s']:.1f}"
    ours, peers = row[key].get("onnxlite"), [value for name, value in row[key].items() if name != "onnxlite"]
    if ours is None or not peers:
        return ""
    return f"{ours / max(peers) if key.endswith('per_s') else min(peers) / ours:.2f}"


def print_tables(rows: list[Figures], runtimes: list[str]) -> None:
    for key, title in TITLES.items():
        last = "GB/s" if key == "bandwidth_percent" else "Ratio"
        lines = [["Model", "Context", "Threads", *runtimes, last], ["---"] * (len(runtimes) + 4)]
        for row in rows:
            cells = [f"{value:,.{0 if value >= 100 else 1}f}" for value in row[key].values()]
            lines.append([row["model"], f"{row['context']:,}", str(row["threads"]), *cells, last_cell(key, row)])
        print(f"{title}\n", *(f"| {' | '.join(line)} |" for line in lines), "", sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", type=Path, nargs="+", help="model.onnx files, each in a folder of its own")
    parser.add_argument("--python", default=sys.executable, help="a Python that has the peers")
    parser.add_argument("--onnxlite", type=Path, default=HERE.parent / "build" / "onnxlite")
    parser.add_argument("--twins", type=Path, default=HERE.parent / "build-twins", help="where the peers' files stay")
    parser.add_argument("--runtimes", nargs="+", choices=RUNTIMES, default=RUNTIMES)
    parser.add_argument("--contexts", type=int, nargs="+", default=[32, 1000])
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--tokens", type=int, default=48, help="how many to decode")
    parser.add_argument("--rounds", type=int, default=3, help="the most turns for each figure")
    parser.add_argument("--seconds", type=float, default=10, help="after which a row starts no further turn")
    parser.add_argument("--json", type=Path, help="also write the figures to this file")
    options = parser.parse_args()

    rows = []
    for model in options.models:
        sizes = run_for_json(options.python, HERE / "language_twins.py", model, twins_of(model, options))
        rows += [
            measure(model, sizes, context, threads, options)
            for context in options.contexts
            for threads in options.threads
        ]
    print_tables(rows, options.runtimes)
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main()

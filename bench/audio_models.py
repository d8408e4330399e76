#!/usr/bin/env python3
"""Compiles audio models into StaticExecutors, checks what they make of a signal, and times them.

A case is a folder with `model.onnx` and `stream.f32`, which holds a signal and then what the model makes of it from
silence. The first input and output are audio, and each further output is the next value of the input in its place.
"""

import argparse
import ctypes
import math
import re
import shlex
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "compile_time"))

import static_library as library  # noqa: E402

TURNS = 41
TURN_SECONDS = 2e-3
LEAD = 1 << 16  # The silence before the signal, for a model whose input is its whole receptive field.

Process = Callable[[int, int, int, bool], None]


def executor_type(case: Path, name: str) -> str:
    graph = onnx.load(case / "model.onnx").graph
    ties = [
        f'TieState<"{out.name}", "{into.name}">' for out, into in zip(graph.output[1:], graph.input[1:], strict=True)
    ]
    return f"StaticExecutor<{', '.join([name, *ties])}>"


def build(args: argparse.Namespace, case: Path, include: Path, work: Path) -> library.Build:
    work.mkdir(parents=True, exist_ok=True)
    library.embed(args.cli, case / "model.onnx", "model", work)
    source = work / "stream.cpp"
    source.write_text(
        f'#include "{library.TOP}/bench/audio_stream.hpp"\n#include "model.hpp"\nusing namespace onnxlite;\n'
        'extern "C" __attribute__((visibility("default")))\n'
        "void process(const float* in, float* out, size_t samples, bool restarts) {\n"
        f"    AudioStream<{executor_type(case, 'model')}>::process(in, out, samples, restarts);\n}}\n"
    )
    flags = [*library.SHARED_FLAGS, *library.raised_limits(args.compiler), *shlex.split(args.flags)]
    command = [args.compiler, f"-I{include}", *library.FLAGS, *flags, "-shared", str(source)]
    return library.compile_timed(command, source.with_suffix(".so"))


def load(path: Path, symbol: str = "process") -> Process:
    process = ctypes.CDLL(str(path.resolve()))[symbol]
    process.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_bool]
    process.restype = None
    return process


def nanoseconds_a_sample(case: Path, contenders: list[Process]) -> list[float]:
    """Checks each contender, and gives its median over alternating turns."""
    signal, expected = np.fromfile(case / "stream.f32", np.float32).reshape(2, -1)
    padded = np.concatenate([np.zeros(LEAD, np.float32), signal])
    actual = np.zeros_like(expected)
    arguments = (padded[LEAD:].ctypes.data, actual.ctypes.data, signal.size)

    def turn(process: Process, times: int) -> float:
        start = time.perf_counter()
        for _ in range(times):
            process(*arguments, False)
        return (time.perf_counter() - start) / times

    for process in contenders:
        actual.fill(np.nan)
        process(*arguments, True)
        np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=1e-5, err_msg=case.name)
    repeats = [math.ceil(TURN_SECONDS / turn(process, 1)) for process in contenders]
    turns = [[turn(*pair) for pair in zip(contenders, repeats, strict=True)] for _ in range(TURNS)]
    return [statistics.median(seconds) / signal.size * 1e9 for seconds in zip(*turns, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="the folder that holds the cases")
    parser.add_argument("names", nargs="*", help="only these")
    parser.add_argument("--cli", type=Path, default=Path("build/onnxlite"))
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--flags", default="-O2")
    parser.add_argument("--baseline", type=Path, help="the include folder of another version, to time beside this one")
    parser.add_argument(
        "--peers",
        type=Path,
        nargs="+",
        default=[],
        help="shared libraries with a function like `process` for each model, named as its case less any `_bN`",
    )
    parser.add_argument("--work", type=Path, default=Path("build/audio_models"))
    args = parser.parse_intermixed_args()
    includes = [library.TOP / "include", *([args.baseline] if args.baseline else [])]
    titles = ["Compile", "ns a sample", *(["Baseline's compile", "Baseline's ns"] if args.baseline else [])]
    titles += ["Fastest peer's ns", "Speed"] if args.peers else []
    print(f"| Model | {' | '.join(titles)} |\n|{' --- |' * (len(titles) + 1)}")
    speeds = []
    for case in [args.cases / name for name in args.names] or sorted(args.cases.iterdir()):
        builds = [build(args, case, path, args.work / case.name / str(i)) for i, path in enumerate(includes)]
        peers = [load(path, re.sub(r"_b\d+$", "", case.name)) for path in args.peers]
        times = nanoseconds_a_sample(case, [*(load(built.path) for built in builds), *peers])
        cells = [f"{built.seconds:.1f} s | {own:.0f}" for built, own in zip(builds, times, strict=False)]
        if peers:
            speeds.append(min(times[len(builds) :]) / times[0])
            cells.append(f"{min(times[len(builds) :]):.0f} | {speeds[-1]:.2f}")
        print(f"| `{case.name}` | {' | '.join(cells)} |", flush=True)
    if speeds:
        print(f"\nGeometric mean of the speeds: {statistics.geometric_mean(speeds):.2f}")


if __name__ == "__main__":
    main()

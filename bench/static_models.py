#!/usr/bin/env python3
"""Measures models compiled as StaticExecutors: compile time, speed against Executor, and firmware size."""

import argparse
import ctypes
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import onnx

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "compile_time"))

import static_library as library  # noqa: E402

FIRMWARE_FLAGS = (
    "-Os -Wno-psabi -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard -fno-threadsafe-statics "
    "-ffunction-sections -fdata-sections --specs=nano.specs -nostartfiles -Wl,--gc-sections"
).split()
TURNS = 400
TURN_SECONDS = 2e-3  # Long enough to hide a call from Python, and too short for the machine's speed to change.

Run = Callable[[int], bool]


def microseconds(run: Run, times: int) -> float:
    run(1)  # The other one has had the caches.
    start = time.perf_counter()
    if not run(times):
        raise RuntimeError("a run failed")
    return (time.perf_counter() - start) / times * 1e6


def compare_speed(static: Run, executor: Run) -> str:
    """The StaticExecutor's median time, and the median of Executor's time over its own in alternating turns."""
    times = max(1, round(TURN_SECONDS * 1e6 / min(microseconds(static, 10) for _ in range(5))))
    turns = [(microseconds(static, times), microseconds(executor, times)) for _ in range(TURNS)]
    ratio = statistics.median(theirs / own for own, theirs in turns)
    return f"{statistics.median(own for own, _ in turns):.1f} µs, {ratio:.2f}"


def operators_of(graph: onnx.GraphProto) -> Iterator[str]:
    for node in graph.node:
        yield f"ops::{node.op_type}"
        for attribute in node.attribute:
            yield from operators_of(attribute.g)


def build_executor(compiler: str, cases: list[Path], work: Path) -> ctypes.CDLL:
    operators = {name for case in cases for name in operators_of(onnx.load(case / "model.onnx").graph)}
    work.mkdir(parents=True, exist_ok=True)
    source = work / "executor.cpp"
    source.write_text(f'#include "{library.TOP}/bench/exported_executor.cpp"\n')
    build = library.build_library(compiler, source, ["-O2", f"-DOPERATORS={','.join(sorted(operators))}"])
    executor = ctypes.CDLL(str(build.path.resolve()))
    executor.run_case.argtypes = [ctypes.c_size_t]
    executor.run_case.restype = ctypes.c_bool
    return executor


def firmware_kilobytes(source: Path, options: str, model: Path, limits: list[str]) -> tuple[float, float]:
    """Flash beyond the model, and static RAM, of a Cortex-M4F image that only runs the model."""
    main = source.with_name("firmware.cpp")
    main.write_text(
        '#include <onnxlite/static.hpp>\n#include "model_0.hpp"\nusing namespace onnxlite;\n'
        f"static StaticExecutor<{', '.join(filter(None, ['model_0', options]))}> net;\n"
        "int firmware_main() { return net.run() ? 0 : 1; }\n"
    )
    board = library.TOP / "examples" / "cortex_m"
    sources = [str(main), str(board / "board.cpp"), "-T", str(board / "board.ld")]
    command = ["arm-none-eabi-g++", *library.FLAGS, *FIRMWARE_FLAGS, *limits, *sources]
    image = library.compile_timed(command, main.with_suffix(".elf")).path
    sizes = subprocess.run(["arm-none-eabi-size", image], capture_output=True, text=True, check=True).stdout
    text, data, bss = map(int, sizes.splitlines()[1].split()[:3])
    return (text + data - model.stat().st_size) / 1024, (data + bss) / 1024


def measure(
    args: argparse.Namespace, executors: dict[str, ctypes.CDLL], name: str, options: str, is_large: bool
) -> list[str]:
    case = args.models / name
    row = [f"`{name}`"]
    for compiler, executor in executors.items():
        source = library.write_source(args.cli, [(case / "model.onnx", options)], args.work / compiler / name)
        build = library.build_library(compiler, source, ["-O2", *(library.raised_limits(compiler) if is_large else [])])
        net = build.nets(1)[0]
        library.check_case(net, case)
        library.feed(net, case, case / "test_data_set_0")
        executor.open_case(bytes(case))
        row += [f"{build.seconds:.0f} s, {build.peak_megabytes:.0f} MB", compare_speed(net.run, executor.run_case)]
    limits = library.raised_limits("g++") if is_large else []
    flash, ram = firmware_kilobytes(source, options, case / "model.onnx", limits)
    return [*row, f"{flash:.1f} KB", f"{ram:.1f} KB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="the folder that holds the cases")
    parser.add_argument("names", nargs="*", help="only these")
    parser.add_argument("--cli", type=Path, default=Path("build/onnxlite"))
    parser.add_argument("--compilers", nargs="+", default=["g++", "clang++-19"])
    parser.add_argument("--work", type=Path, default=Path("build/static_models"))
    args = parser.parse_intermixed_args()
    titles = [title for name in args.compilers for title in (f"Compile, {name}", "Run, and speed against Executor")]
    print("|", " | ".join(["Model", *titles, "Flash beyond the model", "RAM"]), "|")
    print("|" + " --- |" * (len(titles) + 3))
    chosen = [model for model in library.REAL_MODELS if not args.names or model[0] in args.names]
    cases = [args.models / model[0] for model in chosen]
    executors = {compiler: build_executor(compiler, cases, args.work / compiler) for compiler in args.compilers}
    for model in chosen:
        print("|", " | ".join(measure(args, executors, *model)), "|", flush=True)


if __name__ == "__main__":
    main()

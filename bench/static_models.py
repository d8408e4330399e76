#!/usr/bin/env python3
"""Measures models compiled as StaticExecutors: compile time, speed against Executor, and firmware size."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "compile_time"))

import static_library as library  # noqa: E402

FIRMWARE_FLAGS = (
    "-Os -Wno-psabi -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard -fno-threadsafe-statics "
    "-ffunction-sections -fdata-sections --specs=nano.specs -nostartfiles -Wl,--gc-sections"
).split()
ROUNDS = 9
ROUND_SECONDS = 0.15


def static_microseconds(net: library.Net) -> float:
    """The median of short batches, each long enough to hide the cost of calling from Python."""
    batch = 1
    samples: list[float] = []
    end = time.perf_counter() + ROUND_SECONDS
    while time.perf_counter() < end or not samples:
        start = time.perf_counter()
        net.run(batch)
        seconds = time.perf_counter() - start
        if seconds < 1e-3:
            batch *= 2
        else:
            samples.append(seconds / batch * 1e6)
    return statistics.median(samples)


def executor_microseconds(cli: Path, case: Path) -> float:
    command = [cli, "bench", case / "model.onnx", "--data-set", case / "test_data_set_0", "--json"]
    report = subprocess.run([*map(str, command), "--seconds", str(ROUND_SECONDS)], capture_output=True, check=True)
    return json.loads(report.stdout)["median_ms"] * 1000


def firmware_kilobytes(source: Path, options: str, model: Path, limits: list[str]) -> tuple[float, float]:
    """Flash beyond the model, and static RAM, of a Cortex-M4F image that only runs the model."""
    main = source.with_name("firmware.cpp")
    main.write_text(
        '#include <onnxlite.hpp>\n#include "model_0.hpp"\nusing namespace onnxlite;\n'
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


def measure(args: argparse.Namespace, name: str, options: str, is_large: bool) -> list[str]:
    case = args.models / name
    row = [f"`{name}`"]
    for compiler in args.compilers:
        source = library.write_source(args.cli, [(case / "model.onnx", options)], args.work / compiler / name)
        build = library.build_library(compiler, source, ["-O2", *(library.raised_limits(compiler) if is_large else [])])
        net = build.nets(1)[0]
        library.check_case(net, case)
        library.feed(net, case, case / "test_data_set_0")
        rounds = [(static_microseconds(net), executor_microseconds(args.cli, case)) for _ in range(ROUNDS)]
        static, executor = (statistics.median(times) for times in zip(*rounds, strict=True))
        row += [f"{build.seconds:.0f} s, {build.peak_megabytes:.0f} MB", f"{static:.1f} / {executor:.1f}"]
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
    titles = [title for name in args.compilers for title in (f"Compile, {name}", "Static / Executor, µs")]
    print("|", " | ".join(["Model", *titles, "Flash beyond the model", "RAM"]), "|")
    print("|" + " --- |" * (len(titles) + 3))
    for model in library.REAL_MODELS:
        if not args.names or model[0] in args.names:
            print("|", " | ".join(measure(args, *model)), "|", flush=True)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Measures what it costs to compile programs that use onnxlite, as multiples of the standard headers' time."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

TOP = Path(__file__).resolve().parents[1]
DIGITS = TOP / "examples/digits/digits.onnx"

RUNS_A_MODEL = """#include <onnxlite/run.hpp>
using namespace onnxlite;
int main(int, char** argv) {
    Executor<%s> executor{Model::open(argv[1]).value()};
    const std::vector<float> pixels(3 * 224 * 224);
    return executor.run({{executor.inputs()[0].name, TensorView{pixels, {1, 3, 224, 224}}}}) ? 0 : 1;
}
"""

HAS_A_MODEL_COMPILED_IN = """#include <onnxlite/static.hpp>
#include "net.hpp"
static onnxlite::StaticExecutor<net> executor;
int main() {
    executor.run();
    return executor.output<0>()[0] > 0 ? 0 : 1;
}
"""

MOBILENET_OPS = "OpSet<ops::Add, ops::Clip, ops::Conv, ops::Flatten, ops::Gemm, ops::GlobalAveragePool>"


@dataclass
class Row:
    title: str
    source: str
    budget: float | None = None
    flags: list[str] = field(default_factory=list)


@dataclass
class Cost:
    seconds: float
    memory_megabytes: float


def standard_headers() -> str:
    """Includes the headers of the C++ library that onnxlite does: a yardstick for the machine's speed."""
    lines = {line.split("//")[0].strip() for path in (TOP / "include").rglob("*.hpp") for line in path.open()}
    return "\n".join(sorted(line for line in lines if line.startswith("#include <") and "." not in line)) + "\n"


STANDARD = Row("The standard headers", standard_headers())
ROWS = {
    "compiled": Row("`run.hpp` with `onnxlite::compiled`", RUNS_A_MODEL % "", 1.3, ["-DONNXLITE_COMPILED"]),
    "static": Row("A small model through `static.hpp`", HAS_A_MODEL_COMPILED_IN, 6),
    "include": Row("Including `onnxlite.hpp`", "#include <onnxlite.hpp>\nint main() {}\n", 4.5),
    "all": Row("Header-only, every operator", RUNS_A_MODEL % "", 55),
    "mobilenet": Row("Header-only, the operators of MobileNetV2", RUNS_A_MODEL % MOBILENET_OPS),
    "vision": Row("Header-only, `VisionOps`", RUNS_A_MODEL % "VisionOps"),
    "transformers": Row("Header-only, `TransformerOps`", RUNS_A_MODEL % "TransformerOps"),
    "classical": Row("Header-only, `ClassicalOps`", RUNS_A_MODEL % "ClassicalOps"),
}


def embed(model: Path, work: Path) -> None:
    definitions = [f"-DMODEL={model.resolve()}", "-DNAME=net", f"-DHEADER={work}/net.hpp"]
    subprocess.run(["cmake", *definitions, "-P", TOP / "cmake/WriteModelHeader.cmake"], check=True)


def command_for(row: Row, compiler: str, work: Path) -> list[str]:
    source = work / "main.cpp"
    source.write_text(row.source)
    return [compiler, "-std=c++20", f"-I{TOP}/include", *row.flags, str(source)]


def measure(row: Row, compiler: str, work: Path) -> Cost:
    """The time is the processor's, so that waiting for it does not count."""
    process = subprocess.Popen([*command_for(row, compiler, work), "-O2", "-c", "-o", str(work / "main.o")])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{row.title}: it does not compile")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def report(row: Row, compiler: str, work: Path, repeat: int) -> str:
    """The yardstick is measured around every run, since the speed of a shared machine drifts."""
    yardsticks, costs = [], []
    for _ in range(repeat):
        yardsticks.append(measure(STANDARD, compiler, work).seconds)
        costs.append(measure(row, compiler, work))
        yardsticks.append(measure(STANDARD, compiler, work).seconds)
    seconds = statistics.median(cost.seconds for cost in costs)
    multiple = seconds / statistics.median(yardsticks)
    verdict = "" if row.budget is None else f"{row.budget}{': missed' if multiple > row.budget else ''}"
    return f"| {row.title} | {seconds:.1f} s | {costs[0].memory_megabytes:.0f} MB | {multiple:.2f} | {verdict} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"only these, of: {', '.join(ROWS)}")
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--model", type=Path, default=DIGITS, help="the model of the row `static`")
    parser.add_argument("--repeat", type=int, default=1, help="compile this often, and report the median")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(ROWS):
        parser.error(f"unknown row {unknown.pop()}; expected {', '.join(ROWS)}")
    print("| Program | Time | Memory | Multiple | Budget |\n| --- | --- | --- | --- | --- |", flush=True)
    with tempfile.TemporaryDirectory() as work:
        embed(args.model, Path(work))
        for name in args.rows or ROWS:
            print(report(ROWS[name], args.compiler, Path(work), max(args.repeat, 1)), flush=True)


if __name__ == "__main__":
    main()

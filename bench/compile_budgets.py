#!/usr/bin/env python3
"""Measures what it costs to compile programs that use onnxlite, and sets that against the budgets."""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

TOP = Path(__file__).resolve().parents[1]

INCLUDE_ONLY = "#include <onnxlite.hpp>\nint main() {}\n"

RUNS_A_MODEL = """#include <onnxlite.hpp>
using namespace onnxlite;
int main(int, char** argv) {
    Executor<%s> executor{Model::open(argv[1]).value()};
    const std::vector<float> pixels(3 * 224 * 224);
    return executor.run({{executor.inputs()[0].name, TensorView{pixels, {1, 3, 224, 224}}}}) ? 0 : 1;
}
"""

MOBILENET_OPS = "OpSet<ops::Add, ops::Clip, ops::Conv, ops::Flatten, ops::Gemm, ops::GlobalAveragePool>"


@dataclass
class Row:
    title: str
    source: str
    flags: list[str] = field(default_factory=list)
    seconds: int | None = None
    memory_megabytes: int | None = None
    program_kilobytes: int | None = None

    @property
    def links(self) -> bool:
        return "-c" not in self.flags


@dataclass
class Cost:
    seconds: float
    memory_megabytes: float
    program_kilobytes: float | None


def standard_headers() -> str:
    """Includes the headers of the C++ library that onnxlite does: a yardstick for the machine's speed."""
    lines = {line.split("//")[0].strip() for path in (TOP / "include").rglob("*.hpp") for line in path.open()}
    return "\n".join(sorted(line for line in lines if line.startswith("#include <") and "." not in line)) + "\n"


ROWS = {
    "standard": Row("The standard headers alone", standard_headers(), ["-c"]),
    "include": Row("Include only", INCLUDE_ONLY, ["-c"], seconds=6),
    "compiled": Row("A user of `onnxlite::compiled`", RUNS_A_MODEL % "", ["-c", "-DONNXLITE_COMPILED"], seconds=3),
    "mobilenet": Row("The operators of MobileNetV2", RUNS_A_MODEL % MOBILENET_OPS, seconds=25, program_kilobytes=600),
    "all": Row("Every operator and instruction set", RUNS_A_MODEL % "", ["-DONNXLITE_HAS_SCALAR=1"], 90, 2500, 3000),
    "vision": Row("`VisionOps`", RUNS_A_MODEL % "VisionOps"),
    "transformers": Row("`TransformerOps`", RUNS_A_MODEL % "TransformerOps"),
    "classical": Row("`ClassicalOps`", RUNS_A_MODEL % "ClassicalOps"),
}


def measure(row: Row, compiler: str, work: Path) -> Cost:
    """The time is the processor's, so that waiting for it does not count."""
    source, output = work / "main.cpp", work / "main"
    source.write_text(row.source)
    linking = ["-s", "-pthread"] if row.links else []
    command = [compiler, "-std=c++20", "-O2", f"-I{TOP}/include", *row.flags, *linking, str(source), "-o", str(output)]
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{row.title}: it does not compile")
    size = output.stat().st_size / 1000 if row.links else None
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, size)


def cell(figure: float | None, budget: int | None, unit: str) -> str:
    if figure is None:
        return ""
    text = f"{figure:.1f} {unit}" if figure < 10 else f"{figure:.0f} {unit}"
    if budget is None:
        return text
    return f"{text} ({'over' if figure > budget else 'within'} {budget})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"only these, of: {', '.join(ROWS)}")
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--repeat", type=int, default=1, help="compile this often, and report the quickest")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(ROWS):
        parser.error(f"unknown row {unknown.pop()}; expected {', '.join(ROWS)}")
    print("| Program | Compile | Compiler's memory | Stripped |\n| --- | --- | --- | --- |", flush=True)
    with tempfile.TemporaryDirectory() as work:
        for row in (ROWS[name] for name in args.rows or ROWS):
            costs = [measure(row, args.compiler, Path(work)) for _ in range(max(args.repeat, 1))]
            cost = min(costs, key=lambda cost: cost.seconds)
            cells = [
                cell(cost.seconds, row.seconds, "s"),
                cell(cost.memory_megabytes, row.memory_megabytes, "MB"),
                cell(cost.program_kilobytes, row.program_kilobytes, "KB"),
            ]
            print(f"| {row.title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

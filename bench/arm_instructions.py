#!/usr/bin/env python3
"""Counts the instructions of a model's first run on AArch64, on one thread under QEMU, and gives its error.

It needs g++, aarch64-linux-gnu-g++, and qemu-aarch64 of a version from 6.0 to 8.2. The operators are `VisionOps`.
"""

import argparse
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def build(work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    plugin = ["g++", "-shared", "-fPIC", "bench/arm/count_plugin.cpp", "-o", work / "count.so"]
    program = ["aarch64-linux-gnu-g++", "-static", "-pthread", "bench/arm/run_case.cpp", "-o", work / "run-case"]
    for command in plugin, program:
        subprocess.run([*map(str, command), "-std=c++20", "-O2", "-Iinclude"], cwd=ROOT, check=True)


def measure(work: Path, case: Path, processor: str, precision: str) -> tuple[dict[str, int], float]:
    """The instructions of each function, and the error."""
    command = ["qemu-aarch64", "-cpu", processor, "-plugin", f"{work}/count.so", f"{work}/run-case", str(case)]
    output = subprocess.run([*command, precision], stdout=subprocess.PIPE, text=True, check=True).stdout
    values = dict(line.split() for line in output.splitlines())
    error = float(values.pop("error"))
    return {function: int(count) for function, count in values.items()}, error


def print_functions(counts: dict[str, int], most: int) -> None:
    for function in sorted(counts, key=lambda name: -counts[name])[:most]:
        name = subprocess.check_output(["c++filt", "--no-params", function], text=True).strip()
        print(f"    {counts[function] / 1e6:9.2f}  {name.replace('onnxlite::detail::', '').replace('isa_neon::', '')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path, help="folders of cases")
    parser.add_argument("--processors", nargs="+", default=["cortex-a76"], help="QEMU's names; max has I8MM")
    parser.add_argument("--precision", choices=["float", "half"], default="float")
    parser.add_argument("--functions", type=int, default=0, help="lists so many of the busiest")
    parser.add_argument("--work", type=Path, default=Path("build/arm"))
    parser.add_argument("--no-build", action="store_true", help="uses the programs that are in the work folder")
    args = parser.parse_args()
    work = args.work.resolve()
    if not args.no_build:
        build(work)
    print("| Model | Processor | Million instructions | Error |\n" + "|" + " --- |" * 4)
    for case in args.cases:
        for processor in args.processors:
            counts, error = measure(work, case, processor, args.precision)
            print(f"| `{case.name}` | {processor} | {sum(counts.values()) / 1e6:.1f} | {error:.1e} |", flush=True)
            print_functions(counts, args.functions)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Compares `onnxlite optimize` with onnxsim on every model.onnx under the given paths: nodes left, and CPU time.

Both read the file and write the result. onnxlite's time includes starting its process; onnxsim's leaves out starting
Python and importing it. Needs `pip install onnxsim onnxruntime`.
"""

import argparse
import os
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import onnx
import onnxsim


def operators_of(graph: onnx.GraphProto) -> list[str]:
    inner = [a.g for node in graph.node for a in node.attribute if a.HasField("g")]
    return [node.op_type for node in graph.node] + [name for subgraph in inner for name in operators_of(subgraph)]


def operators_in(path: Path) -> list[str]:
    return operators_of(onnx.load(path, load_external_data=False).graph)


def cpu_seconds() -> float:
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def best_time(job: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = cpu_seconds()
        job()
        times.append(cpu_seconds() - start)
    return min(times)


def compare(cli: str, model: Path, work: Path, repeats: int) -> tuple[float, float, float]:
    """Prints a row, and returns our nodes, the same without Constants, and our speed, each relative to onnxsim."""
    ours, theirs = work / "ours.onnx", work / "theirs.onnx"
    their_time = best_time(lambda: onnx.save(onnxsim.simplify(onnx.load(model))[0], theirs), repeats)
    command = [cli, "optimize", os.fspath(model), "-o", os.fspath(ours)]
    our_time = best_time(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), repeats)
    own, other = operators_in(ours), operators_in(theirs)
    print(
        f"| {model.parent.name} | {len(operators_in(model))} | {len(own)} | {len(other)} "
        f"| {our_time * 1e3:.1f} | {their_time * 1e3:.1f} |",
        flush=True,
    )
    working = (len(own) - own.count("Constant")) / (len(other) - other.count("Constant"))
    return len(own) / len(other), working, their_time / our_time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", help="the onnxlite program")
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print("| Model | Nodes | onnxlite | onnxsim | onnxlite, ms | onnxsim, ms |\n|" + " --- |" * 6)
    ratios = []
    for model in sorted(found for path in arguments.paths for found in path.rglob("model.onnx")):
        with tempfile.TemporaryDirectory() as work:
            try:
                ratios.append(compare(arguments.cli, model, Path(work), arguments.repeats))
            except (onnx.checker.ValidationError, RuntimeError):
                print(f"| {model.parent.name} | onnxsim refuses it |")
    nodes, working, speed = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
    print(f"\nGeometric means over {len(ratios)} models, against onnxsim {onnxsim.__version__}:")
    print(f"{nodes:.3f} of its nodes, {working:.3f} without Constants, and {speed:.1f} times its speed")


if __name__ == "__main__":
    main()

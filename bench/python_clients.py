#!/usr/bin/env python3
"""Times real packages, and a bare call, on onnxruntime and on onnxlite. tests/python/clients/run installs them.

The runtimes take turns, each in a new process. A figure is the median of all repeats of the whole job, with the
package's own Python code. A ratio is onnxruntime's time divided by ours.
"""

import argparse
import pickle
import statistics
import subprocess
import sys
from typing import Any

import python_workloads

RUNTIMES = ["onnxruntime", "onnxlite"]


def run(runtime: str, workload: str, threads: int = 0, repeats: int = 1) -> tuple[Any, list[float]]:
    command = [sys.executable, python_workloads.__file__, runtime, workload, str(threads), str(repeats)]
    return pickle.loads(subprocess.check_output(command))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(python_workloads.WORKLOADS))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print("| Workload | onnxruntime, ms | onnxlite, ms | Ratio |\n| --- | --- | --- | --- |")
    for workload in arguments.workloads:
        seconds: dict[str, list[float]] = {runtime: [] for runtime in RUNTIMES}
        for runtime in RUNTIMES * arguments.turns:
            seconds[runtime] += run(runtime, workload, arguments.threads, arguments.repeats)[1]
        theirs, ours = (1000 * statistics.median(seconds[runtime]) for runtime in RUNTIMES)
        print(f"| {workload} | {theirs:.1f} | {ours:.1f} | {theirs / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main()

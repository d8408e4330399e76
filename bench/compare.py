#!/usr/bin/env python3
"""Compares onnxlite with ONNX Runtime, OpenVINO and MNN: latency, cold start and peak memory.

A case is a folder with model.onnx and test_data_set_0/. Outputs are checked first, and a peer that gets them wrong is
left out of that case. The runtimes take turns, and each figure is the median over the turns. A ratio is the best
peer's figure divided by ours, so above 1 we are ahead.

Latency: from a peer's time is taken that of the same Python call on a model that computes nothing.
Cold start: from opening the file to the first result, in a new process, with the file in the system's cache.
MNN opens a file that was converted beforehand.
Memory: the peak resident size of our whole process, and what a peer adds to its process after the import.

With --precision half, OpenVINO computes in bfloat16 and MNN at its low precision, and their outputs must be right to a
tenth of the largest. Ours are then checked in float; `onnxlite compare` shows their error in half precision.
"""

import argparse
import json
import platform
import re
import statistics
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from comparison_tables import MEASURES, Row, print_markdown, print_text, summarize
from contenders import CannotRun, Onnxlite, Peer

ROOT = Path(__file__).resolve().parent.parent
PEERS = ["onnxruntime", "openvino", "mnn"]


def install_peers() -> Path:
    environment = ROOT / ".venv-compare"
    python = environment / "bin" / "python"
    installed = environment / "-".join(PEERS)
    if not installed.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "numpy", "onnx", "onnxruntime"], check=True)
        # What else these depend on serves their tools, or reports usage.
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-deps", "openvino", "MNN"], check=True)
        installed.touch()
    return python


def build_onnxlite() -> Path:
    build = ROOT / "build"
    subprocess.run(["cmake", "-S", ROOT, "-B", build], check=True, stdout=sys.stderr)
    subprocess.run(["cmake", "--build", build, "--target", "onnxlite-cli", "-j2"], check=True, stdout=sys.stderr)
    return build / "onnxlite"


def measure(case: Path, options: argparse.Namespace) -> Row:
    if sys.stderr.isatty():
        print(f"measuring {case.name}", file=sys.stderr)
    everyone: list[Onnxlite | Peer] = [
        Onnxlite(options.onnxlite, case, options.threads, options.isa, options.precision)
    ]
    everyone += [Peer(name, options.python, case, options.threads, options.precision) for name in options.peers]
    row = Row(case.name)
    samples: dict[str, dict[str, list[float]]] = {key: {} for key in MEASURES}
    cold_turns = 1 if options.quick else 3
    for turn in range(cold_turns + options.rounds):
        for runtime in (runtime for runtime in everyone if runtime.name not in row.errors):
            try:
                if turn < cold_turns:
                    cold = runtime.start()
                    new = {} if options.quick else {"cold_ms": cold.milliseconds, "memory_mb": cold.memory_mb}
                else:
                    new = {"latency_ms": runtime.latency_ms(options.seconds)}
                for key, value in new.items():
                    samples[key].setdefault(runtime.name, []).append(value)
            except CannotRun as error:
                row.errors[runtime.name] = str(error)
    for runtime in everyone:
        runtime.stop()
    row.versions = {runtime.name: runtime.version for runtime in everyone if runtime.version}
    for key, by_runtime in samples.items():
        medians = {name: statistics.median(values) for name, values in by_runtime.items() if name not in row.errors}
        row.figures[key] = medians
        peers = [medians[name] for name in options.peers if medians.get(name, 0) > 0]
        if peers and medians.get("onnxlite"):
            row.ratios[key] = min(peers) / medians["onnxlite"]
    return row


def print_tables(sets: dict[str, list[Row]], keys: list[str], options: argparse.Namespace) -> None:
    runtimes = ["onnxlite", *options.peers]
    if options.markdown:
        print_markdown(sets, keys, runtimes)
    for rows in sets.values():
        if not options.markdown:
            print_text(rows, keys, runtimes)
        for row in rows:
            for name, error in row.errors.items():
                print(f"{row.case}: {name} is left out: {error}")


def processor() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.machine()


def find_cases(paths: Iterable[Path]) -> list[Path]:
    return [model.parent for path in paths for model in sorted(path.rglob("model.onnx"))]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, help="cases, or folders that hold cases")
    parser.add_argument(
        "--set",
        nargs="+",
        action="append",
        default=[],
        metavar=("NAME", "PATH"),
        help="more of them, with a table and means of their own",
    )
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--isa", help="the instruction set for onnxlite (default: the best)")
    parser.add_argument("--precision", choices=["float", "half"], default="float")
    parser.add_argument("--quick", action="store_true", help="latency only, in fewer and shorter turns")
    parser.add_argument("--rounds", type=int, help="turns for each runtime (default: 7, or 3 with --quick)")
    parser.add_argument("--seconds", type=float, help="the length of a turn (default: 0.5, or 0.2 with --quick)")
    parser.add_argument("--peers", type=lambda text: text.split(","), default=PEERS, help=",".join(PEERS))
    parser.add_argument("--python", type=Path, help="a Python that has onnx and the peers (default: install them)")
    parser.add_argument("--onnxlite", type=Path, help="the command line to measure (default: build it)")
    parser.add_argument("--json", nargs="?", const="-", metavar="FILE", help="write JSON to FILE, or print only that")
    parser.add_argument("--markdown", action="store_true", help="print the tables as docs/performance.md has them")
    options = parser.parse_args()
    sets = options.set + ([["cases", *options.paths]] if options.paths else [])
    options.sets = {name: find_cases(map(Path, paths)) for name, *paths in sets}
    if not options.sets or not all(options.sets.values()):
        parser.error("there is no model.onnx under these paths")
    if not set(options.peers) <= set(PEERS):
        parser.error(f"the peers are {', '.join(PEERS)}")
    options.rounds = options.rounds or (3 if options.quick else 7)
    options.seconds = options.seconds or (0.2 if options.quick else 0.5)
    return options


def main() -> int:
    options = parse_options()
    options.python = options.python or install_peers()
    options.onnxlite = options.onnxlite or build_onnxlite()
    sets = {name: [measure(case, options) for case in cases] for name, cases in options.sets.items()}
    rows = [row for own in sets.values() for row in own]

    keys = ["latency_ms"] if options.quick else list(MEASURES)
    versions = {name: version for row in rows for name, version in row.versions.items()}
    report = {
        "processor": processor(),
        "threads": options.threads,
        "precision": options.precision,
        "versions": versions,
        "cases": [asdict(row) for row in rows],
        "ratios": {key: summarize(rows, key) for key in keys},
    }
    if options.json == "-":
        print(json.dumps(report, indent=1))
    else:
        if options.json:
            Path(options.json).write_text(json.dumps(report, indent=1) + "\n")
        print(f"{processor()}, {options.threads} thread(s);", ", ".join(" ".join(pair) for pair in versions.items()))
        print_tables(sets, keys, options)
    return 1 if any("onnxlite" in row.errors for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())

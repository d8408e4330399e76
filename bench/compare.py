#!/usr/bin/env python3
"""Compares onnxlite with ONNX Runtime and OpenVINO: latency, cold start and peak memory.

A case is a folder with model.onnx and test_data_set_0/. Outputs are checked first, and a peer that gets them wrong is
left out of that case. The runtimes take turns, and each figure is the median over the turns. A ratio is the better
peer's figure divided by ours, so above 1 we are ahead.

Latency: from a peer's time is taken that of the same Python call on a model that computes nothing.
Cold start: from opening the file to the first result, in a new process, with the file in the system's cache.
Memory: the peak resident size of our whole process, and what a peer adds to its process after the import.
"""

import argparse
import json
import platform
import re
import statistics
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

from contenders import CannotRun, Onnxlite, Peer

ROOT = Path(__file__).resolve().parent.parent
PEERS = ["onnxruntime", "openvino"]
TITLES = {"latency_ms": "Latency, ms", "cold_ms": "Cold start, ms", "memory_mb": "Peak memory, MB"}


@dataclass
class Row:
    case: str
    figures: dict[str, dict[str, float]] = field(default_factory=dict)  # By measure, then by runtime.
    ratios: dict[str, float] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)


def install_peers() -> Path:
    environment = ROOT / ".venv-compare"
    python = environment / "bin" / "python"
    installed = environment / "installed"
    if not installed.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "numpy", "onnx", *PEERS], check=True)
        installed.touch()
    return python


def build_onnxlite() -> Path:
    build = ROOT / "build"
    subprocess.run(["cmake", "-S", ROOT, "-B", build], check=True, stdout=sys.stderr)
    subprocess.run(["cmake", "--build", build, "--target", "onnxlite-cli", "-j2"], check=True, stdout=sys.stderr)
    return build / "onnxlite"


def measure(case: Path, options: argparse.Namespace) -> Row:
    everyone: list[Onnxlite | Peer] = [Onnxlite(options.onnxlite, case, options.threads, options.isa)]
    everyone += [Peer(name, options.python, case, options.threads) for name in options.peers]
    row = Row(case.name)
    samples: dict[str, dict[str, list[float]]] = {title: {} for title in TITLES}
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


def summarize(rows: list[Row], key: str) -> dict[str, float]:
    ratios = [row.ratios[key] for row in rows if key in row.ratios]
    return {"geometric mean": statistics.geometric_mean(ratios), "worst": min(ratios)} if ratios else {}


def cell(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def print_table(rows: list[Row], keys: list[str], runtimes: list[str]) -> None:
    columns = [*runtimes, "ratio"]
    widths = [max(len(column), 7) + 1 for column in columns]
    first = max(len("geometric mean"), *(len(row.case) for row in rows))

    def print_line(label: str, groups: list[list[str]]) -> None:
        texts = ["".join(text.rjust(width) for text, width in zip(group, widths, strict=True)) for group in groups]
        print(" |".join([label.ljust(first), *texts]))

    print(" |".join([" " * first, *(f" {TITLES[key]}".ljust(sum(widths)) for key in keys)]).rstrip())
    print_line("case", [columns] * len(keys))
    for row in rows:
        groups = [[*(row.figures[key].get(name) for name in runtimes), row.ratios.get(key)] for key in keys]
        print_line(row.case, [[cell(value) for value in group] for group in groups])
    for label in ("geometric mean", "worst"):
        print_line(label, [[""] * len(runtimes) + [cell(summarize(rows, key).get(label))] for key in keys])
    for row in rows:
        for name, error in row.errors.items():
            print(f"{row.case}: {name} is left out: {error}")


def processor() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.machine()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, help="cases, or folders that hold cases")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--isa", help="the instruction set for onnxlite (default: the best)")
    parser.add_argument("--quick", action="store_true", help="latency only, in fewer and shorter turns")
    parser.add_argument("--rounds", type=int, help="turns for each runtime (default: 7, or 3 with --quick)")
    parser.add_argument("--seconds", type=float, help="the length of a turn (default: 0.5, or 0.2 with --quick)")
    parser.add_argument("--peers", type=lambda text: text.split(","), default=PEERS, help=",".join(PEERS))
    parser.add_argument("--python", type=Path, help="a Python that has onnx and the peers (default: install them)")
    parser.add_argument("--onnxlite", type=Path, help="the command line to measure (default: build it)")
    parser.add_argument("--json", nargs="?", const="-", metavar="FILE", help="write JSON to FILE, or print only that")
    options = parser.parse_args()
    options.cases = [model.parent for path in options.paths for model in sorted(path.rglob("model.onnx"))]
    if not options.cases:
        parser.error("there is no model.onnx under these paths")
    if not set(options.peers) <= set(PEERS):
        parser.error(f"the peers are {' and '.join(PEERS)}")
    options.rounds = options.rounds or (3 if options.quick else 7)
    options.seconds = options.seconds or (0.2 if options.quick else 0.5)
    return options


def main() -> int:
    options = parse_options()
    options.python = options.python or install_peers()
    options.onnxlite = options.onnxlite or build_onnxlite()
    rows = []
    for case in options.cases:
        if sys.stderr.isatty():
            print(f"measuring {case.name}", file=sys.stderr)
        rows.append(measure(case, options))

    keys = ["latency_ms"] if options.quick else list(TITLES)
    versions = {name: version for row in rows for name, version in row.versions.items()}
    report = {
        "processor": processor(),
        "threads": options.threads,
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
        print_table(rows, keys, ["onnxlite", *options.peers])
    return 1 if any("onnxlite" in row.errors for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())

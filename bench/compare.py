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

With --device, the peer is ncnn's Vulkan back end, on models that pnnx has converted. Where there is an NVIDIA driver,
PyTorch on CUDA stands beside them, and is no part of the ratio. A time includes the copies to the device and back, and
nothing is taken from it. In half precision all compute in float16, and all are held to the tenth.
"""

import argparse
import json
import platform
import re
import shutil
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
REFERENCES = ["torch-cuda", "torch-cpu"]  # They do not run on Vulkan, so they are only shown.
DEVICE_PEERS = ["ncnn", *REFERENCES]

# What else these depend on serves their tools, or reports usage.
BARE_PACKAGES = {"openvino": ["openvino"], "mnn": ["MNN"], "ncnn": ["ncnn", "pnnx"]}
BARE_PACKAGES |= {name: ["pnnx"] for name in REFERENCES}


def install_peers(peers: list[str]) -> Path:
    environment = ROOT / ".venv-compare"
    python = environment / "bin" / "python"
    installed = environment / "-".join(peers)
    if not installed.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        install = [str(python), "-m", "pip", "install", "--quiet"]
        torch = ["torch"] if set(peers) & set(REFERENCES) else []
        subprocess.run([*install, "numpy", "onnx", "onnxruntime", *torch], check=True)
        if bare := [package for peer in peers for package in BARE_PACKAGES.get(peer, [])]:
            subprocess.run([*install, "--no-deps", *bare], check=True)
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
    everyone: list[Onnxlite | Peer] = [Onnxlite(case, options), *(Peer(name, case, options) for name in options.peers)]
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
        peers = [medians[name] for name in options.peers if medians.get(name, 0) > 0 and name not in REFERENCES]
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


def default_peers(device: str) -> list[str]:
    if device == "cpu":
        return PEERS
    return ["ncnn", "torch-cuda"] if shutil.which("nvidia-smi") else ["ncnn"]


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
    parser.add_argument("--device", default="cpu", help="cpu, vulkan, or vulkan:N of 'onnxlite devices'")
    parser.add_argument("--quick", action="store_true", help="latency only, in fewer and shorter turns")
    parser.add_argument("--rounds", type=int, help="turns for each runtime (default: 7, or 3 with --quick)")
    parser.add_argument("--seconds", type=float, help="the length of a turn (default: 0.5, or 0.2 with --quick)")
    parser.add_argument("--peers", type=lambda text: text.split(","), help=",".join(PEERS + DEVICE_PEERS))
    parser.add_argument("--python", type=Path, help="a Python that has onnx and the peers (default: install them)")
    parser.add_argument("--onnxlite", type=Path, help="the command line to measure (default: build it)")
    parser.add_argument("--json", nargs="?", const="-", metavar="FILE", help="write JSON to FILE, or print only that")
    parser.add_argument("--markdown", action="store_true", help="print the tables as docs/performance.md has them")
    options = parser.parse_args()
    sets = options.set + ([["cases", *options.paths]] if options.paths else [])
    options.sets = {name: find_cases(map(Path, paths)) for name, *paths in sets}
    if not options.sets or not all(options.sets.values()):
        parser.error("there is no model.onnx under these paths")
    known = PEERS if options.device == "cpu" else DEVICE_PEERS
    options.peers = options.peers or default_peers(options.device)
    if not set(options.peers) <= set(known):
        parser.error(f"the peers on this device are {', '.join(known)}")
    options.rounds = options.rounds or (3 if options.quick else 7)
    options.seconds = options.seconds or (0.2 if options.quick else 0.5)
    return options


def main() -> int:
    options = parse_options()
    options.python = options.python or install_peers(options.peers)
    options.onnxlite = options.onnxlite or build_onnxlite()
    sets = {name: [measure(case, options) for case in cases] for name, cases in options.sets.items()}
    rows = [row for own in sets.values() for row in own]

    keys = ["latency_ms"] if options.quick else list(MEASURES)
    versions = {name: version for row in rows for name, version in row.versions.items()}
    report = {
        "processor": processor(),
        "threads": options.threads,
        "precision": options.precision,
        "device": options.device,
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

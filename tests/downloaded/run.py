#!/usr/bin/env python3
"""Checks the command line against ONNX Runtime on real models from Hugging Face, at several input lengths.

Not part of the default tests: it installs PyTorch, downloads about 1 GB and exports two models. All of that stays in
the work folder for the next run, and so do the cases, for `onnxlite test` and `onnxlite bench`.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def make_environment(folder):
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", HERE / "requirements.txt"], check=True)
    return python


def main():
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the cases to check; all unless given")
    parser.add_argument("--onnxlite", type=Path, default=HERE.parents[1] / "build" / "onnxlite")
    parser.add_argument("--work", type=Path, default=cache / "onnxlite-downloaded")
    parser.add_argument("--python", help="an interpreter that has requirements.txt; else an environment is made")
    args = parser.parse_args()
    if not args.onnxlite.exists():
        parser.error(f"{args.onnxlite} does not exist: build the target onnxlite-cli")
    python = args.python or make_environment(args.work / "environment")
    made = subprocess.run([python, HERE / "cases.py", args.work, *args.names])
    if made.returncode != 0:
        return made.returncode

    cases = [case for case in sorted((args.work / "cases").iterdir()) if not args.names or case.name in args.names]
    failed = 0
    for case in cases:
        if (case / "data.json").exists():
            commands = [["test", case]]
        else:
            commands = [["run", case / "model.onnx", "--data-set", data] for data in sorted(case.glob("test_data_*"))]
        runs = [subprocess.run([args.onnxlite, *command], capture_output=True, text=True) for command in commands]
        faults = [run.stdout + run.stderr for run in runs if run.returncode != 0 or "NaN" in run.stdout]
        print(f"{case.name}: {faults[0].strip() if faults else 'ok'}", flush=True)
        failed += bool(faults)
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed or not cases else 0


if __name__ == "__main__":
    sys.exit(main())

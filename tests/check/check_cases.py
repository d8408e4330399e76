#!/usr/bin/env python3
"""Runs `onnxlite check --json` on every model.onnx under some folders.

A model must have no error, unless an expected.tsv beside its folder says that loading it fails. Then it must have
one that matches the pattern there, and no error of another code.
"""

import argparse
import fnmatch
import json
import re
import subprocess
import sys
from pathlib import Path


def expectation(case: Path) -> tuple[str, str]:
    table = case.parent / "expected.tsv"
    rows = [line.split("\t") for line in table.read_text().splitlines()] if table.exists() else []
    return next(((row[1], row[2]) for row in rows if row[0] == case.name), ("none", ""))


def fault_of(program: Path, case: Path) -> str | None:
    # Run from inside the case, so that its name cannot satisfy the pattern.
    command = [str(program.resolve()), "check", "model.onnx", "--json"]
    done = subprocess.run(command, cwd=case, capture_output=True, timeout=60, check=False)
    if done.returncode not in (0, 1) or not done.stdout:
        return f"exit status {done.returncode}: {done.stderr!r}"
    errors = [finding for finding in json.loads(done.stdout)["findings"] if finding["severity"] == "error"]
    messages = "; ".join(finding["message"] for finding in errors)
    stage, pattern = expectation(case)
    if done.returncode != bool(errors):
        return f"exit status {done.returncode} with {len(errors)} errors"
    if not errors:
        return "no error was found" if stage == "load" else None
    if stage == "none":
        return f"a false error: {messages}"
    if not re.search(pattern, messages, re.IGNORECASE):
        return f"no match for {pattern}: {messages}"
    codes = {finding["code"] for finding in errors}
    return f"one fault gave the codes {sorted(codes)}" if len(codes) > 1 else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--skip", type=Path, help="a file of patterns for the names of cases, as `onnxlite test` takes")
    options = parser.parse_args()
    skipped = [line.split("#")[0].strip() for line in options.skip.read_text().splitlines()] if options.skip else []
    cases = sorted(model.parent for folder in options.folders for model in folder.rglob("model.onnx"))
    cases = [case for case in cases if not any(fnmatch.fnmatch(case.name, pattern) for pattern in skipped)]
    failed = 0
    for case in cases:
        if fault := fault_of(options.program, case):
            print(f"FAIL {case.name}: {fault}")
            failed += 1
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

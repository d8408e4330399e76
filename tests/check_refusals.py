#!/usr/bin/env python3
"""Checks that broken cases are refused at the right stage, with a message that names the cause.

FOLDER/expected.tsv has the columns name, stage (load or run) and regex.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

SECONDS = 20


def fault_of(program: Path, case: Path, stage: str, pattern: str) -> str | None:
    # Run from inside the case, so that its name cannot satisfy the pattern. A model that should not load is given
    # inputs that do not exist, so that it cannot be refused any later.
    data_set = "test_data_set_0" if stage == "run" else "the-model-loaded"
    command = [str(program.resolve()), "run", "model.onnx", "--data-set", data_set]
    try:
        done = subprocess.run(command, cwd=case, capture_output=True, timeout=SECONDS, check=False)
    except subprocess.TimeoutExpired:
        return f"no answer in {SECONDS} s"
    message = done.stderr.decode(errors="replace").strip().removeprefix("onnxlite: ")
    if done.returncode != 1:
        return f"exit status {done.returncode}: {message}"
    if "the-model-loaded" in message:
        return "it loads"
    return None if re.search(pattern, message, re.IGNORECASE) else f"the message does not match {pattern}: {message}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    rows = [line.split("\t") for line in (options.folder / "expected.tsv").read_text().splitlines()[1:] if line]
    failed = 0
    for name, stage, pattern in rows:
        if fault := fault_of(options.program, options.folder / name, stage, pattern):
            print(f"FAIL {name}: {fault}")
            failed += 1
    print(f"{len(rows) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

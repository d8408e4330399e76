#!/usr/bin/env python3
"""Compares onnxlite with ONNX Runtime and onnx.reference on random single operators and small graphs.

A case follows from its name (operator, seed and number), whichever others run. Where the two oracles disagree with
each other, either answer passes, and the operators concerned are listed so that they can be checked against the
specification. The folders of failing cases are kept, for `onnxlite test`.
"""

import argparse
import collections
import importlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import onnx  # noqa: E402
from case import GENERATORS, Case  # noqa: E402
from oracles import write_case  # noqa: E402

FAMILIES = "elementwise movement numeric spatial quantized sequential classical graphs".split()
BATCH = 500
SECONDS_FOR_A_CASE = 10
# These have the most code paths behind them.
EXTRA_TURNS = dict.fromkeys(
    "Conv ConvTranspose MatMul Gemm Resize MaxPool AveragePool Attention QLinearConv".split(), 3
)
EXTRA_TURNS |= {"convolutional_graph": 16, "transformer_graph": 10, "movement_graph": 8}
# The batches take turns among these.
SETTINGS = [[], ["--threads", "2"], [], ["--isa", "scalar"], [], ["--no-optimize"]]


def operator_turns(pattern):
    for family in FAMILIES:
        importlib.import_module(family)
    names = [name for name in sorted(GENERATORS) if re.fullmatch(pattern, name)]
    return [name for name in names for _ in range(1 + EXTRA_TURNS.get(name, 0))]


def generate(folder, op, seed):
    domain, generator = GENERATORS[op]
    case = Case(op, domain, seed)
    outputs = generator(case)
    try:
        model = case.model(outputs)
    except onnx.shape_inference.InferenceError:
        return
    write_case(folder, case, model)


def generate_all(work, jobs):
    """In a child process, since an oracle may crash or hang. Such a case is dropped."""
    progress = work / "progress"
    while jobs:
        if os.fork() == 0:
            for done, (name, op, seed) in enumerate(jobs, 1):
                progress.write_text(str(done))
                signal.alarm(SECONDS_FOR_A_CASE)
                generate(work / name, op, seed)
            os._exit(0)
        status = os.wait()[1]
        done = int(progress.read_text())
        if os.WIFSIGNALED(status):
            shutil.rmtree(work / jobs[done - 1][0], ignore_errors=True)
        elif status != 0:
            sys.exit(f"the generator of {jobs[done - 1][0]} is broken")
        jobs = jobs[done:]
    progress.unlink()


def failures_of(command, folders):
    """The reason for each folder that fails. After a crash or a hang, the rest run in a new process."""
    reasons = {}
    while folders:
        try:
            done = subprocess.run([*command, "--verbose", *folders], capture_output=True, timeout=60, check=False)
            printed, crash = done.stdout, None if done.returncode in (0, 1) else f"crash {done.returncode}"
        except subprocess.TimeoutExpired as expired:
            printed, crash = expired.stdout, "hang"
        text = printed.decode(errors="replace")
        reasons |= {Path(path): reason for path, reason in re.findall(r"^FAIL (.*?): (.*)", text, re.MULTILINE)}
        started = len(re.findall("^RUN ", text, re.MULTILINE))
        if started == 0:
            sys.exit(f"{command[0]} ran nothing: {done.stderr.decode()}")
        if crash or not re.search(r"\d+ failed\n$", text):
            reasons[folders[started - 1]] = crash or f"crash: {done.stderr.decode(errors='replace')[:300]}"
        folders = folders[started:]
    return reasons


def run_batch(options, jobs, settings, tally):
    generate_all(options.work, jobs)
    answers = {name: sorted((options.work / name).glob("*")) for name, _, _ in jobs}
    reasons = failures_of([options.program, "test", *settings], [path for paths in answers.values() for path in paths])
    for name, op, _ in jobs:
        wrong = [path for path in answers[name] if path in reasons]
        if answers[name] and wrong == answers[name]:
            tally["failed"][op] += 1
            print("FAIL", wrong[-1], *settings, f"({len(wrong)} answer(s)):", reasons[wrong[-1]], flush=True)
            continue
        tally["passed" if answers[name] else "no oracle"][op] += 1
        if wrong:
            tally[f"disputed, and unlike the {wrong[0].name}"][op] += 1
        if not (wrong and options.keep_disputed):
            shutil.rmtree(options.work / name, ignore_errors=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", help="the onnxlite command line")
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default=".*", metavar="REGEX", help="the operators to test")
    parser.add_argument("--work", type=Path, help="an empty folder for the cases (default: a temporary one)")
    parser.add_argument("--keep-disputed", action="store_true", help="also keep the cases on which the oracles differ")
    options = parser.parse_args()
    turns = operator_turns(options.only)
    if not turns:
        parser.error("--only matches no operator")
    options.work = options.work or Path(tempfile.mkdtemp(prefix="onnxlite-differential-"))
    options.work.mkdir(parents=True, exist_ok=True)

    counts = collections.Counter()
    jobs = []
    for index in range(options.cases):
        op = turns[index % len(turns)]
        counts[op] += 1
        jobs.append((f"{op}-{options.seed}-{counts[op]}", op, f"{op} {options.seed} {counts[op]}"))
    tally = collections.defaultdict(collections.Counter)
    for number, start in enumerate(range(0, len(jobs), BATCH)):
        run_batch(options, jobs[start : start + BATCH], SETTINGS[number % len(SETTINGS)], tally)

    for outcome, by_operator in sorted(tally.items()):
        if outcome != "passed":
            print(f"{outcome} ({by_operator.total()}):", ", ".join(f"{op} {n}" for op, n in by_operator.most_common()))
    print(f"{tally['passed'].total()} passed, {tally['failed'].total()} failed")
    return 1 if tally["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())

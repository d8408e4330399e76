#!/usr/bin/env python3
"""Converts every case under the given paths to other opsets, and checks each result.

A result must pass onnx.checker and give the case's outputs, in onnxlite and in ONNX Runtime, unless ONNX Runtime also
fails on the source or has no kernel for a node. Without --opset, a case goes up to the newest opset, down past every
version of its operators until it is refused, and from there up again.
"""

import argparse
import collections
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import onnx
from onnxruntime.capi import onnxruntime_pybind11_state as runtime_errors

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "edit"))
import written

NEWEST = 27
OLDEST_IN_ONNXRUNTIME = 7
VERSIONS = collections.defaultdict(set)
for schema in onnx.defs.get_all_schemas_with_history():
    VERSIONS[schema.domain, schema.name].add(schema.since_version)


class Case:
    def __init__(self, folder, cli, work, counts):
        self.folder, self.cli, self.work, self.counts = folder, cli, work, counts
        self.model = folder / "model.onnx"
        self.structure = written.load_structure(self.model)
        self.opset = max((opset.version for opset in self.structure.opset_import if not opset.domain), default=0)
        self.level = written.checker_level(self.model)
        self.runs_in_onnxruntime = 0 < self.opset < OLDEST_IN_ONNXRUNTIME or self.onnxruntime_error(self.model) is None

    def onnxruntime_error(self, path):
        try:
            actual = written.run_in_onnxruntime(path, written.read_feeds(self.folder))
            data = self.folder / "test_data_set_0"
            outputs = enumerate(self.structure.graph.output)
            expected = {value.name: written.read_value(data / f"output_{k}.pb", value) for k, value in outputs}
            written.assert_same_outputs(actual, expected, written.tolerance_of(self.folder))
        except Exception as error:
            return error
        return None

    def opsets_below_changes(self):
        graphs = written.graphs_within(self.structure.graph)
        changes = {v for graph in graphs for node in graph.node for v in VERSIONS[node.domain, node.op_type]}
        return sorted((version - 1 for version in changes if 1 < version <= self.opset), reverse=True)

    def convert(self, source, opset, label):
        """The new model, in a case folder of its own; None if it is refused in the proper way."""
        folder = self.work / f"{self.folder.name}-{label}"
        folder.mkdir()
        command = [self.cli, "convert", source, "--opset", str(opset), "-o", folder / "model.onnx"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        if done.returncode == 1 and "cannot express" in done.stderr and opset < self.opset:
            folder.rmdir()
            self.counts["refused"] += 1
            return None
        assert done.returncode == 0, f"to {label}: exit status {done.returncode}: {done.stderr}"
        for entry in [*self.folder.glob("test_data_set_*"), *self.folder.glob("data.json")]:
            (folder / entry.name).symlink_to(entry.resolve())
        try:
            self.check(folder / "model.onnx", opset)
        except Exception as error:
            raise AssertionError(f"to {label}: {error}") from error
        return folder / "model.onnx"

    def check(self, path, opset):
        assert {entry.version for entry in written.load_structure(path).opset_import if not entry.domain} == {opset}
        written.assert_valid(path, self.level)
        self.counts["converted"] += 1
        if self.runs_in_onnxruntime and opset >= OLDEST_IN_ONNXRUNTIME:
            error = self.onnxruntime_error(path)
            if error is None:
                self.counts["also run in ONNX Runtime"] += 1
            elif not isinstance(error, runtime_errors.NotImplemented):
                raise error

    def sweep(self, opsets):
        for opset in opsets or [NEWEST]:
            self.convert(self.model, opset, opset)
        lowest = None
        for opset in [] if opsets else self.opsets_below_changes():
            if not (path := self.convert(self.model, opset, opset)):
                break
            lowest = path
        if lowest:
            self.convert(lowest, NEWEST, "back")


def run_in_onnxlite(cli, work):
    """Returns how many fail, and empties the folder."""
    done = subprocess.run([cli, "test", work], capture_output=True, text=True) if any(work.iterdir()) else None
    failures = [line for line in done.stdout.splitlines() if line.startswith("FAIL")] if done else []
    assert not done or done.returncode == bool(failures), done.stderr
    for line in failures:
        print(line[:400], flush=True)
    for entry in work.iterdir():
        shutil.rmtree(entry)
    return len(failures)


def cases_that_pass(cli, paths):
    report = subprocess.run([cli, "test", *paths], capture_output=True, text=True).stdout
    return [folder for folder in written.find_cases(paths) if f"FAIL {folder}: " not in report]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", help="the onnxlite program")
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--opset", action="append", type=int, help="convert to this one; may be repeated")
    arguments = parser.parse_args()
    counts = collections.Counter()
    passed = failed = 0
    with tempfile.TemporaryDirectory() as work:
        for folder in cases_that_pass(arguments.cli, arguments.paths):
            faults = 0
            try:
                Case(folder, arguments.cli, Path(work), counts).sweep(arguments.opset)
            except Exception as error:
                print(f"FAIL {folder.name} {' '.join(str(error).split())[:400]}", flush=True)
                faults += 1
            faults += run_in_onnxlite(arguments.cli, Path(work))
            passed, failed = passed + (not faults), failed + bool(faults)
    print(", ".join(f"{count} {what}" for what, count in counts.items()))
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())

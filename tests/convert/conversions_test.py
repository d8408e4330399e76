"""Converts cases to other opsets, and checks each result.

A result must pass onnx.checker and give the case's outputs, in onnxlite and in ONNX Runtime, unless ONNX Runtime also
fails on the source or has no kernel for a node.
"""

import collections
import subprocess

import onnx
import pytest
from onnxruntime.capi import onnxruntime_pybind11_state as runtime_errors
from support import written
from support.backend_tests import NEWEST_OPSET
from support.programs import failures_of
from support.suites import one_for_each_operator

pytestmark = pytest.mark.slow
OPSETS_OF_ONNXRUNTIME = range(7, 29)
VERSIONS = collections.defaultdict(set)
for schema in onnx.defs.get_all_schemas_with_history():
    VERSIONS[schema.domain, schema.name].add(schema.since_version)


class Converter:
    def __init__(self, folder, cli, work):
        self.folder, self.cli, self.work = folder, cli, work
        self.model = folder / "model.onnx"
        self.structure = written.load_structure(self.model)
        self.opset = max((opset.version for opset in self.structure.opset_import if not opset.domain), default=0)
        self.level = written.checker_level(self.model)
        self.runs_in_onnxruntime = (
            0 < self.opset < OPSETS_OF_ONNXRUNTIME[0] or self.onnxruntime_error(self.model) is None
        )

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
        """The new model, checked, in a case folder of its own; None if it is refused in the proper way."""
        folder = self.work / label
        folder.mkdir()
        command = [self.cli, "convert", source, "--opset", str(opset), "-o", folder / "model.onnx"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        if done.returncode == 1 and "cannot express" in done.stderr and opset < self.opset:
            return None
        assert done.returncode == 0, f"{label}: {done.stderr}"
        for entry in [*self.folder.glob("test_data_set_*"), *self.folder.glob("data.json")]:
            (folder / entry.name).symlink_to(entry)
        self.check(folder / "model.onnx", opset)
        return folder / "model.onnx"

    def check(self, path, opset):
        assert {entry.version for entry in written.load_structure(path).opset_import if not entry.domain} == {opset}
        written.assert_valid(path, self.level)
        assert failures_of(self.cli, [path.parent]) == {}
        if self.opset > opset == OPSETS_OF_ONNXRUNTIME[-1]:  # This is the first form that it can be asked about.
            self.runs_in_onnxruntime = self.onnxruntime_error(path) is None
        elif self.runs_in_onnxruntime and opset in OPSETS_OF_ONNXRUNTIME:
            error = self.onnxruntime_error(path)
            if error and not isinstance(error, runtime_errors.NotImplemented):
                raise error


@pytest.fixture
def converter(cli, case, tmp_path):
    return Converter(case, cli, tmp_path)


@pytest.mark.cases("digits", "shared/models")
def test_old_middle_and_newest_opset(converter):
    for opset in (9, 13, NEWEST_OPSET):
        converter.convert(converter.model, opset, f"to-{opset}")


@pytest.mark.cases("backend", choose=one_for_each_operator)
def test_every_version(converter):
    """Up to the newest opset, down past every version of the operators until it is refused, and up again."""
    converter.convert(converter.model, NEWEST_OPSET, "up")
    lowest = None
    for opset in converter.opsets_below_changes():
        if not (path := converter.convert(converter.model, opset, f"to-{opset}")):
            break
        lowest = path
    if lowest:
        converter.convert(lowest, NEWEST_OPSET, "back")

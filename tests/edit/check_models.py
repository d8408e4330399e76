#!/usr/bin/env python3
"""Checks saving, infer, optimize and extract against onnx and ONNX Runtime, on every case under the given paths."""

import argparse
import sys
import tempfile
from functools import cached_property
from pathlib import Path

import onnx
import written


class Case:
    def __init__(self, folder, programs, work):
        self.folder, self.programs, self.work = folder, programs, work
        self.model = folder / "model.onnx"

    @cached_property
    def feeds(self):
        return written.read_feeds(self.folder)

    @cached_property
    def expected(self):
        """None if ONNX Runtime cannot run the source."""
        try:
            return written.run_in_onnxruntime(self.model, self.feeds)
        except Exception as error:
            print(f"note {self.folder.name} is not run: {' '.join(str(error).split())[:200]}")
            return None

    @cached_property
    def level(self):
        return written.checker_level(self.model)

    @cached_property
    def shapes(self):
        """The options that pin the inputs."""
        tensors = {name: value for name, value in self.feeds.items() if hasattr(value, "shape")}
        return [f"--shape={name}={'x'.join(map(str, value.shape))}" for name, value in tensors.items()]

    def write(self, command, *options, source=None, name="out.onnx"):
        written.run_command(self.programs.cli, command, source or self.model, *options, "-o", self.work / name)
        return self.work / name

    def check(self, path):
        written.assert_valid(path, self.level)
        if self.expected is not None:
            actual = written.run_in_onnxruntime(path, self.feeds)
            written.assert_same_outputs(actual, self.expected, written.tolerance_of(self.folder))


def check_saving(case):
    copy = case.work / "copy.onnx"
    written.run_command(case.programs.copier, case.model, copy)
    assert onnx.load(copy) == onnx.load(case.model), "the copy differs"


def declared_types(model):
    graphs = written.graphs_within(model.graph)
    return {(k, v.name): v.type for k, g in enumerate(graphs) for v in [*g.value_info, *g.output]}


def missing_knowledge(ours, theirs, input_names):
    """What ONNX knows of a tensor and we do not. It makes names up, so only those of the inputs count."""
    if theirs.elem_type not in (0, ours.elem_type):
        return "type"
    if not theirs.HasField("shape"):
        return None
    if not ours.HasField("shape") or len(ours.shape.dim) != len(theirs.shape.dim):
        return "rank"
    for axis, (own, other) in enumerate(zip(ours.shape.dim, theirs.shape.dim, strict=True)):
        if other.HasField("dim_value") and (not own.HasField("dim_value") or own.dim_value != other.dim_value):
            return f"size of axis {axis}"
        if other.dim_param in input_names and not own.HasField("dim_value") and own.dim_param != other.dim_param:
            return f"name of axis {axis}"
    return None


def without_declarations(model):
    """ONNX takes -1 for a size, and computes with it."""
    for graph in written.graphs_within(model.graph):
        del graph.value_info[:]
        for value in graph.output:
            if value.type.HasField("tensor_type"):
                value.type.tensor_type.ClearField("shape")
        for value in graph.input:
            for dimension in value.type.tensor_type.shape.dim:
                if dimension.dim_value < 0:
                    dimension.Clear()
    return model


def compare_inference(case, model):
    """Against ONNX's best: with values carried through shape arithmetic."""
    onnx.save(model, case.work / "bare.onnx")
    ours = declared_types(written.load_structure(case.write("infer", source=case.work / "bare.onnx")))
    names = {d.dim_param for value in model.graph.input for d in value.type.tensor_type.shape.dim} - {"", "?"}
    faults = []
    for key, theirs in declared_types(onnx.shape_inference.infer_shapes(model, data_prop=True)).items():
        missing = missing_knowledge(ours.get(key, onnx.TypeProto()).tensor_type, theirs.tensor_type, names)
        faults += [f"the {missing} of {key[1]}"] if missing else []
    assert not faults, f"{len(faults)} facts are missing or differ: {', '.join(faults[:4])}"


def check_inference(case):
    """From the inputs alone."""
    compare_inference(case, without_declarations(onnx.load(case.model)))


def check_free_sizes(case):
    """The same, with a name in place of the first size of the first input."""
    model = without_declarations(onnx.load(case.model))
    for dimension in [d for value in model.graph.input[:1] for d in value.type.tensor_type.shape.dim[:1]]:
        dimension.dim_param = "free"
    compare_inference(case, model)


def check_infer(case):
    case.check(case.write("infer"))


def check_optimize(case):
    case.check(case.write("optimize"))


def check_pinned(case):
    """With fixed shapes, and the weights in a data file."""
    case.check(case.write("optimize", *case.shapes, "--external-data"))


def check_extract(case):
    """Cuts the graph across the middle. The halves, one after the other, give the model's outputs."""
    graph = written.load_structure(case.write("infer", *case.shapes)).graph
    shaped = {value.name for value in graph.value_info if value.type.tensor_type.HasField("shape")}
    middle = len(graph.node) // 2
    read = {name for node in graph.node[middle:] for name in node.input}
    cut = [name for node in graph.node[:middle] for name in node.output if name in read & shaped]
    if not cut or case.expected is None:
        return
    head = case.write("extract", *case.shapes, *(f"--outputs={name}" for name in cut), name="head.onnx")
    tail = case.write("extract", *case.shapes, *(f"--inputs={name}" for name in cut), name="tail.onnx")
    written.assert_valid(head, case.level)
    written.assert_valid(tail, case.level)
    actual = written.run_in_onnxruntime(tail, case.feeds | written.run_in_onnxruntime(head, case.feeds))
    written.assert_same_outputs(actual, case.expected, written.tolerance_of(case.folder))


CHECKS = {
    "saving": check_saving,
    "inference": check_inference,
    "free-sizes": check_free_sizes,
    "infer": check_infer,
    "optimize": check_optimize,
    "pinned": check_pinned,
    "extract": check_extract,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", help="the onnxlite program")
    parser.add_argument("copier", help="the program of copy_model.cpp")
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--only", action="append", choices=CHECKS)
    arguments = parser.parse_args()
    passed = failed = 0
    for folder in written.find_cases(arguments.paths):
        with tempfile.TemporaryDirectory() as work:
            case = Case(folder, arguments, Path(work))
            for name in arguments.only or CHECKS:
                try:
                    CHECKS[name](case)
                    passed += 1
                except Exception as error:
                    print(f"FAIL {folder.name}, {name}: {' '.join(str(error).split())[:400]}", flush=True)
                    failed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Runs one ONNX backend test of each operator as a StaticExecutor.

The cases are found, not listed, so a new operator is covered as soon as it has one. Small inputs after the first
are pinned, since they may decide shapes.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import onnx
import static_library as library

# Their output shapes depend on the elements of whole tensors; in the test of Loop, a slice depends on the turn.
DATA_DEPENDENT = {"Compress", "Loop", "NonMaxSuppression", "NonZero", "Unique"}
NOT_COMPARABLE = {"Bernoulli", "Gradient", "ImageDecoder"}
SIZES_IN_FIRST_INPUT = {
    "BlackmanWindow",
    "ConstantOfShape",
    "HammingWindow",
    "HannWindow",
    "MelWeightMatrix",
    "Range",
}


def has_plain_tensors(graph):
    types = [value.type.tensor_type.elem_type for value in (*graph.input, *graph.output)]
    return all(kind not in (onnx.TensorProto.UNDEFINED, onnx.TensorProto.STRING) for kind in types)


def cases_by_operator(folder):
    found = {}
    for case in sorted(folder.iterdir(), key=lambda path: (len(path.name), path.name)):
        graph = onnx.load(case / "model.onnx").graph
        op = graph.node[0].op_type
        if len(graph.node) == 1 and has_plain_tensors(graph) and op not in DATA_DEPENDENT | NOT_COMPARABLE:
            found.setdefault(op, []).append(case)
    return {op: cases for op, cases in found.items() if not op.startswith(("Optional", "Sequence"))}


def options_of(case):
    graph = onnx.load(case / "model.onnx").graph
    values = library.read_tensors(case / "test_data_set_0", "input")
    options = []
    for index, (declared, value) in enumerate(zip(graph.input, values, strict=True)):
        options.append(f"PinShape<{', '.join([f'{chr(34)}{declared.name}{chr(34)}', *map(str, value.shape)])}>")
        may_decide = index > 0 or graph.node[0].op_type in SIZES_IN_FIRST_INPUT
        is_small = value.ndim <= 1 and value.size <= 16 and value.dtype in (np.int32, np.int64, np.float32, np.bool_)
        if may_decide and is_small and np.isfinite(value).all():
            numbers = [repr(int(x)) if value.dtype.kind != "f" else repr(float(x)) for x in value.flat]
            options.append(f"PinValue<{', '.join([f'{chr(34)}{declared.name}{chr(34)}', *numbers])}>")
    return options


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path, help="the folder of single-operator backend tests")
    parser.add_argument("operators", nargs="*", help="only these")
    parser.add_argument("--each", type=int, default=1, help="cases for each operator")
    parser.add_argument("--cli", type=Path, default=Path("build/onnxlite"))
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--in-place", action="store_true", help="read the weights in place")
    parser.add_argument("--work", type=Path, default=Path("build/compile_time/operators"))
    args = parser.parse_intermixed_args()
    found = cases_by_operator(args.cases)
    cases = [case for op in args.operators or found for case in found[op][: args.each]]
    policy = ["WeightsInPlace"] if args.in_place else []
    models = [(case / "model.onnx", ", ".join(options_of(case) + policy)) for case in cases]
    source = library.write_source(args.cli, models, args.work)
    flags = ["-O0", *library.raised_limits(args.compiler)]
    build = library.build_library(args.compiler, source, flags)
    failed = 0
    for net, case in zip(build.nets(len(cases)), cases, strict=True):
        try:
            library.check_case(net, case)
        except (AssertionError, ValueError) as error:
            print(f"FAIL {case.name}: {error}")
            failed += 1
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

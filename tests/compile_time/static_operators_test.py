"""Runs one ONNX backend test of each operator as a StaticExecutor.

The cases are found, not listed, so a new operator is covered as soon as it has one. Small inputs after the first
are pinned, since they may decide shapes.
"""

import numpy as np
import onnx
import pytest
import static_library as library
from support.suites import graph_of, one_for_each_operator, selected_cases

# Their output shapes depend on the elements of whole tensors; in the test of Loop, a slice depends on the turn.
DATA_DEPENDENT = {"Compress", "Loop", "NonMaxSuppression", "NonZero", "Unique"}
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


def can_be_static(case):
    graph = graph_of(case)
    op = graph.node[0].op_type
    return has_plain_tensors(graph) and op not in DATA_DEPENDENT and not op.startswith(("Optional", "Sequence"))


def static_cases(cases):
    return one_for_each_operator(filter(can_be_static, cases))


def options_of(case):
    graph = graph_of(case)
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


@pytest.fixture(scope="module")
def nets_by_compiler():
    return {}


@pytest.fixture
def net(cli, precompiled, nets_by_compiler, request, tmp_path, compiler, policy, case):
    """All cases are compiled into one library, when the first of them asks."""
    if compiler not in nets_by_compiler:
        cases = selected_cases(request)
        flags = [*precompiled(compiler), *library.raised_limits(compiler)]
        nets_by_compiler[compiler] = {}
        models = [(each / "model.onnx", ", ".join(options_of(each) + policy)) for each in cases]
        build = library.build_library(compiler, library.write_source(cli, models, tmp_path), flags)
        nets_by_compiler[compiler] = dict(zip(cases, build.nets(len(cases)), strict=True))
    assert nets_by_compiler[compiler], "the cases did not compile: see the first error"
    return nets_by_compiler[compiler][case]


# One compiler takes each weight policy.
@pytest.mark.slow
@pytest.mark.cases("backend/node", choose=static_cases)
@pytest.mark.parametrize(
    ("compiler", "policy"), [("g++", ["WeightsInPlace"]), ("clang++-19", [])], ids=["g++", "clang"]
)
def test_operator(net, case):
    library.check_case(net, case)

"""Checks saving, infer, optimize and extract against onnx and ONNX Runtime."""

import functools
from functools import cached_property

import onnx
import pytest
from support import written
from support.programs import build_program, run
from support.suites import graph_of, with_few_backend_tests

pytestmark = [pytest.mark.slow, pytest.mark.cases("digits", "shared/models", "backend", choose=with_few_backend_tests)]
# Where `infer` leaves a size open that ONNX knows. DFT has an axis that only a run decides. In the others, ONNX sees
# that the free size has to equal a size of another operand.
KNOWS_LESS = {"test_dft"}
KNOWS_LESS_WITH_FREE_SIZES = KNOWS_LESS | {
    "test_flexattention",
    "test_gridsample",
    "test_linear_attention_fp16",
    "test_scan_sum",
}


@functools.cache
def outputs_of_source(folder):
    """None if ONNX Runtime cannot run it. What is written from such a model only has to be valid."""
    try:
        return written.run_in_onnxruntime(folder / "model.onnx", written.read_feeds(folder))
    except Exception:  # It has gaps, and many exceptions for them.
        return None


class Editor:
    def __init__(self, folder, cli, work):
        self.folder, self.cli, self.work = folder, cli, work
        self.model = folder / "model.onnx"

    @cached_property
    def feeds(self):
        return written.read_feeds(self.folder)

    @property
    def expected(self):
        return outputs_of_source(self.folder)

    @cached_property
    def level(self):
        return written.checker_level(self.model)

    @cached_property
    def shapes(self):
        """The options that pin the inputs."""
        tensors = {name: value for name, value in self.feeds.items() if hasattr(value, "shape")}
        return [f"--shape={name}={'x'.join(map(str, value.shape))}" for name, value in tensors.items()]

    def write(self, command, *options, source=None, name="out.onnx"):
        run(self.cli, command, source or self.model, *options, "-o", self.work / name)
        return self.work / name

    def check(self, path):
        written.assert_valid(path, self.level)
        if self.expected is not None:
            actual = written.run_in_onnxruntime(path, self.feeds)
            written.assert_same_outputs(actual, self.expected, written.tolerance_of(self.folder))


@pytest.fixture
def editor(cli, case, tmp_path):
    return Editor(case, cli, tmp_path)


@pytest.fixture(scope="module")
def copier(cli, tmp_path_factory):
    return build_program(cli, "edit/copy_model.cpp", tmp_path_factory.mktemp("copier"))


def test_saving(copier, case, tmp_path):
    run(copier, case / "model.onnx", tmp_path / "copy.onnx")
    is_same = onnx.load(tmp_path / "copy.onnx") == onnx.load(case / "model.onnx")
    assert is_same, "the copy differs"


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


def compare_inference(editor, model, known_gaps):
    """Against ONNX's best: with values carried through shape arithmetic."""
    onnx.save(model, editor.work / "bare.onnx")
    ours = declared_types(written.load_structure(editor.write("infer", source=editor.work / "bare.onnx")))
    names = {d.dim_param for value in model.graph.input for d in value.type.tensor_type.shape.dim} - {"", "?"}
    faults = []
    for key, theirs in declared_types(onnx.shape_inference.infer_shapes(model, data_prop=True)).items():
        missing = missing_knowledge(ours.get(key, onnx.TypeProto()).tensor_type, theirs.tensor_type, names)
        faults += [f"the {missing} of {key[1]}"] if missing else []
    if editor.folder.name in known_gaps:
        assert faults, "it now knows what ONNX does: take it off the list"
        pytest.xfail(faults[0])
    assert not faults, f"{len(faults)} facts are missing or differ: {', '.join(faults[:4])}"


def test_inference(editor):
    """From the inputs alone."""
    compare_inference(editor, without_declarations(onnx.load(editor.model)), KNOWS_LESS)


def test_free_sizes(editor):
    """The same, with a name in place of the first size of the first input."""
    model = without_declarations(onnx.load(editor.model))
    for dimension in [d for value in model.graph.input[:1] for d in value.type.tensor_type.shape.dim[:1]]:
        dimension.dim_param = "free"
    compare_inference(editor, model, KNOWS_LESS_WITH_FREE_SIZES)


def test_infer(editor):
    editor.check(editor.write("infer"))


def test_optimize(editor):
    editor.check(editor.write("optimize"))


def test_pinned(editor):
    """With fixed shapes, and the weights in a data file."""
    editor.check(editor.write("optimize", *editor.shapes, "--external-data"))


def with_several_nodes(cases):
    return [case for case in cases if len(graph_of(case).node) > 1]


@pytest.mark.cases("digits", "shared/models", choose=with_several_nodes)
def test_extract(editor):
    """Cuts the graph across the middle. The halves, one after the other, give the model's outputs."""
    graph = written.load_structure(editor.write("infer", *editor.shapes)).graph
    shaped = {value.name for value in graph.value_info if value.type.tensor_type.HasField("shape")}
    middle = len(graph.node) // 2
    read = {name for node in graph.node[middle:] for name in node.input}
    cut = [name for node in graph.node[:middle] for name in node.output if name in read & shaped]
    assert cut, "no tensor of a known shape crosses the middle"
    head = editor.write("extract", *editor.shapes, *(f"--outputs={name}" for name in cut), name="head.onnx")
    tail = editor.write("extract", *editor.shapes, *(f"--inputs={name}" for name in cut), name="tail.onnx")
    written.assert_valid(head, editor.level)
    written.assert_valid(tail, editor.level)
    actual = written.run_in_onnxruntime(tail, editor.feeds | written.run_in_onnxruntime(head, editor.feeds))
    written.assert_same_outputs(actual, editor.expected, written.tolerance_of(editor.folder))

"""Real models that ONNX Runtime has optimised and saved: they run, in the same steps, and become standard again."""

import collections
import json
import shutil

import onnxruntime
import pytest
from support import written
from support.programs import failures_of, run

pytestmark = [pytest.mark.slow, pytest.mark.cases("digits", "shared/models")]

SAME_KERNEL = dict.fromkeys(["LayerNormalization", "RMSNormalization"], "FusedNormalization")
# Steps that stem from other rewrites than fusions. It moves a Transpose into a normalisation, and past Slices; and it
# changes between int8 and uint8 around a Reshape, for which we need a table or a pair of steps.
ADDED_BY_RUNTIME = {
    "gtcrn_stream": {"ElementChain", "Pow", "ReduceMean", "Sub"},
    "ppocr_v4_rec": {"Slice"},
    "micro_kws_qoperator": {"ByteTable", "DequantizeLinear", "QuantizeLinear"},
}


@pytest.fixture
def saved(case, tmp_path):
    """A copy of the case, whose model ONNX Runtime has saved."""
    folder = tmp_path / "saved"
    shutil.copytree(case, folder, ignore=shutil.ignore_patterns("model.onnx"), copy_function=shutil.copyfile)
    for path in [folder, *folder.iterdir()]:
        path.chmod(0o755)  # The source may be read-only.
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.intra_op_num_threads = 1
    options.optimized_model_filepath = str(folder / "model.onnx")
    onnxruntime.InferenceSession(str(case / "model.onnx"), options)
    return folder


def test_outputs(cli, saved):
    assert not failures_of(cli, [saved])


def test_standard_again(cli, saved):
    feeds = written.read_feeds(saved)
    expected = written.run_in_onnxruntime(saved / "model.onnx", feeds)
    run(cli, "optimize", saved / "model.onnx", "-o", saved / "model.onnx")
    written.assert_valid(saved / "model.onnx")
    graphs = written.graphs_within(written.load_structure(saved / "model.onnx").graph)
    assert not {node.op_type for graph in graphs for node in graph.node if node.domain == "com.microsoft"}
    actual = written.run_in_onnxruntime(saved / "model.onnx", feeds)
    written.assert_same_outputs(actual, expected, written.tolerance_of(saved))
    assert not failures_of(cli, [saved])


def steps_of(cli, folder):
    """How often each kernel runs, whatever the shapes."""
    options = ["--data-set", folder / "test_data_set_0", "--profile", "--seconds=0", "--json"]
    steps = json.loads(run(cli, "bench", folder / "model.onnx", *options))["profile"]
    return collections.Counter(SAME_KERNEL.get(step["op_type"], step["op_type"]) + step["kernel"] for step in steps)


def test_no_more_steps(cli, case, saved):
    """ONNX Runtime may have removed some."""
    added = steps_of(cli, saved) - steps_of(cli, case)
    assert set(added) <= ADDED_BY_RUNTIME.get(case.name, set())

"""Models that ONNX Runtime's tools have rewritten into its own operators give its outputs.

The cases stay in build-downloaded/cases. `onnxlite bench` can time each of MiniLM's against its twin, which has the
same inputs and the standard operators.
"""

import numpy as np
import onnx
import pytest
from exports import WORK
from hub_case import Case
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from support.programs import failures_of, run


def operators_of(path):
    return {node.op_type for node in onnx.load(path).graph.node}


def quantized(source, name):
    path = WORK / f"{name}.onnx"
    quantize_dynamic(source, path, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
    return path


@pytest.fixture(scope="module")
def minilm():
    WORK.mkdir(exist_ok=True)
    twin = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    optimized = WORK / "minilm_optimized.onnx"
    optimize_model(twin, "bert", num_heads=12, hidden_size=384).save_model_to_file(str(optimized))
    return {
        "minilm_optimized": optimized,
        "minilm_optimized_twin": twin,
        "minilm_optimized_int8": quantized(optimized, "minilm_optimized_int8"),
        "minilm_optimized_int8_twin": quantized(twin, "minilm_int8"),
    }


def write_minilm(name, path, atol=None):
    case = Case(name)
    case.open(path, atol)
    for batch, length in [(1, 128), (1, 1), (3, 17)]:
        ids = case.tokens(batch, length, 30000)
        mask = np.ones_like(ids)
        mask[1:, length // 2 :] = 0
        case.add(input_ids=ids, attention_mask=mask, token_type_ids=np.zeros_like(ids))
    return case.folder


def stored_output(data):
    return onnx.numpy_helper.to_array(onnx.load_tensor(data / "output_0.pb"))


def actual_output(cli, data):
    folder = data.parent / "actual"
    run(cli, "run", data.parent / "model.onnx", "--data-set", data, "--output-dir", folder, "--format", "pb")
    return stored_output(folder)


def test_minilm(cli, minilm):
    assert {"Attention", "SkipLayerNormalization"} <= operators_of(minilm["minilm_optimized"])
    assert failures_of(cli, [write_minilm("minilm_optimized", minilm["minilm_optimized"], atol=1e-4)]) == {}


def test_quantized_minilm_is_as_near_to_the_float_model(cli, minilm):
    """An activation that rounds the other way upsets all later layers, so no two runtimes agree on the elements."""
    assert "QAttention" in operators_of(minilm["minilm_optimized_int8"])
    folders = {name: write_minilm(name, path) for name, path in minilm.items() if name != "minilm_optimized"}
    for number in 0, 2:
        exact = stored_output(folders["minilm_optimized_twin"] / f"test_data_set_{number}")
        data = folders["minilm_optimized_int8"] / f"test_data_set_{number}"
        ours, theirs = (np.linalg.norm(result - exact) for result in (actual_output(cli, data), stored_output(data)))
        print(f"the distance from the float model is {ours:.2f}, and {theirs:.2f} in ONNX Runtime")
        assert ours < 1.1 * theirs


def test_quantized_kokoro_speaks_about_as_long_and_as_loud(cli):
    """In ONNX Runtime itself, changing the style by 0.0001 changes the loudness by a sixth."""
    case = Case("kokoro_quantized")
    case.open(hf_hub_download("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model_quantized.onnx"), atol=None)
    hello_world = np.array([[0, 50, 83, 54, 156, 57, 135, 16, 65, 156, 87, 158, 54, 46, 4, 0]])
    case.add(input_ids=hello_world, style=0.1 * case.noise(1, 256), speed=np.ones(1, np.float32))
    data = case.folder / "test_data_set_0"
    actual, expected = actual_output(cli, data), stored_output(data)
    print(f"{actual.size} samples of deviation {actual.std():.4f}; expected {expected.size} of {expected.std():.4f}")
    assert actual.size == pytest.approx(expected.size, rel=0.1)
    assert actual.std() == pytest.approx(expected.std(), rel=0.3)

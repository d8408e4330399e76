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


def write_minilm(name, path, atol):
    case = Case(name)
    case.open(path, atol)
    for batch, length in [(1, 128), (1, 1), (3, 17)]:
        ids = case.tokens(batch, length, 30000)
        mask = np.ones_like(ids)
        mask[1:, length // 2 :] = 0
        case.add(input_ids=ids, attention_mask=mask, token_type_ids=np.zeros_like(ids))
    return case.folder


@pytest.mark.parametrize(
    ("name", "fused", "atol"), [("minilm_optimized", "Attention", 1e-4), ("minilm_optimized_int8", "QAttention", 0.3)]
)
def test_minilm(cli, minilm, name, fused, atol):
    """With int8, an activation that rounds the other way changes the layers after it by far more than rounding."""
    assert {fused, "SkipLayerNormalization"} <= operators_of(minilm[name])
    write_minilm(f"{name}_twin", minilm[f"{name}_twin"], atol)
    assert failures_of(cli, [write_minilm(name, minilm[name], atol)]) == {}


def test_quantized_kokoro_speaks_as_long_and_as_loud(cli, tmp_path):
    """It takes the phase of bins that hold only rounding errors, so no two runtimes agree on its samples."""
    case = Case("kokoro_quantized")
    case.open(hf_hub_download("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model_quantized.onnx"), atol=None)
    case.add(input_ids=case.tokens(1, 5, 150), style=0.1 * case.noise(1, 256), speed=np.ones(1, np.float32))
    data = case.folder / "test_data_set_0"
    run(cli, "run", case.folder / "model.onnx", "--data-set", data, "--output-dir", tmp_path)
    expected = onnx.numpy_helper.to_array(onnx.load_tensor(data / "output_0.pb"))
    (saved,) = tmp_path.glob("*.npy")
    actual = np.load(saved)
    assert actual.shape == expected.shape
    assert actual.std() == pytest.approx(expected.std(), rel=0.1)

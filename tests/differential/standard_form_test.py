"""`optimize` turns random nodes of ONNX Runtime's own operators into standard ONNX that it computes alike."""

import onnx
import pytest
from differential_test import GENERATORS, generate_all
from support import written
from support.programs import run

# ONNX cannot express these, or only with weights of several times the size.
STAY = {"CropAndResize", "DynamicTimeWarping", "Inverse", "MurmurHash3", "Tokenizer"}
STAY |= {"DynamicQuantizeLSTM", "GatherBlockQuantized", "MatMulBnb4", "MatMulNBits", "QMoE"}
STAY |= {"gather_blocks_of_every_type", "matmul_of_blocks", "matmul_with_group_indices"}
# Older opsets cannot express these, so the model is converted first.
NEEDS_OPSET = {"com.microsoft.GridSample": 16, "MicrosoftCausalConvWithState": 27, "MicrosoftLinearAttention": 27}


def is_outside_onnx(name):
    domain, _ = GENERATORS[name]
    return domain == "com.microsoft" or (not domain and name[0].isupper() and not onnx.defs.has(name))


@pytest.mark.slow
@pytest.mark.parametrize("op", sorted(filter(is_outside_onnx, GENERATORS)))
def test_standard_form(cli, pytestconfig, tmp_path, op):
    numbers = range(1, pytestconfig.option.rounds + 1)
    generate_all(op, {tmp_path / str(number): f"{op} {pytestconfig.option.seed} {number}" for number in numbers})
    cases = sorted(tmp_path.glob("*/runtime"))
    assert cases, "ONNX Runtime answers no case"
    changed = 0
    for case in cases:
        source = case / "model.onnx"
        if op in NEEDS_OPSET:
            source = case / "newer.onnx"
            run(cli, "convert", case / "model.onnx", "--opset", NEEDS_OPSET[op], "-o", source)
        run(cli, "optimize", source, "-o", case / "standard.onnx")
        feeds = written.read_feeds(case)
        actual = written.run_in_onnxruntime(case / "standard.onnx", feeds)
        expected = written.run_in_onnxruntime(case / "model.onnx", feeds)
        written.assert_same_outputs(actual, expected, written.tolerance_of(case))
        model = onnx.load(case / "standard.onnx")
        if all(not node.domain and onnx.defs.has(node.op_type) for node in model.graph.node):
            changed += 1
            # The checker wants a rank for each output, which may depend on the elements of an input.
            for output in model.graph.output:
                if not output.type.tensor_type.HasField("shape"):
                    output.type.tensor_type.shape.CopyFrom(onnx.TensorShapeProto(dim=[{}] * actual[output.name].ndim))
            onnx.checker.check_model(model, full_check=True)
    # At an old opset, a node may need what that lacks.
    assert op in STAY or changed >= len(cases) / 2, f"only {changed} of {len(cases)} became standard"

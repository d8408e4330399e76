"""An executor with a ready-made set of operators takes the same steps as one with all, and gives the same bytes."""

import pytest
from support.programs import build_program, run

pytestmark = pytest.mark.slow
VISION_MODELS = "fastestdet micro_kws mnist ppocr squeezenet super_resolution yunet".split()
ARCHITECTURES = {
    "vision": "efficientnet_b0 mobilenet_v2 resnet50 resnet50_int8 vit_tiny yolov8n",
    "transformers": "decoder_step minilm minilm_int8 vit_tiny",
}


@pytest.fixture(scope="module")
def program(cli, tmp_path_factory):
    return build_program(cli, "exec/compare_operator_set.cpp", tmp_path_factory.mktemp("operator_sets"))


@pytest.mark.cases("digits", *(f"shared/models/{name}*" for name in VISION_MODELS))
def test_vision(program, case):
    run(program, "vision", case)


@pytest.mark.cases(*(f"backend/node/test_{name}*" for name in ("attention_3d", "rotary", "rms_norm")))
def test_transformers(program, case):
    run(program, "transformers", case)


@pytest.mark.cases("shared/models/sklearn*", "backend/node/test_ai_onnx_ml*", "backend/node/test_tfidf*")
def test_classical(program, case):
    run(program, "classical", case)


@pytest.mark.cases(*(f"shared/models/mnist_{size}" for size in ("8", "sm", "lg")))
def test_a_small_set(program, case):
    run(program, "digits", case)


@pytest.mark.parametrize(("ops", "name"), [(ops, name) for ops, row in ARCHITECTURES.items() for name in row.split()])
def test_full_size_architecture(program, architectures, ops, name):
    run(program, ops, architectures / name)

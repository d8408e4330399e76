"""Backend tests and real models give their stored outputs on the device, at their own tolerances."""

import json

import pytest
from support import suites
from support.programs import failures_of, run

ON_DEVICE = ["--device", "vulkan"]
LARGE_FLOAT_MODELS = [
    "basic_pitch",
    "fastestdet",
    "magika",
    "ppocr_v4_det",
    "ppocr_v4_rec",
    "squeezenet_fp16",
    "super_resolution_10",
    "yunet_dynamic",
]

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("disguise", [None, "large"])]


def nodes_on_cpu(cli, case):
    placement = json.loads(run(cli, "check", case / "model.onnx", "--json", *ON_DEVICE))["placement"]
    return [node for node in placement if node["place"] == "cpu" and node["reason"] != "it is arithmetic on shapes"]


def test_the_disguise_reaches_the_command_line(cli, disguise):
    kinds = {device["kind"] for device in json.loads(run(cli, "devices", "--json"))}
    assert disguise is None or kinds == {"discrete"}


@pytest.mark.cases("backend", suites.RETIRED_BACKEND_TESTS, *suites.VALID_CASES)
def test_cases(check, disguise):
    check(*ON_DEVICE, variant=disguise)


@pytest.mark.cases("shared/models")
def test_real_models(cli, case, check, disguise):
    check(*ON_DEVICE, variant=disguise)
    assert case.name not in LARGE_FLOAT_MODELS or nodes_on_cpu(cli, case) == []


def test_full_size_architectures(cli, architectures):
    cases = [case for case in suites.cases_under(architectures) if not case.name.endswith("int8")]
    assert cases
    assert failures_of(cli, cases, *ON_DEVICE) == {}
    assert [node for case in cases for node in nodes_on_cpu(cli, case)] == []


def test_a_four_bit_decoder(cli, small_decoder):
    assert failures_of(cli, [small_decoder], *ON_DEVICE) == {}
    assert nodes_on_cpu(cli, small_decoder) == []
    generate = [cli, "generate", small_decoder / "model.onnx", "--ids", "1,2,3", "--max-tokens", 6, "--json"]
    assert json.loads(run(*generate, *ON_DEVICE))["ids"] == json.loads(run(*generate))["ids"]

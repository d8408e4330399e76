"""What the command line says about a device."""

import json
import subprocess

import numpy as np
import onnx
import pytest
from support.backend_tests import DIGITS
from support.programs import run


@pytest.fixture
def mixed(tmp_path):
    """A product, and then an operator that no device has."""
    model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["" : 21]>
        mixed (float[4, 64] x) => (string[4, 8] text) { y = MatMul(x, w) [spell] text = Cast<to = 8>(y) }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.eye(64, 8, dtype=np.float32), "w"))
    onnx.save(model, tmp_path / "mixed.onnx")
    return tmp_path / "mixed.onnx"


def failure(*words):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, check=False)
    assert done.returncode in (1, 2) and done.stdout == ""
    return done.stderr


def test_bench_runs_on_the_device_that_devices_lists(cli):
    name = json.loads(run(cli, "devices", "--json"))[0]["name"]
    assert name in run(cli, "devices")
    on_device = json.loads(run(cli, "bench", DIGITS, "--seconds", 0, "--json", "--device", "vulkan:0"))
    assert (on_device["device"], on_device["host_steps"], on_device["transfer_steps"]) == (name, 0, 2)
    assert on_device["device_steps"] > 0
    on_cpu = json.loads(run(cli, "bench", DIGITS, "--seconds", 0, "--json", "--profile"))
    assert (on_cpu["device"], on_cpu["device_steps"], on_cpu["host_steps"]) == ("cpu", 0, len(on_cpu["profile"]))


def test_check_and_profile_say_what_runs_where_and_why(cli, mixed):
    reason = "the device lacks this operator"
    expected = [("transfer", None), ("device", None), ("transfer", None), ("cpu", reason)]
    report = json.loads(run(cli, "check", mixed, "--device", "vulkan", "--json"))
    assert [(node["place"], node["reason"]) for node in report["placement"]] == expected
    bench = ["bench", mixed, "--device", "vulkan", "--seconds", 0, "--profile"]
    assert [(step["place"], step["reason"]) for step in json.loads(run(cli, *bench, "--json"))["profile"]] == expected
    assert f" 'spell': {reason}" in run(cli, "check", mixed, "--device", "vulkan")
    assert f"cpu: {reason}" in run(cli, *bench)


def test_compare_sets_the_device_against_the_cpu(cli):
    assert "all values agree" in run(cli, "compare", DIGITS, "--device", "vulkan")
    exact = ["--rtol", "0", "--atol", "0"]
    differing = subprocess.run([cli, "compare", DIGITS, "--device", "vulkan", *exact], capture_output=True, check=False)
    assert b"first difference" in differing.stdout


def test_the_pipeline_cache_gets_its_folder(cli, tmp_path):
    run(cli, "bench", DIGITS, "--seconds", 0, "--device", "vulkan", "--pipeline-cache", tmp_path / "new")
    assert [path.suffix for path in (tmp_path / "new").iterdir()] == [".pipelines"]


@pytest.mark.parametrize("command", ["bench", "run", "check", "compare", "test"])
@pytest.mark.parametrize(
    ("name", "message"), [("vulkan:99", "there is no Vulkan device 99"), ("cuda", "expected cpu, vulkan or vulkan:N")]
)
def test_a_device_that_does_not_exist(cli, command, name, message):
    assert message in failure(cli, command, DIGITS.parent if command == "test" else DIGITS, "--device", name)


def test_without_a_driver(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("VK_ICD_FILENAMES", str(tmp_path / "absent.json"))
    assert "no Vulkan driver is installed" in failure(cli, "bench", DIGITS, "--device", "vulkan")
    assert "no Vulkan driver is installed" in failure(cli, "devices")


def test_without_a_loader(cli, monkeypatch, tmp_path):
    for name in ("libvulkan.so.1", "libvulkan.so"):
        (tmp_path / name).write_text("This is no library, and it comes first.")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    assert "cannot open Vulkan's loader" in failure(cli, "bench", DIGITS, "--device", "vulkan")
    assert json.loads(run(cli, "bench", DIGITS, "--seconds", 0, "--json"))["device"] == "cpu"

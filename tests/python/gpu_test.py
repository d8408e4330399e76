"""The provider for Vulkan, on whatever device there is."""

import json
import pickle

import numpy as np
import pytest
from small_models import LAYER, model, python

import onnxlite as ort

VULKAN, CPU = "VulkanExecutionProvider", "CPUExecutionProvider"
X = np.array([[1, 2]], np.float32)

pytestmark = pytest.mark.skipif(VULKAN not in ort.get_available_providers(), reason="it was built without Vulkan")


@pytest.fixture
def profiled(tmp_path):
    options = ort.SessionOptions()
    options.enable_profiling, options.profile_file_prefix = True, str(tmp_path / "trace")
    return options


def providers_that_ran(session):
    assert session.run(["y"], {"x": X})[0].tolist() == [[7, 10]]
    with open(session.end_profiling()) as trace:
        return {event["args"]["provider"] for event in json.load(trace)}


def test_a_session_runs_on_the_gpu_and_so_does_its_pickle(profiled):
    session = ort.InferenceSession(model(LAYER), profiled, [VULKAN], [{"device_id": 0}])
    assert session.get_providers() == [VULKAN, CPU]
    assert session.get_provider_options() == {VULKAN: {"device_id": "0"}, CPU: {}}
    assert providers_that_ran(pickle.loads(pickle.dumps(session))) == {VULKAN}
    assert providers_that_ran(session) == {VULKAN}


def test_set_providers_moves_a_session_or_leaves_it_as_it_was(profiled):
    session = ort.InferenceSession(model(LAYER), profiled)
    with pytest.raises(ort.Fail, match="no Vulkan device 99"):
        session.set_providers([(VULKAN, {"device_id": 99})])
    assert session.get_providers() == [CPU]
    session.set_providers([VULKAN, CPU])
    assert providers_that_ran(session) == {VULKAN}


@pytest.mark.parametrize("options", [{"device_id": -1}, {"device_id": "first"}, {"gpu_mem_limit": 1}])
def test_wrong_options(options):
    with pytest.raises(ort.InvalidArgument, match=next(iter(options))):
        ort.InferenceSession(model(LAYER), providers=[(VULKAN, options)])


def test_a_stream_and_the_cache_of_shaders(tmp_path):
    stream = ort.Stream(model(LAYER), [ort.State("y", "x", [1, 2])], providers=[(VULKAN, {"cache_folder": tmp_path})])
    stream.run({"x": X})
    assert stream.run({})["z"].tolist() == [[-37, -54]]
    assert len(list(tmp_path.iterdir())) == 1


def test_a_missing_driver_is_an_error_even_with_the_cpu_in_the_list(monkeypatch, tmp_path):
    monkeypatch.setenv("VK_ICD_FILENAMES", str(tmp_path / "absent.json"))
    printed = python(f"""
        import onnxlite
        try:
            onnxlite.InferenceSession({model(LAYER)!r}, providers=[{VULKAN!r}, {CPU!r}])
        except onnxlite.Fail as error:
            print(error.code.name)
    """)
    assert printed.split() == ["DEVICE"]

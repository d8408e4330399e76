"""The rest of onnxruntime's interface: options, errors, metadata and bindings."""

import json
import pickle
import queue
import re

import numpy as np
import onnx
import onnxruntime
import pytest
from small_models import LAYER, NEGATE, assert_identical, floats, model, proto, python, session
from support.programs import ROOT

import onnxlite as ort
from onnxlite.capi import onnxruntime_pybind11_state as state

X = np.array([[1, 2]], np.float32)
Y = np.array([[7, 10]], np.float32)


def test_metadata_and_stored_inputs(tmp_path):
    source = proto("g (float[2] x, float[2] b) => (float[2] y) <float[2] b = {1, 2}> { y = Add(x, b) }")
    source.producer_name, source.domain, source.doc_string, source.model_version = "p", "d", "about", 3
    source.graph.doc_string = "about the graph"
    onnx.helper.set_model_props(source, {"labels": "a,é"})
    onnx.save(source, tmp_path / "é.onnx")

    def describe(runtime):
        loaded = runtime.InferenceSession(tmp_path / "é.onnx")
        meta = loaded.get_modelmeta()
        return (
            {name: getattr(meta, name) for name in dir(onnxruntime.ModelMetadata) if name[0] != "_"},
            [str(port) for port in [*loaded.get_inputs(), *loaded.get_overridable_initializers()]],
            [loaded.run(None, feed)[0].tolist() for feed in ({"x": X[0]}, {"x": X[0], "b": Y[0]})],
            (loaded.get_providers(), loaded.get_provider_options(), loaded._model_path, runtime.get_device()),
        )

    assert describe(ort) == describe(onnxruntime)


@pytest.mark.parametrize("name", ["SessionOptions", "RunOptions"])
def test_options_have_onnxruntimes_members_and_defaults(name):
    ours, theirs = getattr(ort, name)(), getattr(onnxruntime, name)()
    for member in dir(theirs):
        if member[0] != "_" and not callable(default := getattr(theirs, member)):
            assert getattr(ours, member) == (int(default) if hasattr(default, "name") else default)
    with pytest.raises(AttributeError):
        ours.intra_op_threads = 1


@pytest.mark.parametrize("name", ["GraphOptimizationLevel", "ExecutionMode", "ExecutionOrder"])
def test_enumerations(name):
    assert getattr(ort, name).__members__ == {k: int(v) for k, v in getattr(onnxruntime, name).__members__.items()}


def test_error_codes_are_the_librarys():
    header = (ROOT / "include/onnxlite/core/error.hpp").read_text()
    codes = {name.upper(): int(number) for name, number in re.findall(r"^    (\w+) = (\d+), +///<", header, re.M)}
    assert {code.name.replace("_", ""): code for code in ort.ErrorCode} == codes


@pytest.mark.parametrize(
    ("source", "kind", "code", "message"),
    [
        ("missing.onnx", state.NoSuchFile, "IO", "missing.onnx"),
        ("a\0b.onnx", state.NoSuchFile, "IO", "null character"),
        (b"<html>no</html>", state.InvalidProtobuf, "NOT_A_MODEL", "not"),
        (model(LAYER)[:40], state.InvalidProtobuf, "TRUNCATED", "byte"),
        (model("g (float x) => (float y) { y = Neg(q) }"), state.InvalidGraph, "INVALID_MODEL", "'q'"),
        (model("g (float x) => (float y) { y = Nope(x) }"), state.NotImplemented, "UNSUPPORTED_OPERATOR", "Nope"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_have_our_message_and_code(source, kind, code, message):
    with pytest.raises(kind, match=message) as caught:
        ort.InferenceSession(source)
    again = pickle.loads(pickle.dumps(caught.value))
    assert (type(again), again.code.name, str(again)) == (kind, code, str(caught.value))


def test_wrong_arguments():
    layer = session(LAYER)
    with pytest.raises(ort.InvalidArgument, match="no output 'q'; expected 'y', 'z'"):
        layer.run(["q"], {"x": X})
    with pytest.raises(ort.InvalidArgument, match="threads is 5000"):
        session(LAYER, intra_op_num_threads=5000)
    for call in (lambda: layer.run("y", {"x": X}), lambda: layer.run(None, [X]), lambda: ort.InferenceSession(3)):
        with pytest.raises(TypeError):
            call()


def test_providers():
    cpu = ["CPUExecutionProvider"]
    assert ort.InferenceSession(model(LAYER), providers=[(cpu[0], {"use_arena": 0})]).get_providers() == cpu
    with pytest.warns(UserWarning, match="no CUDAExecutionProvider"):
        assert ort.InferenceSession(model(LAYER), providers=["CUDAExecutionProvider", *cpu]).get_providers() == cpu
    with pytest.raises(ort.Unsupported, match="no CUDAExecutionProvider"):
        ort.InferenceSession(model(LAYER), providers=[("CUDAExecutionProvider", {"device_id": 0})])
    assert ort.InferenceSession(model(LAYER), providers=ort.get_available_providers()).get_providers() == cpu


@pytest.mark.parametrize(
    "ask",
    [
        lambda options: options.register_custom_ops_library("ops.so"),
        lambda options: options.add_initializer("w", None),
        lambda options: options.add_session_config_entry("session.load_model_format", "ORT"),
        lambda options: options.add_free_dimension_override_by_denotation("DATA_BATCH", 1),
    ],
)
def test_an_effect_that_we_cannot_give_is_refused(ask):
    with pytest.raises(ort.Unsupported, match="onnxlite does not support"):
        ask(ort.SessionOptions())


def test_options_that_have_an_effect(tmp_path):
    options = ort.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    options.add_free_dimension_override_by_name("N", 1)
    options.add_free_dimension_override_by_name("absent", 1)
    options.optimized_model_filepath = str(tmp_path / "optimized.onnx")
    options.enable_profiling, options.profile_file_prefix = True, str(tmp_path / "profile")
    text = "g (float[N, M] x) => (float[N, M] y) { same = Identity(x) y = Add(same, x) }"
    double = ort.InferenceSession(model(text), options)
    assert double.get_inputs()[0].shape == [1, "M"]
    for _ in range(2):
        assert double.run(None, {"x": [[1e-40, 1]]})[0].tolist() == [[0, 2]]
    assert [node.op_type for node in onnx.load(tmp_path / "optimized.onnx").graph.node] == ["Add"]
    with open(double.end_profiling()) as trace:
        assert [event["cat"] for event in json.load(trace)] == ["Node"] * 2
    assert session(text).run(None, {"x": [[1e-40]]})[0] > 0


def test_random_operators_repeat_only_with_a_seed():
    program = """
        import sys, onnxlite
        draw = lambda: onnxlite.InferenceSession(bytes.fromhex(sys.argv[1])).run(None, {})[0].tolist()
        print(draw() == draw(), onnxlite.set_seed(3) or draw() == draw())
    """
    assert python(program, model("g () => (float[4] y) { y = RandomNormal <shape = [4]> () }").hex()) == "False True\n"


def test_run_async():
    answers, layer = queue.Queue(), session(LAYER)
    layer.run_async(["y"], {"x": X}, lambda *answer: answers.put(answer), "first")
    assert_identical(answers.get(timeout=30), ([Y], "first", ""))
    layer.run_async(["y"], {}, lambda *answer: answers.put(answer), None)
    assert "is missing" in answers.get(timeout=30)[2]


@pytest.mark.parametrize("runtime", [ort, onnxruntime])
def test_ort_values_and_bindings(runtime):
    layer, x = runtime.InferenceSession(model(LAYER)), X.copy()
    value = runtime.OrtValue.ortvalue_from_numpy(x)
    (y,) = layer.run_with_ort_values(["y"], {"x": value})
    assert (y.shape(), y.data_type(), y.element_type(), y.device_name()) == ([1, 2], "tensor(float)", 1, "cpu")
    assert_identical([y.numpy(), np.asarray(y)], [Y, Y])

    binding, z = layer.io_binding(), runtime.OrtValue.ortvalue_from_shape_and_type([1, 2], np.float32)
    binding.bind_input("x", "cpu", 0, np.float32, [1, 2], value.data_ptr())
    binding.bind_output("z", "cpu", 0, np.float32, [1, 2], z.data_ptr())
    binding.bind_output("y")
    for scale in (1, 2):
        value.update_inplace(X * scale)
        layer.run_with_iobinding(binding)
        assert_identical([*binding.copy_outputs_to_cpu(), z.numpy()], [-Y * scale, Y * scale, -Y * scale])
    assert_identical(x, 2 * X)


def test_a_binding_takes_no_memory_that_could_go_away_or_is_too_small():
    negate = session(NEGATE)
    binding, small = negate.io_binding(), ort.OrtValue.ortvalue_from_numpy(X.copy())
    with pytest.raises(ort.Unsupported, match="OrtValue.data_ptr"):
        binding.bind_input("x", "cpu", 0, np.float32, [1, 2], X.ctypes.data)
    with pytest.raises(ort.InvalidArgument, match="shape"):
        binding.bind_input("x", "cpu", 0, np.float32, [9, 2], small.data_ptr())
    with pytest.raises(ort.Unsupported, match="cuda"):
        binding.bind_output("y", "cuda")
    binding.bind_cpu_input("x", floats(3, 3))
    binding.bind_ortvalue_output("y", small)
    with pytest.raises(ort.InvalidArgument, match="the output 'y'.*does not fit"):
        negate.run_with_iobinding(binding)


@pytest.mark.parametrize("swap", ["onnxlite.replace_onnxruntime()", "sys.modules['onnxruntime'] = onnxlite"])
def test_other_packages_get_the_same_classes(swap):
    program = f"""
        import importlib.util, sys, onnxlite
        {swap}
        onnxlite.replace_onnxruntime()
        import onnxruntime.quantization
        from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument
        from onnxruntime.capi.onnxruntime_inference_collection import InferenceSession
        assert importlib.util.find_spec("onnxruntime") and onnxruntime.capi._pybind_state.Fail is onnxlite.Fail
        print(InvalidArgument is onnxlite.InvalidArgument, InferenceSession is onnxruntime.InferenceSession)
    """
    assert python(program) == "True True\n"


def test_replacing_comes_too_late_once_onnxruntime_is_imported():
    with pytest.raises(ort.InvalidArgument, match="imported already"):
        ort.replace_onnxruntime()


def test_half_precision_is_asked_for_by_option_or_keyword():
    source = proto("g (float[N, 256] x) => (float[N, 256] y) { y = MatMul(x, w) }")
    weights, x = np.random.default_rng(1).uniform(-1, 1, (2, 256, 256)).astype(np.float32)
    source.graph.initializer.append(onnx.numpy_helper.from_array(weights / 16, "w"))

    def result(*options, **keywords):
        loaded = ort.InferenceSession(source.SerializeToString(), *options, **keywords)
        return pickle.loads(pickle.dumps(loaded)).run(None, {"x": x})[0]

    half = result(precision="half")
    np.testing.assert_array_equal(half, result(ort.SessionOptions(precision="half")))
    np.testing.assert_allclose(half, result(), atol=0.01)
    with open("/proc/cpuinfo") as processor:
        if {"avx512_bf16", "AuthenticAMD"} <= set(processor.read().split()):
            assert not np.array_equal(half, result())
    with pytest.raises(state.InvalidArgument, match="'float16'; expected 'float' or 'half'"):
        result(precision="float16")

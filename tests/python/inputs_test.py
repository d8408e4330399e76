"""What goes in and comes out: the same as with onnxruntime, without copies, and safe to keep."""

import ctypes
import gc
import sys
import tracemalloc
import types

import ml_dtypes
import numpy as np
import pytest
from small_models import LAYER, NEGATE, assert_identical, floats, identity, model, peer, session
from support import written

import onnxlite as ort

ROW = np.array([[1, 2]], np.float32)
ZIP = "g (float[N, 2] x) => (seq(map({}, float)) y) {{ y = ai.onnx.ml.ZipMap <classlabels_{}> (x) }}"
VECTORIZE = (
    'g (map(string, float) x) => (float[1, 2] y) { y = ai.onnx.ml.DictVectorizer <string_vocabulary = ["a", "b"]> (x) }'
)
NUMBERS = "float16 int8 int16 int32 int64 uint8 uint16 uint32 uint64 double bool".split()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *((identity(f"{name}[N]"), np.arange(3).astype(name)) for name in NUMBERS),
        (identity("int64[N]"), np.arange(3, dtype=np.longlong)),
        (identity("int64[N]"), []),
        (identity("float"), np.array(3, np.float32)),
        (identity("float[N, ?]"), np.zeros((0, 4), np.float32)),
        (identity("string[N]"), ["a", "é\N{SNOWMAN}", ""]),
        (identity("string[N, M]"), np.array([["a", "bc"], ["", "d"]])),
        (identity("string[N]"), np.array([1, None], object)),
        (identity("seq(float[N, M])"), [ROW, floats(3, 1)]),
        (identity("seq(float[N])"), []),
        (identity("optional(float[1, 2])"), ROW),
        (identity("optional(float[1, 2])"), None),
        (identity("optional(seq(float[1, 2]))"), [ROW]),
        (LAYER, [[1, 2], [3, 4]]),
        (LAYER, [np.ones(2)]),
        ("g (float[2, 3] x) => (float[] y, int64[n] z) { y = Neg(x) z = Shape(x) }", floats(2, 3)),
        (ZIP.format("int64", "int64s = [5, 3]"), floats(3, 2)),
        (ZIP.format("string", 'strings = ["dog", "cat"]'), ROW),
        (VECTORIZE, {"b": 2.5}),
    ],
)
def test_ports_and_results_are_those_of_onnxruntime(text, value):
    ours, theirs = session(text), peer(text)
    assert_identical(ours.run(None, {"x": value}), theirs.run(None, {"x": value}))
    ports = [[(a.name, a.type, a.shape) for a in [*s.get_inputs(), *s.get_outputs()]] for s in (ours, theirs)]
    assert ports[0] == ports[1]


@pytest.mark.cases("shared/models")
def test_real_models(case):
    ours = ort.InferenceSession(case / "model.onnx")
    declared = written.load_structure(case / "model.onnx").graph.output
    for index, result in enumerate(ours.run(None, written.read_feeds(case))):
        expected = written.read_value(case / f"test_data_set_0/output_{index}.pb", declared[index])
        written.assert_same_value(result, expected, written.tolerance_of(case))


@pytest.mark.parametrize("names", [None, [], ["z"], ("z", "y"), ["y", "y"], [np.str_("y")]])
def test_outputs_are_chosen_by_name(names):
    feed = {"x": ROW, "unused": None}
    assert_identical(session(LAYER).run(names, feed), peer(LAYER).run(names, feed))


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def misaligned(array):
    return np.frombuffer(b"." + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize(
    "disguise",
    [
        np.asfortranarray,
        lambda a: np.repeat(a, 2, axis=1)[:, ::2],
        lambda a: a[::-1].copy()[::-1],
        lambda a: a.astype(a.dtype.newbyteorder()),
        misaligned,
        np.ma.array,
        memoryview,
        OnlyDlpack,
        lambda a: OnlyDlpack(np.asfortranarray(a)),
        ort.OrtValue.ortvalue_from_numpy,
        lambda a: tuple(a.tolist()),
    ],
)
def test_layout_changes_no_result(disguise, dtype):
    clean = (floats(3, 4) * 100).astype(dtype)
    negate = session(NEGATE.replace("float", dtype.removesuffix("32")))
    assert_identical(negate.run(None, types.MappingProxyType({"x": disguise(clean)})), [-clean])


@pytest.mark.parametrize("disguise", [np.asarray, OnlyDlpack, ort.OrtValue.from_dlpack])
def test_nothing_is_copied(disguise):
    negate, x = session(NEGATE), floats(1000, 1000)
    tracemalloc.start()  # NumPy reports the memory of its arrays to it.
    (y,) = negate.run(None, {"x": disguise(x)})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10
    assert np.shares_memory(np.from_dlpack(y), y)


def test_an_input_is_read_where_it_lies(tmp_path):
    # The file is one hole, which takes no room, and a copy of it would take 256 GB.
    huge = np.memmap(tmp_path / "hole", np.float32, "w+", shape=(2**36,))
    size = session("g (float[N] x) => (int64 y) { y = Size(x) }")
    assert size.run(None, {"x": huge}) == [2**36]


def test_an_output_is_the_callers_own():
    text = "g (float[1, 2] x) => (float[1, 2] same, float[2] stored) <float[2] stored = {5, 6}> { same = Identity(x) }"
    runner, x = session(text), ROW.copy()
    first = runner.run(None, {"x": x})
    for result in runner.run(None, {"x": x}):
        result[...] = 0
    last = runner.run(None, {"x": x})
    del runner
    x[...] = 9
    gc.collect()
    for results in (first, last):
        assert_identical(results, [ROW, np.array([5, 6], np.float32)])


def test_a_run_keeps_no_reference():
    negate, x = session(NEGATE), floats(2, 2)
    before = sys.getrefcount(x)
    negate.run(None, {"x": x})
    with pytest.raises(ort.Error):
        negate.run(None, {"x": x, "other": x})
    assert sys.getrefcount(x) == before


def test_changing_the_models_bytes_changes_nothing():
    data = bytearray(model(LAYER))
    layer = ort.InferenceSession(data)
    data[:] = bytes(len(data))
    assert layer.run(["y"], {"x": ROW})[0].tolist() == [[7, 10]]


@pytest.mark.parametrize("value", [3, np.float32(3), np.array([3], np.float32)])
def test_a_scalar_may_be_a_number_or_have_one_element(value):
    assert_identical(session(identity("float")).run(None, {"x": value}), [np.array(3, np.float32)])


def test_text_that_is_not_utf8_comes_back():
    echo = ort.InferenceSession(
        model(identity("string[N]").replace(" x)", " xQ)").replace("(x)", "(xQ)")).replace(b"xQ", b"x\xff")
    )
    name = echo.get_inputs()[0].name
    (once,) = echo.run(None, {name: np.array([b"a\xff", b"b\0c"])})
    assert echo.run(None, {name: once})[0].tolist() == ["a\udcff", "b\0c"]


@pytest.mark.parametrize(("name", "dtype"), [("bfloat16", "bfloat16"), ("float8e5m2", "float8_e5m2"), ("int4", "int4")])
def test_types_that_numpy_lacks(name, dtype):
    x = np.array([-2, 0, 3]).astype(getattr(ml_dtypes, dtype))
    text = f"g ({name}[N] x) => ({name}[N] y, float[N] z) {{ z = Cast <to = 1> (x) y = CastLike(z, x) }}"
    y, z = session(text).run(None, {"x": x[::-1]})
    assert (y.dtype, y.tobytes(), z.tolist()) == (x.dtype, x[::-1].tobytes(), [3, 0, -2])


def test_a_missing_ml_dtypes_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    with pytest.raises(ort.Unsupported, match="ml_dtypes"):
        session("g (float[1, 2] x) => (bfloat16[1, 2] y) { y = Cast <to = 16> (x) }").run(None, {"x": ROW})


class DlpackOfBfloat16(OnlyDlpack):
    """NumPy cannot export the type, so this exports uint16 and changes the code in the DLTensor."""

    def __init__(self, array):
        self.bits, self.__dlpack_device__ = array.view(np.uint16), array.__dlpack_device__

    def __dlpack__(self, **_):
        capsule = self.bits.__dlpack__()
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        address = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        ctypes.c_uint8.from_address(address + 20).value = 4
        return capsule


def test_bfloat16_through_dlpack():
    x = DlpackOfBfloat16(np.array([1.5, 0, -2], ml_dtypes.bfloat16)[::2])
    widen = session("g (bfloat16[N] x) => (float[N] y) { y = Cast <to = 1> (x) }")
    assert widen.run(None, {"x": x})[0].tolist() == [1.5, -2]


@pytest.mark.parametrize(
    ("feed", "message"),
    [
        ({}, "the input 'x' is missing"),
        ({"x": ROW, "q": ROW}, "no input 'q'"),
        ({"x": ROW, 3: ROW}, "no input '3'"),
        ({"x": ROW.astype(np.float64)}, "has the type double; expected float"),
        ({"x": ROW[0]}, "has the shape"),
        ({"x": np.zeros((1,) * 30, np.float32)}, "'x' has the shape"),
        ({"x": np.zeros((1,) * 30, np.int64)}, "'x' has the type"),
        ({"x": [[1], [2, 3]]}, "the input 'x': "),
        ({"x": "text"}, "the input 'x': "),
        ({"x": object()}, "the input 'x': "),
        ({"x": np.zeros((1, 2), "datetime64[s]")}, "no element type"),
        ({"x": np.array([["a", "b"]])}, "has the type string"),
        ({"x": types.SimpleNamespace(__dlpack__=None, __dlpack_device__=lambda: (2, 0))}, "another device"),
    ],
)
def test_a_wrong_input_is_named(feed, message):
    layer = session(LAYER)
    with pytest.raises(ort.InvalidArgument, match=message):
        layer.run(None, feed)
    assert layer.run(["y"], {"x": ROW})[0].tolist() == [[7, 10]]

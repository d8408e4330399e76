"""Files of numpy and ONNX as the inputs of `onnxlite run`, and how `--input` names them."""

import io
import itertools
from pathlib import Path

import numpy as np
import pytest
from echo import cuts, save_echo_model
from onnx import TensorProto, helper, numpy_helper


def test_npy_in_every_order(echo):
    random = np.random.default_rng(0)
    codes = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16 U5".split()
    shapes = [(), (5,), (0, 3), (3, 4), (2, 3, 1, 5)]
    versions = itertools.cycle([(1, 0), (2, 0), (3, 0)])
    arrays, options = [], []
    for code, shape, byte_order, axis_order in itertools.product(codes, shapes, "<>", "CF"):
        values = random.integers(0, 2 if code == "?" else 30000, shape)
        values = values + 0.5j * values if code[0] == "c" else values
        array = np.array(
            np.asarray(values).astype(code), dtype=np.dtype(code).newbyteorder(byte_order), order=axis_order
        )
        with open(f"{len(arrays)}.npy", "wb") as file:
            np.lib.format.write_array(file, array, next(versions))
        options.append(f"--input=x{len(arrays)}={len(arrays)}.npy")
        arrays.append(array)
    save_echo_model(
        {
            f"x{index}": (object if a.dtype.kind == "U" else a.dtype.newbyteorder("="), a.shape)
            for index, a in enumerate(arrays)
        }
    )
    assert echo.command("run", "echo.onnx", "--output-dir", ".", *options).returncode == 0
    for index, array in enumerate(arrays):
        result = np.load(f"y{index}.npy")
        assert result.dtype.kind == array.dtype.kind and np.array_equal(result, array), (array.dtype, array.shape)


def npy_bytes(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


WRITERS = {
    "x.npy": npy_bytes,
    "raw.pb": lambda array: numpy_helper.from_array(array, "x").SerializeToString(),
    "typed.pb": lambda array: helper.make_tensor("x", TensorProto.FLOAT, array.shape, array).SerializeToString(),
}


@pytest.mark.parametrize("name", WRITERS)
def test_bytes_added_or_removed(echo, name):
    array = np.random.default_rng(0).normal(size=500).astype(np.float32)
    array.view(np.uint8)[100:102] = list(b"\r\n")
    whole = WRITERS[name](array)
    Path(name).write_bytes(whole)
    assert np.array_equal(echo.array(name, [None]), array)
    changed = [whole.replace(b"\n", b"\r\n"), whole.replace(b"\r\n", b"\n"), whole + whole, whole[:500] + whole[504:]]
    changed += [whole[:500] + bytes(count) + whole[500:] for count in [1, 2, 3, 4, 8]]
    for file in changed + cuts(whole[:-10]):
        Path(name).write_bytes(file)
        assert f"cannot read '{name}'" in echo.error(name, [None])


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("end", [b"\x08\x01", b"\x10\x01", b"\x78\x3f", b"\x60\x3f", b"\x42\x00"])
def test_text_copy_whose_last_bytes_pass_for_a_field(echo, name, end):
    Path(name).write_bytes(WRITERS[name](np.frombuffer(b"a\nb\nxy" + end, np.float32)).replace(b"\n", b"\r\n"))
    assert f"cannot read '{name}'" in echo.error(name, [None])


def test_pb_with_text_and_metadata_after_its_elements(echo):
    tensor = numpy_helper.from_array(np.float32([1, 2]), "x")
    tensor.doc_string = "two numbers"
    tensor.data_location = TensorProto.DEFAULT
    for key in "ab":
        tensor.metadata_props.add(key=key, value="1")
    Path("x.pb").write_bytes(tensor.SerializeToString())
    assert echo.array("x.pb", [2]).tolist() == [1, 2]


@pytest.mark.parametrize(
    "names, argument, file",
    [
        (["x"], "./lr=0.1.npy", "lr=0.1.npy"),
        (["x"], "lr=0.1.npy", "lr=0.1.npy"),
        (["x"], "x=lr=0.1.npy", "lr=0.1.npy"),
        (["x"], "x=3.npy", "x=3.npy"),
        (["x"], "runs/lr=0.1/x.npy", "runs/lr=0.1/x.npy"),
        (["a=b"], "a=b=c=d.npy", "c=d.npy"),
        (["dense/x:0"], "dense/x:0=x.npy", "x.npy"),
        (["a=b", "a"], "a=b=c.npy", "c.npy"),
        (["a", "a=b"], "a=b=c.npy", "b=c.npy"),
    ],
)
def test_equals_sign_in_a_path_or_a_name(echo, names, argument, file):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    np.save(file, np.float32([7]))
    np.save("other.npy", np.float32([0]))
    save_echo_model({name: ("float32", [1]) for name in names})
    others = [f"--input={name}=other.npy" for name in names[1:]]
    done = echo.command("run", "echo.onnx", "--input", argument, *others, "--output-dir", ".")
    assert done.returncode == 0, done.stderr
    assert np.load("y0.npy") == [7]


def test_the_error_names_the_part_that_is_wrong(echo):
    np.save("a=1.npy", np.float32([7]))
    assert "'./lr=0.1.npy'" in echo.error("./lr=0.1.npy", [1])
    assert "'missing.npy'" in echo.error("x=missing.npy", [1])
    assert "'z'" in echo.error("z=a=1.npy", [1])
    save_echo_model({name: ("float32", [1]) for name in "xz"})
    assert "must begin with an input's name" in echo.command("run", "echo.onnx", "--input", "./a=1.npy").stderr

#!/usr/bin/env python3
"""Compares what `onnxlite run` makes of a file with numpy's and Pillow's view. Usage: check_inputs.py ONNXLITE"""

import itertools
import sys
from pathlib import Path

import numpy as np
import onnx
from checks import photograph, run, run_checks
from onnx import helper
from PIL import Image, ImageOps


def save_echo_model(inputs, metadata=None):
    """`inputs` has a numpy type and a shape for each. Input xK comes back as yK."""
    nodes, sources, results = [], [], []
    for index, (dtype, shape) in enumerate(inputs):
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        nodes.append(helper.make_node("Identity", [f"x{index}"], [f"y{index}"]))
        sources.append(helper.make_tensor_value_info(f"x{index}", element, shape))
        results.append(helper.make_tensor_value_info(f"y{index}", element, shape))
    model = helper.make_model(
        helper.make_graph(nodes, "echo", sources, results), opset_imports=[helper.make_opsetid("", 17)]
    )
    helper.set_model_props(model, metadata or {})
    onnx.save(model, "echo.onnx")


def as_input(onnxlite, file, shape, *options, dtype="float32", metadata=None):
    save_echo_model([(dtype, shape)], metadata)
    run(onnxlite, "run", "echo.onnx", "--input", file, "--output-dir", ".", *options)
    return np.load("y0.npy")


def assert_near(actual, expected, most):
    assert actual.shape == np.shape(expected), (actual.shape, np.shape(expected))
    assert np.abs(actual.astype(float) - expected).max() <= most, np.abs(actual.astype(float) - expected).max()


def npy_in_every_order(onnxlite):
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
    save_echo_model([(object if a.dtype.kind == "U" else a.dtype.newbyteorder("="), a.shape) for a in arrays])
    run(onnxlite, "run", "echo.onnx", "--output-dir", ".", *options)
    for index, array in enumerate(arrays):
        echo = np.load(f"y{index}.npy")
        assert echo.dtype.kind == array.dtype.kind and np.array_equal(echo, array), (array.dtype, array.shape)


def kinds_of_png(onnxlite):
    cat = Image.open(photograph("chelsea.png")).resize((45, 30))
    for mode in ["RGB", "RGBA", "L", "LA", "P", "1"]:
        cat.convert(mode).save("cat.png")
        assert_near(as_input(onnxlite, "cat.png", [None, None, 3], dtype="uint8"), cat.convert(mode).convert("RGB"), 0)
    gray = np.asarray(cat.convert("L"))
    Image.fromarray(gray.astype(np.uint16) * 257).save("deep.png")
    assert_near(as_input(onnxlite, "deep.png", [None, None], dtype="uint8"), gray, 0)


def kinds_of_jpeg(onnxlite):
    """Decoders round differently, by a few steps."""
    cat = Image.open(photograph("chelsea.png")).resize((48, 32))
    for mode, options in [
        ("RGB", {}),
        ("RGB", {"progressive": True}),
        ("RGB", {"subsampling": 0}),
        ("L", {}),
        ("CMYK", {}),
    ]:
        cat.convert(mode).save("cat.jpg", **options)
        assert_near(
            as_input(onnxlite, "cat.jpg", [None, None, 3], dtype="uint8"), Image.open("cat.jpg").convert("RGB"), 3
        )
    for orientation, byte_order in zip(range(1, 9), "<><><><>", strict=True):
        exif = Image.Exif()
        exif.endian = byte_order
        exif[0x10F] = "a camera"
        exif[0x112] = orientation
        cat.save("cat.jpg", exif=exif)
        upright = ImageOps.exif_transpose(Image.open("cat.jpg"))
        assert_near(as_input(onnxlite, "cat.jpg", [None, None, 3], dtype="uint8"), upright, 3)


def half_a_picture(onnxlite):
    save_echo_model([("float32", [1, 3, 8, 8])])
    for name in ["rocket.jpg", "chelsea.png"]:
        Path(name).write_bytes(photograph(name).read_bytes()[:20000])
        assert f"cannot read '{name}'" in run(onnxlite, "run", "echo.onnx", "--input", name, status=1)


def resizing(onnxlite):
    """Pillow's weights are in fixed point, so each of the two passes may round the other way."""
    file = photograph("chelsea.png")
    cat = Image.open(file)
    bicubic = Image.Resampling.BICUBIC
    cases = [
        ([64, 80, 3], [], cat.resize((80, 64), bicubic)),
        ([None, None, 3], ["--size", "500x333"], cat.resize((500, 333), bicubic)),
        ([48, None, 3], [], cat.resize((72, 48), bicubic)),
        ([64, 64, 3], ["--resize", "crop"], ImageOps.fit(cat, (64, 64), bicubic)),
        ([60, 60, 3], ["--resize", "pad"], ImageOps.pad(cat, (60, 60), bicubic)),
    ]
    for shape, options, expected in cases:
        assert_near(as_input(onnxlite, file, shape, *options, dtype="uint8"), expected, 2)


def normalising(onnxlite):
    cat = Image.open(photograph("chelsea.png")).resize((45, 30))
    cat.save("cat.png")
    planes = np.asarray(cat).transpose(2, 0, 1)[None].astype(float)
    imagenet = (planes / 255 - np.c_[[0.485, 0.456, 0.406]][..., None]) / np.c_[[0.229, 0.224, 0.225]][..., None]
    shape = ["batch", 3, "height", "width"]
    assert_near(as_input(onnxlite, "cat.png", shape, "--normalize", "imagenet"), imagenet, 1e-5)
    assert_near(as_input(onnxlite, "cat.png", shape, "--normalize=imagenet", "--channels=bgr"), imagenet[:, ::-1], 1e-5)
    assert_near(
        as_input(onnxlite, "cat.png", shape, "--normalize", "signed", dtype="float16"), planes / 127.5 - 1, 1e-3
    )
    assert_near(as_input(onnxlite, "cat.png", shape, dtype="int8"), planes - 128, 0)
    assert_near(as_input(onnxlite, "cat.png", None), planes / 255, 1e-6)
    assert_near(as_input(onnxlite, "cat.png", ["batch", 30, 45]), np.asarray(cat.convert("L"))[None] / 255, 0.51 / 255)
    metadata = {"Image.BitmapPixelFormat": "Bgr8", "Image.NominalPixelRange": "NominalRange_0_255"}
    assert_near(as_input(onnxlite, "cat.png", shape, metadata=metadata), planes[:, ::-1], 0)


if __name__ == "__main__":
    checks = [npy_in_every_order, kinds_of_png, kinds_of_jpeg, half_a_picture, resizing, normalising]
    run_checks(checks, Path(sys.argv[1]).resolve())

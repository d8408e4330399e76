"""A StaticExecutor takes the weights of a model with the same graph, and keeps its own if anything else differs."""

import os

import numpy as np
import onnx
import onnxruntime
import pytest
import static_library as library
from onnx import helper, numpy_helper
from support.programs import run

pytestmark = pytest.mark.slow

PROGRAM = """
#include <onnxlite/run.hpp>
#include <onnxlite/static.hpp>
#include <cstdio>
#include "compiled.hpp"
static onnxlite::StaticExecutor<compiled, onnxlite::ReplaceableWeights> net;
int main(int count, char** paths) {
    for (int i = 1; i < count; ++i) {
        const onnxlite::Model model = onnxlite::Model::open(paths[i]).value();
        const onnxlite::ModelView view = model;
        const auto loaded = i == 1 ? net.load_weights(view) : net.load_weights(model);
        std::puts(loaded ? "loaded" : loaded.error().what());
        float next = -1;
        for (float& element : net.input<0>()) element = next += 0.125F;
        net.run().value();
        for (const float element : net.output<0>()) std::printf("%.9g ", element);
        std::puts("");
    }
}
"""
CONTRIB = "com.microsoft"
X = (np.arange(1, 17, dtype=np.float32) / 8 - 1).reshape(1, 2, 8)


def capture(seed, *, activation="Tanh", dilation=1, literal=0.5, taps=3, untied=False, rows=(0, 1, 2), prefix=""):
    """Seed 0 is the compiled one, whose weights tempt a compiler: a gain of 1, and two biases that are stored once."""
    rng = np.random.default_rng(seed)
    nodes, tensors = [], []

    def weights(name, *shape):
        tensors.append(numpy_helper.from_array(rng.uniform(-1, 1, shape).astype(np.float32), prefix + name))
        return prefix + name

    def add(op, *inputs, **attributes):
        nodes.append(helper.make_node(op, inputs, [f"{prefix}v{len(nodes)}"], name=op.lower(), **attributes))
        nodes[-1].name += str(len(nodes))
        return nodes[-1].output[0]

    def constant(values):
        return add("Constant", value=numpy_helper.from_array(values))

    bias = weights("bias", 4)
    h = add("Conv", "x", weights("filter", 4, 2, taps), bias, dilations=[dilation], pads=[dilation * (taps - 1), 0])
    h = add("PRelu", h, weights("slope", 1))
    h = add("Conv", h, weights("mix", 4, 4, 1), weights("bias2", 4) if seed else add("Identity", bias))
    h = add("BatchNormalization", h, *(weights(name, 4) for name in "abc"), add("Abs", weights("variance", 4)))
    h = add("Add", add(activation, h), add("Unsqueeze", weights("offset", 4), constant(np.array([1]))))
    tensors.append(helper.make_tensor("gain", onnx.TensorProto.FLOAT, [], [1.0 + seed]))
    h = add("Mul", add("Mul", h, "gain"), constant(np.array(literal, np.float32)))
    tied = weights("tied", 8, 8)
    h = add("MatMul", add("MatMul", h, tied), weights("other", 8, 8) if untied else tied)
    codes = rng.integers(0, 256, 128, np.uint8).tobytes()
    tensors.append(onnx.TensorProto(name="codes", data_type=onnx.TensorProto.INT4, dims=[8, 32], raw_data=codes))
    operands = "codes", add("ArgMax", h, axis=2, keepdims=0), weights("scales", 8, 1)
    h = add(
        "Add", h, add("ReduceMean", add("GatherBlockQuantized", *operands, block_size=32, domain=CONTRIB), axes=[2])
    )
    tensors.append(helper.make_tensor("half", onnx.TensorProto.FLOAT16, [8], rng.uniform(-1, 1, 8)))
    h = add("Add", h, add("Cast", "half", to=onnx.TensorProto.FLOAT))
    tensors.append(numpy_helper.from_array(np.resize(np.array(rows), 320).reshape(40, 8), "rows"))
    table = add("Gather", constant(rng.uniform(-1, 1, 3).astype(np.float32)), "rows")
    nodes.append(helper.make_node("Add", [h, add("ReduceMean", table, axes=[0])], ["y"]))
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, n, 8]) for name, n in [("x", 2), ("y", 4)])
    graph = helper.make_graph(nodes, "capture", [x], [y], tensors)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def with_short_tensor(model):
    model.graph.initializer[1].raw_data = b"1234"
    return model


# Each model, and "loaded" or words of its refusal.
CASES = [
    (capture(1), "loaded"),
    (capture(2, activation="Relu"), "of type 'Tanh': it has 'Relu' in that place"),
    (capture(2, dilation=2), "node 'conv1' of type 'Conv': it has another value for the attribute 'dilations'"),
    (capture(2, literal=0.25), "is a setting that the compiler has built in"),
    (capture(2, taps=1), "node 'conv1'"),
    (capture(2, untied=True), "the compiled model has one tensor for both"),
    (capture(2, rows=(0, 7)), "Gather"),
    (with_short_tensor(capture(2)), "tensor 'filter' (float [4, 2, 3]) holds 4 bytes"),
    (capture(3, prefix="renamed_", rows=(2, 2, 1)), "loaded"),
    (capture(0), "loaded"),
]


def test_new_weights_are_taken_whole_or_not_at_all(cli, tmp_path):
    onnx.save(capture(0), tmp_path / "compiled.onnx")
    run(cli, "embed", "compiled.onnx", "--name", "compiled", "-o", "compiled.hpp", cwd=tmp_path)
    (tmp_path / "main.cpp").write_text(PROGRAM)
    compiler = os.environ.get("CXX", "c++")
    flags = ["-std=c++20", "-DONNXLITE_COMPILED", f"-I{library.TOP}/include", *library.raised_limits(compiler)]
    run(compiler, *flags, "main.cpp", cli.parent / "libonnxlite-compiled.a", "-pthread", "-o", "main", cwd=tmp_path)

    paths = [tmp_path / f"{index}.onnx" for index in range(len(CASES))]
    for (model, words), path in zip(CASES, paths, strict=True):
        is_external = words == "loaded" and path != paths[0]
        copy = onnx.load_from_string(model.SerializeToString())
        onnx.save(copy, path, save_as_external_data=is_external, location=f"{path.name}.data", size_threshold=64)
    lines = run(tmp_path / "main", *paths).splitlines()

    expected = None
    for (model, words), verdict, numbers in zip(CASES, lines[::2], lines[1::2], strict=True):
        assert words in verdict
        if words == "loaded":
            (expected,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": X})
        np.testing.assert_allclose(np.array(numbers.split(), float), expected.ravel(), rtol=1e-4, atol=1e-4)

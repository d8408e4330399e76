"""Writes seeded networks of the kinds that firmware runs, quantised in QDQ form or in floats, as backend-test cases."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper


class Network:
    """Weights keep the variance of values near 1, so fixed scales do without calibration, which machines would round
    differently. `codes` is the type of quantised values, or None for floats."""

    def __init__(self, shape: Sequence[int], codes: type[np.integer[Any]] | None) -> None:
        self.random = np.random.RandomState(7)
        self.shape = shape
        self.codes = codes
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.steps: dict[str, float] = {}
        self.input = self.rounded("x", -4, 4)

    def constant(self, value: Any, kind: Any = np.float32) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value).astype(kind), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, op: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(op, inputs, [f"t{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def rounded(self, value: str, low: float, high: float) -> str:
        if self.codes is None:
            return value
        step = (high - low) / 255 * self.random.uniform(1, 1.1)
        coding = self.constant(step), self.constant(np.iinfo(self.codes).min + round(-low / step), self.codes)
        result = self.node("DequantizeLinear", self.node("QuantizeLinear", value, *coding), *coding)
        self.steps[result] = step
        return result

    def parameters(self, x: str, *shape: int) -> tuple[str, str]:
        weights = self.random.normal(0, np.prod(shape[1:]) ** -0.5 * 1.3, shape)
        bias = self.random.normal(0, 0.2, shape[0])
        if self.codes is None:
            return self.constant(weights), self.constant(bias)
        steps = np.abs(weights).reshape(shape[0], -1).max(axis=1) / 127
        codes = self.constant(np.round(weights.T / steps).T, np.int8)
        sums = self.constant(np.round(bias / steps / self.steps[x]), np.int32)
        return (
            self.node("DequantizeLinear", codes, self.constant(steps), axis=0),
            self.node("DequantizeLinear", sums, self.constant(steps * self.steps[x]), axis=0),
        )

    def conv(self, x: str, shape: Sequence[int], low: float = 0, **attributes: Any) -> str:
        """With `low` at 0, a Relu follows."""
        y = self.node("Conv", x, *self.parameters(x, *shape), **attributes)
        return self.rounded(self.node("Relu", y) if low == 0 else y, low, 5)

    def dense(self, x: str, inputs: int, outputs: int, low: float = 0) -> str:
        y = self.node("Gemm", x, *self.parameters(x, outputs, inputs), transB=1)
        return self.rounded(self.node("Relu", y) if low == 0 else y, low, 5)

    def apply(self, op: str, *inputs: str, low: float = 0, high: float = 5, **attributes: Any) -> str:
        return self.rounded(self.node(op, *inputs, **attributes), low, high)

    def write(self, y: str, case: Path) -> Path:
        ports = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("x", y)]
        ports[0] = helper.make_tensor_value_info("x", TensorProto.FLOAT, self.shape)
        graph = helper.make_graph(self.nodes, case.name, ports[:1], ports[1:], self.constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        x = self.random.normal(0, 1, self.shape).astype(np.float32)
        (expected,) = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, {"x": x})
        data = case / "test_data_set_0"
        data.mkdir(parents=True, exist_ok=True)
        onnx.save(model, case / "model.onnx")
        onnx.save_tensor(numpy_helper.from_array(x), data / "input_0.pb")
        onnx.save_tensor(numpy_helper.from_array(expected), data / "output_0.pb")
        # A rounding that falls the other way in one layer may move the result by a step.
        (case / "data.json").write_text(json.dumps({"rtol": 0, "atol": 1.5 * self.steps[y] if self.codes else 1e-5}))
        return case


def inverted_residuals(case: Path, side: int = 32, width: int = 8, codes: Any = np.int8) -> Path:
    """As in MobileNetV3: a 5x5 depthwise convolution between two pointwise ones, HardSwish, and squeeze-excite."""
    net = Network([1, 3, side, side], codes)
    wide = 4 * width
    x = net.conv(net.input, [width, 3, 3, 3], pads=[1] * 4, strides=[2, 2])
    y = net.apply("HardSwish", net.conv(x, [wide, width, 1, 1], low=-5), low=-0.4)
    y = net.conv(y, [wide, 1, 5, 5], pads=[2] * 4, group=wide)
    gate = net.conv(net.conv(net.apply("GlobalAveragePool", y), [width, wide, 1, 1]), [wide, width, 1, 1], low=-5)
    y = net.apply("Mul", y, net.apply("HardSigmoid", gate, high=1))
    x = net.apply("Add", x, net.conv(y, [width, wide, 1, 1], low=-5), low=-5)
    x = net.conv(x, [wide, width, 3, 3], pads=[1] * 4, strides=[2, 2])
    x = net.apply("ReduceMean", x, net.constant([2, 3], np.int64), keepdims=0)
    return net.write(net.dense(x, wide, 10, low=-5), case)


def signal_classifier(case: Path, length: int = 128, width: int = 18, codes: Any = np.uint8) -> Path:
    """As for an accelerometer: convolutions along time with pools between them, and two dense layers."""
    net = Network([1, 3, length], codes)
    x = net.apply("MaxPool", net.conv(net.input, [width, 3, 7], pads=[3, 3]), kernel_shape=[2], strides=[2])
    x = net.conv(x, [2 * width, width, 5], pads=[4, 4], dilations=[2])
    x = net.apply("AveragePool", x, kernel_shape=[4], strides=[4])
    x = net.dense(net.dense(net.apply("Flatten", x), 2 * width * (length // 8), 24), 24, 6, low=-5)
    return net.write(net.apply("Softmax", x, high=1), case)


NETWORKS: dict[str, Callable[[Path], Path]] = {
    "inverted_residuals": inverted_residuals,
    "inverted_residuals_large": lambda case: inverted_residuals(case, side=96, width=24),
    "inverted_residuals_float": lambda case: inverted_residuals(case, codes=None),
    "signal_classifier": signal_classifier,
    "signal_classifier_large": lambda case: signal_classifier(case, length=512, width=48, codes=np.int8),
    "signal_classifier_float": lambda case: signal_classifier(case, codes=None),
}

"""Generators for operators on 8-bit integers."""

import numpy as np
from case import generates
from numeric import product_shapes
from spatial import convolution_shapes

BYTES = ("int8", "uint8")


def scale(c, shape=()):
    """Powers of two keep the arithmetic exact, so that every rounding has one right result."""
    return np.asarray(2.0 ** c.numbers.integers(-5, -1, shape), np.float32)


def weights(c, shape, dtype):
    """ONNX Runtime saturates sums of two products on some processors, unless the weights leave a bit free."""
    return c.array(shape, dtype, -63, 63)


@generates("QuantizeLinear DequantizeLinear")
def quantize(c):
    shape = c.shape(1)
    dtype = c.pick(*BYTES, *["int16", "uint16"] * (c.opset >= 21))
    axis, block, scale_shape = c.axis(len(shape)), None, []
    if c.opset >= 21 and c.chance(0.3):
        block, scale_shape = c.int(1, 5), list(shape)
        scale_shape[axis] = -(-shape[axis] // block)
    elif c.opset >= 13 and c.chance():
        scale_shape = [shape[axis]]
    x = c.array(shape, "int16", -999, 999).astype(np.float32) / 64 if c.op[0] == "Q" else c.bytes(shape, dtype)
    return c.node(x, scale(c, scale_shape), c.maybe(c.bytes(scale_shape, dtype), 0.8), axis=axis, block_size=block)


@generates("DynamicQuantizeLinear")
def dynamic_quantize(c):
    return c.node(c.array(c.ints(c.int(1, 2), 1, 9), "float32", c.pick(-3, 0.5), c.pick(1, 9)), outputs=3)


@generates("MatMulInteger QLinearMatMul")
def integer_product(c):
    (a_shape, b_shape), a_type, b_type = product_shapes(c), c.pick(*BYTES), c.pick(*BYTES)
    a, b = c.bytes(a_shape, a_type), weights(c, b_shape, b_type)
    columns = b_shape[-1:] if len(b_shape) == 2 and c.chance(0.3) else []
    a_zero, b_zero = c.bytes([], a_type), weights(c, columns, b_type)
    if c.op == "MatMulInteger":
        return c.node(a, b, c.maybe(a_zero), c.maybe(b_zero))
    c.distrust("runtime", a_shape[-1] == 0)  # It leaves the result unwritten.
    c.distrust("reference")  # It wraps where it should saturate.
    return c.node(a, scale(c), a_zero, b, scale(c, columns), b_zero, scale(c) * 32, c.bytes([], a_type))


@generates("ConvInteger QLinearConv")
def integer_convolution(c):
    (attributes, x_shape, w_shape), x_type, w_type = convolution_shapes(c), c.pick(*BYTES), c.pick(*BYTES)
    x, w, x_zero = c.bytes(x_shape, x_type), weights(c, w_shape, w_type), c.bytes([], x_type)
    if c.op == "ConvInteger":
        return c.node(x, w, c.maybe(x_zero), c.maybe(weights(c, [], w_type)), **attributes)
    c.distrust("reference")  # It adds the zero point before it rounds.
    channels = c.pick([], w_shape[:1])
    w_zero = np.full(channels, c.pick(0, 0, 5), w_type)
    bias = c.maybe(c.array(w_shape[:1], "int32", -999, 999))
    return c.node(
        x, scale(c), x_zero, w, scale(c, channels), w_zero, scale(c) * 32, c.bytes([], x_type), bias, **attributes
    )


@generates("QLinearAdd QLinearMul QLinearSigmoid QLinearLeakyRelu QLinearGlobalAveragePool", "com.microsoft")
def qlinear(c):
    dtype, shape = c.pick(*BYTES), [c.int(1, 2), c.size(), c.int(1, 4), c.int(1, 4)]
    shapes = [shape, c.narrower(shape)] if c.op in ("QLinearAdd", "QLinearMul") else [shape]
    inputs = [part for each in shapes for part in (c.bytes(each, dtype), scale(c), c.bytes([], dtype))]
    named = {"QLinearLeakyRelu": {"alpha": 0.25}, "QLinearGlobalAveragePool": {"channels_last": c.int(0, 1)}}
    result = c.node(*inputs, scale(c), c.bytes([], dtype), **named.get(c.op, {}))
    c.slack = 1  # Nothing specifies which way these round a tie.
    return c.add("Cast", result, to=1)

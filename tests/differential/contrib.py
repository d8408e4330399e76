"""Generators for ONNX Runtime's own operators and the retired ones, apart from those of transformers."""

import numpy as np
from case import generates
from numeric import product_shapes
from spatial import convolution_shapes, window

MICROSOFT = "com.microsoft"


def before_retirement(c):
    c.opset = c.pick(7, 8, 9)


@generates("Affine ScaledTanh ParametricSoftplus")
def scaled_function(c):
    before_retirement(c)
    return c.node(c.array(c.shape()), alpha=c.pick(1.0, c.real()), beta=c.pick(1.0, c.real()))


@generates("Scale")
def scale(c):
    before_retirement(c)
    return c.node(c.array(c.shape()), scale=c.maybe(c.real()))


@generates("ImageScaler")
def image_scaler(c):
    before_retirement(c)
    shape = c.shape(4, 4, empty=0)
    return c.node(c.array(shape), scale=c.maybe(c.real()), bias=c.array(shape[1:2]))


@generates("Crop")
def crop(c):
    before_retirement(c)
    return c.node(c.array(c.ints(2, 1, 3) + c.ints(2, 6, 9)), border=c.ints(4, 0, 3), scale=c.maybe(c.ints(2, 1, 3)))


@generates("DynamicSlice")
def dynamic_slice(c):
    before_retirement(c)
    shape = c.shape(1)
    axes = c.axes(len(shape))
    lists = [c.ints(len(axes), -4, 2), c.ints(len(axes), -2, 9), *c.pick([], [axes])]
    return c.node(c.array(shape), *(map(c.constant, lists) if c.chance(0.8) else lists))


@generates("Gelu BiasGelu FastGelu QuickGelu", MICROSOFT)
def gelu(c):
    shape = c.shape(1, empty=0)
    has_bias = c.op == "BiasGelu" or (c.op == "FastGelu" and c.chance())
    alpha = c.pick(None, 1.0, c.real()) if c.op == "QuickGelu" else None
    return c.node(c.array(shape), c.array(shape[-1:]) if has_bias else None, alpha=alpha)


@generates("FusedConv", MICROSOFT)
def fused_conv(c):
    attributes, x, w = convolution_shapes(c)
    inputs = [c.input(c.array(x)), c.constant(c.array(w, "float32", -1, 1) / np.float32(np.sqrt(np.prod(w[1:]))))]
    addend = c.add("Neg", c.add("Conv", *inputs, **attributes)) if c.chance(0.4) else None
    parameters = {"LeakyRelu": [c.real()], "Clip": [c.real(-2, 0), c.real(0, 2)], "HardSigmoid": [c.real(), c.real()]}
    name = c.pick(None, "Relu", "Tanh", "Sigmoid", "HardSwish", *parameters)
    bias = c.maybe(c.array(w[:1]))
    return c.node(*inputs, bias, addend, activation=name, activation_params=parameters.get(name), **attributes)


@generates("FusedGemm", MICROSOFT)
def fused_gemm(c):
    (m, n, k), flip_a, flip_b = (c.size() for _ in range(3)), c.flag(), c.flag()
    a, b = c.array([k, m] if flip_a else [m, k], low=-1, high=1), c.array([n, k] if flip_b else [k, n], low=-1, high=1)
    parameters = dict.fromkeys(["Relu", "Sigmoid", "Tanh", "Softplus", "Softsign"], "")
    parameters |= dict.fromkeys(["Celu", "Elu", "LeakyRelu", "ThresholdedRelu"], "alpha")
    parameters |= dict.fromkeys(["HardSigmoid", "ScaledTanh", "ParametricSoftplus"], "alpha beta")
    parameters |= {"Selu": "alpha gamma"}
    name = c.pick(*parameters)
    attributes = {f"activation_{key}": c.real(0.1, 2) for key in parameters[name].split()}
    attributes |= {"alpha": c.maybe(c.real()), "beta": c.maybe(c.real()), "transA": flip_a, "transB": flip_b}
    return c.node(a, b, c.maybe(c.array(c.narrower([m, n]))), activation=name, **attributes)


@generates("FusedMatMul TransposeMatMul", MICROSOFT)
def fused_matmul(c):
    shapes, attributes = product_shapes(c), {"alpha": c.maybe(c.real())}
    may_move_batch = c.op == "FusedMatMul" and len(shapes[0]) == len(shapes[1]) > 2
    for side, shape in zip("AB", shapes, strict=True):
        # Before a vector, ONNX Runtime reads A's elements as if they were not to be transposed.
        attributes[f"trans{side}"] = c.flag() if side == "B" or len(shapes[1]) > 1 else None
        if attributes[f"trans{side}"]:
            shape[-2:] = shape[:-3:-1]
        if may_move_batch and c.chance():
            attributes[f"transBatch{side}"] = 1
            shape.insert(0, shape.pop(-2))
    return c.node(*(c.array(shape, low=-1, high=1) for shape in shapes), **attributes)


@generates("MatMulInteger16", MICROSOFT)
def matmul_integer16(c):
    m, n, k = (c.size() for _ in range(3))
    return c.node(c.array([m, k], "int16", -999, 999), c.array([k, n], "int16", -999, 999))


@generates("CDist", MICROSOFT)
def cdist(c):
    dtype, size = c.pick("float32", "float64"), c.size()
    c.slack = 2e-3  # The root of a difference that cancels.
    metric = c.pick(None, "euclidean", "sqeuclidean")
    return c.node(c.array([c.size(), size], dtype), c.array([c.size(), size], dtype), metric=metric)


@generates("ConvTransposeWithDynamicPads", MICROSOFT)
def conv_transpose_with_pads(c):
    group, kernel = c.int(1, 2), c.ints(2, 3, 4)
    x, w = c.array([c.int(1, 2), 2 * group, *c.ints(2, 2, 6)]), c.array([2 * group, 3, *kernel], low=-1, high=1)
    inputs = [x, w, c.ints(4, 0, 1), c.maybe(c.array([3 * group]))]
    return c.node(*inputs, group=group, strides=c.maybe(c.ints(2, 1, 3)), kernel_shape=c.maybe(kernel))


@generates("NhwcMaxPool", MICROSOFT)
def nhwc_max_pool(c):
    attributes, shape = window(c, c.pick(1, 2, 2, 3), pads_below_kernel=True)
    return c.node(c.bytes([c.int(1, 2), *shape, c.size()], c.pick("int8", "uint8")), **attributes)


@generates("GridSample", MICROSOFT)
def grid_sample(c):
    x, grid = c.array([2, *c.ints(3, 2, 6)]), c.array([2, *c.ints(2, 1, 5), 2], "float32", -1.3, 1.3)
    mode = c.pick(None, "bilinear", "nearest", "bicubic")
    padding = c.pick(None, "zeros", *["border", "reflection"] * (mode != "bicubic"))
    return c.node(x, grid, mode=mode, padding_mode=padding, align_corners=c.flag())


@generates("CropAndResize", MICROSOFT)
def crop_and_resize(c):
    x, count = c.array([2, *c.ints(3, 1, 7)]), c.int(1, 4)
    boxes = c.array([count, 4], "float32", -0.2, 1.2)
    boxes[0] = [0, 0, 1, 1]
    inputs = [x, boxes, c.array([count], "int32", 0, 1), c.array([2], "int32", 1, 6)]
    return c.node(*inputs, mode=c.pick(None, "bilinear", "nearest"), extrapolation_value=c.maybe(c.real()))


@generates("Trilu", MICROSOFT)
def trilu(c):
    return c.node(c.array(c.shape(2), c.pick("float32", "int64")), c.maybe(np.int64(c.int(-3, 3))), upper=c.flag())


@generates("ExpandDims", MICROSOFT)
def expand_dims(c):
    shape = c.shape()
    return c.node(c.array(shape), np.int32(c.int(-len(shape) - 1, len(shape))))


@generates("GatherND", MICROSOFT)
def gather_nd(c):
    shape = c.ints(c.int(1, 4), 2, 4)
    indices = c.array([*c.ints(c.int(0, 2), 1, 3), c.int(1, len(shape))], c.pick("int32", "int64"), 0, 1)
    return c.node(c.array(shape), indices)


@generates("Pad", MICROSOFT)
def pad(c):
    shape = c.ints(c.int(1, 4), 3, 5)
    pads = c.array([*c.pick([], [1]), 2 * len(shape)], "int64", 0, 2)
    return c.node(c.array(shape), pads, c.maybe(c.array([1])), mode=c.pick(None, "constant", "edge", "reflect"))


@generates("Range", MICROSOFT)
def counting(c):
    dtype, shape = c.pick("int32", "int64", "float32"), c.pick([], [1])
    start, limit, delta = (np.full(shape, n, dtype) for n in (c.int(-5, 5), c.int(-9, 9), c.pick(-2, 1, 3)))
    return c.node(start, limit, c.maybe(delta))


@generates("Unique", MICROSOFT)
def unique(c):
    return c.node(c.array([c.size()], "int32").astype(np.float32), outputs=3)


@generates("UnfoldTensor", MICROSOFT)
def unfold(c):
    shape = c.shape(1, empty=0)
    dim = c.maybe(c.axis(len(shape)))
    return c.node(c.array(shape), dim=dim, size=c.int(1, shape[-1 if dim is None else dim]), step=c.maybe(c.int(1, 3)))


@generates("Inverse", MICROSOFT)
def inverse(c):
    dtype, size = c.pick("float32", "float64", "float16"), c.int(1, 7)
    dominant = 4 * size * np.eye(size, dtype=dtype)[c.numbers.permutation(size)]
    return c.node(c.array([*c.ints(c.int(0, 2), 1, 3), size, size], dtype) + dominant)


@generates("DynamicTimeWarping", MICROSOFT)
def time_warping(c):
    return c.node(c.array([*c.pick([], [1]), c.size(), c.size()], c.pick("float32", "int32")).astype(np.float32))


def texts(c, shape):
    words = ["".join(c.random.choices("ab é,.\n", k=c.int(0, 14))) for _ in range(np.prod(shape))]
    return np.array(words, object).reshape(shape)


@generates("MurmurHash3", MICROSOFT)
def murmur_hash(c):
    dtype, shape = c.pick("int32", "uint32", "int64", "uint64", "float32", "float64", None, None), c.shape(1, 2)
    keys = c.array(shape, dtype, -99999, 99999) if dtype else texts(c, shape)
    return c.node(keys, seed=c.maybe(c.int(0, 2**32 - 1)), positive=c.flag())


@generates("Tokenizer", MICROSOFT)
def tokenizer(c):
    separators = c.random.sample([" ", ",", r"\.", "é+", "^a", "b$", "a|ab", r"\s+"], c.int(1, 4))
    how = c.pick({"separators": separators}, {"separators": separators}, {"tokenexp": c.pick(".", "[ab]+", r"\S\S")})
    shortest = 1 if how.get("tokenexp") == "." else c.int(1, 3)
    return c.node(texts(c, c.ints(c.int(1, 2), 1, 3)), mark=c.int(0, 1), mincharnum=shortest, pad_value="#", **how)

"""Generators for reductions, normalisations, products and signals."""

import numpy as np
from case import FLOATS, generates, type_number


@generates(
    "ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceSumSquare ReduceLogSum ReduceLogSumExp"
)
def reduce(c):
    is_exact = c.op in ("ReduceSum", "ReduceMax", "ReduceMin", "ReduceL1", "ReduceSumSquare", "ReduceProd")
    dtype = c.dtype(among=None if is_exact else FLOATS)
    low, high = {"ReduceProd": (0.9, 1.1) if dtype in FLOATS else (-1, 1), "ReduceLogSum": (0.1, 2)}.get(c.op, (-2, 2))
    shape = c.ints(c.int(0, 3), 1, 4) if dtype == "float16" else c.shape(empty=0 if c.op == "ReduceMean" else 0.06)
    axes = c.maybe(c.axes(len(shape)) or None, 0.8)
    return c.node(c.array(shape, dtype, low, high), axes=axes, keepdims=c.flag(), noop_with_empty_axes=c.flag())


@generates("ArgMax ArgMin")
def arg_extreme(c):
    x = c.array(c.shape(1, empty=0), "int8", 0, 9).astype(c.dtype())
    return c.node(x, axis=c.maybe(c.axis(x.ndim), 0.8), keepdims=c.flag(), select_last_index=c.flag())


@generates("TopK")
def top_k(c):
    x = c.array(c.shape(1, empty=0), "int8", 0, 30).astype(c.dtype())
    axis = c.axis(x.ndim)
    k = c.int(1, x.shape[axis])
    return c.node(x, k=k, K=[k], axis=axis, largest=c.flag(), outputs=2)


@generates("CumSum CumProd")
def cumulate(c):
    x = c.array(c.shape(1), c.dtype(among=["float32", "float64", "int32", "int64"]), -1, 1)
    return c.node(x, np.array(c.axis(x.ndim), c.dtype(1)), exclusive=c.flag(), reverse=c.flag())


@generates("LogCumSumExp")
def log_cum_sum_exp(c):
    reach = c.pick(2, 200)
    x = c.array(c.shape(1), c.dtype(), -reach, reach)
    return c.node(x, axis=c.maybe(c.axis(x.ndim), 0.8))


@generates("Softmax LogSoftmax Hardmax")
def softmax(c):
    dtype = c.dtype()
    reach = c.pick(2, 2, 8 if dtype == "float16" else 200)
    x = c.array(c.shape(2), dtype, -reach, reach)
    c.distrust("reference", c.opset < 13)  # It does not flatten to two dimensions.
    return c.node(x, axis=c.maybe(c.axis(x.ndim), 0.8))


@generates("LpNormalization")
def lp_normalization(c):
    x = c.array(c.shape(1), c.dtype())
    return c.node(x, axis=c.maybe(c.axis(x.ndim)), p=c.pick(None, 1, 2))


def spread_out(c, shape, dtype):
    """Neighbours differ, so that no variance is so small that rounding decides the result."""
    return c.array(shape, dtype, -1, 1) + (np.indices(shape).sum(0) % 2 * 3).astype(dtype)


@generates("LayerNormalization RMSNormalization")
def layer_normalization(c):
    shape, dtype = [*c.shape(0, 2), c.size() + 1], c.dtype()
    axis = c.axis(len(shape))
    scale, bias = (c.array(c.pick(shape[axis:], c.narrower(shape[axis:])), dtype) for _ in range(2))
    outputs = c.pick(1, 1, 3) if c.op == "LayerNormalization" else 1
    return c.node(spread_out(c, shape, dtype), scale, B=c.maybe(bias), axis=axis, epsilon=c.maybe(0.1), outputs=outputs)


@generates("BatchNormalization InstanceNormalization GroupNormalization")
def channel_normalization(c):
    groups, dtype = c.int(1, 3), c.dtype()
    channels = groups * c.size()
    x = spread_out(c, [c.int(1, 3), channels, *c.ints(c.int(1, 3), 2, 5)], dtype)
    weights = [c.array([channels], dtype), c.array([channels], dtype)]
    if c.op == "BatchNormalization":
        weights += [c.array([channels], dtype), c.array([channels], dtype, 0.5, 2)]
        if c.opset >= 14 and c.chance(0.3):
            return c.node(x, *weights, training_mode=1, momentum=c.maybe(0.7), outputs=3)
    return c.node(x, *weights, num_groups=groups, epsilon=c.maybe(0.1))


@generates("MeanVarianceNormalization")
def mean_variance_normalization(c):
    axes = c.maybe(sorted(c.random.sample(range(4), 2)))
    return c.node(spread_out(c, c.ints(4, 2, 5), "float32"), axes=axes, epsilon=c.maybe(c.real(0.1, 1)))


@generates("LRN")
def lrn(c):
    c.distrust("reference")  # It counts channels by the batch size.
    x = c.array([c.int(1, 2), c.size(), c.int(1, 4), c.int(1, 9)])
    return c.node(x, size=c.pick(1, 3, 5), **{name: c.maybe(c.real(0.3, 1.5)) for name in ("alpha", "beta", "bias")})


@generates("NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss")
def loss(c):
    shape, dtype = c.ints(c.int(2, 4), 2, 5), c.dtype(among=FLOATS[:2])
    labels = c.array([shape[0], *shape[2:]], c.dtype(1), 0, shape[1] - 1)
    labels.flat[0] = 0  # Never ignored, so that a mean is defined.
    weight = c.maybe(c.array([shape[1]], dtype, 0.5, 2))
    named = {"reduction": c.pick(None, "none", "sum", "mean"), "ignore_index": c.maybe(1)}
    return c.node(c.array(shape, dtype), labels, weight, outputs=c.int(1, 2) if c.op[0] == "S" else 1, **named)


def product_shapes(c):
    batch = c.ints(c.pick(0, 0, 1, 2, 3), 1, 3)
    m, n, k = (c.size() if c.chance(0.97) else 0 for _ in range(3))
    k = k * 9 if c.chance(0.1) else k
    return [k] if c.chance(0.1) else [*c.narrower(batch), m, k], [k] if c.chance(0.1) else [*c.narrower(batch), k, n]


@generates("MatMul")
def matmul(c):
    dtype = c.dtype()
    return c.node(*(c.array(shape, dtype, -1, 1) for shape in product_shapes(c)))


@generates("Gemm")
def gemm(c):
    dtype, (m, n, k), flip_a, flip_b = c.dtype(), (c.size() for _ in range(3)), c.flag(), c.flag()
    a, b = c.array([k, m] if flip_a else [m, k], dtype, -1, 1), c.array([n, k] if flip_b else [k, n], dtype, -1, 1)
    shape = [m, n]
    if c.opset >= 29 and c.chance(0.8):
        batch = c.ints(c.int(0, 2), 1, 3)
        a, shape = c.array([*batch, *a.shape] if batch else [k], dtype, -1, 1), [*batch, m, n] if batch else [n]
    bias = c.maybe(c.array(c.narrower(shape), dtype), 0.7 if c.opset >= 11 else 1)
    alpha, beta = (c.maybe(c.pick(0.0, 1.0, 2.0, c.real() if dtype in FLOATS else 3.0)) for _ in range(2))
    return c.node(a, b, bias, alpha=alpha, beta=beta, transA=flip_a, transB=flip_b)


@generates("Einsum")
def einsum(c):
    sizes = dict(zip("ijkBa", [c.size(), *c.ints(4, 1, 5)], strict=True))
    dtype, batch = c.dtype(among=["float32", "float64", "int64"]), c.ints(c.int(1, 2), 1, 3)
    dots = "..." if c.chance(0.3) else ""
    terms = ["".join(c.pick(*sizes) for _ in range(c.int(1, 3))) for _ in range(c.int(1, 3))]
    letters = sorted(set("".join(terms)))
    equation = ", ".join(dots + term for term in terms)
    if c.chance(0.8):
        equation += " -> " + dots + "".join(c.random.sample(letters, c.int(0, len(letters))))
    shapes = [(batch if dots else []) + [sizes[letter] for letter in term] for term in terms]
    return c.node(*(c.array(shape, dtype, -1, 1) for shape in shapes), equation=equation)


@generates("Det")
def det(c):
    return c.node(c.array([*c.ints(c.int(0, 2), 1, 3), *[c.int(1, 6)] * 2], c.dtype(among=FLOATS[:2]), -1, 1))


@generates("DFT")
def dft(c):
    inverse, onesided = c.pick((0, 0), (0, 1), (1, 0))
    shape = [c.int(1, 2), c.size(), *c.ints(c.int(0, 1), 1, 6), 1 if onesided else c.int(1, 2)]
    x = c.array(shape, c.dtype(among=FLOATS[:2]), -1, 1)
    c.slack = 1e-3
    named = {"axis": c.int(1, len(shape) - 2), "inverse": inverse, "onesided": onesided}
    return c.node(x, dft_length=c.maybe(c.size(), 0.3), **named)


@generates("STFT")
def stft(c):
    length = c.size()
    x = c.array([c.int(1, 2), length + c.int(0, 40), 1], "float32", -1, 1)
    c.slack = 1e-3
    return c.node(x, c.int(1, 9), c.maybe(c.array([length], "float32", 0, 1)), length, onesided=c.int(0, 1))


@generates("HannWindow HammingWindow BlackmanWindow")
def window(c):
    named = {name: c.maybe(c.real(0, 1)) for name in ("alpha", "beta")}
    return c.node(c.size() + 1, periodic=c.flag(), output_datatype=c.maybe(type_number("float64")), **named)


@generates("MelWeightMatrix")
def mel_weight_matrix(c):
    return c.node(c.int(2, 20), c.pick(16, 64, 400), 16000, c.real(0, 300), c.real(2000, 7900))

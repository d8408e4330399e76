"""Generators for small graphs, made of the patterns that optimisers fuse and of near misses."""

import math

import numpy as np
from case import generates


class Network:
    """A growing graph of float values. Steps mostly extend the newest value, and sometimes share an older one."""

    def __init__(self, c, shape):
        self.c = c
        self.values = [(c.input(c.array(shape, "float32", -1, 1)), list(shape))]
        c.distrust("reference")  # Too slow for convolutions, and single operators have their own cases.
        c.slack = 1e-3

    def grow(self, steps, count):
        c = self.c
        for _ in range(count):
            x, shape = self.values[-1] if c.chance(0.85) else c.pick(*self.values)
            self.values.append(c.pick(*steps)(self, c, x, list(shape)))
        inner = [value for value, _ in self.values[1:-1] if c.chance(0.15)]
        return [self.values[-1][0], *inner]

    def weight(self, shape, low=-1, high=1):
        array = self.c.array(shape, "float32", low, high)
        return self.c.constant(array) if self.c.chance(0.9) else self.c.input(array)

    def number(self, value):
        """Now and then another number, which must stop a fusion."""
        return self.c.constant(np.float32(value if self.c.chance(0.93) else value * 1.5))

    def commuted(self, op, a, b):
        return self.c.add(op, *self.c.pick((a, b), (b, a)))


def activation(net, c, x, shape):
    kind = c.pick("Relu", "Relu", "Sigmoid", "Tanh", "LeakyRelu", "HardSigmoid", "Elu", "clip", "silu", "swish", "gelu")
    if kind == "clip":
        return c.add("Clip", x, c.maybe(net.number(-0.5), 0.8), c.maybe(net.number(0.6), 0.8)), shape
    if kind == "silu":
        return net.commuted("Mul", x, c.add("Sigmoid", x)), shape
    if kind == "swish":
        gate = c.add("Clip", net.commuted("Add", x, net.number(3)), net.number(0), net.number(6))
        return c.add("Div", net.commuted("Mul", x, gate), net.number(6)), shape
    if kind == "gelu":
        gate = net.commuted("Add", c.add("Erf", c.add("Div", x, net.number(math.sqrt(2)))), net.number(1))
        return net.commuted("Mul", net.commuted("Mul", x, gate), net.number(0.5)), shape
    return c.add(kind, x), shape


def arithmetic(net, c, x, shape):
    per_channel = [shape[1], *[1] * (len(shape) - 2)] if len(shape) > 1 else shape
    other = net.weight(c.pick([], per_channel, per_channel, shape[-1:], c.narrower(shape)), 0.5, 1.5)
    op = c.pick("Add", "Mul", "Sub", "Div", "Max", "PRelu")
    return c.add(op, x, other) if op in ("Div", "PRelu") else net.commuted(op, x, other), shape


def residual(net, c, x, shape):
    other = c.pick(*(value for value, other_shape in net.values if other_shape == shape))
    return net.commuted(c.pick("Add", "Add", "Mul", "Sub"), x, other), shape


def concatenate(net, c, x, shape):
    others = [value for value, other_shape in net.values if other_shape == shape]
    axis = min(c.pick(1, 1, c.int(0, len(shape) - 1)), len(shape) - 1)
    shape[axis] *= 2
    return c.add("Concat", c.pick(*others), x, axis=axis), shape


def cut(net, c, x, shape):
    axis = min(c.pick(1, c.int(0, len(shape) - 1)), len(shape) - 1)
    first = c.int(0, shape[axis] - 1)
    shape[axis] -= first
    if first == 0 or c.chance():
        return c.add("Slice", x, [first], [10**9], [axis]), shape
    head, tail = c.add("Split", x, c.constant([first, shape[axis]]), axis=axis, outputs=2)
    net.values.append((head, [*shape[:axis], first, *shape[axis + 1 :]]))
    return tail, shape


def transpose(net, c, x, shape):
    order = c.random.sample(range(len(shape)), len(shape))
    return c.add("Transpose", x, perm=order), [shape[axis] for axis in order]


def reshape(net, c, x, shape):
    """Keeps the first size, which it takes from the value as exporters do."""
    rest = c.random.sample(shape[1:], len(shape) - 1)
    first = c.add("Unsqueeze", c.add("Gather", c.add("Shape", x), c.constant(np.int64(0))), c.constant([0]))
    return c.add("Reshape", x, c.add("Concat", first, c.constant(np.array(rest, np.int64)), axis=0)), [shape[0], *rest]


def gate(net, c, x, shape):
    axes = c.pick(list(range(2, len(shape))) or [-1], c.axes(len(shape)))
    mean = c.add(c.pick("ReduceMean", "ReduceMean", "ReduceMax"), x, axes=axes)
    return net.commuted("Mul", x, c.add("Sigmoid", mean)), shape


def convolve(net, c, x, shape):
    rank, kernel, stride = len(shape) - 2, c.pick(1, 1, 3, 3, 5), c.pick(1, 1, 1, 2)
    group = c.pick(1, 1, shape[1])
    channels = shape[1] if group > 1 or c.chance(0.4) else c.size()
    reach = 1.5 / math.sqrt(shape[1] // group * kernel**rank)
    pads = [kernel // 2] * (2 * rank)
    if c.chance(0.15):
        padding = c.constant([0, 0, *pads[:rank]] * 2)
        x, pads = c.add("Pad", x, padding, c.maybe(net.number(c.pick(0, 0, 1))), mode=c.pick(None, None, "edge")), None
    w = net.weight([channels, shape[1] // group, *[kernel] * rank], -reach, reach)
    y = c.add("Conv", x, w, c.maybe(net.weight([channels])), group=group, pads=pads, strides=[stride] * rank)
    return y, [shape[0], channels, *(-(-size // stride) for size in shape[2:])]


def batch_normalize(net, c, x, shape):
    return c.add("BatchNormalization", x, *(net.weight(shape[1:2], 0.5, 1.5) for _ in range(4))), shape


def rescale(net, c, x, shape):
    rank = len(shape) - 2
    if math.prod(shape) < 8000 and c.chance():
        if c.chance():
            y = c.add("ConvTranspose", x, net.weight([shape[1], shape[1], *[2] * rank], -0.2, 0.2), strides=[2] * rank)
        else:
            y = c.add("Resize", x, None, [1.0, 1.0, *[2.0] * rank], mode=c.pick("nearest", "linear"))
        return y, [*shape[:2], *(2 * size for size in shape[2:])]
    if c.chance(0.2):
        return c.add("GlobalAveragePool", x), [*shape[:2], *[1] * rank]
    named = {"kernel_shape": [3] * rank, "pads": [1] * (2 * rank), "strides": [2] * rank}
    return c.add(c.pick("MaxPool", "AveragePool"), x, **named), [*shape[:2], *(-(-size // 2) for size in shape[2:])]


def project(net, c, x, shape):
    width, reach = c.pick(shape[-1], c.size()), 1.5 / math.sqrt(shape[-1])
    y = c.add("MatMul", x, net.weight([shape[-1], width], -reach, reach))
    return net.commuted("Add", y, net.weight([width])) if c.chance(0.7) else y, [*shape[:-1], width]


def normalize(net, c, x, shape):
    axes = c.pick([-1], [-1], [-1], c.axes(len(shape)))
    centred = c.add("Sub", x, c.add("ReduceMean", x, axes=axes)) if c.chance(0.7) else x
    square = c.add("Pow", centred, c.constant(np.float32(2))) if c.chance() else c.add("Mul", centred, centred)
    spread = c.add("Sqrt", net.commuted("Add", c.add("ReduceMean", square, axes=axes), net.number(0.1)))
    y = c.add("Div", centred, spread) if c.chance() else net.commuted("Mul", centred, c.add("Reciprocal", spread))
    return net.commuted("Add", net.commuted("Mul", y, net.weight(shape[-1:])), net.weight(shape[-1:])), shape


def attend(net, c, x, shape):
    batch, length, _ = shape
    heads, width = c.int(1, 3), c.pick(3, 8, 16, 20)

    def head(order):
        y = c.add("MatMul", x, net.weight([shape[-1], heads * width], -0.3, 0.3))
        return c.add("Transpose", c.add("Reshape", y, c.constant([0, -1, heads, width])), perm=order)

    scores = c.add("MatMul", head([0, 2, 1, 3]), head([0, 2, 3, 1]))
    scores = c.add(c.pick("Div", "Mul"), scores, net.number(1.3)) if c.chance(0.8) else scores
    mask_shape = c.narrower([batch, heads, length, length])
    if c.chance():
        scores = net.commuted("Add", scores, c.array(mask_shape))
    elif c.chance():
        scores = c.add("Where", c.array(mask_shape, "bool"), scores, net.number(-1e4))
    mixed = c.add("MatMul", c.add("Softmax", scores, axis=c.pick(-1, -1, 3, 2)), head([0, 2, 1, 3]))
    merged = c.add("Reshape", c.add("Transpose", mixed, perm=[0, 2, 1, 3]), c.constant([0, 0, -1]))
    return merged, [batch, length, heads * width]


GENERAL = [activation, activation, arithmetic, arithmetic, residual, concatenate, cut, gate]


@generates("convolutional_graph")
def convolutional_graph(c):
    shape = [c.pick(1, 1, 2), c.size(), *c.ints(c.pick(1, 2, 2, 2), 1, 20)]
    steps = [*GENERAL, *[convolve] * 7, batch_normalize, batch_normalize, rescale, rescale, transpose]
    return Network(c, shape).grow(steps, c.int(2, 9))


@generates("transformer_graph")
def transformer_graph(c):
    steps = [*GENERAL, *[project, project, normalize, attend] * 2, transpose]
    return Network(c, [c.int(1, 2), c.size(), c.size()]).grow(steps, c.int(2, 6))


@generates("movement_graph")
def movement_graph(c):
    return Network(c, c.shape(1, 4, 0)).grow([*GENERAL, transpose, transpose, reshape, cut], c.int(3, 10))

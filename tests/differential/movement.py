"""Generators for operators that move, pick or make elements."""

import math

import numpy as np
from case import FLOATS, generates, tensor_of, type_number


def data(c, lowest_rank=0, highest_rank=4, empty=0.06):
    return c.array(c.shape(lowest_rank, highest_rank, empty), c.dtype(), -50, 50)


def indices(c, shape, size, dtype="int64"):
    return c.array(shape, dtype, -size if c.opset >= 11 else 0, size - 1)


@generates("Shape Size NonZero")
def describe(c):
    x = c.array(c.shape(1 if c.op == "NonZero" else 0), c.dtype(), -1, 1)
    return c.node(x, start=c.maybe(c.int(-5, 5)), end=c.maybe(c.int(-5, 5)))


@generates("Reshape")
def reshape(c):
    x = data(c)
    shape = [*c.random.sample(x.shape, x.ndim), 1]
    cut = c.int(0, len(shape) - 1)
    shape[cut : cut + 2] = [math.prod(shape[cut : cut + 2])]
    if x.size == 0:
        return c.node(x, shape, allowzero=1)
    shape = [0 if shape[i : i + 1] == list(x.shape[i : i + 1]) and c.chance() else s for i, s in enumerate(shape)]
    if c.chance():
        shape[c.int(0, len(shape) - 1)] = -1
    return c.node(x, shape)


@generates("Flatten")
def flatten(c):
    x = data(c, 1)
    return c.node(x, axis=c.pick(None, x.ndim, c.axis(x.ndim)))


@generates("Squeeze Unsqueeze")
def squeeze(c):
    x = data(c, 0, 3)
    rank = x.ndim + c.int(1, 2)
    axes = [a - rank if c.opset >= 11 and c.chance() else a for a in c.random.sample(range(rank), rank - x.ndim)]
    return c.node(x, axes=axes) if c.op == "Unsqueeze" else c.node(np.expand_dims(x, axes), axes=c.maybe(axes, 0.7))


@generates("Transpose")
def transpose(c):
    x = data(c, 1, 6)
    return c.node(x, perm=c.maybe(c.random.sample(range(x.ndim), x.ndim), 0.9))


@generates("Concat")
def concat(c):
    shape, dtype = c.shape(1), c.dtype()
    axis = c.axis(len(shape))
    parts = []
    for _ in range(c.int(1, 4)):
        shape[axis] = c.pick(0, c.size(), c.size(), 1)
        parts.append(c.array(shape, dtype))
    return c.node(*parts, axis=axis)


@generates("Split")
def split(c):
    shape, count = c.shape(1), c.int(1, 4)
    axis, sizes = c.axis(len(shape)), c.maybe(c.ints(count, 0, 9))
    shape[axis] = sum(sizes) if sizes else count * c.int(2, 6) - (c.int(0, 1) if c.opset >= 18 else 0)
    x = c.array(shape, c.dtype())
    return c.node(x, axis=axis, split=sizes, num_outputs=None if sizes else count, outputs=count)


@generates("Slice")
def slice_(c):
    x = data(c, 1)
    axes = c.axes(x.ndim) if c.chance(0.8) else None
    sizes = [x.shape[axis] for axis in axes or range(x.ndim)]
    dtype = c.pick("int32", "int64")
    far = np.iinfo(dtype).max

    def bounds():
        return np.array([c.pick(0, far, -far - 1, *c.ints(6, -size - 2, size + 2)) for size in sizes], dtype)

    steps = c.maybe(np.array([c.pick(1, 1, 2, 3, -1, -2, 100) for _ in sizes], dtype), 0.7)
    return c.node(x, starts=bounds(), ends=bounds(), axes=axes and np.array(axes, dtype), steps=steps)


@generates("Expand")
def expand(c):
    shape = c.shape(0, 5)
    return c.node(c.array(c.narrower(shape), c.dtype()), c.narrower(shape))


@generates("Tile")
def tile(c):
    x = data(c, 1, 3)
    return c.node(x, [c.pick(0, 1, 1, 1, 2, 2, 3) for _ in x.shape])


@generates("Pad")
def pad(c):
    mode = c.pick(None, "constant", "reflect", "edge", "wrap" if c.opset >= 19 else None)
    is_constant = mode in (None, "constant")
    x = data(c, 1, 4, 0.06 if is_constant else 0)
    axes = c.axes(x.ndim) if c.opset >= 18 and c.chance() else None
    sizes = [x.shape[axis] for axis in axes or range(x.ndim)]
    crops = is_constant and c.chance(0.3)
    pads = [c.int(-(size // 2) * crops, min(size - 1, 3) if mode == "reflect" else 3) for size in sizes * 2]
    value = c.maybe(c.array([], x.dtype.name)) if is_constant else None
    return c.node(x, mode=mode, pads=pads, value=value, constant_value=value, axes=axes)


@generates("CenterCropPad")
def center_crop_pad(c):
    x = data(c, 1, 3, 0)
    axes = c.maybe(c.axes(x.ndim))
    return c.node(x, c.ints(len(axes or x.shape), 1, 12), axes=axes)


@generates("DepthToSpace SpaceToDepth")
def rearrange_blocks(c):
    block, (n, k, h, w) = c.int(1, 3), c.ints(4, 1, 4)
    shape = [n, k * block * block, h, w] if c.op == "DepthToSpace" else [n, k, h * block, w * block]
    return c.node(c.array(shape, c.dtype()), blocksize=block, mode=c.pick(None, "DCR", "CRD"))


@generates("Trilu")
def trilu(c):
    return c.node(data(c, 2), c.maybe(c.int(-9, 9)), upper=c.flag())


@generates("ReverseSequence")
def reverse_sequence(c):
    x, time = data(c, 2, 4, 0), c.int(0, 1)
    return c.node(x, c.ints(x.shape[1 - time], 1, x.shape[time]), time_axis=time, batch_axis=1 - time)


@generates("Gather")
def gather(c):
    x = data(c, 1, 4, 0)
    axis = c.axis(x.ndim)
    return c.node(x, indices(c, c.ints(c.int(0, 2), 0, 4), x.shape[axis], c.dtype(1)), axis=axis)


def reduction_for(c, x):
    choices = ["add", "mul"] * (c.opset >= 16) + ["min", "max"] * (c.opset >= 18) + ["mean"] * (c.opset >= 29)
    return c.pick(None, *choices) if x.dtype.kind in "fiu" else None


@generates("GatherElements ScatterElements Scatter")
def by_elements(c):
    x = c.array(c.shape(1, 4, 0), c.dtype())
    axis, shape = c.axis(x.ndim), [c.pick(size, c.int(1, size)) for size in x.shape]
    picks = indices(c, shape, x.shape[axis], c.dtype(1))
    if c.op == "GatherElements":
        return c.node(x, picks, axis=axis)
    reduction = reduction_for(c, x) if x.dtype != "float16" else None
    if reduction is None:  # Repeated indices would have no defined result.
        picks = np.argsort(c.numbers.random(shape), axis).astype(picks.dtype)
    return c.node(x, picks, c.array(shape, x.dtype.name, -1, 1), axis=axis, reduction=reduction)


@generates("GatherND")
def gather_nd(c):
    x = data(c, 1, 4, 0)
    batch = c.int(0, x.ndim - 1) if c.opset >= 12 else 0
    shape = [*x.shape[:batch], *c.ints(c.int(0, 2), 1, 3)]
    picks = [indices(c, shape, size) for size in x.shape[batch : c.int(batch + 1, x.ndim)]]
    return c.node(x, np.stack(picks, -1).astype(c.dtype(1)), batch_dims=batch)


@generates("ScatterND")
def scatter_nd(c):
    x = c.array(c.shape(1, 4, 0), c.dtype())
    depth, reduction = c.int(1, x.ndim), reduction_for(c, x)
    places = math.prod(x.shape[:depth])
    flat = c.numbers.choice(places, c.int(1, min(places, 5)), replace=reduction is not None)
    picks = np.stack(np.unravel_index(flat, x.shape[:depth]), -1)
    picks = (picks - np.array(x.shape[:depth]) * c.int(0, 1)).astype(c.dtype(1))
    return c.node(x, picks, c.array([len(flat), *x.shape[depth:]], x.dtype.name), reduction=reduction)


@generates("Compress")
def compress(c):
    x = data(c, 1)
    axis = c.maybe(c.axis(x.ndim))
    return c.node(x, c.array([c.int(0, x.size if axis is None else x.shape[axis])], "bool"), axis=axis)


@generates("OneHot")
def one_hot(c):
    depth, shape = c.int(1, 6), c.shape(1, 3)
    picks = c.array(shape, "int64", -depth - 1 if c.opset >= 11 else 0, depth + 1)
    picks = picks.astype(c.pick("int64", "int64", "int32", "float32"))
    values = c.array([2], c.pick("float32", "int64", "int32"))
    return c.node(picks, np.array(depth, c.pick("int64", "float32")), values, axis=c.maybe(c.axis(len(shape) + 1)))


@generates("Unique")
def unique(c):
    x = c.array(c.ints(c.int(1, 3), 1, 5), "int8", 0, 2).astype(c.pick("float32", "int64", "int8", "float64"))
    return c.node(x, axis=c.maybe(c.axis(x.ndim)), sorted=c.flag(), outputs=c.int(1, 4))


@generates("Range")
def range_(c):
    dtype = c.dtype(among=["float32", "float64", "int16", "int32", "int64"])
    delta = c.pick(1, 2, 3, -1, -4, *([0.5, -0.25] if dtype in FLOATS else []))
    return c.node(*(np.array(number, dtype) for number in (c.int(-20, 20), c.int(-20, 300), delta)))


@generates("ConstantOfShape")
def constant_of_shape(c):
    return c.node(c.shape(), value=c.maybe(tensor_of(c.array([1], c.pick("int64", "float16", "bool", "uint8"))), 0.8))


@generates("EyeLike")
def eye_like(c):
    dtype = c.maybe(type_number(c.pick("float64", "int32", "int64")))
    return c.node(c.array(c.shape(2, 2), c.pick("float32", "int32")), k=c.maybe(c.int(-5, 5)), dtype=dtype)

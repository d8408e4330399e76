"""Generators for operators that work element by element."""

import numpy as np
from case import FLOATS, NUMPY_TYPES, generates, type_number


def with_specials(c, array, specials=(0.0, -0.0, 0.5, -1.5, 2.5, 1, np.inf, -np.inf, np.nan)):
    if array.dtype.kind == "f" and c.chance(0.4):
        chosen = c.numbers.random(array.shape) < 0.3
        return np.where(chosen, c.numbers.choice(specials, array.shape), array).astype(array.dtype)
    return array


@generates(
    "Abs Neg Ceil Floor Round Sign Sqrt Reciprocal Exp Log Erf Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh "
    "Expm1 Log1p Atanh Sigmoid Softplus Not BitwiseNot IsNaN IsInf Identity"
)
def unary(c):
    reach = c.pick(1, 3, 3, 40)
    dtype = c.dtype(among=FLOATS if c.op == "Erf" else None)  # Nothing says how Erf rounds to an integer.
    x = with_specials(c, c.array(c.shape(), dtype, -reach, reach))
    return c.node(x, detect_negative=c.flag(), detect_positive=c.flag())


@generates("Relu LeakyRelu Elu Selu Celu ThresholdedRelu HardSigmoid HardSwish Softsign Mish Gelu Swish Shrink")
def activation(c):
    reach = c.pick(1, 4, 12)
    x = with_specials(c, c.array(c.shape(), c.dtype(), -reach, reach), (0.0, 0.5, 1, -3, 3))
    names = ["alpha", "beta", "gamma", "lambd"]
    bias = c.maybe(c.real(0, 2) if x.dtype.kind == "f" else 0.0)
    return c.node(x, approximate=c.pick(None, "tanh"), bias=bias, **{n: c.maybe(c.real(0.1, 2)) for n in names})


def operands(c, count, dtype, low=-5, high=5):
    shape = c.shape(0, 5)
    return [c.array(c.narrower(shape), dtype, low, high) for _ in range(count)]


@generates("Add Sub Mul And Or Xor BitwiseAnd BitwiseOr BitwiseXor Equal Less Greater LessOrEqual GreaterOrEqual")
def binary(c):
    return c.node(*(with_specials(c, x) for x in operands(c, 2, c.dtype(), -100, 100)))


@generates("Div Mod")
def division(c):
    a, b = operands(c, 2, c.dtype(), -50, 50)
    return c.node(
        a, np.where(b == 0, 3, b).astype(b.dtype), fmod=1 if a.dtype.kind == "f" and c.opset < 28 else c.flag()
    )


@generates("BitShift")
def shift(c):
    a, b = operands(c, 2, c.dtype(), -127, 127)
    spare = 2 if c.opset >= 28 else 0  # Only from then on may an amount be negative, or the type's width.
    amounts = b % (8 * b.itemsize + 2 * spare) - np.array(spare, b.dtype)
    return c.node(a, np.asarray(amounts), direction=c.pick("LEFT", "RIGHT"))


@generates("Pow")
def power(c):
    dtype, shape = c.dtype(), c.shape()
    exponent = c.array(c.narrower(shape), c.dtype(1) if c.opset >= 12 else dtype, -2 if dtype in FLOATS else 0, 3)
    if exponent.dtype.kind == "f" and (dtype not in FLOATS or c.chance()):
        exponent = np.asarray(np.round(exponent))
    return c.node(c.array(c.narrower(shape), dtype), exponent)


@generates("Sum Mean Min Max")
def variadic(c):
    arrays = operands(c, c.int(1, 4), c.dtype())
    return c.node(*(arrays if c.opset >= 8 else [c.array(arrays[0].shape, arrays[0].dtype.name) for _ in arrays]))


@generates("PRelu")
def prelu(c):
    dtype, shape = c.dtype(), c.shape(1)
    return c.node(c.array(shape, dtype), c.array(c.narrower(shape), dtype))


@generates("Where")
def where(c):
    dtype, shape = c.dtype(1), c.shape(0, 5)
    return c.node(*(c.array(c.narrower(shape), each) for each in ("bool", dtype, dtype)))


@generates("Clip")
def clip(c):
    dtype = c.dtype()
    low, high = c.array([], dtype, -3, 1), c.array([], dtype, -1, 3)
    return c.node(c.array(c.shape(), dtype, -5, 5), min=c.maybe(low, 0.7), max=c.maybe(high, 0.7))


@generates("Cast CastLike")
def cast(c):
    numeric = [dtype for dtype in NUMPY_TYPES.values() if dtype != "object"]
    source, target = c.pick(*numeric), c.pick(*numeric)
    c.is_half = target == "float16"
    # A float beyond an integer type's range has no defined result.
    x = c.array(c.shape(), source, 0 if source in FLOATS and target[0] == "u" else -120, 120)
    return c.node(x, to=type_number(target), target_type=c.array([1], target))


@generates("Dropout")
def dropout(c):
    return c.node(c.array(c.shape(), c.dtype()), ratio=c.maybe(0.3), outputs=c.int(1, 2) if c.opset >= 12 else 1)


@generates("StringConcat")
def string_concat(c):
    return c.node(*operands(c, 2, "object"))


@generates("StringSplit")
def string_split(c):
    x = c.array(c.shape(1, 2), "object")
    return c.node(x, delimiter=c.pick(None, ",", " ", "é,"), maxsplit=c.maybe(c.int(1, 2)), outputs=2)


@generates("RegexFullMatch")
def regex(c):
    atoms = ["a", "B", "b", " ", ",", "é", "c", ".", r"\w", r"\s", "[a-c]", "[^a]", "(a|B)", "(?:c,|é,)"]
    pattern = "".join(c.pick(*atoms) + c.pick("", "*", "*", "?", "+", "{0,2}") for _ in range(c.int(1, 4)))
    return c.node(c.array(c.shape(1, 2), "object"), pattern=pattern)

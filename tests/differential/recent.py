"""Generators for the layers and the packed weights of recent language models."""

import numpy as np
from case import generates, type_number
from onnx.reference.ops.op_dequantize_packed import GGUF_BLOCK_SIZES, GGUF_FORMATS


@generates("SwiGLU GeGLU")
def gated_activation(c):
    shape, dtype = c.shape(), c.dtype()
    return c.node(c.array(shape, dtype), c.array(shape, dtype), alpha=c.maybe(c.real()), approximate=c.maybe("tanh"))


@generates("GroupedMatMul")
def grouped_matmul(c):
    dtype, groups, flip, (m, k, n) = c.dtype(), c.int(1, 5), c.flag(), (c.size() for _ in range(3))
    m *= c.pick(1, 1, 9)  # More rows than one product takes.
    weights = c.array([groups, n, k] if flip else [groups, k, n], dtype, -1, 1)
    picks = c.array([m, c.int(1, 3)], c.dtype(2), 0, groups - 1)
    return c.node(c.array([m, k], dtype, -1, 1), weights, picks, c.maybe(c.array([groups, n], dtype)), transB=flip)


@generates("CausalConvWithState")
def causal_conv(c):
    dtype, batch, channels, taps = c.dtype(), c.int(1, 2), c.size(), c.int(1, 4)
    dilation = c.int(1, 3) if c.opset >= 29 else 1
    x, weight = c.array([batch, channels, c.size()], dtype, -1, 1), c.array([channels, 1, taps], dtype, -1, 1)
    bias, past = c.array([channels], dtype), c.array([batch, channels, (taps - 1) * dilation], dtype)
    return c.node(x, weight, c.maybe(bias), c.maybe(past), dilation=dilation, activation=c.maybe("silu"), outputs=2)


@generates("LinearAttention")
def linear_attention(c):
    batch, tokens, keys, rows, columns = *c.ints(4, 1, 3), c.size()
    is_compact, rule = c.opset >= 29 and c.chance(), c.pick("linear", "gated", "delta", "gated_delta")
    queries, heads = (keys, keys * c.int(1, 3)) if is_compact else (keys * c.int(1, 3), keys)
    query, key, value = (
        c.array([batch, tokens, width], low=-1, high=1) for width in (queries * rows, keys * rows, heads * columns)
    )
    past = c.maybe(c.array([batch, heads, rows, columns]))
    decay = c.array([batch, tokens, heads * c.pick(1, rows)], high=0) if "gated" in rule else None
    beta = c.array([batch, tokens, c.pick(1, heads)], low=0, high=1) if "delta" in rule else None
    named = {"q_num_heads": queries, "kv_num_heads": keys, "v_num_heads": heads if is_compact else None}
    outputs = c.int(2, 3 if c.opset >= 29 else 2)
    return c.node(query, key, value, past, decay, beta, update_rule=rule, outputs=outputs, **named)


@generates("Pack Unpack")
def pack(c):
    bits, radix = c.int(1, 8), c.maybe(c.pick(2, 3, 5, 10, 255, 256))
    form = {"radix": radix, "group_size": c.int(1, 7)} if radix else {"bits": bits}
    codes = c.array(c.shape(1, 3), "uint8", 0, (radix or 2**bits) - 1)
    axis = c.axis(codes.ndim)
    packed = c.add("Pack", codes, axis=axis, output_type=c.maybe(type_number("uint32")), **form)
    return packed if c.op == "Pack" else c.node(packed, np.int64(codes.shape[axis]), axis=axis, **form)


@generates("DequantizePacked")
def dequantize_packed(c):
    """Every format in each case. Any bytes are a block, though some make its scale infinite or NaN."""
    outputs = []
    for name, kind in GGUF_FORMATS.items():
        (elements, size), rows, blocks = GGUF_BLOCK_SIZES[kind], c.int(1, 4), c.int(1, 3)
        x, dtype = c.bytes([rows * blocks * size], "uint8"), c.maybe(type_number(c.pick("float16", "float64")))
        outputs.append(c.node(x, format=name, shape=[rows, blocks * elements], output_dtype=dtype))
    return outputs

"""ONNX Runtime's operators for transformers. Only ONNX Runtime can answer these."""

import numpy as np
from case import generates
from onnx import TensorProto, helper

MICROSOFT = "com.microsoft"


def contrib(case, op, *inputs, outputs=1, domain=MICROSOFT, **attributes):
    case.distrust("reference")
    results = case.add(op, *inputs, outputs=outputs, domain=domain, **attributes)
    return results if outputs > 1 else [results]


def reals(case, dtype="float32"):
    return lambda *shape: case.array(shape, dtype, -1, 1)


def some_float(case):
    return case.pick("float32", "float32", "float16")


def int32(numbers):
    return np.asarray(numbers, np.int32)


@generates("SimplifiedLayerNormalization", MICROSOFT)
def simplified_normalization(case):
    shape, real = case.shape(1, 4, empty=0), reals(case, some_float(case))
    axis = case.axis(len(shape))
    options = {"axis": axis, "epsilon": case.maybe(0.01), "outputs": case.int(1, 2)}
    return contrib(case, case.op, real(*shape), real(*shape[axis:]), domain="", **options)


@generates("SkipLayerNormalization SkipSimplifiedLayerNormalization", MICROSOFT)
def skip_normalization(case):
    real, width = reals(case, some_float(case)), case.size() + 3
    shape = [*case.ints(case.int(1, 2), 1, 4), width]
    skip = real(*case.pick(shape, shape, shape[-2:], [1, *shape[1:]] if len(shape) == 3 else shape))
    rows = [case.maybe(real(width)) for _ in range(1 if "Simplified" in case.op else 2)]
    outputs = case.pick(1, 4)
    return contrib(case, case.op, real(*shape), skip, real(width), *rows, outputs=outputs, epsilon=case.maybe(0.01))


@generates("GatedRMSNorm", MICROSOFT)
def gated_normalization(case):
    real, width = reals(case, some_float(case)), case.size()
    shape = [*case.ints(case.int(1, 2), 1, 4), width * case.int(1, 3)]
    options = {"activation": case.pick(None, "silu", "swish", "sigmoid"), "epsilon": case.maybe(0.01)}
    return contrib(case, case.op, real(*shape), real(width), real(*shape), **options)


@generates("EmbedLayerNormalization QEmbedLayerNormalization", MICROSOFT)
def embedding(case):
    batch, length, width = case.int(1, 3), case.int(1, 6), case.size() + 3
    has_segments = case.chance()

    def ids(count, rows=batch):
        return case.array([rows, length], "int32", 0, count - 1)

    def five(make):
        shapes = [[9, width], [7, width], [2, width] if has_segments else None, [width], [width]]
        return [make(shape) if shape else None for shape in shapes]

    leading, mask = [ids(9), ids(2) if has_segments else None], case.maybe(ids(2))
    if case.op == "EmbedLayerNormalization":
        positions = case.maybe(ids(7, case.pick(1, batch)))
        inputs = [*leading, *five(lambda shape: case.constant(case.array(shape))), mask, positions]
        return contrib(case, case.op, *inputs, outputs=case.int(2, 3), epsilon=case.maybe(0.01))
    dtype = case.pick("int8", "uint8")
    tables, zero_points = (
        five(lambda shape: case.constant(case.bytes(shape, dtype))),
        five(lambda _: case.bytes([], dtype)),
    )
    scales = five(lambda _: case.array([], low=0.005, high=0.02))
    return contrib(case, case.op, *leading, *tables, mask, *scales, *zero_points, outputs=2, epsilon=case.maybe(0.01))


@generates("MicrosoftRotaryEmbedding MRotaryEmbedding", MICROSOFT)
def rotary(case):
    real = reals(case, some_float(case))
    batch, heads, length, pairs = case.int(1, 3), case.int(1, 3), case.int(1, 5), case.int(1, 9)
    is_partial = case.chance(0.3)
    size = 2 * pairs + (4 if is_partial else 0)
    x = real(batch, heads, length, size) if case.chance() else real(batch, length, heads * size)
    options = {
        "interleaved": case.flag(),
        "num_heads": heads if is_partial or case.op == "MRotaryEmbedding" else case.maybe(heads),
        "rotary_embedding_dim": 2 * pairs if is_partial else None,
        "scale": case.maybe(1.5, 0.2),
    }
    if case.op == "MRotaryEmbedding":
        height, width = case.ints(2, 0, pairs // 3)
        options |= {"mrope_section": [pairs - height - width, height, width], "mrope_layout": case.flag()}
        positions = case.array([3, batch, length], "int64", 0, 11)
    else:
        positions = case.array(case.pick([1], [batch, length]), "int64", 0, 6)
    op = case.op.removeprefix("Microsoft")
    return contrib(case, op, x, positions, real(12, pairs), real(12, pairs), **options)


def padding_mask(case, batch, queries, keys, has_starts):
    ends = case.ints(batch, 1, keys)
    forms = [int32(ends), int32(ends + case.ints(2 * batch + 2, 0, keys))]
    forms += [int32(ends + [case.int(0, end - 1) for end in ends])] * has_starts
    for shape in [batch, keys], [batch, queries, keys]:
        forms.append(case.array(shape, "int32", 0, 1))
        # A row with nothing to see would only compare the rounding of large numbers.
        forms[-1][..., 0] = 1
    return case.maybe(case.pick(*forms), 0.7)


def score_bias(case, real, batch, heads, queries, keys):
    return case.maybe(real(case.pick(1, batch), case.pick(1, heads), queries, keys), 0.4)


def attention_options(case, heads):
    return {"num_heads": heads, "scale": case.pick(None, 0.0, 0.3), "mask_filter_value": case.pick(None, -2.0, -1e30)}


@generates("MicrosoftAttention QAttention", MICROSOFT)
def self_attention(case):
    real, is_quantized = reals(case), case.op == "QAttention"
    batch, heads, length, size, depth = case.int(1, 3), case.int(1, 3), case.int(1, 6), case.int(1, 9), case.size()
    past_length = case.pick(None, None, 0, 4)
    past = None if past_length is None else real(2, batch, heads, past_length, size)
    keys = length + (past_length or 0)
    options = attention_options(case, heads) | {"unidirectional": case.flag(), "outputs": 1 if past is None else 2}
    mask = padding_mask(case, batch, length, keys, has_starts=not options["unidirectional"])
    widths = [heads * size] * 3
    if is_quantized:
        dtype, columns = case.pick("int8", "uint8"), case.pick([], [1], [sum(widths)])
        # Without VNNI, ONNX Runtime saturates sums of larger products.
        x, weights = case.array([batch, length, depth], "uint8", 0, 127), case.bytes([depth, sum(widths)], dtype)
        scales = [np.float32(0.003), case.array(columns, low=0.001, high=0.003)]
        zero_points = [case.maybe(case.bytes([], "uint8")), case.maybe(case.bytes(columns, dtype))]
        return contrib(case, case.op, x, weights, real(sum(widths)), *scales, mask, *zero_points, past, **options)
    if past is None and case.chance():
        widths[2] = heads * case.int(1, 9)
        options["qkv_hidden_sizes"] = widths
    projection = [real(batch, length, depth), real(depth, sum(widths)) / np.float32(depth**0.5), real(sum(widths))]
    bias = score_bias(case, real, batch, heads, length, keys) if past is None else None
    return contrib(case, "Attention", *projection, mask, past, bias, **options)


def with_scores(results):
    if len(results) == 4:
        results[3].element = TensorProto.FLOAT
    return results


@generates("MultiHeadAttention", MICROSOFT)
def multi_head_attention(case):
    real = reals(case)
    batch, heads, length, size = case.int(1, 3), case.int(1, 3), case.int(1, 6), case.int(1, 9)
    form = case.pick("plain", "past", "split", "buffer")
    fresh = case.pick(length, case.int(1, 6)) if form in ("plain", "split") else length
    value_size = case.pick(size, size + 2) if form == "plain" else size
    past = case.int(0, 5) if form in ("past", "buffer") else 0
    key, value = real(batch, fresh, heads * size), real(batch, fresh, heads * value_size)
    cache, outputs = [], case.pick(1, 3, 4)
    if form == "split":
        key, value, outputs = real(batch, heads, fresh, size), real(batch, heads, fresh, size), 1
    elif form != "plain":
        cache = [real(batch, heads, 12 if form == "buffer" else past, size) for _ in range(2)]
        cache += [int32([past])] if form == "buffer" else []
        outputs = case.pick(3, 4)
    inputs = [real(batch, length, heads * size), key, value, case.maybe(real(heads * (2 * size + value_size)))]
    inputs += [padding_mask(case, batch, length, past + fresh, has_starts=False)]
    inputs += [score_bias(case, real, batch, heads, length, past + fresh)]
    options = attention_options(case, heads) | {"unidirectional": case.flag()}
    return with_scores(contrib(case, case.op, *inputs, *cache, outputs=outputs, **options))


@generates("DecoderMaskedMultiHeadAttention multi_head_beam_step", MICROSOFT)
def decoder_step(case):
    real = reals(case)
    groups, beams, heads, size, past = (
        case.int(1, 2),
        case.int(1, 3),
        case.int(1, 3),
        4 * case.int(1, 4),
        case.int(1, 6),
    )
    batch, width = groups * beams, heads * size
    fresh = [real(batch, 1, width) for _ in range(3)]
    cache = [real(batch, heads, 8, size), real(batch, heads, 8, size), int32([past])]
    sources, bias = case.array([groups, beams, 8], "int32", 0, beams - 1), case.maybe(real(3 * width))
    options = {"num_heads": heads, "scale": case.maybe(0.3), "outputs": 3}
    if case.op == "multi_head_beam_step":
        return contrib(case, "MultiHeadAttention", *fresh, bias, None, None, *cache, sources, **options)
    if case.chance(0.3):
        split = [real(batch, heads, past, size) for _ in range(2)]
        return contrib(case, case.op, fresh[0], *split, **options | {"outputs": 1})
    mask = case.maybe(case.array([batch, past + 1], "int32", 0, 1) | int32([1] + [0] * past))
    # ONNX Runtime misplaces a bias that has a row for each beam.
    inputs = [*fresh, mask, score_bias(case, real, 1, heads, 1, past + 1), *cache, int32([beams]), sources, bias]
    return contrib(case, case.op, *inputs, past_present_share_buffer=1, **options)


def group_lengths(case):
    """The number of queries, and each sequence's total: of a first prompt, a later one, or one step."""
    form, batch = case.pick("first", "later", "step"), case.int(1, 3)
    length = 1 if form == "step" else case.size() % 20 + 2
    if form == "later":
        return length, [length + case.int(1, 9)]
    longest = length if form == "first" else case.size() + 1
    totals = [longest] + [case.pick(longest, case.int(1, longest)) for _ in range(batch - 1)]
    return length, case.random.sample(totals, batch)


@generates("GroupQueryAttention", MICROSOFT)
def group_query_attention(case):
    real = reals(case, some_float(case))
    cache_heads, size = case.int(1, 2), 16 * case.int(1, 2)
    heads = cache_heads * case.int(1, 3)
    length, totals = group_lengths(case)
    batch, total = len(totals), max(totals)
    qkv = [real(batch, length, count * size) for count in (heads, cache_heads, cache_heads)]
    qkv = [np.concatenate(qkv, 2), None, None] if case.chance() else qkv
    capacity = case.pick(total - length, total - length, total, total + 3)
    past = [real(batch, cache_heads, capacity, size) for _ in range(2)]
    past = [None, None] if total == length and case.chance() else past
    options = {"num_heads": heads, "kv_num_heads": cache_heads, "scale": case.pick(None, 0.0, 0.3)}
    options |= {"softcap": case.maybe(1.5, 0.3), "smooth_softmax": case.maybe(1, 0.1), "causal": case.maybe(0, 0.1)}
    # What the padding of a prompt sees through a window is not specified.
    if options["causal"] is None and min(totals) >= length:
        options["local_window_size"] = case.pick(None, -1, 1, 3, 8)
    rotation = [None, None, None]
    if case.chance():
        pairs = case.pick(8, size // 2)
        rotation = [case.constant(real(total + 4, pairs)) for _ in range(2)]
        rotation += [case.maybe(case.array([batch, length], "int64", 0, 4), 0.4)]
        options |= {"do_rotary": 1, "rotary_interleaved": case.flag()}
    options["qk_output"] = case.maybe(case.int(1, 2), 0.2)
    lengths = [int32(totals) - 1, int32(case.pick(total, [total]))]
    extras = [score_bias(case, real, batch, heads, length, total), case.maybe(real(heads), 0.2)]
    outputs = 4 if options["qk_output"] else 3
    return contrib(case, case.op, *qkv, *past, *lengths, *rotation, *extras, outputs=outputs, **options)


@generates("gather_blocks_of_every_type", MICROSOFT)
def gather_blocks(case):
    kind = case.pick(*"INT4 UINT4 FLOAT8E4M3FN FLOAT8E4M3FNUZ FLOAT8E5M2 FLOAT8E5M2FNUZ FLOAT4E2M1".split())
    dtype, is_integer = helper.tensor_dtype_to_np_dtype(getattr(TensorProto, kind)), "INT" in kind
    shape = case.ints(case.int(2, 3), 1, 4)
    axis, gather_axis = case.axis(len(shape)), case.axis(len(shape))
    shape[axis], block = case.int(1, 50), case.pick(16, 32) if is_integer else case.pick(0, 16)
    blocks = [size if is_integer else case.pick(size, 1) for size in shape]
    blocks[axis] = -(-shape[axis] // block) if block else 1

    def codes(sizes):
        return case.constant(case.array(sizes, "int32", 0 if kind == "UINT4" else -6, 6).astype(dtype))

    indices = case.array(case.ints(case.int(0, 2), 1, 3), case.pick("int32", "int64"), -1, shape[gather_axis] - 1)
    inputs = [codes(shape), case.input(indices), case.constant(reals(case, some_float(case))(*blocks))]
    inputs += [codes(blocks)] if is_integer and case.chance() else []
    options = {"block_size": block, "gather_axis": gather_axis, "quantize_axis": axis}
    return contrib(case, "GatherBlockQuantized", *inputs, **options)


@generates("matmul_with_group_indices", MICROSOFT)
def matmul_with_group_indices(case):
    real, depth, width = reals(case), case.int(1, 70), case.int(1, 9)
    blocks = -(-depth // 16)
    weights = case.constant(case.bytes([case.pick(width, width, width, 0), blocks, 8], "uint8"))
    # Beside a g_idx, ONNX Runtime overlooks zero points that are packed.
    zero_points = case.maybe(case.array([width * blocks], low=0, high=15))
    groups = case.array([case.pick(depth, 16 * blocks)], "int32", 0, blocks - 1)
    inputs = [real(2, depth), weights, real(width * blocks), zero_points, groups, case.maybe(real(width))]
    return contrib(case, "MatMulNBits", *inputs, K=depth, N=width, bits=4, block_size=16)


def expert_options(case, experts):
    options = {"k": case.int(1, experts), "normalize_routing_weights": case.flag()}
    options["activation_type"] = case.pick(None, "relu", "gelu", "silu", "identity", "swiglu", "swiglu")
    if options["activation_type"] == "swiglu":
        options |= {"swiglu_fusion": 1, "swiglu_limit": case.maybe(0.5)}
        options |= {"activation_alpha": case.maybe(1.702), "activation_beta": case.maybe(1.0)}
    return options


@generates("MoE QMoE", MICROSOFT)
def mixture_of_experts(case):
    dtype = "float32" if case.op == "MoE" else some_float(case)
    real, experts, width, inner = reals(case, dtype), case.int(1, 5), 32 * case.int(1, 2), 32 * case.int(1, 3)
    tokens, options = case.ints(case.int(1, 2), 1, 5), expert_options(case, experts)
    # No two experts are equally good, since the choice between those is not specified.
    scores = np.array([case.numbers.permutation(experts) / 3 for _ in range(np.prod(tokens))], dtype)
    inputs = [real(*tokens, width), scores]
    layers = [(inner * (2 if options["activation_type"] == "swiglu" else 1), width), (width, inner)]
    if case.op == "MoE":
        for rows, depth in layers:
            inputs += [real(experts, rows, depth) / np.float32(4), case.maybe(real(experts, rows))]
        return contrib(case, case.op, *inputs, **options)
    block, has_zero_points, zero_points = case.pick(None, 16, 32), case.chance(0.4), []
    # ONNX Runtime rounds the activations beside blocks of 8 bits, and beside larger blocks of 2 bits.
    bits = case.pick(*{None: [2, 4, 8], 16: [2, 4], 32: [4]}[block])
    if dtype == "float16" and "swiglu_fusion" in options:  # Only here does ONNX Runtime take 3 bits.
        bits, block, has_zero_points, options["weights_prepacked"] = 3, 32, False, 0
    for rows, depth in layers:
        shape = [experts, rows, depth // block] if block else [experts, rows]
        scales = case.array(shape, dtype, 0.1 / 2**bits, 0.5 / 2**bits)
        inputs += [case.constant(case.bytes([experts, rows, depth * bits // 8], "uint8")), case.constant(scales)]
        inputs += [case.maybe(real(experts, rows))]
        packed = case.bytes([*shape[:-1], -(-shape[-1] * bits // 8)], "uint8")
        zero_points += [case.constant(packed) if has_zero_points else None]
    inputs += [None, None, None, *zero_points, None, case.maybe(case.array(scores.shape, dtype, 0.1, 1), 0.3)]
    return contrib(case, case.op, *inputs, block_size=block, expert_weight_bits=bits, **options)


@generates("MicrosoftLinearAttention", MICROSOFT)
def linear_attention(case):
    case.opset = 27  # The first in which it has a standard form.
    real, batch, length, depth, value_depth = (
        reals(case),
        case.int(1, 2),
        case.int(1, 5),
        case.int(1, 9),
        case.int(1, 9),
    )
    query_heads, key_heads, heads = case.pick((2, 2, 2), (4, 2, 2), (2, 4, 4), (2, 2, 4), (1, 1, 3))
    rule = case.pick("linear", "gated", "delta", "gated_delta")
    inputs = [real(batch, length, query_heads * depth), real(batch, length, key_heads * depth) / np.float32(2)]
    inputs += [real(batch, length, heads * value_depth), case.maybe(real(batch, heads, depth, value_depth))]
    inputs += [-abs(real(batch, length, heads * case.pick(1, depth))) if "gated" in rule else None]
    inputs += [abs(real(batch, length, case.pick(1, heads))) if "delta" in rule else None]
    options = {"q_num_heads": query_heads, "kv_num_heads": heads, "update_rule": rule}
    return contrib(case, "LinearAttention", *inputs, outputs=2, scale=case.pick(None, 0.0, 1.0), **options)


@generates("MicrosoftCausalConvWithState", MICROSOFT)
def causal_convolution(case):
    case.opset = 27  # The first in which it has a standard form.
    real, batch, channels, taps, dilation = reals(case), case.int(1, 2), case.size(), case.int(2, 4), case.pick(1, 1, 2)
    inputs = [real(batch, channels, case.int(1, 6)), real(channels, 1, taps), case.maybe(real(channels))]
    inputs += [case.maybe(real(batch, channels, (taps - 1) * dilation))]
    options = {"activation": case.pick(None, "none", "silu"), "dilation": dilation, "ndim": 1, "state_window": 0}
    return contrib(case, "CausalConvWithState", *inputs, outputs=2, **options)


@generates("LinearAttentionGate GatedAdd", MICROSOFT)
def gates(case):
    real, shape = reals(case, some_float(case)), [case.int(1, 2), case.int(1, 4), case.size()]
    if case.op == "GatedAdd":
        return contrib(case, case.op, real(*shape), real(*shape), real(*shape[:2], 1))
    rates = case.maybe(real(*shape))
    heads = [case.array(shape[2:]) for _ in range(2)]
    return contrib(case, case.op, real(*shape), *heads, rates, outputs=1 if rates is None else 2)

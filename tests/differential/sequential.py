"""Generators for recurrent networks, attention, sequences and control flow."""

import numpy as np
from case import generates
from onnx import TensorProto


@generates("RNN GRU LSTM")
def recurrent(c):
    gates, functions = {"RNN": (1, 1), "GRU": (3, 2), "LSTM": (4, 3)}[c.op]
    direction = c.pick(None, "forward", "reverse", "bidirectional")
    ways, time, batch = 2 if direction == "bidirectional" else 1, c.int(1, 5), c.int(1, 4)
    inputs, hidden = c.size(), c.size()

    def weights(*shape):
        return c.array([ways, *shape], "float32", -1, 1) / np.float32(np.sqrt(shape[-1]))

    named = {"W": weights(gates * hidden, inputs), "R": weights(gates * hidden, hidden)}
    named |= {"B": c.maybe(weights(2 * gates * hidden)), "P": c.maybe(weights(3 * hidden), 0.3)}
    named |= {"initial_h": c.maybe(weights(batch, hidden)), "initial_c": c.maybe(weights(batch, hidden))}
    named |= {"hidden_size": hidden, "direction": direction, "linear_before_reset": c.flag()}
    if c.chance():
        c.distrust("reference")  # It ignores all of these.
        named["sequence_lens"] = c.maybe(c.array([batch], "int32", 1, time))
        named["clip"] = c.maybe(0.8, 0.3)
        named["input_forget"] = c.maybe(1, 0.2)
        named["activations"] = c.maybe([c.pick("Sigmoid", "Tanh", "Relu", "Softsign") for _ in range(ways * functions)])
    return c.node(c.array([time, batch, inputs], "float32", -1, 1), outputs=c.int(1, 3 if gates == 4 else 2), **named)


@generates("Attention")
def attention(c):
    batch, kv_heads, queries, keys = c.int(1, 2), c.int(1, 2), c.size(), c.size()
    heads, width, v_width, past = kv_heads * c.int(1, 2), c.size(), c.size(), c.pick(0, 0, c.size())
    shapes = [(heads, queries, width), (kv_heads, keys, width), (kv_heads, keys, v_width)]
    named = {"scale": c.maybe(0.3), "softcap": c.maybe(2.0, 0.2), "is_causal": c.flag() if queries <= keys else None}
    if c.chance():
        inputs = [c.array([batch, *shape], "float32", -1, 1) for shape in shapes]
    else:
        inputs = [c.array([batch, length, count * size], "float32", -1, 1) for count, length, size in shapes]
        named |= {"q_num_heads": heads, "kv_num_heads": kv_heads}
    mask = c.array([*c.narrower([batch, heads]), queries, past + keys], c.pick("bool", "float32"))
    mask[..., 0] = 1  # The oracles differ on a row with nothing to attend to.
    if past:
        named["past_key"] = c.array([batch, kv_heads, past, width], "float32", -1, 1)
        named["past_value"] = c.array([batch, kv_heads, past, v_width], "float32", -1, 1)
    return c.node(*inputs, c.maybe(mask), outputs=3 if past else 1, **named)


@generates("RotaryEmbedding")
def rotary_embedding(c):
    batch, heads, length, half = c.int(1, 2), c.int(1, 3), c.int(1, 5), c.int(1, 18)
    turned = c.pick(half, c.int(1, half))
    x = c.array(c.pick([batch, heads, length, 2 * half], [batch, length, heads * 2 * half]))
    positions = c.maybe(c.array([batch, length], "int64", 0, 8))
    caches = [c.array([batch, length, turned] if positions is None else [9, turned]) for _ in range(2)]
    return c.node(x, *caches, positions, interleaved=c.flag(), num_heads=heads, rotary_embedding_dim=2 * turned)


@generates("SplitToSequence")
def sequences(c):
    shape, dtype = c.shape(1, 3, 0), c.pick("float32", "int64")
    axis = c.axis(len(shape))
    piece = c.int(1, 3)
    sequence = c.node(c.array(shape, dtype), piece, axis=axis)
    count = -(-shape[axis] // piece)
    for _ in range(c.int(0, 3)):
        position = c.int(-count, count - 1)
        if count > 1 and c.chance():
            sequence = c.add("SequenceErase", sequence, c.maybe(position))
            count -= 1
        else:
            item = c.add("SequenceAt", sequence, position)
            sequence = c.add("SequenceInsert", sequence, item, c.maybe(c.int(0, count - 1)))
            count += 1
    return [c.add("ConcatFromSequence", sequence, axis=axis), c.add("SequenceLength", sequence)]


@generates("If")
def branch(c):
    x = c.add("Neg", c.array(c.shape(1)))

    def build():
        return [c.add(c.pick("Abs", "Exp", "Identity", "Transpose"), c.add("Add", x, c.constant(c.array([]))))]

    c.opset = max(c.opset, 11)  # Before that, the branches had to agree in shape.
    return c.node(c.array([], "bool"), then_branch=c.subgraph([], build), else_branch=c.subgraph([], build))


@generates("Loop")
def loop(c):
    c.opset = max(c.opset, 11)
    shape, grows = c.shape(1, 3, 0), c.chance(0.3)
    outer = c.add("Neg", c.array(shape))
    last = c.constant(np.int64(c.int(0, 5)))

    def body(index, _, a, b):
        step = c.add("Mul", outer, c.add("Cast", index, to=TensorProto.FLOAT))
        carried = [c.add("Concat", a, step, axis=0), b] if grows else [b, c.add("Add", a, step)]
        return [c.add("Less", index, last), *carried, step]

    types = [(TensorProto.INT64, []), (TensorProto.BOOL, []), *[(TensorProto.FLOAT, [None] * len(shape))] * 2]
    c.distrust("reference")  # It joins scan outputs along their first axis.
    inputs = [c.maybe(c.int(1, 4), 0.8), np.array(True), c.array(shape), c.array(shape)]
    return c.node(*inputs, body=c.subgraph(types, body), outputs=3)


@generates("Scan")
def scan(c):
    c.opset = max(c.opset, 9)
    shape = c.ints(c.int(1, 2), 1, 4)
    axis = c.axis(len(shape) + 1)
    x = np.moveaxis(c.array([c.int(1, 4), *shape]), 0, axis).copy()

    def body(state, item):
        return [c.add("Add", c.add("Tanh", state), item), c.add("Mul", state, item)]

    named = {"scan_input_axes": [axis], "scan_output_axes": c.maybe([c.axis(len(shape) + 1)])}
    named |= {"scan_input_directions": c.maybe([1]), "scan_output_directions": c.maybe([1])}
    graph = c.subgraph([(TensorProto.FLOAT, shape)] * 2, body)
    return c.node(c.array(shape), x, body=graph, num_scan_inputs=1, outputs=2, **named)

"""Products with weights in quantised blocks, at sizes that fill several panels, tiles and blocks."""

from case import generates
from language import MICROSOFT, contrib, reals, some_float
from onnx import TensorProto, helper


def inputs_of(case, dtype, depth):
    leading = case.pick([1], [3], [2, 5], [1, 37])
    return case.input(reals(case, dtype)(*leading, depth))


@generates("matmul_of_blocks", MICROSOFT)
def matmul_of_blocks(case):
    dtype, bits, block = some_float(case), case.pick(2, 4, 4, 8), case.pick(16, 32, 32, 64, 128, 256)
    depth, width = case.pick(block, 3 * block, case.int(1, 300)), case.size()
    blocks = -(-depth // block)
    weights = case.constant(case.bytes([width, blocks, block * bits // 8], "uint8"))
    scales = case.constant(case.array([width, blocks], dtype, -(0.5**bits), 0.5**bits))
    zero_points = case.pick(None, case.bytes([width, -(-blocks * bits // 8)], "uint8"))
    if bits == 4 and case.chance(0.2):
        zero_points = case.array([width, blocks], dtype, 0, 15)
    zero_points = None if zero_points is None else case.constant(zero_points)
    # Each side rounds an input by up to 1/254, in blocks of its own, and a weight is below 1.
    level = case.pick(None, 1, 4)
    case.slack = depth**0.5 / 254 if level == 4 else 0
    inputs = [inputs_of(case, dtype, depth), weights, scales, zero_points, None, case.maybe(reals(case, dtype)(width))]
    return contrib(case, "MatMulNBits", *inputs, K=depth, N=width, bits=bits, block_size=block, accuracy_level=level)


@generates("product_of_dequantized_blocks")
def product_of_dequantized_blocks(case):
    case.opset = 25
    kind = case.pick("INT2", "UINT2", "INT4", "INT4", "UINT4", "INT8", "UINT8")
    dtype, count = some_float(case), 2 ** int(kind[-1])
    low = 0 if kind.startswith("U") else -count // 2
    depth, width, block, axis = case.int(8, 200), case.size(), case.pick(16, 32, 128, case.int(2, 50)), case.int(0, 1)

    def shape(length):
        return [width, length] if axis else [length, width]

    def codes(length):
        numbers = case.array(shape(length), "int32", low, low + count - 1)
        return case.constant(numbers.astype(helper.tensor_dtype_to_np_dtype(getattr(TensorProto, kind))))

    blocks = -(-depth // block)
    scales = case.constant(case.array(shape(blocks), dtype, -1 / count, 1 / count))
    zero_points = codes(blocks) if case.chance() else None
    weights = case.add("DequantizeLinear", codes(depth), scales, zero_points, axis=axis, block_size=block)
    x = inputs_of(case, dtype, depth)
    outputs = [case.add("MatMul", x, case.add("Transpose", weights) if axis else weights)]
    if axis:
        outputs.append(case.add("Gather", weights, case.input(case.array([2, 3], "int64", -width, width - 1))))
    return outputs

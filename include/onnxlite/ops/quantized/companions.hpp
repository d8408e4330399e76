// The operators that the quantised ones expand into, or that their rules create.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail::builtin {

struct Add;
struct AveragePool;
struct Cast;
struct Concat;
struct DequantizeLinear;
struct Div;
struct DynamicQuantizeLinear;
struct Flatten;
struct Gather;
struct GlobalAveragePool;
struct LeakyRelu;
struct MatMul;
struct Mul;
struct QuantizeLinear;
struct ReduceMean;
struct Reshape;
struct Sigmoid;
struct Slice;
struct Softmax;
struct Sub;
struct Transpose;
struct Where;

}  // namespace onnxlite::detail::builtin

namespace onnxlite::detail {

struct IntegerConv;
struct IntegerMatMul;

struct ShapeOf;

using QuantizedCompanions = OpSet<IntegerConv, IntegerMatMul, ops::QuantizeLinear, ops::DequantizeLinear, ops::Add,
                                  ops::Cast, ops::Div, ops::Mul, ops::Reshape, ops::Transpose>;

}  // namespace onnxlite::detail

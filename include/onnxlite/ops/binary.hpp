// Element-wise functions of several tensors, with broadcasting.
#pragma once

#include "onnxlite/ops/binary/arithmetic.hpp"
#include "onnxlite/ops/binary/logic.hpp"
#include "onnxlite/ops/binary/matching_rows.hpp"
#include "onnxlite/ops/binary/variadic.hpp"
#include "onnxlite/ops/binary/where.hpp"

namespace onnxlite::detail {

using binary_ops =
    OpSet<ops::Add, ops::Sub, ops::Mul, ops::Div, ops::Mod, ops::Pow, ops::PRelu, ops::Min, ops::Max, ops::Sum,
          ops::Mean, ops::Equal, ops::Less, ops::Greater, ops::LessOrEqual, ops::GreaterOrEqual, ops::And, ops::Or,
          ops::Xor, ops::BitwiseAnd, ops::BitwiseOr, ops::BitwiseXor, ops::BitShift, ops::Where, MatchingRows>;

}  // namespace onnxlite::detail

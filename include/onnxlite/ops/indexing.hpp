// Operators that pick or place elements by index.
#pragma once

#include "onnxlite/ops/indexing/compress.hpp"
#include "onnxlite/ops/indexing/gather.hpp"
#include "onnxlite/ops/indexing/gather_elements.hpp"
#include "onnxlite/ops/indexing/gather_nd.hpp"
#include "onnxlite/ops/indexing/non_zero.hpp"
#include "onnxlite/ops/indexing/one_hot.hpp"
#include "onnxlite/ops/indexing/scatter.hpp"
#include "onnxlite/ops/indexing/tensor_scatter.hpp"
#include "onnxlite/ops/indexing/top_k.hpp"
#include "onnxlite/ops/indexing/unique.hpp"

namespace onnxlite::detail {

using indexing_ops =
    OpSet<ops::Compress, ops::Gather, ops::GatherElements, ops::GatherND, ops::NonZero, ops::OneHot, ops::Scatter,
          ops::ScatterElements, ops::ScatterND, ops::TensorScatter, ops::TopK, ops::Unique>;

}  // namespace onnxlite::detail

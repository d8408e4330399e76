// Operators that change shapes or move blocks of data.
#pragma once

#include "onnxlite/ops/shape/before_start.hpp"
#include "onnxlite/ops/shape/concat.hpp"
#include "onnxlite/ops/shape/depth_to_space.hpp"
#include "onnxlite/ops/shape/diagonal.hpp"
#include "onnxlite/ops/shape/expand.hpp"
#include "onnxlite/ops/shape/pad.hpp"
#include "onnxlite/ops/shape/range.hpp"
#include "onnxlite/ops/shape/reshape.hpp"
#include "onnxlite/ops/shape/reverse_sequence.hpp"
#include "onnxlite/ops/shape/shape_of.hpp"
#include "onnxlite/ops/shape/slice.hpp"
#include "onnxlite/ops/shape/split.hpp"
#include "onnxlite/ops/shape/squeeze.hpp"
#include "onnxlite/ops/shape/transpose.hpp"

namespace onnxlite::detail {

using shape_ops = OpSet<ops::CenterCropPad, ops::Concat, ops::ConstantOfShape, ops::DepthToSpace, ops::Expand,
                        ops::EyeLike, ops::Flatten, ops::Pad, ops::Range, ops::Reshape, ops::ReverseSequence,
                        ops::Shape, ops::Size, ops::Slice, ops::SpaceToDepth, ops::Split, ops::Squeeze, ops::Tile,
                        ops::Transpose, ops::Trilu, ops::Unsqueeze, BeforeStart, ReadHistory>;

/// What a stream adds to a graph.
using stream_ops = OpSet<ops::Concat, ops::Expand, ops::Reshape, ops::Shape, ops::Slice, ops::Transpose, BeforeStart>;

}  // namespace onnxlite::detail

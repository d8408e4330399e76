// Sequences and optionals.
#pragma once

#include "onnxlite/ops/sequence/edit.hpp"
#include "onnxlite/ops/sequence/optional.hpp"
#include "onnxlite/ops/sequence/sequence_map.hpp"
#include "onnxlite/ops/sequence/split_concat.hpp"

namespace onnxlite::detail {

using sequence_ops = OpSet<ops::ConcatFromSequence, ops::Optional, ops::OptionalGetElement, ops::OptionalHasElement,
                           ops::SequenceAt, ops::SequenceConstruct, ops::SequenceEmpty, ops::SequenceErase,
                           ops::SequenceInsert, ops::SequenceLength, ops::SequenceMap, ops::SplitToSequence>;

}  // namespace onnxlite::detail

// Every built-in operator.
#pragma once

#include "onnxlite/ops/attention.hpp"
#include "onnxlite/ops/binary.hpp"
#include "onnxlite/ops/cast.hpp"
#include "onnxlite/ops/contrib.hpp"
#include "onnxlite/ops/control.hpp"
#include "onnxlite/ops/conv.hpp"
#include "onnxlite/ops/essential.hpp"
#include "onnxlite/ops/image.hpp"
#include "onnxlite/ops/indexing.hpp"
#include "onnxlite/ops/linear.hpp"
#include "onnxlite/ops/ml.hpp"
#include "onnxlite/ops/norm.hpp"
#include "onnxlite/ops/pool.hpp"
#include "onnxlite/ops/quantized.hpp"
#include "onnxlite/ops/random.hpp"
#include "onnxlite/ops/recurrent.hpp"
#include "onnxlite/ops/reduce.hpp"
#include "onnxlite/ops/sequence.hpp"
#include "onnxlite/ops/sequence_models.hpp"
#include "onnxlite/ops/shape.hpp"
#include "onnxlite/ops/signal.hpp"
#include "onnxlite/ops/text.hpp"
#include "onnxlite/ops/training.hpp"
#include "onnxlite/ops/transformers.hpp"
#include "onnxlite/ops/unary.hpp"

namespace onnxlite {

using AllOps = OpSet<detail::attention_ops, detail::binary_ops, detail::cast_ops, detail::contrib_ops,
                     detail::control_ops, detail::conv_ops, detail::essential_ops, detail::image_ops,
                     detail::indexing_ops, detail::linear_ops, detail::ml_ops, detail::norm_ops, detail::pool_ops,
                     detail::quantized_ops, detail::random_ops, detail::recurrent_ops, detail::reduce_ops,
                     detail::sequence_ops, detail::sequence_models_ops, detail::shape_ops, detail::signal_ops,
                     detail::text_ops, detail::training_ops, detail::transformers_ops, detail::unary_ops>;

}  // namespace onnxlite

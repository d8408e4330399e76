// Reductions along axes.
#pragma once

#include "onnxlite/ops/reduce/arg_extreme.hpp"
#include "onnxlite/ops/reduce/cumulative.hpp"
#include "onnxlite/ops/reduce/log_cum_sum_exp.hpp"
#include "onnxlite/ops/reduce/reduce.hpp"

namespace onnxlite::detail {

using reduce_ops = OpSet<ops::ReduceSum, ops::ReduceSumSquare, ops::ReduceProd, ops::ReduceMax, ops::ReduceMin,
                         ops::ReduceMean, ops::ReduceLogSumExp, ops::ReduceL1, ops::ReduceL2, ops::ReduceLogSum,
                         ops::ArgMax, ops::ArgMin, ops::CumSum, ops::CumProd, ops::LogCumSumExp>;

}  // namespace onnxlite::detail

// Patterns for `permute`, for kernels that keep several pixels or groups in one vector.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"

namespace onnxlite::detail {

/// Sources for `permute`: the lanes take turns of `repeat` each, `step` apart, and start again after `period` lanes.
/// The first turn has `done` lanes behind it.
struct LanePattern {
    float sources[max_lanes] = {};

    LanePattern(int64_t repeat, int64_t step, int64_t period = max_lanes, int64_t done = 0) {
        int64_t source = 0;
        for (int64_t lane = 0; lane < period; ++lane) {
            sources[lane] = static_cast<float>(source);
            done = done + 1 < repeat ? done + 1 : 0;
            source += done == 0 ? step : 0;
        }
        for (int64_t lane = period; lane < max_lanes; ++lane) {
            sources[lane] = sources[lane - period];
        }
    }
};

}  // namespace onnxlite::detail

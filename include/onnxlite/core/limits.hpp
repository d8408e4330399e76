// Bounds on what a model may ask for.
#pragma once

#include "onnxlite/core/config.hpp"

namespace onnxlite {

/// They stop a hostile or broken file, and lie well above what real models need.
struct Limits {
    int max_nesting = 64;                          ///< Subgraphs and function calls inside one another.
    int max_nodes = 4'000'000;                     ///< After functions and operators are expanded.
    int64_t max_buffer_bytes = int64_t{64} << 30;  ///< One tensor, or all the working memory of one graph.
    int64_t max_folded_bytes = int64_t{1} << 30;   ///< What a load may compute from constants, beyond their own size.
};

}  // namespace onnxlite

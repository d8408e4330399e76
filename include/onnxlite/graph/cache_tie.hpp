// CacheTie: what the passes know of an Executor's state, any of which may be an attention's cache.
#pragma once

#include "onnxlite/graph/attribute.hpp"
#include "onnxlite/graph/tensor_info.hpp"

namespace onnxlite::detail {

enum class CacheRole : uint8_t { None, Keys, Values };

struct CacheTie {
    ValueId input = none;  ///< Both are `none` unless the graph has both.
    int output = none;     ///< Among those of the main block.
    bool may_be_paged = false;
    bool is_private = false;  ///< One node of the file reads the input's elements, and none reads the output.
    bool is_carried = false;  ///< Some runs hand it on unchanged, like the cache of an encoder. It does not grow.

    /// With a role, the state is a PagedCache, which steps find by the number of the tie. The input then has a shape
    /// and no elements, and the output is a number that means nothing.
    CacheRole role = CacheRole::None;
    bool is_on_device = false;  ///< Its writers and readers are, and so its rows may be.
    TensorInfo result = {};     ///< What the output stands for, if it has a role.
};

}  // namespace onnxlite::detail

// How much of its time axis a run fills. Only a StaticStream fills less than was planned.
#pragma once

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

struct Frames {
    size_t now = 1;
    size_t planned = 1;

    /// The part that this run fills of a size that grows with time, and so is a multiple of `planned`.
    template <class Size>
    ONNXLITE_ALWAYS_INLINE Size part_of(Size size) const {
        return planned == 1 ? size : static_cast<Size>(static_cast<size_t>(size) / planned * now);
    }
};

}  // namespace onnxlite::detail

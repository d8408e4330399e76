// The colours of a drawing: one for each family of operators, or a scale for time.
#pragma once

#include <string>

#include "onnxlite/ops/api/schema.hpp"
#include "onnxlite/toolkit/io/escape.hpp"

namespace onnxlite::detail {

struct DrawnFamily {
    const char* name;
    const char* colour;  ///< Light enough for black text.
};

/// In the order of `OpFamily`.
inline constexpr DrawnFamily drawn_families[] = {
    {"layer", "#9ec5f4"},      {"activation", "#f7b9a8"}, {"normalization", "#a9dcb0"},
    {"pooling", "#97dcdc"},    {"arithmetic", "#f6df8f"}, {"movement", "#ddd0bf"},
    {"conversion", "#d2bdf2"}, {"control", "#f3b6da"},    {"other", "#cfd4da"},
};
static_assert(std::size(drawn_families) == static_cast<size_t>(OpFamily::Other) + 1);

/// From pale yellow at 0 to red at 1.
ONNXLITE_LAZY std::string heat_colour(double heat) {
    const auto channel = [heat](double cold, double hot) { return static_cast<uint32_t>(cold + heat * (hot - cold)); };
    std::string colour;
    append_hex(colour, "#", channel(255, 245) << 16 | channel(247, 85) << 8 | channel(205, 60), 6);
    return colour;
}

}  // namespace onnxlite::detail

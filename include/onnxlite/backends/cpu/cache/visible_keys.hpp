// Exporters spell causality, windows and padding as a mask. This finds the keys that it hides at either end of a row.
#pragma once

#include <cstring>

#include "onnxlite/ops/loops/attention_plan.hpp"

namespace onnxlite::detail {

/// Narrows the keys of one query, whose row of the first mask is `mask`, to those that can have any weight. A query
/// that sees nothing keeps them all: with a finite mask it gets their mean. A second mask could bring that about.
inline KeyRange visible_keys(const AttentionPlan& plan, const std::byte* mask, const KeyRange& keys) {
    constexpr float far_below = -1e30F;
    const AttentionMask& meaning = plan.masks[0];
    const bool can_hide = meaning.kind == MaskKind::Add || (meaning.kind != MaskKind::None && meaning.fill < far_below);
    if (!can_hide || meaning.strides.column == 0 || plan.masks[1].kind != MaskKind::None) {
        return keys;
    }
    const auto is_hidden = [&](int64_t key) {
        if (meaning.kind == MaskKind::Add) {
            return reinterpret_cast<const float*>(mask)[key] < far_below;
        }
        return (mask[key] != std::byte{0}) == (meaning.kind == MaskKind::FillWhereTrue);
    };
    KeyRange visible = keys;
    while (visible.first < visible.last && is_hidden(visible.first)) {
        ++visible.first;
    }
    while (visible.first < visible.last && is_hidden(visible.last - 1)) {
        --visible.last;
    }
    return visible.first < visible.last ? visible : keys;
}

}  // namespace onnxlite::detail

// Crops and pads a tensor of any element size.
#pragma once

#include "onnxlite/core/shape.hpp"
#include "onnxlite/ops/loops/copy.hpp"

namespace onnxlite::detail {

enum class PadMode : uint8_t { Constant, Reflect, Edge, Wrap };

/// A slab is what one step along an axis covers.
struct PadAxis {
    int64_t before = 0;
    int64_t kept = 0;
    int64_t after = 0;
    int64_t from = 0;  ///< The bytes of a slab in the source.
    int64_t to = 0;    ///< And in the destination.
    bool is_whole = false;
};

/// Set `element_bytes`, add the axes from the outermost on, then call `finish`.
struct Padding {
    InlineVector<PadAxis, max_rank> axes;
    int64_t element_bytes = 0;
    int64_t offset = 0;  ///< Of the first byte that is kept.
    int64_t bytes = 0;   ///< Of the destination.
    PadMode mode = PadMode::Constant;
    bool keeps_nothing = false;

    constexpr void add_axis(int64_t from_size, int64_t to_size, int64_t before, int64_t from_bytes) {
        const int64_t skipped = std::clamp<int64_t>(-before, 0, from_size);
        const int64_t leading = std::clamp<int64_t>(before, 0, to_size);
        const int64_t kept = std::min(from_size - skipped, to_size - leading);
        const bool is_whole = kept == from_size && kept == to_size;
        offset += skipped * from_bytes;
        keeps_nothing = keeps_nothing || kept == 0;
        if (is_whole && !axes.empty() && axes.back().is_whole) {
            axes.back().kept *= kept;
            axes.back().from = from_bytes;
        } else {
            axes.push_back({leading, kept, to_size - leading - kept, from_bytes, 0, is_whole});
        }
    }

    constexpr void finish() {
        bytes = element_bytes;
        if (!axes.empty() && axes.back().is_whole) {
            bytes *= axes.back().kept;
            axes.pop_back();
        }
        for (int i = axes.size() - 1; i >= 0; --i) {
            axes[i].to = bytes;
            bytes *= axes[i].before + axes[i].kept + axes[i].after;
        }
    }
};

/// The slab, of `kept`, that stands at `index`, which lies outside them.
constexpr int64_t padding_source(PadMode mode, int64_t index, int64_t kept) {
    if (mode == PadMode::Edge || kept == 1) {
        return index < 0 ? 0 : kept - 1;
    }
    const int64_t period = mode == PadMode::Wrap ? kept : 2 * (kept - 1);
    if (index < -period || index >= period) {
        index %= period;
    }
    index += index < 0 ? period : 0;
    return index < kept ? index : period - index;
}

struct PadJob {
    const Padding& padding;
    const std::byte* value;
    bool is_zero;

    void fill(std::byte* to, int64_t bytes) const {
        if (bytes > 0 && is_zero) {
            std::memset(to, 0, static_cast<size_t>(bytes));
        } else if (bytes > 0) {
            fill_units(to, value, padding.element_bytes, bytes / padding.element_bytes);
        }
    }
};

/// Writes the slabs before and after the kept ones, which start at `middle` and are complete.
template <class = void>
void pad_borders(std::byte* middle, const PadAxis& axis, const PadJob& job) {
    if (job.padding.mode == PadMode::Constant) {
        job.fill(middle - axis.before * axis.to, axis.before * axis.to);
        job.fill(middle + axis.kept * axis.to, axis.after * axis.to);
        return;
    }
    for (int64_t i = 0; i < axis.before + axis.after; ++i) {
        const int64_t index = i < axis.before ? i - axis.before : axis.kept + i - axis.before;
        copy_run(middle + index * axis.to, middle + padding_source(job.padding.mode, index, axis.kept) * axis.to,
                 axis.to);
    }
}

/// Writes the kept slabs of an axis from `begin` up to `end`.
template <class = void>
ONNXLITE_NOINLINE void pad_slabs(std::byte* middle, const std::byte* from, const PadAxis* axis, int64_t begin,
                                 int64_t end, const PadJob& job) {
    const PadAxis* inner = axis + 1;
    if (inner == job.padding.axes.end()) {
        copy_run(middle + begin * axis->to, from + begin * axis->from, (end - begin) * axis->to);
        return;
    }
    for (int64_t i = begin; i < end; ++i) {
        std::byte* inner_middle = middle + i * axis->to + inner->before * inner->to;
        pad_slabs(inner_middle, from + i * axis->from, inner, 0, inner->kept, job);
        pad_borders(inner_middle, *inner, job);
    }
}

/// `value` is the element that constant mode fills in.
template <class = void>
void pad_tensor(const Workers& workers, std::byte* to, const std::byte* from, const std::byte* value,
                const Padding& padding) {
    const auto is_zero = [](std::byte byte) { return byte == std::byte{0}; };
    const PadJob job{padding, value, std::all_of(value, value + padding.element_bytes, is_zero)};
    if (padding.keeps_nothing) {
        job.fill(to, padding.bytes);
        return;
    }
    if (padding.axes.empty()) {
        copy_run(to, from, padding.bytes);
        return;
    }
    const PadAxis& first = padding.axes[0];
    const PadAxis* axis = first.is_whole && first.kept == 1 ? &first + 1 : &first;
    std::byte* middle = to + axis->before * axis->to;
    workers.for_ranges(axis->kept, axis->to * copy_cost_per_byte, [&](int64_t begin, int64_t end, int) {
        pad_slabs(middle, from + padding.offset, axis, begin, end, job);
    });
    pad_borders(middle, *axis, job);
}

}  // namespace onnxlite::detail

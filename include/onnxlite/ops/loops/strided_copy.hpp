// A copy described as nested loops: what transposing, slicing, repeating and their kin all come down to.
#pragma once

#include "onnxlite/core/shape.hpp"
#include "onnxlite/ops/loops/copy.hpp"

namespace onnxlite::detail {

/// Fills a contiguous destination. Add its axes from the outermost on, then call `finish`.
template <int Capacity = max_rank>
struct StridedCopy {
    InlineVector<CopyAxis, Capacity> axes;
    int64_t unit = 0;    ///< The contiguous bytes that the innermost loop copies at a time.
    int64_t offset = 0;  ///< Of the first byte in the source.
    int64_t bytes = 0;

    /// Merges the axis into the one before where the source runs on evenly.
    constexpr void add_axis(int64_t size, int64_t from) {
        if (!axes.empty() && size != 1 && axes.back().from == size * from) {
            axes.back() = {axes.back().size * size, from};
        } else if (size != 1) {
            axes.push_back({size, from});
        }
    }

    constexpr void finish(int64_t element_bytes) {
        unit = element_bytes;
        if (!axes.empty() && axes.back().from == unit) {
            unit *= axes.back().size;
            axes.pop_back();
        }
        bytes = unit;
        for (int i = axes.size() - 1; i >= 0; --i) {
            axes[i].to = bytes;
            bytes *= axes[i].size;
        }
    }

    /// After `finish`: reorders the loops so that the inner two use whole cache lines, and run long.
    constexpr void arrange() {
        constexpr int64_t short_run = 16;
        const int last = axes.size() - 1;
        if (last < 1 || unit > short_run) {
            return;
        }
        for (int i = 0; i < last - 1; ++i) {
            if (axes[i].from == unit) {
                std::swap(axes[i], axes[i + 1]);
            }
        }
        if (axes[last].size < 4 && axes[last - 1].size > axes[last].size) {
            std::swap(axes[last], axes[last - 1]);
        }
    }

    /// The inner two loops turn a matrix round that is at least `side` by `side`.
    constexpr bool transposes(int64_t side) const {
        const int last = axes.size() - 1;
        return last >= 1 && axes[last - 1].from == unit && axes[last].to == unit && axes[last].from != 0 &&
               axes[last].size >= side && axes[last - 1].size >= side;
    }
};

/// The loops of a copy that are still to be run.
struct CopyLoops {
    const CopyAxis* axes = nullptr;
    int count = 0;
    int64_t unit = 0;
    PlaneCopier copier = nullptr;
};

template <class = void>
ONNXLITE_NOINLINE void run_copy_loops(std::byte* to, const std::byte* from, const CopyLoops& loops) {
    const int count = loops.count;
    const CopyPlane plane{count > 1 ? loops.axes[count - 2] : CopyAxis(),
                          count > 0 ? loops.axes[count - 1] : CopyAxis(), loops.unit};
    const CopyAxis outer = count > 2 ? loops.axes[0] : CopyAxis();
    for (int64_t i = 0; i < outer.size; ++i) {
        if (count > 3) {
            run_copy_loops(to + i * outer.to, from + i * outer.from,
                           {loops.axes + 1, count - 1, loops.unit, loops.copier});
        } else {
            loops.copier(to + i * outer.to, from + i * outer.from, plane);
        }
    }
}

/// Threads take parts of one loop. A part of an inner loop is never shorter than the tile of a transposing kernel.
template <class = void>
ONNXLITE_NOINLINE void share_copy_loops(const Workers& workers, std::byte* to, const std::byte* from,
                                        const CopyLoops& loops, int64_t bytes) {
    constexpr int64_t enough_parts = 8;
    const auto grain = [&](int axis) { return axis < loops.count - 2 || loops.unit >= 64 ? 1 : 16; };
    const auto parts = [&](int axis) { return loops.axes[axis].size / grain(axis); };
    int split = 0;
    for (int axis = 1; axis < loops.count && parts(split) < enough_parts; ++axis) {
        split = parts(axis) > parts(split) ? axis : split;
    }
    const int64_t items = std::max<int64_t>(parts(split), 1);
    workers.for_ranges(items, bytes / items * copy_cost_per_byte, [&](int64_t begin, int64_t end, int) {
        CopyAxis axes[2 * max_rank];
        std::copy_n(loops.axes, loops.count, axes);
        const int64_t first = begin * grain(split);
        axes[split].size = (end == items ? axes[split].size : end * grain(split)) - first;
        run_copy_loops(to + first * axes[split].to, from + first * axes[split].from,
                       {axes, loops.count, loops.unit, loops.copier});
    });
}

template <int Capacity>
void copy_strided(const Workers& workers, std::byte* to, const std::byte* from, const StridedCopy<Capacity>& copy,
                  PlaneCopier copier) {
    const CopyLoops loops{copy.axes.data(), copy.axes.size(), copy.unit, copier};
    if (loops.count == 0) {
        copy_rows(workers, to, from + copy.offset, {}, copy.unit);
    } else if (is_shared_copy(workers, copy.bytes)) {
        share_copy_loops(workers, to, from + copy.offset, loops, copy.bytes);
    } else {
        run_copy_loops(to, from + copy.offset, loops);
    }
}

}  // namespace onnxlite::detail

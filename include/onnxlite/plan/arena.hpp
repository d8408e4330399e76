// Gives each buffer an offset in one arena, so that buffers whose lives do not overlap share memory.
#pragma once

#include "onnxlite/backends/target.hpp"
#include "onnxlite/core/buffer.hpp"
#include "onnxlite/graph/attribute.hpp"
#include "onnxlite/plan/largest_first.hpp"

namespace onnxlite::detail {

struct Region {
    int64_t bytes = 0;
    int first_step = 0;
    int last_step = 0;
    int merged_into = none;  ///< An earlier region, which this one overwrites in place.
    int output = none;       ///< The output of the block that it is, if the caller provides the memory.
    int next_dying = none;
    int64_t offset = 0;
    int64_t spare_bytes = 0;  ///< After it, during its first step alone.
    bool is_shared = false;   ///< Another branch may still be reading it during its last step.
    int widening = 0;         ///< 0 on the host. On a device it takes this many times its `bytes`.

    constexpr bool is_on_device() const { return widening > 0; }
    constexpr bool needs_room() const { return merged_into == none && output == none && bytes > 0; }
};

/// Lets each vector grow to twice its size without allocating.
template <class... Items>
ONNXLITE_COLD constexpr void leave_room_in(Vector<Items>&... vectors) {
    (vectors.reserve(std::bit_ceil(2 * vectors.size() + 16)), ...);
}

/// One sweep through time, best fit. The list of gaps is bounded, which keeps it linear.
class ArenaPacker {
public:
    /// `regions` are in the order of their first step. Returns the arena's size, or stops once it passes `limit`.
    /// An arena that is expected to have `room` bytes is filled from both ends, which is best for a chain of layers.
    /// The regions of the host and those of the device are packed by a call each.
    ONNXLITE_COLD constexpr int64_t pack(Vector<Region>& regions, int steps, int64_t limit, int64_t room = 0,
                                         bool on_device = false) {
        gaps_.clear();
        top_ = room;
        peak_ = 0;
        int64_t alive = 0;
        room_ = room;
        Gap spare{0, room};
        dying_.clear();
        dying_.resize(static_cast<size_t>(steps), none);
        int step = 0;
        for (size_t i = 0; i < regions.size() && top_ <= limit; ++i) {
            Region& region = regions[i];
            if (spare.bytes > 0 && (i == 0 || step < region.first_step)) {
                give_back(std::exchange(spare, {}));
            }
            for (; step < region.first_step; ++step) {
                for (int dead = dying_[step]; dead != none; dead = regions[dead].next_dying) {
                    give_back({regions[dead].offset, padded(regions[dead])});
                    alive -= padded(regions[dead]);
                }
            }
            if (!region.needs_room() || region.is_on_device() != on_device) {
                continue;
            }
            region.offset = take(padded(region) + region.spare_bytes);
            alive += padded(region);
            peak_ = alive > peak_ ? alive : peak_;
            if (region.spare_bytes > 0) {
                spare = {region.offset + padded(region), region.spare_bytes};
            }
            if (region.last_step < steps) {
                region.next_dying = std::exchange(dying_[region.last_step], static_cast<int>(i));
            }
        }
        return top_;
    }

    /// As `pack` for the host, without overlaps. If the sweep leaves much unused, it also tries the largest first.
    ONNXLITE_COLD constexpr int64_t pack_closely(Vector<Region>& regions, int steps, int64_t limit) {
        constexpr int64_t little = 1 << 17;
        const int64_t swept = pack(regions, steps, limit);
        if (!ONNXLITE_HAS_OS || std::is_constant_evaluated() || swept > limit || swept - peak_ < little ||
            regions.size() > LargestFirst<>::most_buffers) {
            return swept;
        }
        largest_first_.items.clear();
        for (int i = 0; i < static_cast<int>(regions.size()); ++i) {
            if (regions[i].needs_room() && !regions[i].is_on_device()) {
                largest_first_.items.push_back({padded(regions[i]), regions[i].first_step, regions[i].last_step, i});
            }
        }
        const int64_t placed = largest_first_.place();
        for (size_t i = 0; placed < swept && i < largest_first_.items.size(); ++i) {
            regions[largest_first_.items[i].region].offset = largest_first_.items[i].offset;
        }
        return placed < swept ? placed : swept;
    }

    constexpr void leave_room(size_t regions) {
        largest_first_.items.reserve(std::bit_ceil(2 * regions + 16));
        leave_room_in(dying_);
        gaps_.reserve(max_gaps + 1);
    }

private:
    struct Gap {
        int64_t offset;
        int64_t bytes;
    };

    static constexpr size_t max_gaps = 128;

    static constexpr int64_t padded(const Region& region) {
        return region.is_on_device() ? round_up(region.bytes * region.widening, device_alignment)
                                     : spaced_size(region.bytes);
    }

    /// The smallest gap of at least that size, or the number of gaps.
    constexpr size_t smallest(int64_t bytes) const {
        size_t best = gaps_.size();
        for (size_t i = 0; i < gaps_.size(); ++i) {
            if (gaps_[i].bytes >= bytes && (best == gaps_.size() || gaps_[i].bytes < gaps_[best].bytes)) {
                best = i;
            }
        }
        return best;
    }

    constexpr int64_t take(int64_t bytes) {
        const size_t best = smallest(bytes);
        if (best == gaps_.size()) {
            return grow(bytes);
        }
        const Gap gap = gaps_[best];
        const bool takes_end = gap.offset > 0 && gap.offset + gap.bytes == room_;
        gaps_[best] = {takes_end ? gap.offset : gap.offset + bytes, gap.bytes - bytes};
        if (gap.bytes == bytes) {
            gaps_.erase(best);
        }
        return takes_end ? room_ - bytes : gap.offset;
    }

    constexpr int64_t grow(int64_t bytes) {
        int64_t offset = top_;
        if (!gaps_.empty() && gaps_.back().offset + gaps_.back().bytes == top_) {
            offset = gaps_.back().offset;
            gaps_.pop_back();
        }
        top_ = offset + bytes;
        return offset;
    }

    constexpr void give_back(Gap gap) {
        size_t at = 0;
        while (at < gaps_.size() && gaps_[at].offset < gap.offset) {
            ++at;
        }
        if (at < gaps_.size() && gap.offset + gap.bytes == gaps_[at].offset) {
            gap.bytes += gaps_[at].bytes;
            gaps_.erase(at);
        }
        if (at > 0 && gaps_[at - 1].offset + gaps_[at - 1].bytes == gap.offset) {
            gaps_[at - 1].bytes += gap.bytes;
            return;
        }
        gaps_.insert(at, gap);
        if (gaps_.size() > max_gaps) {
            gaps_.erase(smallest(0));
        }
    }

    Vector<Gap> gaps_;  // In order of their offsets.
    Vector<int> dying_;
    int64_t top_ = 0;
    int64_t room_ = 0;
    int64_t peak_ = 0;  // Of the bytes that are alive at once.
    LargestFirst<> largest_first_;
};

}  // namespace onnxlite::detail

// Shares the lines along the middle axis of [outer, length, inner] among threads, for reductions and normalisations.
#pragma once

#include "onnxlite/backends/vulkan/walk.hpp"
#include "onnxlite/ops/reduce/fold.hpp"

namespace onnxlite::detail::gpu {

/// As shaders/lines.glsl has them.
struct Lines {
    Divisor inner;
    Divisor parts;
    uint32_t count;
    uint32_t size;
    uint32_t part_size;
    uint32_t column_bits;
    uint32_t lane_bits;
};

/// Neighbouring threads read neighbouring memory. Several, its lanes, share a line where that needs them, or where
/// there are too few lines to fill the device.
class LineSharing {
public:
    LineSharing(const Facts& facts, const FoldPass& pass, bool may_use_vectors)
        : facts_(facts),
          width_(width_for(may_use_vectors && (pass.inner > 1 ? pass.inner : pass.length) % 4 == 0)),
          is_across_(width_ > 1 && pass.inner > 1),
          outer_(pass.outer),
          size_(is_across_ ? pass.length : pass.length / width_),
          inner_(is_across_ ? pass.inner / width_ : pass.inner),
          part_size_(size_),
          columns_(std::bit_ceil(u32(std::min(inner_, cache_line / width_)))) {
        choose_lanes();
    }

    /// Cuts lines that would keep few workgroups busy for long. Returns the parts of each, which are then lines.
    int64_t cut() {
        constexpr int64_t enough_groups = 512;
        const int64_t rounds = part_size_ / lanes_;
        const int64_t wanted = facts_.is_software    ? size_ / long_run()
                               : rounds > long_run() ? std::min(rounds / 4, enough_groups / groups())
                                                     : 1;
        part_size_ = divide_up(size_, std::clamp<int64_t>(wanted, 1, 1024));
        parts_ = size_ > 0 ? divide_up(size_, part_size_) : 1;
        choose_lanes();
        return parts_;
    }

    /// For a shader that must see a whole line in one workgroup: takes a larger one if that would be busy for long.
    void widen() {
        while (part_size_ > lanes_ * long_run() && 2 * threads_ <= most_threads()) {
            threads_ *= 2;
            choose_lanes();
        }
    }

    uint32_t width() const { return width_; }

    Lines lines() const {
        return {inner_, parts_, u32(count()), u32(size_), u32(part_size_), bits_of(columns_), bits_of(lanes_)};
    }

    /// `constants` are those that follow the ones of shaders/lines.glsl.
    template <class Parameters>
    bool dispatch(const StepPlanner& step, const Shader& shader, std::vector<uint32_t> constants,
                  const Parameters& parameters, std::vector<Binding> bindings) const {
        if (facts_.is_software && part_size_ / lanes_ > most_iterations) {
            return step.report(Error(ErrorCode::LimitExceeded, "its lines are too long for a device in software"));
        }
        constants.insert(constants.begin(), {width_, code_of(is_across_), code_of(lanes_ > 1)});
        return step.dispatch({&shader, {u32(threads_), 1, 1}, std::move(constants)}, step.groups(groups()), parameters,
                             std::move(bindings));
    }

private:
    static constexpr int64_t cache_line = 32;  // In words.

    static uint32_t bits_of(int64_t power) { return u32(std::countr_zero(u32(power))); }

    int64_t count() const { return outer_ * parts_ * inner_; }
    int64_t groups() const { return divide_up(count(), threads_ / lanes_); }

    /// Each thread has a vector in shared memory.
    int64_t most_threads() const {
        return std::min({facts_.max_threads, facts_.max_thread_counts[0], facts_.shared_bytes / 16, 1024U});
    }

    /// On a GPU, waiting for so many loads takes as long as a dispatch. In software, rounding errors set the limit.
    int64_t long_run() const { return facts_.is_software ? 2048 : 16; }

    bool wants_more_lanes() const {
        constexpr int64_t enough_threads = 1 << 16;
        if (facts_.is_software) {
            return part_size_ > 2 * lanes_ * long_run();
        }
        const bool wastes_loads = lanes_ * columns_ * width_ < cache_line;
        return part_size_ >= 4 * lanes_ &&
               (wastes_loads || count() * lanes_ < enough_threads || part_size_ > 16 * lanes_ * long_run());
    }

    void choose_lanes() {
        lanes_ = 1;
        while (lanes_ * columns_ < threads_ && wants_more_lanes()) {
            lanes_ *= 2;
        }
    }

    const Facts& facts_;
    uint32_t width_;
    bool is_across_;
    int64_t outer_;
    int64_t size_;  // In units of `width_` elements, like the next two.
    int64_t inner_;
    int64_t part_size_;
    int64_t columns_;
    int64_t parts_ = 1;
    int64_t lanes_ = 1;
    int64_t threads_ = facts_.is_software ? 32 : most_threads() >= 256 ? 256 : 128;
};

}  // namespace onnxlite::detail::gpu

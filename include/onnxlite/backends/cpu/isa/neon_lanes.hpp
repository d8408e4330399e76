// The inner loop of every product on NEON. One load brings several depths of a row, and each multiply picks its lane.
//
// Six rows by four vectors need all 32 registers: 24 sums, six inputs and two vectors of weights. Compilers spill if
// they may choose the order, and an in-order processor waits for each load that they put too late. So each instruction
// is a volatile statement, and compilers only choose the registers. bench/arm_loops.py shows what comes of it.
#pragma once

#include <utility>

#include "onnxlite/backends/cpu/isa/neon.hpp"
#include "onnxlite/platform/cpu.hpp"

#if ONNXLITE_HAS_NEON

namespace onnxlite::detail::isa_neon {

/// Sixteen bytes of inputs or weights, of any type.
using Operand = uint8x16_t;

ONNXLITE_ALWAYS_INLINE Operand load_operand(const void* from) {
    return vld1q_u8(static_cast<const uint8_t*>(from));
}

/// A way to multiply. A *turn* takes `bytes` of each row, which are `depths` depths, and `add<Depth>` one of those.
template <int Depths>
struct FloatLanes {
    static constexpr int depths = Depths;
    static constexpr int bytes = 4 * Depths;
    static constexpr int depth_bytes = 64;  ///< Of the weights.

    template <int Depth>
    ONNXLITE_ALWAYS_INLINE static void add(Vec& sum, Operand weights, Operand inputs) {
        __asm__ volatile("fmla %0.4s, %1.4s, %2.s[%c3]" : "+w"(sum) : "w"(weights), "w"(inputs), "n"(Depth));
    }
};

struct LaneWalk {
    const void* weights = nullptr;
    int64_t turns = 0;
    bool splits_loads = false;  ///< From CpuFeatures.
    int64_t first_at = 0;       ///< The bytes from the start of each row to the first turn's inputs.
    int64_t stride = 0;         ///< With `IsStrided`, the bytes from the weights of one depth to the next.
};

/// A *step* multiplies one vector of weights by every row. Each register is loaded as soon as it is free, so the last
/// steps of a turn load for the next.
///
/// A Cortex-A55 multiplies while it loads 64 bits or moves them into a vector, but not while it loads 128. So with
/// `SplitsLoads`, inputs come in two parts, and the high half of the weights comes through a general register.
template <class Multiply, bool SplitsLoads, bool IsStrided, class Sum, int Rows, int Vectors>
class LaneLoop {
public:
    template <class Input, class Advance>
    ONNXLITE_ALWAYS_INLINE void run(Sum (&sums)[Rows][Vectors], const Input* const* rows, const LaneWalk& walk,
                                    const Advance& advance) {
        constexpr auto early = std::make_integer_sequence<int, (steps - ring) * Rows>{};
        constexpr auto late = std::make_integer_sequence<int, ring * Rows>{};
        weights_ = static_cast<const uint8_t*>(walk.weights);
        stride_ = walk.stride;
        at_ = walk.first_at;
        start(rows, std::make_integer_sequence<int, Rows>{}, std::make_integer_sequence<int, ring>{});
        __asm__ volatile("" ::: "memory");  // The statements do not say what they read.
        for (int64_t left = walk.turns;;) {
            multiply_all<0, true>(sums, advance, early);
            if (--left == 0) [[unlikely]] {
                break;
            }
            multiply_all<steps - ring, true>(sums, advance, late);
        }
        multiply_all<steps - ring, false>(sums, advance, late);
        __asm__ volatile("" ::: "memory");
    }

private:
    static constexpr int steps = Multiply::depths * Vectors;
    static constexpr int ring = Rows >= 6 ? 2 : 4;  ///< The registers for weights.
    static constexpr int steps_per_part = SplitsLoads && Multiply::bytes == 16 ? steps / 2 : steps;
    static constexpr int joining_row = Rows - 4;          ///< Four multiplies before the weights are needed.
    static constexpr int moving_row = Rows == 4 ? 2 : 0;  ///< After its multiply nothing is loaded.
    static_assert(!IsStrided || (ring == 2 && Vectors == 4));
    static_assert(steps % ring == 0 && (!SplitsLoads || (Rows >= 4 && steps >= 2 * ring)));

    static constexpr int offset_of(int step) {
        return (IsStrided ? 0 : step / Vectors * Multiply::depth_bytes) + step % Vectors * 16;
    }

    /// Has the value worked out here, between two multiplies, and hides how.
    template <class T>
    ONNXLITE_ALWAYS_INLINE static void pin(T& value) {
        __asm__ volatile("" : "+r"(value));
    }

    ONNXLITE_ALWAYS_INLINE static Operand first_inputs(const uint8_t* from) {
        if constexpr (Multiply::bytes == 4) {
            return vreinterpretq_u8_f32(vld1q_dup_f32(reinterpret_cast<const float*>(from)));
        } else {
            return load_operand(from);
        }
    }

    template <class Input, int... Row, int... Step>
    ONNXLITE_ALWAYS_INLINE void start(const Input* const* rows, std::integer_sequence<int, Row...> /*rows*/,
                                      std::integer_sequence<int, Step...> /*steps*/) {
        ((rows_[Row] = reinterpret_cast<const uint8_t*>(rows[Row]), pin(rows_[Row])), ...);
        ((ring_[Step] = load_operand(weights_ + offset_of(Step))), ...);
        ((inputs_[Row] = first_inputs(rows_[Row] + at_)), ...);
        high_half_ = vgetq_lane_u64(vreinterpretq_u64_u8(ring_[1]), 1);
    }

    template <int FirstStep, bool GoesOn, class Advance, int... Index>
    ONNXLITE_ALWAYS_INLINE void multiply_all(Sum (&sums)[Rows][Vectors], const Advance& advance,
                                             std::integer_sequence<int, Index...> /*all*/) {
        (multiply<FirstStep + Index / Rows, Index % Rows, GoesOn>(sums, advance), ...);
    }

    template <int Step, int Row, bool GoesOn, class Advance>
    ONNXLITE_ALWAYS_INLINE void multiply(Sum (&sums)[Rows][Vectors], const Advance& advance) {
        Multiply::template add<Step % steps_per_part / Vectors>(sums[Row][Step % Vectors], ring_[Step % ring],
                                                                inputs_[Row]);
        if constexpr (GoesOn) {
            move_on<Step, Row>(advance);
        }
        load_weights<Step, Row, GoesOn>();
        if constexpr ((Step + 1) % steps_per_part == 0 && GoesOn) {
            load_inputs(inputs_[Row], rows_[Row], Step + 1 == steps ? at_ : second_part_at_);
        }
    }

    /// In several places, so that multiplies hide it.
    template <int Step, int Row, class Advance>
    ONNXLITE_ALWAYS_INLINE void move_on(const Advance& advance) {
        if constexpr (Row == moving_row && Step == 0 && steps_per_part < steps) {
            pin(second_part_at_ = at_ + 8);
        }
        if constexpr (Row == moving_row && (IsStrided ? Step % Vectors == Vectors - ring : Step == steps - ring)) {
            pin(weights_ += IsStrided ? stride_ : offset_of(steps));
        }
        if constexpr (Row == (Rows >= 6 ? 1 : moving_row) && Step == steps - 2) {
            pin(at_ = advance(at_));
        }
    }

    // A load names its register as an input too, so that each keeps one register for the whole loop.
    ONNXLITE_ALWAYS_INLINE static void load_inputs(Operand& to, const void* row, int64_t at) {
        if constexpr (Multiply::bytes == 4) {
            __asm__ volatile("ldr %s0, [%1, %2]" : "+w"(to) : "r"(row), "r"(at));
        } else if constexpr (SplitsLoads) {
            __asm__ volatile("ldr %d0, [%1, %2]" : "+w"(to) : "r"(row), "r"(at));
        } else {
            __asm__ volatile("ldr %q0, [%1, %2]" : "+w"(to) : "r"(row), "r"(at));
        }
    }

    template <int Step, int Row, bool GoesOn>
    ONNXLITE_ALWAYS_INLINE void load_weights() {
        constexpr bool has_moved = GoesOn && Step * Rows + Row >= (steps - ring) * Rows + moving_row;
        constexpr int moved = has_moved ? offset_of(steps) : 0;
        constexpr int at = offset_of(Step + ring) - moved;
        constexpr int high_at = offset_of(Step + 2) + 8 - moved;
        if constexpr (GoesOn && Row == Rows - 1 && !SplitsLoads) {
            __asm__ volatile("ldr %q0, [%1, %2]" : "+w"(ring_[Step % ring]) : "r"(weights_), "n"(at));
        } else if constexpr (GoesOn && Row == Rows - 1) {
            __asm__ volatile("ldr %d0, [%1, %2]" : "+w"(ring_[Step % ring]) : "r"(weights_), "n"(at));
        } else if constexpr (SplitsLoads && Row == joining_row && (GoesOn || Step + 1 < steps)) {
            __asm__ volatile("ins %0.d[1], %1" : "+w"(ring_[(Step + 1) % ring]) : "r"(high_half_));
        } else if constexpr (SplitsLoads && Row == joining_row + 1 && (GoesOn || Step + 2 < steps)) {
            __asm__ volatile("ldr %0, [%1, %2]" : "=r"(high_half_) : "r"(weights_), "n"(high_at));
        }
    }

    Operand inputs_[Rows];
    Operand ring_[ring];
    uint64_t high_half_ = 0;
    const uint8_t* rows_[Rows];
    int64_t at_ = 0;
    int64_t second_part_at_ = 0;
    const uint8_t* weights_ = nullptr;
    int64_t stride_ = 0;
};

/// Adds to each sum in the order of the depth. Between turns, `advance` gives the next one's place in the rows from
/// the last one's. Without `CanSplit`, a loop that seldom runs is compiled only once.
template <class Multiply, bool CanSplit = true, bool IsStrided = false, class Sum, int Rows, int Vectors, class Input,
          class Advance>
ONNXLITE_ALWAYS_INLINE void add_by_lane(Sum (&sums)[Rows][Vectors], const Input* const* rows, const LaneWalk& walk,
                                        const Advance& advance) {
    if (walk.turns == 0) {
        return;
    }
    if constexpr (CanSplit && Rows >= 4 && Vectors > 1 && Vectors * Multiply::depths >= (Rows >= 6 ? 4 : 8)) {
        if (walk.splits_loads) {
            return LaneLoop<Multiply, true, IsStrided, Sum, Rows, Vectors>().run(sums, rows, walk, advance);
        }
    }
    LaneLoop<Multiply, false, IsStrided, Sum, Rows, Vectors>().run(sums, rows, walk, advance);
}

}  // namespace onnxlite::detail::isa_neon

#endif

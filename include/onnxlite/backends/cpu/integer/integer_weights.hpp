// The packed form of 8-bit weights.
//
// A *panel* is 16 output channels. A *quad* is four neighbouring inputs, and the 64 weights that a panel has for them.
// A panel is a list of quads in any order, each with the number of the inputs that it multiplies.
//
// Without dot-product instructions, x86 multiplies bytes in pairs into 16 bits, and saturates. Such a sum is exact
// for all inputs if its positive weights add up to at most 128, and its negative ones too. So a quad that could
// saturate is split in two, and quads that are safe even together form a *bundle*, whose products are added in
// 16 bits before they are widened. That is exact, and takes fewer multiplications than widening each quad.
// Quads that find too few partners form *centred* bundles, which take 128 off each input at the price of one more
// addition. There it is enough that the magnitudes of the weights add up to at most 255.
#pragma once

#include "onnxlite/backends/cpu/isa/vector.hpp"
#include "onnxlite/platform/cpu.hpp"

namespace onnxlite::detail {

inline constexpr int panel_channels = 16;
inline constexpr int quad_bytes = 4 * panel_channels;
inline constexpr int largest_bundle = 4;

struct BundleKind {
    int size;
    bool is_centred;
};

/// In the order in which a panel lists its bundles.
inline constexpr BundleKind bundle_kinds[] = {{4, false}, {3, false}, {4, true}, {3, true}, {2, true}, {1, false}};
inline constexpr int bundle_kind_count = sizeof bundle_kinds / sizeof(BundleKind);

/// Weights are packed for one method, and multiplied by the same. `Matrix` is Arm's I8MM.
enum class IntegerMethod : uint8_t { Widening, Bundles, DotProduct, Matrix };

inline IntegerMethod integer_method(Isa isa) {
    const auto& features = cpu_features();
    if (isa == Isa::Neon && features.neon_matrix) {
        return IntegerMethod::Matrix;
    }
    if ((isa == Isa::Avx512 && features.avx512_vnni) || (isa == Isa::Avx2 && features.avx_vnni) ||
        (isa == Isa::Neon && features.neon_dot)) {
        return IntegerMethod::DotProduct;
    }
    return isa == Isa::Avx2 || isa == Isa::Avx512 ? IntegerMethod::Bundles : IntegerMethod::Widening;
}

/// Whether it is a method of AVX2 and AVX-512.
constexpr bool is_of_wide_x86(IntegerMethod method) {
    return (ONNXLITE_HAS_AVX2 || ONNXLITE_HAS_AVX512) && method != IntegerMethod::Widening;
}

/// The most columns of a block: a cache line of bytes.
inline constexpr int integer_block_columns = 64;

/// Unsigned weights and their zero points are stored less 128.
struct IntegerPanel {
    uint32_t sums[panel_channels];          ///< Of each channel's weights.
    uint32_t centred_sums[panel_channels];  ///< Of those in centred bundles.
    uint32_t zeros[panel_channels];
    int64_t first;                       ///< Its first quad, in the list of all panels.
    int32_t bundles[bundle_kind_count];  ///< How many there are of each kind.
    bool has_zeros;
    uint8_t lines_per_word;  ///< Of depthwise weights: see integer_depthwise.hpp.
    bool has_winograd_form;  ///< Set in the first panel if the weights are also stored as integer_winograd.hpp needs.
};

/// Weight (column, channel, tap) is at `column * column_stride + channel * channel_stride + tap`.
struct IntegerWeightSource {
    const uint8_t* bytes = nullptr;
    int64_t column_stride = 0;
    int64_t channel_stride = 0;
    const uint8_t* zeros = nullptr;  ///< May be null.
    int64_t zero_stride = 0;
    uint8_t flip = 0;  ///< 128 for UNSIGNED weights.

    int8_t signed_byte(uint8_t byte) const { return static_cast<int8_t>(byte ^ flip); }
    int32_t zero(int64_t column) const { return signed_byte(zeros != nullptr ? zeros[column * zero_stride] : 0); }
};

struct IntegerWeightShape {
    static constexpr int64_t most_quads = 65536;

    /// Depthwise sums may be computed in float, which is exact below 2^24.
    static constexpr int64_t most_depthwise_taps = 256;

    static constexpr int64_t winograd_points = 36;

    int64_t groups = 1;
    int64_t channels = 1;  ///< The inputs of one group.
    int64_t columns = 1;   ///< The outputs of one group.
    int64_t kernel_z = 1;
    int64_t kernel_y = 1;
    int64_t kernel_x = 1;
    bool joins_taps = false;    ///< The taps of a kernel row read one run of bytes, which saves padding each.
    bool is_depthwise = false;  ///< One group of `columns`, each of which reads its own input.
    bool suits_winograd = false;

    constexpr bool operator==(const IntegerWeightShape&) const = default;

    /// `kernel` has one to three axes.
    static constexpr IntegerWeightShape of_convolution(int64_t groups, int64_t channels, int64_t columns,
                                                       const Shape& kernel, int64_t dilation_x) {
        const int64_t z = kernel.rank() > 2 ? kernel[0] : 1;
        const int64_t y = kernel.rank() > 1 ? kernel[kernel.rank() - 2] : 1;
        if (groups > 1 && channels == 1 && columns == 1 && kernel.count() <= most_depthwise_taps) {
            return {1, 1, groups, z, y, kernel.back(), false, true};
        }
        return {groups, channels, columns, z, y, kernel.back(), groups == 1 && dilation_x == 1 && channels % 4 != 0};
    }

    constexpr int64_t taps() const { return kernel_z * kernel_y * kernel_x; }
    constexpr int64_t in_channels() const { return is_depthwise ? columns : groups * channels; }
    constexpr int64_t taps_per_run() const { return joins_taps ? kernel_x : 1; }
    constexpr int64_t quads_per_run() const { return divide_up(taps_per_run() * channels, 4); }
    constexpr int64_t quads() const { return taps() / taps_per_run() * quads_per_run(); }
    constexpr int64_t channel_pairs() const { return divide_up(channels, 2); }
    constexpr int64_t panels_per_group() const { return divide_up(columns, panel_channels); }

    /// One more panel follows, of ones, which sums the inputs for the weights' zero points.
    constexpr int64_t panels() const { return groups * panels_per_group(); }

    // The packed form has room for splitting every quad. Memory that is not needed is never touched.
    constexpr int64_t capacity() const { return (2 * panels() + 1) * quads(); }
    constexpr int64_t sources_at() const { return (panels() + 1) * int64_t{sizeof(IntegerPanel)}; }
    constexpr int64_t weights_at() const { return round_up(sources_at() + 2 * capacity(), quad_bytes); }
    constexpr int64_t winograd_at() const { return weights_at() + capacity() * quad_bytes; }
    constexpr int64_t bytes() const {
        return winograd_at() + (suits_winograd ? winograd_points * panels() * channel_pairs() * quad_bytes : 0);
    }
};

}  // namespace onnxlite::detail

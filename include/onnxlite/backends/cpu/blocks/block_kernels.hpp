// Compiles the kernels on blocks for each instruction set and each of its extensions, and chooses among them.
#pragma once

#include "onnxlite/backends/cpu/blocks/block_jobs.hpp"
#include "onnxlite/backends/cpu/blocks/code_dots.hpp"
#include "onnxlite/backends/cpu/blocks/code_dots_neon.hpp"
#include "onnxlite/backends/cpu/blocks/code_dots_x86.hpp"
#include "onnxlite/backends/cpu/product/neon_products.hpp"
#include "onnxlite/platform/cpu.hpp"

// NOLINTBEGIN(readability-duplicate-include)
#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/blocks/records.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/blocks/float_blocks.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/blocks/round_groups.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"
#define ONNXLITE_KERNEL_FILE "onnxlite/backends/cpu/blocks/rounded_blocks.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"

#if ONNXLITE_HAS_AVX2
ONNXLITE_TARGET_AVX_VNNI
namespace onnxlite::detail::isa_avx2::with_dot {
#include "onnxlite/backends/cpu/blocks/rounded_blocks.inl"
}
ONNXLITE_TARGET_POP
#endif

#if ONNXLITE_HAS_AVX512
ONNXLITE_TARGET_VNNI
namespace onnxlite::detail::isa_avx512::with_dot {
#include "onnxlite/backends/cpu/blocks/rounded_blocks.inl"
}
ONNXLITE_TARGET_POP
#endif

#if ONNXLITE_HAS_NEON
ONNXLITE_TARGET_DOTPROD
namespace onnxlite::detail::isa_neon::with_dot {
#include "onnxlite/backends/cpu/blocks/rounded_blocks.inl"
}
ONNXLITE_TARGET_POP

ONNXLITE_TARGET_I8MM
namespace onnxlite::detail::isa_neon::with_matrix {
#include "onnxlite/backends/cpu/blocks/rounded_blocks.inl"
}
ONNXLITE_TARGET_POP
#endif
// NOLINTEND(readability-duplicate-include)

namespace onnxlite::detail {

/// A processor that has one of these has those before it too.
enum class BlockMethod : uint8_t { Floats, Bytes, DotProduct, Matrix };

/// The fastest for inputs that may be rounded.
inline BlockMethod rounding_block_method(Isa isa) {
    const CpuFeatures features = cpu_features();
    if (isa == Isa::Neon && features.neon_dot) {
        return features.neon_matrix ? BlockMethod::Matrix : BlockMethod::DotProduct;
    }
    const bool has_vnni = (isa == Isa::Avx512 && (features.avx512_vnni || ONNXLITE_EMULATE_AVX512 != 0)) ||
                          (isa == Isa::Avx2 && features.avx_vnni);
    return has_vnni ? BlockMethod::DotProduct : BlockMethod::Bytes;
}

template <int Bits>
BlockKernels block_kernels_for(Isa isa, BlockMethod method, ZeroPoints zeros) {
    if (method == BlockMethod::Floats) {
        return dispatch(isa, [&](auto tag) { return float_block_kernels<Bits>(tag, zeros); });
    }
#if ONNXLITE_HAS_AVX2
    if (isa == Isa::Avx2 && method == BlockMethod::DotProduct) {
        return isa_avx2::with_dot::rounded_block_kernels<Bits>(isa_avx2::Tag{});
    }
#endif
#if ONNXLITE_HAS_AVX512
    if (isa == Isa::Avx512 && method == BlockMethod::DotProduct) {
        return isa_avx512::with_dot::rounded_block_kernels<Bits>(isa_avx512::Tag{});
    }
#endif
#if ONNXLITE_HAS_NEON
    if (isa == Isa::Neon && method != BlockMethod::Bytes) {
        return method == BlockMethod::Matrix ? isa_neon::with_matrix::rounded_block_kernels<Bits>(isa_neon::Tag{})
                                             : isa_neon::with_dot::rounded_block_kernels<Bits>(isa_neon::Tag{});
    }
#endif
    return dispatch(isa, [&](auto tag) { return rounded_block_kernels<Bits>(tag); });
}

ONNXLITE_LAZY BlockKernels block_kernels(Isa isa, BlockMethod method, const BlockFormat& format) {
    if (format.bits == 4) {
        return block_kernels_for<4>(isa, method, format.zeros);
    }
    return format.bits == 2 ? block_kernels_for<2>(isa, method, format.zeros)
                            : block_kernels_for<8>(isa, method, format.zeros);
}

}  // namespace onnxlite::detail

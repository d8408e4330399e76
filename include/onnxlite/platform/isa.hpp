// The instruction sets that kernels are compiled for.
#pragma once

#include <optional>
#include <string_view>

#include "onnxlite/core/config.hpp"

namespace onnxlite {

enum class Isa : uint8_t { Scalar, Sse2, Avx2, Avx512, Neon, Simd128 };

/// Every instruction set, whether this machine runs it or not. Of two that it runs, the later is the faster.
inline constexpr Isa all_isas[] = {Isa::Scalar, Isa::Sse2, Isa::Avx2, Isa::Avx512, Isa::Neon, Isa::Simd128};

constexpr std::string_view name_of(Isa isa) {
    constexpr std::string_view names[] = {"scalar", "sse2", "avx2", "avx512", "neon", "simd128"};
    return names[static_cast<size_t>(isa)];
}

constexpr std::optional<Isa> isa_from_name(std::string_view name) {
    for (const Isa isa : all_isas) {
        if (name_of(isa) == name) {
            return isa;
        }
    }
    return std::nullopt;
}

}  // namespace onnxlite

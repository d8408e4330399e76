// Cast's kernels: a direct loop for each pair of types that models convert in bulk, and one for all the rest.
#pragma once

#include "onnxlite/backends/cpu/elementwise/half.hpp"
#include "onnxlite/ops/cast/convert.hpp"

namespace onnxlite::detail {

template <class From, class To>
struct DirectCast {
    /// A bool is read as the byte that it is.
    static constexpr bool takes(const Conversion& conversion) {
        const DataType from = conversion.from == DataType::Bool ? DataType::UInt8 : conversion.from;
        return from == data_type_of<From> && conversion.to == data_type_of<To>;
    }

    static void convert(const Conversion&, Isa, const std::byte* in, std::byte* bytes, int64_t count) {
        // Compilers turn a loop of a fixed length into vector code even at -O2.
        constexpr int64_t run = 16;
        constexpr bool has_runs = ONNXLITE_HAS_OS && std::integral<From> && sizeof(From) <= 4 && sizeof(To) <= 4;
        const Unaligned<From> source{in};
        auto* out = reinterpret_cast<To*>(bytes);
        int64_t at = 0;
        for (; has_runs && at + run <= count; at += run) {
            From values[run];
            std::memcpy(values, (source + at).bytes, sizeof values);
            for (int i = 0; i < run; ++i) {
                out[at + i] = convert_one(values[i]);
            }
        }
        for (; at < count; ++at) {
            out[at] = convert_one(source[at]);
        }
    }

private:
    static To convert_one(From value) {
        if constexpr (std::floating_point<From> && std::integral<To> && !std::is_same_v<To, bool>) {
            return static_cast<To>(truncate_real(value));
        } else {
            return static_cast<To>(value);
        }
    }
};

template <DataType Half, bool Narrows>
struct HalfCast {
    static constexpr bool takes(const Conversion& conversion) {
        return conversion.from == (Narrows ? DataType::Float : Half) &&
               conversion.to == (Narrows ? Half : DataType::Float);
    }

    static void convert(const Conversion&, Isa isa, const std::byte* in, std::byte* out, int64_t count) {
        constexpr size_t in_size = Narrows ? 4 : 2;
        constexpr size_t out_size = Narrows ? 2 : 4;
        const auto rest = static_cast<size_t>(count % max_lanes);
        const size_t whole = static_cast<size_t>(count) - rest;
        convert_runs(isa, in, out, static_cast<int64_t>(whole));
        if (rest > 0) {
            std::byte last_in[max_lanes * in_size] = {};
            alignas(float) std::byte last_out[max_lanes * out_size];
            std::memcpy(last_in, in + whole * in_size, rest * in_size);
            convert_runs(isa, last_in, last_out, max_lanes);
            std::memcpy(out + whole * out_size, last_out, rest * out_size);
        }
    }

private:
    static void convert_runs(Isa isa, const std::byte* in, std::byte* out, int64_t count) {
        dispatch(isa, [&](auto tag) { convert_halves<Half == DataType::BFloat16, Narrows>(tag, in, out, count); });
    }
};

struct AnyCast {
    static constexpr bool takes(const Conversion&) { return true; }

    static void convert(const Conversion& conversion, Isa, const std::byte* in, std::byte* out, int64_t count) {
        convert_numbers(conversion, in, out, count);
    }
};

}  // namespace onnxlite::detail

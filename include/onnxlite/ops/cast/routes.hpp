// Cast's kernels: a direct loop for each pair of types that models convert in bulk, and one for all the rest.
#pragma once

#include "onnxlite/ops/cast/convert.hpp"
#include "onnxlite/platform/isa.hpp"

namespace onnxlite::detail {

template <class From, class To>
struct DirectCast {
    /// A bool is read as the byte that it is.
    static constexpr bool takes(const Conversion& conversion) {
        const DataType from = conversion.from == DataType::Bool ? DataType::UInt8 : conversion.from;
        return from == data_type_of<From> && conversion.to == data_type_of<To>;
    }

    template <class>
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

    template <class Loop>
    static void convert(const Conversion& conversion, Isa isa, const std::byte* in, std::byte* out, int64_t count) {
        Loop::template convert_halves<Half, Narrows>(conversion, isa, in, out, count);
    }
};

struct CastLoops {
    /// Between float and a float of 16 bits.
    template <DataType Half, bool Narrows>
    static void convert_halves(const Conversion& conversion, Isa, const std::byte* in, std::byte* out, int64_t count) {
        convert_numbers(conversion, in, out, count);
    }
};

struct AnyCast {
    static constexpr bool takes(const Conversion&) { return true; }

    template <class>
    static void convert(const Conversion& conversion, Isa, const std::byte* in, std::byte* out, int64_t count) {
        convert_numbers(conversion, in, out, count);
    }
};

}  // namespace onnxlite::detail

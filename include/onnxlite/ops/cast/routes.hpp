// Cast's kernels: a direct loop for each pair of types that models convert in bulk, and one for all the rest.
#pragma once

#include <cmath>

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
        constexpr bool has_runs =
            ONNXLITE_HAS_OS && (std::integral<From> ? sizeof(From) <= 4 && sizeof(To) <= 4 : std::floating_point<To>);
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
        if constexpr (ONNXLITE_HAS_OS && std::is_same_v<From, float> && std::integral<To>) {
            for (; at + run <= count; at += run) {
                truncate_run<run>(source + at, out + at);
            }
        }
        for (; at < count; ++at) {
            out[at] = convert_one(source[at]);
        }
    }

private:
    /// Floats that all fit 32 bits need no further test.
    template <int Count>
    static void truncate_run(Unaligned<float> source, To* out) {
        float values[Count];
        std::memcpy(values, source.bytes, sizeof values);
        int32_t misfits = 0;
        for (const float value : values) {
            misfits |= std::abs(value) < 0x1p31F ? 0 : -1;
        }
        for (int i = 0; misfits != 0 && i < Count; ++i) {
            out[i] = convert_one(values[i]);
        }
        if (misfits == 0) {
            for (int i = 0; i < Count; ++i) {
                out[i] = static_cast<To>(static_cast<int32_t>(values[i]));
            }
        }
    }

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

/// From float to either kind of byte, which keep the same bits.
struct ByteCast {
    static constexpr bool takes(const Conversion& conversion) {
        return conversion.from == DataType::Float && types::bytes.contains(conversion.to);
    }

    template <class Loop>
    static void convert(const Conversion& conversion, Isa isa, const std::byte* in, std::byte* out, int64_t count) {
        Loop::truncate_to_bytes(conversion, isa, in, out, count);
    }
};

struct CastLoops {
    template <class Unused = void>
    static void truncate_to_bytes(const Conversion& conversion, Isa isa, const std::byte* in, std::byte* out,
                                  int64_t count) {
        DirectCast<float, uint8_t>::convert<Unused>(conversion, isa, in, out, count);
    }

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

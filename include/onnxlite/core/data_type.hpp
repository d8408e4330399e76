// Element types, and how they map to C++ types.
#pragma once

#include <string_view>
#include <type_traits>

#include "onnxlite/core/error.hpp"
#include "onnxlite/core/small_float.hpp"

namespace onnxlite {

/// The numbers of tensor types are those of ONNX. In memory every element takes whole bytes: the types of 2, 4
/// and 6 bits take one each (sign-extended where signed), and a string is a `std::string_view`.
enum class DataType : uint8_t {
    Undefined = 0,
    Float = 1,
    UInt8 = 2,
    Int8 = 3,
    UInt16 = 4,
    Int16 = 5,
    Int32 = 6,
    Int64 = 7,
    String = 8,
    Bool = 9,
    Float16 = 10,
    Double = 11,
    UInt32 = 12,
    UInt64 = 13,
    Complex64 = 14,
    Complex128 = 15,
    BFloat16 = 16,
    Float8E4M3FN = 17,
    Float8E4M3FNUZ = 18,
    Float8E5M2 = 19,
    Float8E5M2FNUZ = 20,
    UInt4 = 21,
    Int4 = 22,
    Float4E2M1 = 23,
    Float8E8M0 = 24,
    UInt2 = 25,
    Int2 = 26,
    Float6E2M3 = 27,
    Float6E3M2 = 28,
    // A container is a one-dimensional tensor whose elements are `TensorView`s.
    Sequence = 61,
    Optional = 62,  ///< No element or one.
    Map = 63,       ///< Two elements: the keys and the values.
};

/// Storage types: make one from a number, read it as a float, or use `bits`.
using Float16 = detail::HalfFloat<detail::float16_format>;
using BFloat16 = detail::HalfFloat<detail::bfloat16_format>;

namespace detail {

enum class TypeClass : uint8_t { Other, Real, Signed, Unsigned };

struct TypeFacts {
    const char* name;
    uint8_t size;
    uint8_t stored_bits;
    TypeClass kind;
};

inline constexpr int last_tensor_type = 28;

inline constexpr TypeFacts type_facts[last_tensor_type + 1] = {
    {"undefined", 0, 0, TypeClass::Other},
    {"float", 4, 32, TypeClass::Real},
    {"uint8", 1, 8, TypeClass::Unsigned},
    {"int8", 1, 8, TypeClass::Signed},
    {"uint16", 2, 16, TypeClass::Unsigned},
    {"int16", 2, 16, TypeClass::Signed},
    {"int32", 4, 32, TypeClass::Signed},
    {"int64", 8, 64, TypeClass::Signed},
    {"string", sizeof(std::string_view), 0, TypeClass::Other},
    {"bool", 1, 8, TypeClass::Other},
    {"float16", 2, 16, TypeClass::Real},
    {"double", 8, 64, TypeClass::Real},
    {"uint32", 4, 32, TypeClass::Unsigned},
    {"uint64", 8, 64, TypeClass::Unsigned},
    {"complex64", 8, 64, TypeClass::Other},
    {"complex128", 16, 128, TypeClass::Other},
    {"bfloat16", 2, 16, TypeClass::Real},
    {"float8e4m3fn", 1, 8, TypeClass::Real},
    {"float8e4m3fnuz", 1, 8, TypeClass::Real},
    {"float8e5m2", 1, 8, TypeClass::Real},
    {"float8e5m2fnuz", 1, 8, TypeClass::Real},
    {"uint4", 1, 4, TypeClass::Unsigned},
    {"int4", 1, 4, TypeClass::Signed},
    {"float4e2m1", 1, 4, TypeClass::Real},
    {"float8e8m0", 1, 8, TypeClass::Real},
    {"uint2", 1, 2, TypeClass::Unsigned},
    {"int2", 1, 2, TypeClass::Signed},
    {"float6e2m3", 1, 6, TypeClass::Real},
    {"float6e3m2", 1, 6, TypeClass::Real},
};

constexpr const TypeFacts& facts_of(DataType type) {
    return type_facts[static_cast<int>(type) <= last_tensor_type ? static_cast<int>(type) : 0];
}

/// Undefined for a number that names no tensor type.
constexpr DataType type_from_number(int64_t number) {
    return number > 0 && number <= last_tensor_type ? static_cast<DataType>(number) : DataType::Undefined;
}

constexpr bool is_container(DataType type) {
    return type >= DataType::Sequence;
}

constexpr bool is_real(DataType type) {
    return facts_of(type).kind == TypeClass::Real;
}

constexpr bool is_signed_integer(DataType type) {
    return facts_of(type).kind == TypeClass::Signed;
}

constexpr bool is_integer(DataType type) {
    return is_signed_integer(type) || facts_of(type).kind == TypeClass::Unsigned;
}

/// Null for float, double, float8e8m0 and the types that are not floating point.
constexpr const FloatFormat* small_float_format(DataType type) {
    switch (type) {
        case DataType::Float16:
            return &float16_format;
        case DataType::BFloat16:
            return &bfloat16_format;
        case DataType::Float8E4M3FN:
            return &e4m3fn_format;
        case DataType::Float8E4M3FNUZ:
            return &e4m3fnuz_format;
        case DataType::Float8E5M2:
            return &e5m2_format;
        case DataType::Float8E5M2FNUZ:
            return &e5m2fnuz_format;
        case DataType::Float4E2M1:
            return &e2m1_format;
        case DataType::Float6E2M3:
            return &e2m3_format;
        case DataType::Float6E3M2:
            return &e3m2_format;
        default:
            return nullptr;
    }
}

template <class T>
constexpr DataType find_data_type() {
    if constexpr (std::is_same_v<T, bool>) {
        return DataType::Bool;
    } else if constexpr (std::is_integral_v<T>) {
        // By size, since `long` and `long long` are different types of one width.
        constexpr DataType signed_types[] = {DataType::Int8, DataType::Int16, DataType::Int32, DataType::Int64};
        constexpr DataType unsigned_types[] = {DataType::UInt8, DataType::UInt16, DataType::UInt32, DataType::UInt64};
        return (std::is_signed_v<T> ? signed_types : unsigned_types)[std::countr_zero(sizeof(T))];
    } else if constexpr (std::is_same_v<T, float>) {
        return DataType::Float;
    } else if constexpr (std::is_same_v<T, double>) {
        return DataType::Double;
    } else if constexpr (std::is_same_v<T, Float16>) {
        return DataType::Float16;
    } else if constexpr (std::is_same_v<T, BFloat16>) {
        return DataType::BFloat16;
    } else {
        return std::is_same_v<T, std::string_view> ? DataType::String : DataType::Undefined;
    }
}

}  // namespace detail

/// Undefined for a C++ type that is no element type.
template <class T>
inline constexpr DataType data_type_of = detail::find_data_type<std::remove_cv_t<T>>();

/// The name that the ONNX specification uses.
constexpr std::string_view name_of(DataType type) {
    switch (type) {
        case DataType::Sequence:
            return "sequence";
        case DataType::Optional:
            return "optional";
        case DataType::Map:
            return "map";
        default:
            return detail::facts_of(type).name;
    }
}

/// True for the real floating-point types, of every width.
constexpr bool is_floating_point(DataType type) {
    return detail::is_real(type);
}

constexpr void describe(Error& error, DataType type) {
    error.append(name_of(type));
}

}  // namespace onnxlite

// Schema: an operator's name, versions, operands, attributes and types.
#pragma once

#include "onnxlite/core/data_type.hpp"

namespace onnxlite {

template <class... Types>
struct TypeList {};

/// Operators, or further sets of them.
template <class... Ops>
struct OpSet {};

struct TypeSet {
    uint64_t bits = 0;

    constexpr TypeSet() = default;
    constexpr TypeSet(DataType type) : bits(uint64_t{1} << static_cast<int>(type)) {}

    constexpr bool contains(DataType type) const { return ((bits >> static_cast<int>(type)) & 1) != 0; }
};

constexpr TypeSet operator|(TypeSet a, TypeSet b) {
    a.bits |= b.bits;
    return a;
}

constexpr TypeSet operator|(DataType a, DataType b) {
    return TypeSet(a) | TypeSet(b);
}

namespace types {

inline constexpr TypeSet floats = DataType::Float16 | DataType::BFloat16 | DataType::Float | DataType::Double;
inline constexpr TypeSet signed_integers = DataType::Int8 | DataType::Int16 | DataType::Int32 | DataType::Int64;
inline constexpr TypeSet unsigned_integers = DataType::UInt8 | DataType::UInt16 | DataType::UInt32 | DataType::UInt64;
inline constexpr TypeSet integers = signed_integers | unsigned_integers;
inline constexpr TypeSet numbers = floats | integers;
inline constexpr TypeSet indices = DataType::Int32 | DataType::Int64;
inline constexpr TypeSet bytes = DataType::Int8 | DataType::UInt8;
inline constexpr TypeSet tiny_integers = DataType::Int4 | DataType::UInt4 | DataType::Int2 | DataType::UInt2;
inline constexpr TypeSet tiny_floats = DataType::Float8E4M3FN | DataType::Float8E4M3FNUZ | DataType::Float8E5M2 |
                                       DataType::Float8E5M2FNUZ | DataType::Float4E2M1 | DataType::Float8E8M0 |
                                       DataType::Float6E2M3 | DataType::Float6E3M2;
inline constexpr TypeSet tensors = numbers | tiny_integers | tiny_floats | DataType::Bool | DataType::String |
                                   DataType::Complex64 | DataType::Complex128;
inline constexpr TypeSet any = tensors | DataType::Sequence | DataType::Optional | DataType::Map;

}  // namespace types

/// What kind of work an operator does. A picture has a colour for each.
enum class OpFamily : uint8_t {
    Layer,  ///< Products, convolutions and the like, whose multiply-adds are most of a network's work.
    Activation,
    Normalization,
    Pooling,
    Arithmetic,
    Movement,
    Conversion,
    Control,
    Other,
};

/// One schema covers every version of an operator, so it admits what any of them does.
///
/// An operand is written `name:type`, followed by `?` if it is optional or by `*` if it repeats. The type is
/// `T`, `U`, `V` or `W`, which stand for one type from that entry of `types`; or a type's name, such as `int64`
/// or `sequence`; or `index` (int32 or int64), `tensor` or `any`, which tie nothing together.
/// An attribute is written `name:type`, followed by `!` if it is required. The type `any` admits all.
/// If only some opsets have it, they follow the type: `@10-` from opset 10, `@-6` up to opset 6, or `@2-10`.
struct Schema {
    std::string_view domain = {};
    std::string_view name = {};
    int since = 1;  ///< The first opset that has it.
    std::string_view inputs = {};
    std::string_view outputs = {};
    std::string_view attributes = {};
    TypeSet types[4] = {};

    /// `infer` copes with inputs of unknown rank. Otherwise it is skipped for them, unless it has to name a type.
    bool any_rank = false;

    /// The output is the bytes of the first input under another shape, so it usually costs nothing.
    bool reshapes = false;

    /// An output's shape can depend on the elements of the inputs. `run` then calls `resize_output`.
    bool dynamic = false;

    /// Results differ from run to run, so they are never computed ahead.
    bool random = false;

    /// `run` calls `keep`, which a StaticExecutor does not have.
    bool needs_heap = false;

    /// A bit for each input that `run` reads only through `unaligned_input` or `memcpy`. A constant that has only
    /// such readers is not copied out of the file.
    uint32_t unaligned = 0;

    // Rewrites rely on the next five only for built-in operators.

    /// The inputs broadcast to the one output, each element of which depends only on the matching ones.
    bool elementwise = false;
    /// The order of its inputs makes no difference.
    bool commutative = false;
    /// A second input that holds only this number, 0 or 1, leaves the first as it is. -1 if there is none.
    int8_t neutral = -1;
    /// Each element of the one output is an element of the first input, picked by position alone.
    bool selects = false;
    /// It folds the axes that `axes` lists, and keeps them with size 1 if `keepdims` is set.
    bool reduces = false;

    OpFamily family = OpFamily::Other;
};

}  // namespace onnxlite

// Hashed lookup of numbers and strings among constant keys. The buckets are a tensor, which the prologue computes.
#pragma once

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

/// Elements as keys: every NaN is the same key, and so are both zeros.
class KeyList {
public:
    explicit KeyList(const TensorView& view) : data_(static_cast<const std::byte*>(view.data())), type_(view.type()) {}

    /// Equal for equal keys; for numbers, only for those.
    ONNXLITE_NOINLINE uint64_t code(int64_t index) const {
        switch (type_) {
            case DataType::String:
                return hash_text(text(index));
            case DataType::Float:
                return code_of_real(static_cast<double>(Unaligned<float>{data_}[index]));
            case DataType::Double:
                return code_of_real(Unaligned<double>{data_}[index]);
            case DataType::Int16:
                return static_cast<uint64_t>(Unaligned<int16_t>{data_}[index]);
            case DataType::Int32:
                return static_cast<uint64_t>(Unaligned<int32_t>{data_}[index]);
            default:
                return Unaligned<uint64_t>{data_}[index];
        }
    }

    /// Integers of any width compare by value.
    bool is_same(int64_t index, const KeyList& other, int64_t other_index) const {
        return type_ == DataType::String ? text(index) == other.text(other_index)
                                         : code(index) == other.code(other_index);
    }

private:
    static uint64_t code_of_real(double number) {
        return number != number ? ~uint64_t{0} : number == 0 ? 0 : std::bit_cast<uint64_t>(number);
    }

    std::string_view text(int64_t index) const { return Unaligned<std::string_view>{data_}[index]; }

    const std::byte* data_;
    DataType type_;
};

inline constexpr int32_t empty_key_bucket = -1;

/// A power of two that leaves half the buckets empty.
constexpr int64_t key_bucket_count(int64_t keys) {
    return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(keys) * 2 + 1));
}

/// The first bucket for a hash that is empty, or holds a position that `matches`.
inline int64_t probe_key_buckets(const int32_t* buckets, int64_t count, uint64_t hash, const auto& matches) {
    const uint64_t spread = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15;
    int64_t at = static_cast<int64_t>(spread >> 32) & (count - 1);
    while (buckets[at] != empty_key_bucket && !matches(buckets[at])) {
        at = (at + 1) & (count - 1);
    }
    return at;
}

class KeyTable {
public:
    KeyTable(const TensorView& keys, const int32_t* buckets)
        : keys_(keys), buckets_(buckets), count_(key_bucket_count(static_cast<int64_t>(keys.size()))) {}

    /// From an input with the keys, and the next one with their IndexKeys.
    KeyTable(const RunContext& context, int input)
        : KeyTable(context.input_view(input), context.input<int32_t>(input + 1)) {}

    ONNXLITE_NOINLINE int64_t bucket_of(const KeyList& sought, int64_t index) const {
        return probe_key_buckets(buckets_, count_, sought.code(index),
                                 [&](int32_t key) { return keys_.is_same(key, sought, index); });
    }

    /// The position of the last equal key, or a negative number.
    int64_t find(const KeyList& sought, int64_t index) const { return buckets_[bucket_of(sought, index)]; }

private:
    KeyList keys_;
    const int32_t* buckets_;
    int64_t count_;
};

inline constexpr TypeSet key_types =
    types::indices | DataType::Int16 | DataType::Float | DataType::Double | DataType::String;

struct IndexKeys {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "IndexKeys",
        .inputs = "keys:T",
        .outputs = "buckets:int32",
        .types = {key_types},
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const int64_t keys = context.input().count().value();
        context.output().set_shape({Dim(key_bucket_count(keys))});
        return keys < int64_t{1} << 30 || context.invalid("it has too many keys");
    }

    template <class = void>
    static void run(const Params&, const RunContext& context) {
        auto* buckets = context.output<int32_t>();
        for (int64_t i = 0; i < context.output_layout().count; ++i) {
            buckets[i] = empty_key_bucket;
        }
        const KeyTable table(context.input_view(), buckets);
        const KeyList keys(context.input_view());
        for (int32_t i = 0; i < context.input_layout().count; ++i) {
            buckets[table.bucket_of(keys, i)] = i;
        }
    }
};

}  // namespace onnxlite::detail

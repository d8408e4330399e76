// NonZero: the positions of the elements that are not zero.
#pragma once

#include "onnxlite/ops/indexing/indices.hpp"
#include "onnxlite/ops/shared/odometer.hpp"

namespace onnxlite::detail::builtin {

struct NonZero {
    static constexpr Schema schema{
        .name = "NonZero",
        .since = 9,
        .inputs = "X:T",
        .outputs = "Y:int64",
        .types = {types::numbers | DataType::Bool | DataType::String | DataType::Complex64 | DataType::Complex128},
        .any_rank = true,
        .dynamic = true,
        .family = OpFamily::Movement,
    };

    struct Params {
        int64_t flags = 0;  ///< Scratch: a byte for each element.
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        TensorInfo& output = context.output();
        output.set_shape(Dims{data.ranked ? Dim(data.rank()) : Dim::unknown(), Dim::unknown()});
        // Exporters write arange(n) as the NonZero of n ones.
        if (data.is_known() && data.rank() == 1) {
            list_known(data, output);
        }
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.flags = context.add_scratch(context.input().count());
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const Layout& layout = context.input_layout();
        auto* flags = context.scratch<uint8_t>(params.flags);
        const int64_t found = mark(context, flags);
        const int rank = layout.shape.rank();
        if (!context.resize_output(0, {rank, found})) {
            return false;
        }
        auto* out = context.output<int64_t>();
        Shape rows = layout.shape;
        rows.resize(rank - 1);
        Shape row = origin_of(rows);
        for (int64_t next = 0; rank > 0 && next < found; flags += layout.shape.back(), advance(row, rows)) {
            const int64_t first = next;
            for (int64_t column = 0; column < layout.shape.back() && next < found; ++column) {
                out[(rank - 1) * found + next] = column;
                next += flags[column];
            }
            for (int axis = 0; axis < rank - 1; ++axis) {
                std::fill(out + axis * found + first, out + axis * found + next, row[axis]);
            }
        }
        return true;
    }

private:
    static constexpr void list_known(const TensorInfo& data, TensorInfo& output) {
        const auto is_set = [&](Dim value) {
            return (static_cast<uint64_t>(value.value()) << (is_real(data.type) ? 1 : 0)) != 0;
        };
        output.dims[1] = std::count_if(data.values.begin(), data.values.end(), is_set);
        output.carry_values();
        for (size_t i = 0, next = 0; output.has_values && i < data.values.size(); ++i) {
            if (is_set(data.values[i])) {
                output.values[next++] = i;
            }
        }
    }

    /// An element is `parts` words, which are zero whatever their sign if the type is not an integer.
    template <class Word>
    static int64_t mark_words(const RunContext& context, uint8_t* flags, int parts) {
        const Layout& layout = context.input_layout();
        const bool has_sign_bit = !is_integer(layout.type) && layout.type != DataType::Bool;
        const auto mask = static_cast<Word>(std::numeric_limits<Word>::max() >> (has_sign_bit ? 1 : 0));
        const Unaligned<Word> words = context.unaligned_input<Word>(0);
        const int64_t count = layout.count;
        int64_t found = 0;
        for (int64_t i = 0; i < count; ++i) {
            const bool is_set = ((words[i * parts] | words[i * parts + parts - 1]) & mask) != 0;
            flags[i] = is_set ? 1 : 0;
            found += is_set ? 1 : 0;
        }
        return found;
    }

    static int64_t mark_strings(const RunContext& context, uint8_t* flags) {
        int64_t found = 0;
        for (int64_t i = 0; i < context.input_layout().count; ++i) {
            flags[i] = context.input<std::string_view>()[i].empty() ? 0 : 1;
            found += flags[i];
        }
        return found;
    }

    /// Returns how many elements are not zero.
    static int64_t mark(const RunContext& context, uint8_t* flags) {
        const DataType type = context.input_layout().type;
        const int parts = type == DataType::Complex64 || type == DataType::Complex128 ? 2 : 1;
        switch (type == DataType::String ? 0 : bytes_per_element(type) / parts) {
            case 1:
                return mark_words<uint8_t>(context, flags, 1);
            case 2:
                return mark_words<uint16_t>(context, flags, 1);
            case 4:
                return mark_words<uint32_t>(context, flags, parts);
            case 8:
                return mark_words<uint64_t>(context, flags, parts);
            default:
                return mark_strings(context, flags);
        }
    }
};

}  // namespace onnxlite::detail::builtin

// Unique. All NaNs count as one value, the largest.
#pragma once

#include "onnxlite/ops/indexing/indices.hpp"
#include "onnxlite/ops/indexing/order_keys.hpp"

namespace onnxlite::detail::builtin {

struct Unique {
    static constexpr Schema schema{
        .name = "Unique",
        .since = 11,
        .inputs = "X:T",
        .outputs = "Y:T? indices:int64? inverse_indices:int64? counts:int64?",
        .attributes = "axis:int sorted:int",
        .types = {types::numbers | DataType::Bool | DataType::String | DataType::Complex64 | DataType::Complex128},
        .dynamic = true,
    };

    /// The slices along `axis` are what is compared.
    struct Params {
        Shape shape;  ///< Of the input, flattened if the node has no axis.
        int axis = 0;
        bool is_sorted = false;
        int64_t keys = 0;   ///< Scratch: one for each number of the input.
        int64_t lists = 0;  ///< Scratch: three numbers for each slice.
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const TensorInfo& data = context.input();
        for (int i = 0; i < 4; ++i) {
            context.output(i).set_rank(1);
        }
        int axis = 0;
        const bool has_axis = context.attributes().has("axis");
        if (has_axis && !context.resolve_axis(context.attributes().integer("axis"), data.rank(), axis)) {
            return false;
        }
        context.output(2).dims[0] = has_axis ? data.dims[axis] : data.count();
        if (has_axis) {
            context.output().set_shape(data.dims);
            context.output().dims[axis] = Dim::unknown();
        }
        return true;
    }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        const Shape shape = context.input_shape();
        params.shape = context.attributes().has("axis") ? shape : Shape{shape.count()};
        params.axis = accepted_axis(context.attributes(), shape.rank());
        params.is_sorted = context.attributes().flag("sorted", true);
        params.keys = context.add_scratch<uint64_t>(shape.count() * numbers_in(context.input().type));
        params.lists = context.add_scratch<int64_t>(3 * params.shape[params.axis]);
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const int64_t size = params.shape[params.axis];
        auto* order = context.scratch<int64_t>(params.lists);
        int64_t* firsts = order + size;   // For each slice, the first that equals it.
        int64_t* places = firsts + size;  // For each first one, its place in the result.
        const int64_t found = find_firsts(Slices(params, context), size, order, firsts);
        for (int64_t i = 0, next = 0; i < size; ++i) {
            const int64_t slice = params.is_sorted ? order[i] : i;
            places[slice] = firsts[slice] == slice ? next++ : -1;
        }
        Shape shape = params.shape;
        shape[params.axis] = found;
        if (!context.resize_output(0, shape) || !context.resize_output(1, {found}) ||
            !context.resize_output(2, {size}) || !context.resize_output(3, {found})) {
            return false;
        }
        write_slices(params, context, places, found);
        write_lists(context, size, firsts, places);
        return true;
    }

private:
    static constexpr int numbers_in(DataType type) {
        return type == DataType::Complex64 || type == DataType::Complex128 ? 2 : 1;
    }

    class Slices {
    public:
        Slices(const Params& params, const RunContext& context)
            : keys_(context.scratch<uint64_t>(params.keys)),
              rows_(params.shape.count(0, params.axis)),
              size_(params.shape[params.axis]),
              inner_(params.shape.count(params.axis + 1) * numbers_in(context.input_layout().type)) {
            DataType type = context.input_layout().type;
            if (type == DataType::String) {
                strings_ = context.input<std::string_view>();
                return;
            }
            if (numbers_in(type) == 2) {
                type = type == DataType::Complex64 ? DataType::Float : DataType::Double;
            }
            OrderKeys(type).read(context.input(), 1, rows_ * size_ * inner_, keys_);
        }

        /// Null unless each slice is one number.
        const uint64_t* single_keys() const { return strings_ == nullptr && rows_ * inner_ == 1 ? keys_ : nullptr; }

        /// Negative, zero or positive.
        int compare(int64_t a, int64_t b) const {
            for (int64_t row = 0; row < rows_ && inner_ > 0; ++row) {
                for (int64_t i = 0; i < inner_; ++i) {
                    const int order = compare_elements((row * size_ + a) * inner_ + i, (row * size_ + b) * inner_ + i);
                    if (order != 0) {
                        return order;
                    }
                }
            }
            return 0;
        }

    private:
        int compare_elements(int64_t a, int64_t b) const {
            if (strings_ != nullptr) {
                return strings_[a].compare(strings_[b]);
            }
            return keys_[a] == keys_[b] ? 0 : (keys_[a] < keys_[b] ? -1 : 1);
        }

        uint64_t* keys_;
        const std::string_view* strings_ = nullptr;
        int64_t rows_;
        int64_t size_;
        int64_t inner_;
    };

    /// Sorts the slices into `order`, and returns how many differ.
    template <class = void>
    static int64_t find_firsts(const Slices& slices, int64_t size, int64_t* order, int64_t* firsts) {
        for (int64_t i = 0; i < size; ++i) {
            order[i] = i;
        }
        if (ONNXLITE_HAS_OS && slices.single_keys() != nullptr && size > 256) {
            sort_by_keys(slices.single_keys(), order, firsts, size);
        } else {
            std::sort(order, order + size, [&](int64_t a, int64_t b) {
                const int comparison = slices.compare(a, b);
                return comparison != 0 ? comparison < 0 : a < b;
            });
        }
        int64_t found = 0;
        for (int64_t i = 0; i < size; ++i) {
            const bool is_new = i == 0 || slices.compare(order[i - 1], order[i]) != 0;
            firsts[order[i]] = is_new ? order[i] : firsts[order[i - 1]];
            found += is_new ? 1 : 0;
        }
        return found;
    }

    template <class = void>
    static void write_slices(const Params& params, const RunContext& context, const int64_t* places, int64_t found) {
        const int64_t size = params.shape[params.axis];
        const int64_t unit = params.shape.count(params.axis + 1) * bytes_per_element(context.input_layout().type);
        const CopyAxis rows{params.shape.count(0, params.axis), size * unit, found * unit};
        for (int64_t i = 0; context.has_output(0) && i < size; ++i) {
            if (places[i] >= 0) {
                copy_rows(context.workers(), context.output() + places[i] * unit, context.input() + i * unit, rows,
                          unit);
            }
        }
    }

    static void write_lists(const RunContext& context, int64_t size, const int64_t* firsts, const int64_t* places) {
        for (int64_t i = 0; i < size; ++i) {
            const int64_t place = places[firsts[i]];
            if (context.has_output(1)) {
                context.output<int64_t>(1)[place] = firsts[i];
            }
            if (context.has_output(2)) {
                context.output<int64_t>(2)[i] = place;
            }
            if (context.has_output(3)) {
                int64_t& count = context.output<int64_t>(3)[place];
                count = firsts[i] == i ? 1 : count + 1;
            }
        }
    }
};

}  // namespace onnxlite::detail::builtin

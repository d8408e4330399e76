// onnxlite.Contraction: an Einsum of one or two inputs. Two are rearranged into batches of matrices and multiplied.
#pragma once

#include "onnxlite/ops/linear/contraction_labels.hpp"
#include "onnxlite/ops/linear/product.hpp"
#include "onnxlite/ops/loops/wrapping.hpp"

namespace onnxlite::detail {

/// Copies between two orders of labels. It takes diagonals, and sums over labels that the target lacks.
struct Rearrangement {
    Shape sizes;
    Shape from;  ///< Strides.
    Shape to;
    int64_t count = 1;  ///< Of the target's elements.
    bool sums = false;

    constexpr Rearrangement() = default;

    /// `source` labels the axes of `shape`. Every label of `target` that is not of size 1 is among them.
    ONNXLITE_COLD constexpr Rearrangement(const Shape& source, const Shape& shape, const Shape& target,
                                          const ContractionLabels& all) {
        int64_t source_strides[label_count] = {};
        LabelSet left = 0;
        const Shape strides = shape.strides();
        for (int axis = 0; axis < shape.rank(); ++axis) {
            source_strides[source[axis]] += strides[axis];
            left |= shape[axis] != 1 ? label_bit(source[axis]) : 0;
        }
        for (int axis = target.rank() - 1; axis >= 0; --axis) {
            const int64_t size = all.sizes[target[axis]].value();
            add_axis(size, source_strides[target[axis]], count);
            count *= size;
            left &= ~label_bit(target[axis]);
        }
        for (sums = left != 0; left != 0; left &= left - 1) {
            const int label = std::countr_zero(left);
            add_axis(all.sizes[label].value(), source_strides[label], 0);
        }
    }

    constexpr bool changes_nothing() const { return !sums && from == to; }

    /// The first axis is the innermost.
    template <class T>
    ONNXLITE_NOINLINE void run(const T* source, T* target) const {
        using Sum = WideWrapping<T>;
        std::fill_n(target, sums ? count : 0, T{0});
        const int64_t length = sizes.empty() ? 1 : sizes[0];
        for (int64_t first = 0, total = sizes.count(); first < total; first += length) {
            const T* x = source;
            T* y = target;
            for (int64_t axis = 1, rest = first / length; axis < sizes.rank(); rest /= sizes[axis++]) {
                x += rest % sizes[axis] * from[axis];
                y += rest % sizes[axis] * to[axis];
            }
            if (!sums && length > 1 && from[0] == 1 && to[0] == 1) {
                std::copy_n(x, length, y);
                continue;
            }
            for (int64_t i = 0, x_step = from[0], y_step = to[0]; i < length; ++i) {
                T& element = y[i * y_step];
                element =
                    sums ? static_cast<T>(static_cast<Sum>(element) + static_cast<Sum>(x[i * x_step])) : x[i * x_step];
            }
        }
    }

private:
    constexpr void add_axis(int64_t size, int64_t from_stride, int64_t to_stride) {
        if (size != 1) {
            sizes.push_back(size);
            from.push_back(from_stride);
            to.push_back(to_stride);
        }
    }
};

struct Contraction {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "Contraction",
        .inputs = "A:T B:T?",
        .outputs = "Y:T",
        .attributes = "a:ints b:ints y:ints",
        .types = {types::numbers},
        .family = OpFamily::Layer,
    };

    using Loops = ProductLoops;

    struct Params {
        ProductPlan product;
        Rearrangement moves[3];             ///< Of A, B and the product. With one input, only the first.
        int64_t scratch[3] = {-1, -1, -1};  ///< -1 where the move changes nothing.
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        ContractionLabels labels;
        if (!labels.read(context)) {
            return false;
        }
        context.output().set_rank(0);
        for (const int64_t label : labels.output) {
            context.output().dims.push_back(labels.sizes[label]);
        }
        return true;
    }

    template <class Loop>
    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        ContractionLabels labels;
        labels.read(context);
        if (!context.has_input(1)) {
            params.moves[0] = {labels.inputs[0], context.input_shape(), labels.output, labels};
            return true;
        }
        const LabelSet a = wide_labels(labels.inputs[0], context.input_shape(0));
        const LabelSet b = wide_labels(labels.inputs[1], context.input_shape(1));
        const LabelSet y = wide_labels(labels.output, context.output_shape());
        const LabelSet repeating = repeating_labels(labels, a & b & y, a & ~b & y);
        const Group batch = group(labels, labels.output, (a & b & y) | repeating);
        const Group b_batch = group(labels, labels.output, a & b & y);
        const Group rows = group(labels, labels.output, a & ~b & y & ~repeating);
        const Group columns = group(labels, labels.output, ~a & b & y);
        const Group depth = group(labels, labels.inputs[0], a & b & ~y);

        params.moves[0] = {labels.inputs[0], context.input_shape(0), join(batch, rows, depth), labels};
        params.moves[1] = {labels.inputs[1], context.input_shape(1), join(b_batch, columns, depth), labels};
        const bool is_transposed = params.moves[1].from[0] == 1;
        if (!is_transposed) {
            params.moves[1] = {labels.inputs[1], context.input_shape(1), join(b_batch, depth, columns), labels};
        }
        const Shape product = join(batch, rows, columns);
        Shape product_shape;
        for (const int64_t label : product) {
            product_shape.push_back(labels.sizes[label].value());
        }
        params.moves[2] = {product, product_shape, labels.output, labels};
        const int64_t repeats = batch.size / std::max<int64_t>(b_batch.size, 1);
        params.product = plan_product<Loop>(context, {repeats, b_batch.size, rows.size, depth.size},
                                            {1, b_batch.size, depth.size, columns.size},
                                            {repeats, b_batch.size, rows.size, columns.size}, is_transposed);
        for (int i = 0; i < 3; ++i) {
            const Dim bytes = Dim(params.moves[i].count) * element_size(context.input().type);
            params.scratch[i] = params.moves[i].changes_nothing() ? -1 : context.add_scratch(bytes);
        }
        return true;
    }

    template <class Kernel, class Loop>
    static void run(const Params& params, const RunContext& context) {
        using T = ProductElement<Kernel>;
        if (!context.has_input(1)) {
            params.moves[0].run(context.input<T>(), context.output<T>());
            return;
        }
        const T* inputs[] = {context.input<T>(0), context.input<T>(1)};
        for (int i = 0; i < 2; ++i) {
            if (params.scratch[i] >= 0) {
                params.moves[i].run(inputs[i], context.scratch<T>(params.scratch[i]));
                inputs[i] = context.scratch<T>(params.scratch[i]);
            }
        }
        T* product = params.scratch[2] >= 0 ? context.scratch<T>(params.scratch[2]) : context.output<T>();
        const ProductOperands<T> operands{inputs[0], {reinterpret_cast<const std::byte*>(inputs[1])}, product};
        run_product<Kernel, Loop>(params.product, operands, context);
        if (params.scratch[2] >= 0) {
            params.moves[2].run(product, context.output<T>());
        }
    }

private:
    /// Labels that become one axis of the product.
    struct Group {
        Shape labels;
        int64_t size = 1;
    };

    /// An axis of size 1 is as good as absent.
    static constexpr LabelSet wide_labels(const Shape& labels, const Shape& shape) {
        LabelSet set = 0;
        for (int axis = 0; axis < shape.rank(); ++axis) {
            set |= shape[axis] != 1 ? label_bit(labels[axis]) : 0;
        }
        return set;
    }

    static constexpr Group group(const ContractionLabels& all, const Shape& order, LabelSet members) {
        Group result;
        for (const int64_t label : order) {
            if ((members & label_bit(label)) != 0) {
                members &= ~label_bit(label);
                result.labels.push_back(label);
                result.size *= all.sizes[label].value();
            }
        }
        return result;
    }

    /// The labels of `rows` that the output has before all of its `batch`. To repeat the batch for those spares moving
    /// the output, and mostly A too. There are none if that would leave too few rows to repay packing B again.
    static constexpr LabelSet repeating_labels(const ContractionLabels& all, LabelSet batch, LabelSet rows) {
        constexpr int64_t least_rows = 12;
        LabelSet leading = 0;
        for (int i = 0; batch != 0 && (batch & label_bit(all.output[i])) == 0; ++i) {
            leading |= rows & label_bit(all.output[i]);
        }
        return group(all, all.output, rows & ~leading).size >= least_rows ? leading : 0;
    }

    static constexpr Shape join(const Group& first, const Group& second, const Group& third) {
        Shape labels = first.labels;
        labels.append(second.labels);
        labels.append(third.labels);
        return labels;
    }
};

}  // namespace onnxlite::detail

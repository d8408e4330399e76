// Several element-wise operators on floats, run one block at a time so that only the last writes to memory.
#pragma once

#include "onnxlite/backends/cpu/elementwise/loops.hpp"
#include "onnxlite/ops/binary/variadic.hpp"

namespace onnxlite::detail {

inline constexpr int most_chain_inputs = 6;
inline constexpr int most_chain_links = 16;

/// Takes the running value, which starts as the first input, to the next.
struct ChainLink {
    int operand = none;  ///< The input that `op` combines it with. Without one, `step` applies.
    BinaryOp op = BinaryOp::Add;
    bool is_swapped = false;  ///< The running value is the second argument.
    EpilogueStep step = {};

    constexpr bool operator==(const ChainLink&) const = default;
};

using ChainLinks = InlineVector<ChainLink, most_chain_links>;

struct ElementChain {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "ElementChain",
        .inputs = "inputs:T*",
        .outputs = "output:T",

        .types = {DataType::Float},
    };

    using Spec = ChainLinks;

    struct Params {
        BroadcastWalk<most_chain_inputs> walk;
        ChainLinks links;
        int64_t block = 0;  ///< The elements of scratch that each worker has.
    };

    using Kernels = TypeList<float>;

    static constexpr bool infer(InferContext& context) { return infer_variadic(context); }

    ONNXLITE_COLD static constexpr bool plan(PlanContext& context, Params& params) {
        Shape shapes[most_chain_inputs];
        for (int i = 0; i < context.input_count(); ++i) {
            shapes[i] = context.input_shape(i);
            context.allow_in_place(i);
        }
        const Shape result = context.output_shape();
        params.walk.plan(result, shapes, context.input_count());
        params.links = context.spec<Spec>();
        params.block = std::min(round_up(result.count(), max_lanes), largest_block);
        context.add_scratch<float>(params.block * context.threads());
        return true;
    }

    template <class T>
    static void run(const Params& params, const RunContext& context) {
        const int64_t cost = 4 * params.links.size();
        for_element_ranges(context, context.output_layout().count, cost, [&](int64_t begin, int64_t end, int worker) {
            run_range<T>(params, context, begin, end, context.scratch<float>() + worker * params.block);
        });
    }

private:
    /// Stays in the first-level cache beside the inputs that stream past it.
    static constexpr int64_t largest_block = 2048;

    static bool is_dense(const BlockOperand& operand, const CombineBlock& block) {
        return block.columns == 1 ? block.rows == 1 || operand.row_stride == 1
                                  : operand.step == 1 && (block.rows == 1 || operand.row_stride == block.columns);
    }

    template <class T>
    static void combine(BinaryOp op, Isa isa, CombineBlock block) {
        using enum BinaryOp;
        static constexpr CombineFunction functions[] = {
            combine_with_vectors<Add>,   combine_with_vectors<Sub>, combine_with_vectors<Mul>,
            combine_with_vectors<Div>,   combine_with_vectors<Min>, combine_with_vectors<Max>,
            combine_with_vectors<PRelu>,
        };
        if (block.rows > 1 && is_dense(block.in[0], block) && is_dense(block.in[1], block)) {
            block.columns *= std::exchange(block.rows, 1);
        }
        functions[static_cast<int>(op)](isa, block);
    }

    /// The running value is `block.in[0]`.
    template <class T>
    static void apply(const EpilogueStep& step, Isa isa, CombineBlock block) {
        if (!is_dense(block.in[0], block)) {
            const float one = 1;
            block.in[1] = {&one, 0, 0};
            combine<T>(BinaryOp::Mul, isa, block);
            block.in[0].data = block.out;
        }
        const EpilogueBlock flat{static_cast<const T*>(block.in[0].data), static_cast<T*>(block.out), nullptr,
                                 block.rows * block.columns};
        dispatch(isa, [&](auto tag) { apply_step(tag, step, flat); });
    }

    template <class T>
    ONNXLITE_NOINLINE static void run_range(const Params& params, const RunContext& context, int64_t begin, int64_t end,
                                            float* scratch) {
        const auto& axes = params.walk.axes;
        const auto visit = [&](int64_t at, const int64_t* offsets, int64_t rows, int64_t columns) {
            const auto input = [&](int i) {
                return BlockOperand{context.input<T>(i) + offsets[i], axes[1].strides[i], axes[0].strides[i]};
            };
            BlockOperand running = input(0);
            for (const ChainLink& link : params.links) {
                T* out = &link == &params.links.back() ? context.output<T>() + at : scratch;
                CombineBlock block{{running, running, {}}, out, rows, columns};
                if (link.operand == none) {
                    apply<T>(link.step, context.isa(), block);
                } else {
                    block.in[link.is_swapped ? 0 : 1] = input(link.operand);
                    combine<T>(link.op, context.isa(), block);
                }
                running = {out, columns, 1};
            }
        };
        params.walk.for_blocks(begin, end, params.block, visit);
    }
};

}  // namespace onnxlite::detail

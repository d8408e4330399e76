// Joining and splitting strings.
#pragma once

#include "onnxlite/ops/shared/attribute_constants.hpp"
#include "onnxlite/ops/shared/broadcast.hpp"
#include "onnxlite/ops/shared/odometer.hpp"

namespace onnxlite::detail {

/// StringSplit with its delimiter as an input. The pieces point into the characters of the input.
struct SplitStrings {
    static constexpr Schema schema{
        .domain = own_domain,
        .name = "SplitStrings",
        .inputs = "X:string delimiter:string",
        .outputs = "Y:string Z:int64",
        .attributes = "maxsplit:int",
        .dynamic = true,
    };

    struct Params {
        int64_t most_splits = -1;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output(1).set_shape_like(context.input());
        context.output(0).set_shape_like(context.input());
        context.output(0).dims.push_back(Dim::unknown());
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.most_splits = context.attributes().integer("maxsplit");
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const auto* texts = context.input<std::string_view>();
        const std::string_view delimiter = *context.input<std::string_view>(1);
        auto* counts = context.output<int64_t>(1);
        int64_t width = 0;
        for (int64_t i = 0; i < context.input_layout().count; ++i) {
            counts[i] = split(params, texts[i], delimiter, nullptr);
            width = counts[i] > width ? counts[i] : width;
        }
        Shape shape = context.input_layout().shape;
        shape.push_back(width);
        if (!context.resize_output(0, shape)) {
            return false;
        }
        for (int64_t i = 0; i < context.input_layout().count; ++i) {
            std::string_view* row = context.output<std::string_view>() + i * width;
            for (int64_t at = split(params, texts[i], delimiter, row); at < width; ++at) {
                row[at] = {};
            }
        }
        return true;
    }

private:
    /// Counts the pieces, and writes them if there is somewhere to. No delimiter means any run of white space.
    ONNXLITE_NOINLINE static int64_t split(const Params& params, std::string_view text, std::string_view delimiter,
                                           std::string_view* pieces) {
        constexpr std::string_view spaces = " \t\n\v\f\r";
        constexpr size_t nowhere = std::string_view::npos;
        int64_t count = 0;
        for (size_t start = 0;;) {
            start = delimiter.empty() ? text.find_first_not_of(spaces, start) : start;
            if (start == nowhere) {
                return count;
            }
            const size_t found = delimiter.empty() ? text.find_first_of(spaces, start) : text.find(delimiter, start);
            const size_t end = count == params.most_splits ? nowhere : found;
            if (pieces != nullptr) {
                pieces[count] = {text.data() + start, (end == nowhere ? text.size() : end) - start};
            }
            ++count;
            start = end == nowhere ? nowhere : end + delimiter.size();
        }
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct StringSplit {
    static constexpr Schema schema{
        .name = "StringSplit",
        .since = 20,
        .inputs = "X:string",
        .outputs = "Y:string Z:int64",
        .attributes = "delimiter:string maxsplit:int",
        .dynamic = true,
    };

    using Companions = OpSet<SplitStrings>;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const std::string_view delimiter = rewriter.attributes().text("delimiter");
        const Vector<ValueId> results =
            rewriter.add_with_outputs("onnxlite.SplitStrings", {rewriter.in(), rewriter.texts({&delimiter, 1}, {})},
                                      {{"maxsplit", rewriter.attributes().integer("maxsplit", -1)}}, 2);
        rewriter.replace(rewriter.out(0), results[0]);
        return rewriter.replace(rewriter.out(1), results[1]);
    }
};

struct StringConcat {
    static constexpr Schema schema{
        .name = "StringConcat",
        .since = 20,
        .inputs = "X:string Y:string",
        .outputs = "Z:string",
        .needs_heap = true,
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        context.output().set_shape_like(context.input(0));
        return broadcast_into(context, context.output().dims, context.input(1).dims);
    }

    template <class = void>
    static bool run(const Params&, const RunContext& context) {
        const Shape& shape = context.output_layout().shape;
        const Shape x_strides = broadcast_strides(context.input_layout(0).shape, shape.rank());
        const Shape y_strides = broadcast_strides(context.input_layout(1).shape, shape.rank());
        auto* out = context.output<std::string_view>();
        Shape position = origin_of(shape);
        do {
            const std::string_view x = context.input<std::string_view>(0)[offset_of(position, x_strides)];
            const std::string_view y = context.input<std::string_view>(1)[offset_of(position, y_strides)];
            auto* joined = reinterpret_cast<char*>(context.keep(x.size() + y.size()));
            if (joined == nullptr) {
                return false;
            }
            copy_bytes(joined, x.data(), x.size());
            copy_bytes(joined + x.size(), y.data(), y.size());
            *out++ = {joined, x.size() + y.size()};
        } while (advance(position, shape));
        return true;
    }
};

}  // namespace onnxlite::detail::builtin

// The operators that compute a table from a few numbers: the three windows and MelWeightMatrix.
#pragma once

#include "onnxlite/ops/shared/any_number.hpp"
#include "onnxlite/ops/signal/spectra.hpp"

namespace onnxlite::detail {

constexpr bool infer_table_type(InferContext& context) {
    const int64_t type = context.attributes().integer("output_datatype", static_cast<int>(DataType::Float));
    if (type < 0 || type > static_cast<int>(DataType::BFloat16) ||
        !types::numbers.contains(static_cast<DataType>(type))) {
        return context.invalid("output_datatype cannot be ", type);
    }
    context.output().type = static_cast<DataType>(type);
    return true;
}

/// As Cast would, it cuts the fraction off for an integer type.
inline void store_table_entry(const RunContext& context, int64_t index, double number) {
    const DataType type = context.output_layout().type;
    store_any_number(type, context.output(), index, is_real(type) ? number : std::trunc(static_cast<float>(number)));
}

/// a0 - a1 cos x + a2 cos 2x.
struct CosineWindow {
    struct Params {
        double a0 = 0;
        double a1 = 0;
        double a2 = 0;
        bool is_periodic = true;
    };

    static constexpr Schema schema_for(std::string_view name,
                                       std::string_view attributes = "output_datatype:int periodic:int") {
        return {
            .name = name,
            .since = 17,
            .inputs = "size:index",
            .outputs = "output:U",
            .attributes = attributes,
            .types = {{}, types::numbers},
        };
    }

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        Dim size = Dim::unknown();
        const bool ok = infer_table_type(context) && read_integer_input(context, 0, "size", size);
        context.output().set_shape({size});
        return ok;
    }

    static constexpr bool plan_window(const PlanContext& context, Params& params, double a0, double a1, double a2 = 0) {
        params = {a0, a1, a2, context.attributes().flag("periodic", true)};
        return true;
    }

    template <class = void>
    static void run(const Params& params, const RunContext& context) {
        const int64_t size = context.output_layout().count;
        const double step = full_turn / static_cast<double>(params.is_periodic ? size : size - 1);
        for (int64_t i = 0; i < size; ++i) {
            const double angle = step * static_cast<double>(i);
            store_table_entry(context, i, params.a0 - params.a1 * std::cos(angle) + params.a2 * std::cos(2 * angle));
        }
    }
};

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct BlackmanWindow : CosineWindow {
    static constexpr Schema schema = schema_for("BlackmanWindow");

    static constexpr bool plan(PlanContext& context, Params& params) {
        return plan_window(context, params, 0.42, 0.5, 0.08);
    }
};

struct HammingWindow : CosineWindow {
    static constexpr Schema schema =
        schema_for("HammingWindow", "alpha:float@29- beta:float@29- output_datatype:int periodic:int");

    static constexpr bool plan(PlanContext& context, Params& params) {
        if (context.version() < 29) {
            return plan_window(context, params, 25.0 / 46, 21.0 / 46);
        }
        const Attributes& given = context.attributes();
        return plan_window(context, params, double{given.real("alpha", 0.54F)}, double{given.real("beta", 0.46F)});
    }
};

struct HannWindow : CosineWindow {
    static constexpr Schema schema = schema_for("HannWindow");

    static constexpr bool plan(PlanContext& context, Params& params) { return plan_window(context, params, 0.5, 0.5); }
};

/// The specification does not place the triangles. They stand on whole bins, as in its reference implementation.
struct MelWeightMatrix {
    static constexpr Schema schema{
        .name = "MelWeightMatrix",
        .since = 17,
        .inputs = "num_mel_bins:index dft_length:index sample_rate:index lower_edge_hertz:V upper_edge_hertz:V",
        .outputs = "output:U",
        .attributes = "output_datatype:int",
        .types = {{}, types::numbers, types::floats},
    };

    struct Params {};

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        Dim bands = Dim::unknown();
        Dim length = Dim::unknown();
        Dim unused = Dim::unknown();
        const bool ok = infer_table_type(context) && read_integer_input(context, 0, "num_mel_bins", bands) &&
                        read_integer_input(context, 1, "dft_length", length) &&
                        check_signal_length(context, "dft_length", length) &&
                        read_integer_input(context, 2, "sample_rate", unused) &&
                        read_integer_input(context, 3, "lower_edge_hertz", unused) &&
                        read_integer_input(context, 4, "upper_edge_hertz", unused);
        context.output().set_shape({length / 2 + 1, bands});
        return ok;
    }

    template <class = void>
    static bool run(const Params& /*params*/, const RunContext& context) {
        const auto number = [&](int i) { return load_any_number(context.input_layout(i).type, context.input(i), 0); };
        const Shape& shape = context.output_layout().shape;
        const double lowest = std::log1p(number(3) / 700);
        const double step = (std::log1p(number(4) / 700) - lowest) / static_cast<double>(shape[1] + 2);
        const auto edge = [&](int64_t index) {
            const double hertz = index == 0 ? number(3) : 700 * std::expm1(lowest + step * static_cast<double>(index));
            return std::floor((number(1) + 1) * hertz / number(2));
        };
        if (!(step >= 0 && edge(0) >= 0 && edge(shape[1] + 1) >= 0 &&
              edge(shape[1] + 1) <= static_cast<double>(shape[0]))) {
            return context.fail("the edges are not in order between zero and half the sample rate");
        }
        for (int64_t band = 0; band < shape[1]; ++band) {
            const double edges[] = {edge(band), edge(band + 1), edge(band + 2)};
            for (int64_t bin = 0; bin < shape[0]; ++bin) {
                store_table_entry(context, bin * shape[1] + band, triangle(edges, static_cast<double>(bin)));
            }
        }
        return true;
    }

private:
    static double triangle(const double* edges, double x) {
        if (x == edges[1]) {
            return 1;
        }
        const double foot = x < edges[1] ? edges[0] : edges[2];
        return x > edges[0] && x < edges[2] ? (x - foot) / (edges[1] - foot) : 0;
    }
};

}  // namespace onnxlite::detail::builtin

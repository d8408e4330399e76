// The activation functions that a recurrent layer may name.
#pragma once

#include <algorithm>
#include <cmath>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail {

struct GateActivation {
    enum class Kind : uint8_t {
        Sigmoid,
        Tanh,
        Relu,
        Softsign,
        Softplus,
        LeakyRelu,  // From here on they take an alpha,
        ThresholdedRelu,
        Elu,
        Affine,  // and from here on a beta too.
        ScaledTanh,
        HardSigmoid,
    };

    Kind kind = Kind::Tanh;
    float alpha = 1;
    float beta = 0;

    template <class T>
    T operator()(T x) const {
        const auto a = static_cast<T>(alpha);
        const auto b = static_cast<T>(beta);
        switch (kind) {
            case Kind::Sigmoid:
                return 1 / (1 + std::exp(-x));
            case Kind::Tanh:
                return std::tanh(x);
            case Kind::Relu:
                return std::max(x, T{0});
            case Kind::Softsign:
                return x / (1 + std::abs(x));
            case Kind::Softplus:
                return std::max(x, T{0}) + std::log1p(std::exp(-std::abs(x)));
            case Kind::LeakyRelu:
                return x < 0 ? a * x : x;
            case Kind::ThresholdedRelu:
                return x <= a ? 0 : x;
            case Kind::Elu:
                return x < 0 ? a * std::expm1(x) : x;
            case Kind::Affine:
                return a * x + b;
            case Kind::ScaledTanh:
                return a * std::tanh(b * x);
            default:
                return std::clamp(a * x + b, T{0}, T{1});
        }
    }
};

/// The specification's f, g and h, for each direction.
class GateActivations {
    using Kind = GateActivation::Kind;

public:
    constexpr const GateActivation& operator()(int way, int index) const { return functions_[way][index]; }

    /// They are what a layer has if it names none.
    constexpr bool are_default() const { return are_default_; }

    /// Each function takes the next alpha and beta, if it uses one.
    ONNXLITE_COLD constexpr bool read(const NodeContext& context, int gates, int directions) {
        const int each = gates == 1 ? 1 : gates - 1;
        const std::span<const std::string_view> names = context.attributes().texts("activations");
        std::span<const float> alphas = context.attributes().reals("activation_alpha");
        std::span<const float> betas = context.attributes().reals("activation_beta");
        // RNN's own default lists two, whatever the direction.
        const auto count = static_cast<int>(names.size());
        if (count != 0 && count != each * directions && count != each * 2) {
            return context.invalid("activations has ", count, " names; expected ", each * directions);
        }
        for (int i = 0; i < each * directions; ++i) {
            GateActivation& function = functions_[i / each][i % each];
            const Kind usual = gates > 1 && i % each == 0 ? Kind::Sigmoid : Kind::Tanh;
            function.kind = usual;
            if (count != 0 && !look_up(names.data()[i], function)) {
                return context.invalid("it has the unknown activation ", Quoted{names.data()[i]});
            }
            take(alphas, function.kind >= Kind::LeakyRelu, function.alpha);
            take(betas, function.kind >= Kind::Affine, function.beta);
            are_default_ = are_default_ && function.kind == usual;
        }
        return true;
    }

private:
    static constexpr void take(std::span<const float>& list, bool is_used, float& parameter) {
        if (is_used && !list.empty()) {
            parameter = list.front();
            list = list.subspan(1);
        }
    }

    /// Exporters differ in their capitals.
    static constexpr bool look_up(std::string_view name, GateActivation& function) {
        const struct {
            std::string_view name;
            GateActivation function;
        } known[] = {
            {"sigmoid", {Kind::Sigmoid}},
            {"tanh", {Kind::Tanh}},
            {"relu", {Kind::Relu}},
            {"softsign", {Kind::Softsign}},
            {"softplus", {Kind::Softplus}},
            {"leakyrelu", {Kind::LeakyRelu, 0.01F}},
            {"thresholdedrelu", {Kind::ThresholdedRelu}},
            {"elu", {Kind::Elu}},
            {"affine", {Kind::Affine}},
            {"scaledtanh", {Kind::ScaledTanh, 1, 1}},
            {"hardsigmoid", {Kind::HardSigmoid, 0.2F, 0.5F}},
        };
        const auto same_letter = [](char given, char lower) { return (given | 0x20) == lower; };
        for (const auto& entry : known) {
            if (std::equal(name.begin(), name.end(), entry.name.begin(), entry.name.end(), same_letter)) {
                function = entry.function;
                return true;
            }
        }
        return false;
    }

    GateActivation functions_[2][3] = {};
    bool are_default_ = true;
};

/// What the attributes say of a cell, beyond its sizes.
struct CellAttributes {
    GateActivations activations;
    float clip = float_infinity;
    bool couples_gates = false;  ///< LSTM's `input_forget`.

    constexpr bool are_default() const { return activations.are_default() && clip == float_infinity && !couples_gates; }

    ONNXLITE_COLD constexpr bool read(const NodeContext& context, int gates, int directions) {
        clip = context.attributes().real("clip", float_infinity);
        couples_gates = context.attributes().flag("input_forget");
        return (clip > 0 || context.invalid("clip is not positive")) && activations.read(context, gates, directions);
    }
};

}  // namespace onnxlite::detail

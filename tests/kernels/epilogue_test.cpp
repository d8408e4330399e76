// The element-wise steps, and through them the error bounds that vector_math.inl states.
#include "onnxlite/backends/cpu/elementwise/epilogue.hpp"

#include <bit>
#include <limits>
#include <vector>

#include "support/catch.hpp"
#include "support/epilogue_reference.hpp"
#include "support/kernels.hpp"

namespace onnxlite::testing {
namespace {

using detail::Epilogue;
using detail::EpilogueStep;
using detail::float_infinity;
using enum detail::EpilogueOp;

std::vector<float> applied(Isa isa, const Epilogue& epilogue, const std::vector<float>& in, const float* residual) {
    std::vector<float> out = nan_floats(std::ssize(in));
    detail::dispatch(isa,
                     [&](auto tag) { apply_epilogue(tag, epilogue, in.data(), residual, out.data(), std::ssize(in)); });
    return out;
}

/// Special values, floats of every exponent, and a fine grid where the functions bend.
std::vector<float> probes() {
    std::vector<float> values = {0.0F, -0.0F, float_infinity, -float_infinity, std::numeric_limits<float>::quiet_NaN()};
    for (uint32_t bits = 1; bits < 0x7F800000; bits += 200003) {
        values.push_back(std::bit_cast<float>(bits));
        values.push_back(-std::bit_cast<float>(bits));
    }
    for (int i = -20000; i < 20000; ++i) {
        values.push_back(static_cast<float>(i) * 0.00031F);
        values.push_back(static_cast<float>(i) * 0.0053F);
    }
    return values;
}

TEST_CASE("Functions keep their relative error bounds, NaN and infinity") {
    struct Case {
        EpilogueStep step;
        double bound = 0;
        double floor = 1e-38;  // Denormal results have fewer digits.
    };
    const Case cases[] = {
        {{Exp}, 3e-7},
        {{Log}, 3e-7},
        {{Tanh}, 4e-7},
        {{Erf}, 4e-7},
        {{Sigmoid}, 4e-7, 1e-31},
        {{Silu}, 4e-7, 1e-29},
        {{Sqrt}, 1e-7},
        {{Reciprocal}, 1e-7},
        {{Square}, 1e-7},
        {{Abs}, 0},
        {{Divide, 3}, 1e-7, 1e-37},
        {{Elu, 1.5F, 1}, 1e-6},
        {{Softplus}, 1e-6, 1e-31},
        {{Mish}, 1e-6, 1e-29},
        {detail::relu_step, 0},
        {{LeakyRelu, 0.1F}, 1e-7},
        {{Affine, 0.5F, 2}, 1e-7, 1},
        {{HardSigmoid, 0.2F, 0.5F}, 1e-7, 1},
        {{HardSwish, 0.25F, 0.5F}, 2e-7, 1},
    };
    const std::vector<float> in = probes();
    for (const Case& c : cases) {
        std::vector<double> expected(in.size());
        std::ranges::transform(in, expected.begin(), [&](float x) { return reference_step(c.step, x, 0); });
        for (const Isa isa : supported_isas()) {
            CAPTURE(name_of(isa), static_cast<int>(c.step.op));
            CHECK(worst_error(applied(isa, epilogue_of({c.step}), in, nullptr), expected, c.floor) <= c.bound);
        }
    }
}

TEST_CASE("GELU's error is small beside its argument") {
    const std::vector<float> in = probes();
    for (const EpilogueStep step : {EpilogueStep{Gelu}, EpilogueStep{GeluTanh}}) {
        for (const Isa isa : supported_isas()) {
            const std::vector<float> out = applied(isa, epilogue_of({step}), in, nullptr);
            int64_t wrong = 0;
            for (size_t i = 0; i < in.size(); ++i) {
                const double expected = reference_step(step, in[i], 0);
                const bool is_close = std::abs(out[i] - expected) <= 3e-7 * std::abs(in[i]) + 1e-44;
                wrong += out[i] == expected || is_close || (std::isnan(out[i]) && std::isnan(expected)) ? 0 : 1;
            }
            CAPTURE(name_of(isa), static_cast<int>(step.op));
            CHECK(wrong == 0);
        }
    }
}

TEST_CASE("Steps apply in order, to arrays of any length") {
    const Epilogue epilogue = epilogue_of({{Affine, 2, -0.5F}, {AddResidual}, {Tanh}, {MulResidual}});
    for (const int64_t count : {0, 1, 2, 3, 5, 7, 14, 15, 16, 17, 1023, 2055}) {
        const std::vector<float> in = uniform_floats(count, 1);
        const std::vector<float> residual = uniform_floats(count, 2);
        std::vector<double> expected(in.size());
        std::ranges::transform(in, residual, expected.begin(),
                               [&](float x, float r) { return reference_epilogue(epilogue, x, r); });
        for (const Isa isa : supported_isas()) {
            CAPTURE(name_of(isa), count);
            CHECK(worst_error(applied(isa, epilogue, in, residual.data()), expected) < 1e-6);
        }
    }
}

constexpr int steps_accepted() {
    Epilogue epilogue;
    while (epilogue.push(detail::relu_step)) {
    }
    return epilogue.count;
}
static_assert(steps_accepted() == Epilogue::capacity);

}  // namespace
}  // namespace onnxlite::testing

// Every instruction set gives the vector vocabulary the same meaning.
#include "onnxlite/backends/cpu/isa/vector.hpp"

#include <cmath>
#include <numeric>
#include <vector>

#include "support/catch.hpp"
#include "support/kernels.hpp"

#define ONNXLITE_KERNEL_FILE "kernels/vector_test.inl"
#include "onnxlite/backends/cpu/isa/for_each_isa.inl"

namespace onnxlite::testing {
namespace {

TEST_CASE("The best instruction set is a supported one") {
    CHECK(best_isa() == supported_isas().back());
    CHECK(is_supported(Isa::Scalar));
    CHECK_FALSE((is_supported(Isa::Neon) && is_supported(Isa::Sse2)));
}

TEST_CASE("Vectors round ties to even") {
    const std::vector<float> in = {0.5, 1.5,  2.5, -0.5, -1.5,    -2.5,  0.25, -0.75,
                                   7,   99.5, 3e9, -3e9, 8388609, 1e30F, 0,    1};
    const std::vector<float> whole = {0, 2, 2, -0.0, -2, -2, 0, -1, 7, 100, 3e9, -3e9, 8388609, 1e30F, 0, 1};
    const std::vector<float> limited = {0, 2, 2, 0, -2, -2, 0, -1, 7, 100, 1000, -1000, 1000, 1000, 0, 1};
    for (const Isa isa : supported_isas()) {
        std::vector<float> rounded(in.size());
        std::vector<float> through_int(in.size());
        detail::dispatch(isa, [&](auto tag) { round_floats(tag, in.data(), rounded.data(), through_int.data()); });
        CAPTURE(name_of(isa));
        CHECK(same_bits(rounded, whole));
        CHECK(through_int == limited);
    }
}

double value_of_half(uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double special = fraction == 0 ? HUGE_VAL : std::nan("");
    const double finite = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    return (bits >> 15 != 0 ? -1 : 1) * (exponent == 31 ? special : finite);
}

TEST_CASE("Every float16 loads exactly") {
    std::vector<uint16_t> halves(65536);
    std::iota(halves.begin(), halves.end(), uint16_t{0});
    std::vector<double> expected(halves.size());
    std::ranges::transform(halves, expected.begin(), value_of_half);
    for (const Isa isa : supported_isas()) {
        std::vector<float> out(halves.size());
        for (size_t i = 0; i < halves.size(); i += detail::max_lanes) {
            detail::dispatch(isa, [&](auto tag) { widen_halves(tag, &halves[i], &out[i]); });
        }
        CAPTURE(name_of(isa));
        CHECK(worst_error(out, expected) == 0);
    }
}

TEST_CASE("The largest lane is found wherever it is") {
    for (size_t lane = 0; lane < detail::max_lanes; ++lane) {
        std::vector<float> in(detail::max_lanes, -5.0F);
        in[lane] = -2;
        for (const Isa isa : supported_isas()) {
            CAPTURE(name_of(isa), lane);
            CHECK(detail::dispatch(isa, [&](auto tag) { return largest_float(tag, in.data()); }) == -2);
        }
    }
}

}  // namespace
}  // namespace onnxlite::testing

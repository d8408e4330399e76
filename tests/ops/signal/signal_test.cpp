#include <numbers>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

Tensor integer(int64_t number) {
    return tensor<int64_t>({}, {number});
}

/// The sum that defines the transform of a signal of shape [1, length, 2].
Tensor slow_transform(const Tensor& signal) {
    const int64_t length = signal.shape()[1];
    std::vector<double> sums(signal.size());
    for (size_t k = 0; k < sums.size(); k += 2) {
        for (size_t j = 0; j < sums.size(); j += 2) {
            const auto turns = static_cast<double>(static_cast<int64_t>(j * k / 4) % length);
            const double angle = -2 * std::numbers::pi * turns / static_cast<double>(length);
            const double re = number_at(signal.view(), j);
            const double im = number_at(signal.view(), j + 1);
            sums[k] += re * std::cos(angle) - im * std::sin(angle);
            sums[k + 1] += re * std::sin(angle) + im * std::cos(angle);
        }
    }
    return tensor_of(signal.type(), signal.shape(), sums);
}

}  // namespace

TEST_CASE("DFT agrees with its definition at every kind of length, and has an inverse") {
    for (const int64_t length : {1, 2, 3, 4, 5, 8, 9, 12, 31, 37, 74, 128, 210, 257, 400}) {
        for (const auto& [type, tolerance] : {std::pair{DataType::Float, 2e-5}, {DataType::Double, 1e-12}}) {
            const Tensor signal = random_tensor({1, length, 2}, 1, -1, 1, type);
            TestGraph graph;
            const std::string spectrum = graph.add("DFT", {graph.input(signal)});
            graph.output(spectrum).output(graph.add("DFT", {spectrum}, {{"inverse", 1}}));
            const Outputs outputs = graph.run().value();
            CAPTURE(length, tolerance);
            CHECK(mismatch(outputs[0], slow_transform(signal), 0, tolerance) == "");
            CHECK(mismatch(outputs[1], signal, 0, tolerance) == "");
        }
    }
}

TEST_CASE("signal operators follow their lengths, axes and windows") {
    const Tensor ramp = floats({1, 4, 1}, {1, 2, 3, 4});
    const Tensor half = floats({1, 3, 2}, {10, 0, -2, 2, -2, 0});
    const TestAttributes to_reals{{"onesided", 1}, {"inverse", 1}};
    const OpCase cases[] = {
        {"DFT", {ramp}, {{"onesided", 1}}, {half}, 17},
        {"DFT", {half}, to_reals, {ramp}},
        {"DFT", {floats({1, 2, 2}, {3, 0, 3, 0}), integer(3)}, to_reals, {floats({1, 3, 1}, {3, 0, 0})}},
        {"DFT", {ramp, integer(2)}, {}, {floats({1, 2, 2}, {3, 0, -1, 0})}},
        {"DFT", {floats({1, 2, 1}, {1, 2}), integer(2), integer(0)}, {}, {floats({2, 2, 2}, {1, 0, 2, 0, 1, 0, 2, 0})}},
        {"DFT", {floats({1, 0, 1}, {}), integer(1)}, {}, {floats({1, 1, 2}, {0, 0})}},
        {"STFT", {ramp, integer(2), floats({2}, {1, 2})}, {}, {floats({1, 2, 2, 2}, {5, 0, -3, 0, 11, 0, -5, 0})}},
        {"STFT", {floats({1, 2}, {1, 2}), integer(1)}, {}, {floats({1, 1, 2, 2}, {3, 0, -1, 0})}},
        {"HannWindow", {integer(4)}, {}, {floats({4}, {0, 0.5, 1, 0.5})}},
        {"HannWindow", {integer(4)}, {{"output_datatype", 6}}, {tensor<int32_t>({4}, {0, 0, 1, 0})}},
        {"HammingWindow", {integer(3)}, {{"periodic", 0}}, {floats({3}, {4.0 / 46, 1, 4.0 / 46})}, 17},
        {"HammingWindow", {integer(3)}, {{"periodic", 0}}, {floats({3}, {0.08, 1, 0.08})}},
        {"BlackmanWindow", {integer(4)}, {}, {floats({4}, {0, 0.34, 1, 0.34})}},
        // The edges are at 0, 700 and 2100 Hz, which are the bins 0, 1 and 3.
        {"MelWeightMatrix",
         {integer(1), integer(18), integer(12000), scalar(0), scalar(4900)},
         {},
         {floats({10, 1}, {0, 1, 0.5, 0, 0, 0, 0, 0, 0, 0})}},
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("STFT keeps a bin that float would cancel to zero") {
    const Tensor window = floats({4}, {1, 1, 0x1p-30, 0});
    TestGraph graph;
    graph.output(graph.add(
        "STFT", {graph.input(floats({1, 4, 1}, {3, 3, 3, 3})), graph.constant(integer(1)), graph.constant(window)}));
    CHECK(mismatch(graph.run().value()[0], floats({1, 1, 3, 2}, {6, 0, 3, -3, 3 * 0x1p-30, 0}), 1e-6, 1e-14) == "");
}

TEST_CASE("signal operators name what they refuse") {
    const Tensor x = random_tensor({1, 4, 1}, 1);
    const std::pair<OpCase, const char*> cases[] = {
        {{"DFT", {random_tensor({1, 4, 3}, 1)}}, "1 (real) or 2 (complex)"},
        {{"DFT", {x, integer(0)}}, "cannot be 0"},
        {{"DFT", {x, Tensor(), integer(-1)}}, "real and imaginary"},
        {{"STFT", {x, integer(0)}}, "frame_step cannot be 0"},
        {{"STFT", {x, integer(1), Tensor(), integer(5)}}, "exceeds"},
        {{"STFT", {x, integer(1), random_tensor({2}, 2), integer(3)}}, "does not match"},
        {{"HannWindow", {integer(-1)}}, "[-1]"},
        {{"HannWindow", {integer(4)}, {{"output_datatype", 8}}}, "output_datatype"},
        {{"MelWeightMatrix", {integer(4), integer(16), integer(100), scalar(0), scalar(900)}}, "half the sample rate"},
    };
    for (const auto& [test, message] : cases) {
        const std::string refusal = refusal_of(test);
        CAPTURE(refusal);
        CHECK(contains(refusal, message));
    }
}

}  // namespace onnxlite::test

// Draws a digit and classifies it. From the top of the checkout:
//     c++ -std=c++20 -Iinclude examples/digits/main.cpp -o digits && ./digits 7
#include <onnxlite.hpp>

#include <cstdio>
#include <string_view>

#include "drawing.hpp"

namespace ol = onnxlite;

// Only the operators that the model uses are compiled. `ol::Executor<>` would have them all.
using Operators =
    ol::OpSet<ol::ops::Conv, ol::ops::Relu, ol::ops::MaxPool, ol::ops::Reshape, ol::ops::Gemm, ol::ops::Softmax>;

int main(int argc, char** argv) try {
    const std::string_view digit = argc > 1 ? argv[1] : "7";
    if (argc > 3 || digit.size() != 1 || digit[0] < '0' || digit[0] > '9') {
        std::fputs("usage: digits [0-9] [MODEL]\n", stderr);
        return 2;
    }
    drawing::Image image;
    drawing::draw(digit[0] - '0', image);
    std::fputs(drawing::as_text(image).data(), stdout);

    const ol::Model model = ol::Model::open(argc > 2 ? argv[2] : "examples/digits/digits.onnx").value();
    ol::Executor<Operators> executor{model};
    const auto outputs = executor.run({{"image", ol::TensorView{image, {1, 1, 28, 28}}}}).value();
    const std::span<const float> probabilities = outputs["probabilities"].as<float>();

    const int answer = drawing::best_of(probabilities);
    std::printf("This is a %d (%.1f%% sure).\n", answer, 100.0 * probabilities[static_cast<size_t>(answer)]);
} catch (const ol::Error& error) {
    std::fprintf(stderr, "digits: %s\n", error.what());
    return 1;
}

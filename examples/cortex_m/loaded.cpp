// Firmware that parses its model at run time, as one that receives models in the field would. It needs a heap, and
// runs any model that keeps to its operators.
#include <onnxlite.hpp>

#include "digits.hpp"
#include "report.hpp"

namespace {

namespace ol = onnxlite;

using Ops =
    ol::OpSet<ol::ops::Conv, ol::ops::Relu, ol::ops::MaxPool, ol::ops::Reshape, ol::ops::Gemm, ol::ops::Softmax>;

drawing::Image image;

int refuse(const ol::Error& error) {
    board::print(error.what());
    board::print("\n");
    return 1;
}

int classify(std::span<const char> received) {
    const ol::Result<ol::Model> model = ol::Model::parse(received);
    if (!model) {
        return refuse(model.error());
    }
    ol::Result<ol::Executor<Ops>> executor = ol::Executor<Ops>::create(*model);
    if (!executor) {
        return refuse(executor.error());
    }
    drawing::draw(drawn_digit, image);
    const ol::TensorView input{image, {1, 1, drawing::side, drawing::side}};
    const ol::Result<ol::Outputs> outputs = executor->run({{"image", input}});
    return outputs ? report(image, (*outputs)[0].as<float>()) : refuse(outputs.error());
}

}  // namespace

int firmware_main() {
    // The embedded bytes stand in for a download.
    return classify(digits);
}

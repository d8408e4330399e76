// Runs a case once, between the two marks that count_plugin.cpp looks for, and prints its error: the largest
// difference from an expected float output, over the largest element of that output.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <onnxlite/operators.hpp>
#include <onnxlite/run.hpp>
#include <onnxlite/toolkit/io/tensor_file_io.hpp>
#include <string>
#include <vector>

namespace ol = onnxlite;

namespace {

ol::Tensor load_tensor(const std::string& folder, const std::string& kind, size_t index) {
    return ol::load_pb(folder + "/test_data_set_0/" + kind + "_" + std::to_string(index) + ".pb").value().value;
}

double error_of(std::span<const float> actual, std::span<const float> expected) {
    double difference = 0;
    double size = 0;
    for (size_t i = 0; i < expected.size(); ++i) {
        const double here = std::abs(actual[i] - expected[i]);
        difference = std::max(difference, std::isnan(here) ? HUGE_VAL : here);
        size = std::max<double>(size, std::abs(expected[i]));
    }
    return difference > 0 ? difference / size : 0;
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 3) {
        std::puts("usage: run-case FOLDER float|half");
        return 2;
    }
    const std::string folder = arguments[1];
    ol::Options options;
    options.threads = 1;
    options.precision = std::string_view(arguments[2]) == "half" ? ol::Precision::Half : ol::Precision::Float;
    ol::Executor<ol::VisionOps> executor{ol::Model::open(folder + "/model.onnx").value(), options};

    std::vector<ol::Tensor> tensors;
    std::vector<ol::NamedTensor> inputs;
    for (const ol::Port& port : executor.inputs()) {
        tensors.push_back(load_tensor(folder, "input", tensors.size()));
        inputs.push_back({port.name, tensors.back().view()});
    }
    static_cast<void>(getppid());
    const ol::Outputs outputs = executor.run(inputs).value();
    static_cast<void>(getppid());

    double error = 0;
    for (size_t i = 0; i < executor.outputs().size(); ++i) {
        const ol::Tensor expected = load_tensor(folder, "output", i);
        if (expected.type() == ol::DataType::Float) {
            error = std::max(error, error_of(outputs[i].as<float>(), expected.as<float>()));
        }
    }
    std::printf("error %g\n", error);
    return 0;
}

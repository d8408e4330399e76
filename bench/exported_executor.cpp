// Puts an Executor behind a C interface, so that static_models.py can time it in turns with a StaticExecutor.
#include <onnxlite/run.hpp>
#include <onnxlite/toolkit.hpp>

namespace {

using namespace onnxlite;

// The script lists the operators of its models, which compile faster than all.
#ifdef OPERATORS
using Net = Executor<OpSet<OPERATORS>>;
#else
using Net = Executor<>;
#endif

struct Case {
    Net executor;
    std::vector<Tensor> tensors = {};
    std::vector<NamedTensor> feeds = {};
};

std::optional<Case> opened;

}  // namespace

/// Loads a backend-test case and the inputs of its first data set.
extern "C" __attribute__((visibility("default"))) void open_case(const char* path) {
    const std::string folder = path;
    opened = Case{Net(Model::open(folder + "/model.onnx").value())};
    for (const Port& input : opened->executor.inputs()) {
        const std::string file = folder + "/test_data_set_0/input_" + std::to_string(opened->feeds.size()) + ".pb";
        opened->tensors.push_back(load_pb(file).value().value);
        opened->feeds.push_back({input.name, opened->tensors.back().view()});
    }
}

extern "C" __attribute__((visibility("default"))) bool run_case(size_t times) {
    while (times > 0 && opened->executor.run(opened->feeds)) {
        --times;
    }
    return times == 0;
}

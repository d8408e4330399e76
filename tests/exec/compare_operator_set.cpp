// compare_operator_set SET CASE: on a backend-test case, an executor with that operator set takes the same steps as
// one with every operator, and gives the same bytes. operator_sets_test.py links it with onnxlite::compiled.
#include <onnxlite.hpp>

#include <algorithm>
#include <cstdio>
#include <filesystem>

namespace ol = onnxlite;

/// The set's operators and rules, but the library's kernels, which would take minutes to compile again.
template <class Set>
struct WithLibraryKernels;

template <class Set>
struct ol::detail::Operators<WithLibraryKernels<Set>> {
    static void add_runnable(OpRegistry& registry) {
        OpRegistry library;
        add_compiled_families(library);
        const OpRegistry wanted = registry_of<ExecutorBackend, OpSet<essential_ops, Set>>();
        for (const RegisteredOp& op : wanted.ops()) {
            registry.add(*library.find(op.definition->schema->name, op.definition->kind));
        }
        static const RuleSelection<ExecutorBackend> selection(wanted);
        registry.target = selection.target();
    }
};

namespace {

/// What happened in one run: each step, then each output.
template <class Ops>
std::vector<std::string> record_run(const std::filesystem::path& folder) {
    ol::Executor<Ops> executor{ol::Model::open(folder / "model.onnx").value(), {.profile = true}};
    std::vector<ol::Tensor> tensors;
    std::vector<ol::NamedTensor> feeds;
    for (const ol::Port& input : executor.inputs()) {
        const std::string file = "test_data_set_0/input_" + std::to_string(feeds.size()) + ".pb";
        tensors.push_back(ol::load_pb((folder / file).string(), input.type).value().value);
        feeds.push_back({input.name, tensors.back().view()});
    }
    const ol::Outputs outputs = executor.run(feeds).value();
    std::vector<std::string> record;
    for (const ol::StepProfile& step : executor.profile()) {
        record.push_back(std::string(step.op_type) + " " + std::string(step.kernel));
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
        record.push_back(ol::to_pb(outputs[i].view()).value());
    }
    return record;
}

template <class Set>
bool agrees(const char* folder) {
    try {
        const bool is_same = record_run<WithLibraryKernels<Set>>(folder) == record_run<ol::detail::DefaultOps>(folder);
        if (!is_same) {
            std::printf("FAIL %s: other steps or outputs than with every operator\n", folder);
        }
        return is_same;
    } catch (const ol::Error& error) {
        std::printf("FAIL %s: %s\n", folder, error.what());
        return false;
    }
}

using DigitOps = ol::OpSet<ol::ops::Add, ol::ops::Conv, ol::ops::MatMul, ol::ops::MaxPool, ol::ops::Relu,
                           ol::ops::Reshape, ol::ops::Softmax>;

struct NamedSet {
    std::string_view name;
    bool (*agrees)(const char* folder);
};

constexpr NamedSet sets[] = {
    {"classical", agrees<ol::ClassicalOps>},
    {"digits", agrees<DigitOps>},
    {"transformers", agrees<ol::TransformerOps>},
    {"vision", agrees<ol::VisionOps>},
};

}  // namespace

int main(int argc, char** argv) {
    const NamedSet* set = std::ranges::find(sets, argc == 3 ? argv[1] : "", &NamedSet::name);
    if (set == std::end(sets)) {
        std::fputs("usage: compare_operator_set classical|digits|transformers|vision CASE\n", stderr);
        return 2;
    }
    return set->agrees(argv[2]) ? 0 : 1;
}

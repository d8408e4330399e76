// Loads a model and runs it: import, rules, planner, operators and kernels. mutator.cpp makes its inputs.
#include "feeds.hpp"
#include "onnxlite/toolkit.hpp"
#include "require.hpp"

namespace onnxlite::fuzz {
namespace {

/// From the bits of the model's version, which nothing else reads.
Options options_for(const Model& model) {
    const int64_t bits = model.model_version();
    Options options;
    if (const auto isa = static_cast<Isa>(7 - (bits & 7)); isa <= Isa::Neon && is_supported(isa)) {
        options.isa = isa;
    }
    options.optimize = (bits >> 3 & 3) != 3;
    options.threads = (bits >> 5 & 7) == 7 ? 2 : 1;
    options.limits.max_nesting = 8;
    options.limits.max_nodes = 2000;
    options.limits.max_buffer_bytes = 1 << 19;
    return options;
}

void run(Executor<>& executor, const Feeds& feeds) {
    const Result<Outputs> outputs = executor.run(feeds.list(), {.timeout_seconds = 0.05});
    for (size_t i = 0; outputs && i < outputs->size(); ++i) {
        require((*outputs)[i].shape().is_valid(), "an output has a valid shape");
        // What replaces an initializer may have another type.
        const bool overrides = feeds.list().size() != executor.inputs().size();
        require(overrides || (*outputs)[i].type() == executor.outputs()[i].type, "an output has the announced type");
        touch((*outputs)[i].view());
    }
}

/// Each takes longer than a run, so a model meets one of them at most. Its size picks which.
void use_tool(const Model& model, bool can_load) {
    const Options options = options_for(model);
    const auto edit_and_write = [&](const auto& change) {
        edit::Document document(model);
        // A tool may refuse a model that loads, since it can learn of a fault that only a run would meet.
        if (change(document) && can_load) {
            require(document.to_model().has_value(), "an edited model can be written and read");
        }
    };
    switch (model.bytes().size() % 16) {
        case 0:
            require(check_model(model, options)->can_load == can_load, "the checker agrees with the executor");
            break;
        case 1:
            edit_and_write([&](edit::Document& document) { return infer_shapes(document, options.limits); });
            break;
        case 2:
            edit_and_write([&](edit::Document& document) { return optimize(document, {.limits = options.limits}); });
            break;
        case 3:
            summarize(model);
            if (const Result<Outline> outline = outline_of(model)) {
                static_cast<void>(count_workload(*outline));
            }
            break;
        default:
            break;
    }
}

void load_and_run(const Model& model) {
    Result<Executor<>> executor = Executor<>::create(model, options_for(model));
    use_tool(model, executor.has_value());
    if (executor) {
        // This plans for the declared shapes, even if they are too large to feed.
        static_cast<void>(executor->arena_bytes());
        run(*executor, Feeds(model));
        // Another plan, after a run that may have failed.
        run(*executor, Feeds(model, 1));
    }
}

}  // namespace
}  // namespace onnxlite::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using namespace onnxlite;
    const Result<Model> model = Model::parse(fuzz::as_text(data, size));
    if (!model) {
        return -1;  // Kept out of the corpus, since the mutator could do nothing with it.
    }
    fuzz::load_and_run(*model);
    return 0;
}

// Generator: the library's, with the lock given up and one call at a time.
#include "gil.hpp"
#include "values.hpp"

namespace python {
namespace {

class HeldGenerator {
public:
    HeldGenerator(const HeldModel& held, const ol::GeneratorOptions& options)
        : bytes_(held.bytes), generator_(load(held.model, options)) {}

    /// Does the work with the generator to itself.
    template <class Work>
    auto use(const Work& work) {
        const InUse in_use(is_in_use_, "generator");
        return work(generator_);
    }

    /// The same for work that runs the model, and takes its options.
    template <class Work>
    auto run(const Work& work) {
        const InUse in_use(is_in_use_, "generator");
        WithoutGil unlocked;
        return unlocked.value_of(work(generator_, unlocked.run_options()));
    }

private:
    static ol::Generator<> load(const ol::Model& model, const ol::GeneratorOptions& options) {
        const WithoutGil unlocked;
        return ol::Generator<>::create(model, options).value();
    }

    nb::object bytes_;
    ol::Generator<> generator_;
    bool is_in_use_ = false;
};

HeldGenerator* make_generator(const HeldModel& held, const ol::Options& options, size_t max_length) {
    return new HeldGenerator(
        held, {.threads = options.threads, .max_length = max_length, .seed = options.seed, .executor = options});
}

void append_tokens(HeldGenerator& held, const std::vector<int64_t>& ids) {
    held.run([&](auto& generator, const auto& options) { return generator.append(ids, options); });
}

int64_t next_token(HeldGenerator& held, float temperature, int top_k, float top_p) {
    return held.run(
        [&](auto& generator, const auto& options) { return generator.next({temperature, top_k, top_p}, options); });
}

/// A copy, since the next token overwrites them.
nb::object logits_of(HeldGenerator& held) {
    return to_python(held.run([](auto& generator, const auto& options) -> ol::Result<ol::Tensor> {
        const ol::Result<std::span<const float>> logits = generator.logits(options);
        return logits ? ol::Tensor::copy_of({*logits, {logits->size()}}) : logits.error();
    }));
}

std::vector<int64_t> tokens_of(HeldGenerator& held) {
    return held.use([](auto& generator) { return std::vector(generator.tokens().begin(), generator.tokens().end()); });
}

}  // namespace

void bind_generator(nb::module_& module) {
    nb::class_<HeldGenerator>(module, "Generator")
        .def_static("create", make_generator)
        .def("append", append_tokens)
        .def("next", next_token)
        .def("logits", logits_of)
        .def("tokens", tokens_of)
        .def("rewind",
             [](HeldGenerator& held, size_t length) { held.use([&](auto& it) { it.rewind(length).value(); }); })
        .def("length", [](HeldGenerator& held) { return held.use([](auto& it) { return it.length(); }); })
        .def("max_length", [](HeldGenerator& held) { return held.use([](auto& it) { return it.max_length(); }); })
        .def("vocabulary_size",
             [](HeldGenerator& held) { return held.use([](auto& it) { return it.vocabulary_size(); }); })
        .def("release_memory", [](HeldGenerator& held) { held.use([](auto& it) { it.release_memory(); }); });
}

}  // namespace python

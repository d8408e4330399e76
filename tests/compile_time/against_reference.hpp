// Runs a StaticExecutor beside an Executor that rewrites nothing, on seeded inputs.
#pragma once

#include "onnxlite/static.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {

/// Seeded weights from -0.5 to 0.5. Layers take different parts of them.
inline constexpr std::array<float, 4096> seeded_weights = [] {
    std::array<float, 4096> values{};
    uint32_t seed = 1;
    for (float& value : values) {
        seed = seed * 1664525 + 1013904223;
        value = static_cast<float>(seed >> 8) / (1 << 24) - 0.5F;
    }
    return values;
}();

struct SeededGraph : GraphBuilder {
    size_t next = 0;

    constexpr Value seeded(const Shape& shape) {
        const auto count = static_cast<size_t>(shape.count());
        next = (next + 97) % (seeded_weights.size() - count);
        return weights(std::span(seeded_weights).subspan(next, count), shape);
    }

    constexpr Value last_rows(Value window, int64_t length, int64_t axis) {
        return add("Slice", {window, constant({-length}), constant({INT64_MAX}), constant({axis})});
    }
};

template <class Net>
constexpr int steps_of(std::string_view op) {
    return static_cast<int>(std::ranges::count(Net::operators, op));
}

template <class Span>
Tensor copy_of(Span elements, const Shape& shape) {
    return Tensor::copy_of({elements, shape}).value();
}

/// The first `Fed` inputs get new numbers for each run. The others are state, tied to the last outputs in order.
template <class Net, size_t Fed = Net::input_names.size()>
void check_runs(GraphBuilder graph, int runs = 2) {
    constexpr size_t states = Net::input_names.size() - Fed;
    Options options{.optimize = false};
    for (size_t i = 0; i < states; ++i) {
        options.state.push_back({std::string(Net::output_names[Net::output_names.size() - states + i]),
                                 std::string(Net::input_names[Fed + i])});
    }
    Executor reference{std::move(graph), options};
    for (const Isa isa : all_isas) {
        if (!is_supported(isa)) {
            continue;
        }
        const auto net = std::make_unique<Net>(isa);
        reference.reset();
        for (int run = 0; run < runs; ++run) {
            INFO(name_of(isa) << ", run " << run);
            std::vector<Tensor> inputs;
            std::vector<NamedTensor> feeds;
            inputs.reserve(Fed);
            [&]<size_t... In>(std::index_sequence<In...>) {
                (inputs.push_back(random_tensor(Net::input_shapes[In], static_cast<unsigned>(run) * 8 + In, -2, 2)),
                 ...);
                (std::ranges::copy(inputs[In].as<float>(), net->template input<In>().begin()), ...);
                (feeds.push_back({Net::input_names[In], inputs[In].view()}), ...);
            }(std::make_index_sequence<Fed>{});
            const Outputs expected = reference.run(feeds).value();
            REQUIRE(net->run());
            const auto actual = [&]<size_t... Out>(std::index_sequence<Out...>) {
                return std::array{copy_of(net->template output<Out>(), Net::output_shapes[Out])...};
            }(std::make_index_sequence<Net::output_names.size()>{});
            for (size_t i = 0; i < actual.size(); ++i) {
                INFO(Net::output_names[i]);
                CHECK(mismatch(actual[i], expected[i], 1e-4, 1e-5) == "");
            }
        }
    }
}

}  // namespace onnxlite::test

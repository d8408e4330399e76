// Graphs of any number of nodes, in the forms that make a loader quadratic or recursive if anything does.
#pragma once

#include <functional>

#include "support/functions.hpp"

#if defined(__unix__) || defined(__APPLE__)
#include <pthread.h>
#endif

namespace onnxlite::test {

class LargeGraph {
public:
    static constexpr std::string_view forms[] = {
        "fusable_chain",
        "unfusable_chain",
        "free_shapes",
        "moves",
        "dense_layers",
        "convolutions",
        "half_floats",
        "quantized",
        "unsorted",
        "constants",
        "calls",
        "branches",
        "one_concat",
        "one_sum",
        "one_split",
        "outputs",
        "inputs",
        "initializers",
        "parallel_convolutions",
    };

    LargeGraph(std::string_view form, int nodes) : nodes_(nodes) {
        const Shape shape = form.ends_with("convolutions") ? Shape{1, 4, 2, 2} : Shape{4, 4};
        const Tensor value =
            random_tensor(shape, 1, -1, 1, form == "half_floats" ? DataType::Float16 : DataType::Float);
        x_ = form == "free_shapes" ? graph_.free_input(value) : graph_.input(value);
        if (!add_chain(form) && !add_fan(form)) {
            add_unsorted_chain();
        }
    }

    std::string bytes() const { return graph_.bytes() + functions_; }
    std::vector<NamedTensor> feeds() const { return graph_.feeds(); }

private:
    using Step = std::function<std::string(const std::string& before)>;

    /// Goes round the steps, each of which adds one node.
    std::string chain(std::string value, const std::vector<Step>& steps) const {
        for (int i = 0; i < nodes_; ++i) {
            value = steps[static_cast<size_t>(i) % steps.size()](value);
        }
        return value;
    }

    Step unary(const std::string& op, const TestAttributes& attributes = {}) {
        return [=, this](const std::string& before) { return graph_.add(op, {before}, attributes); };
    }

    Step weighted(const std::string& op, const Tensor& weights) {
        return [=, this](const std::string& before) { return graph_.add(op, {before, graph_.constant(weights)}); };
    }

    Step branch() {
        const std::string condition = graph_.input(tensor<bool>({}, {true}));
        return [=, this](const std::string& before) {
            TestGraph body;
            body.output(body.add("Neg", {before}));
            return graph_.add("If", {condition}, {{"then_branch", body}, {"else_branch", body}});
        };
    }

    bool add_chain(std::string_view form) {
        const Tensor square = random_tensor({4, 4}, 2);
        if (form == "fusable_chain") {
            graph_.output(chain(x_, {weighted("Add", square), unary("Tanh"), weighted("Mul", scalar(0.5))}));
        } else if (form == "unfusable_chain" || form == "free_shapes" || form == "half_floats") {
            graph_.output(chain(x_, {unary("Softmax"), unary("Hardmax")}));
        } else if (form == "moves") {
            graph_.output(chain(
                x_, {unary("Transpose"), unary("Identity"), weighted("Reshape", ints({2, 8})), unary("Flatten")}));
        } else if (form == "dense_layers") {
            graph_.output(
                chain(x_, {weighted("MatMul", square), weighted("Add", random_tensor({4}, 3)), unary("Relu")}));
        } else if (form == "convolutions") {
            graph_.output(chain(x_, {weighted("Conv", random_tensor({4, 4, 1, 1}, 4)), unary("Relu")}));
        } else if (form == "quantized") {
            graph_.output(chain(x_, {weighted("QuantizeLinear", scalar(0.5)), weighted("DequantizeLinear", scalar(0.5)),
                                     unary("Relu")}));
        } else if (form == "constants") {
            graph_.output(graph_.add("Add", {x_, chain(graph_.constant(square), {unary("Softmax")})}));
        } else if (form == "calls") {
            functions_ = local_function("Same", TestGraph(), "a");
            TestGraph body;
            functions_ += local_function("Flip", body, body.add("Neg", {body.add("test.Same", {"a"})}));
            graph_.output(chain(x_, {unary("test.Flip")}));
        } else if (form == "branches") {
            graph_.output(chain(x_, {branch()}));
        } else {
            return false;
        }
        return true;
    }

    Names many(const std::function<std::string()>& make) const {
        Names names(static_cast<size_t>(nodes_));
        std::generate(names.begin(), names.end(), make);
        return names;
    }

    /// Every value is alive at once.
    bool add_fan(std::string_view form) {
        const Tensor square = random_tensor({4, 4}, 2);
        const auto branch_off = [&] { return graph_.add("Softmax", {x_}); };
        if (form == "one_concat") {
            graph_.output(graph_.add("Concat", many(branch_off), {{"axis", 1}}));
        } else if (form == "one_sum") {
            graph_.output(graph_.add("Sum", many(branch_off)));
        } else if (form == "one_split") {
            const Names pieces = many([count = 0]() mutable { return "piece" + std::to_string(count++); });
            graph_.node("Split", {graph_.input(random_tensor({nodes_}, 5))}, pieces, {{"num_outputs", nodes_}});
            graph_.output(graph_.add("Max", pieces));
        } else if (form == "parallel_convolutions") {
            const std::string weights = graph_.constant(random_tensor({4, 4, 1, 1}, 4));
            graph_.output(graph_.add("Concat", many([&] { return graph_.add("Conv", {x_, weights}); }), {{"axis", 1}}));
        } else if (form == "outputs") {
            for (const std::string& name : many(branch_off)) {
                graph_.output(name);
            }
        } else if (form == "inputs") {
            graph_.output(graph_.add("Sum", many([&] { return graph_.add("Relu", {graph_.input(square)}); })));
        } else if (form == "initializers") {
            const auto weigh = [&] { return graph_.add("Mul", {x_, graph_.constant(square)}); };
            graph_.output(graph_.add("Concat", many(weigh), {{"axis", 0}}));
        } else {
            return false;
        }
        return true;
    }

    void add_unsorted_chain() {
        const auto name = [&](int step) { return step == 0 ? x_ : "step" + std::to_string(step); };
        for (int step = nodes_; step > 0; --step) {
            graph_.node("Softmax", {name(step - 1)}, {name(step)});
        }
        graph_.output(name(nodes_));
    }

    int nodes_;
    TestGraph graph_;
    std::string x_;
    std::string functions_;
};

/// With 256 KiB of stack where the system lets a program choose. `job` must not throw.
inline void on_small_stack(std::function<void()> job) {
#if defined(__unix__) || defined(__APPLE__)
    const auto start = [](void* given) -> void* {
        (*static_cast<std::function<void()>*>(given))();
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size_t{256} << 10);
    if (pthread_create(&thread, &attributes, start, &job) == 0) {
        pthread_join(thread, nullptr);
    }
    pthread_attr_destroy(&attributes);
#else
    job();
#endif
}

}  // namespace onnxlite::test

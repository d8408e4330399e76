#include "mcu/planned_run.hpp"

#include "onnxlite/backends/mcu/backend.hpp"
#include "onnxlite/graph/import.hpp"
#include "onnxlite/ops/api/closure.hpp"
#include "onnxlite/passes/pipeline.hpp"
#include "onnxlite/plan/planner.hpp"
#include "support/catch.hpp"

namespace onnxlite::detail::planned {
namespace {

using test::PlannedRun;
using test::Rules;
using test::TestGraph;

struct Backend : McuBackendFor<false> {
    template <class Plain>
    using Loops = Plain;
};

using Ops = OpSet<essential_ops, Backend::AlwaysOffered, ops::AveragePool, ops::BatchNormalization, ops::Clip,
                  ops::Concat, ops::Conv, ops::ConvInteger, ops::DynamicQuantizeLinear, ops::Elu, ops::Flatten,
                  ops::Gemm, ops::GlobalAveragePool, ops::GlobalMaxPool, ops::HardSwish, ops::LeakyRelu, ops::MatMul,
                  ops::MatMulInteger, ops::MaxPool, ops::Neg, ops::QLinearAdd, ops::QLinearConv, ops::ReduceMean,
                  ops::Relu, ops::Sigmoid, ops::Softmax, ops::Sqrt, ops::Sub, ops::Tanh>;

struct Entries {
    template <class Op>
    static constexpr RegisteredOp of{&definition_of<OnBackend<Backend, Op>>, kernels_of<OnBackend<Backend, Op>>()};
};

struct Services final : RunServices {
    bool resize_output(const RunContext&, int, const Shape&) override { return false; }
    std::byte* keep(size_t) override { return nullptr; }
    SubgraphRunner& subgraph(const RunContext&, int) override { return AbsentSubgraph::shared(); }
};

/// The elements of the graph's constants, each in exactly as much memory as it needs.
class Constants {
public:
    explicit Constants(const Graph& graph) : graph_(graph) {}

    uint32_t* of(ValueId id) {
        const auto [entry, is_new] = words_.try_emplace(graph_.values[id].constant);
        std::vector<uint32_t>& words = entry->second;
        if (!is_new) {
            return words.data();
        }
        const Constant& constant = graph_.constant_of(id);
        words.resize(static_cast<size_t>(divide_up(bytes_of(layout_of(graph_.values[id].info)), 4)));
        if (constant.origin != Constant::Origin::Computed) {
            write_constant(constant, graph_.values[id].info, reinterpret_cast<unsigned char*>(words.data()));
            return words.data();
        }
        const Formula& formula = graph_.formulas[constant.formula];
        FormulaInput inputs[Formula::most_operands];
        std::transform(formula.operands.begin(), formula.operands.end(), inputs,
                       [&](const FormulaOperand& operand) { return operand ? input_for(operand) : FormulaInput(); });
        formula.compute(formula, inputs, words.data());
        return words.data();
    }

private:
    FormulaInput input_for(const FormulaOperand& operand) {
        const uint32_t* words = of(operand.value);
        if (graph_.constant_of(operand.value).origin == Constant::Origin::Computed) {
            return {FormulaInput::Form::Words, nullptr, words, static_cast<size_t>(operand.offset)};
        }
        return {FormulaInput::Form::Bytes, reinterpret_cast<const char*>(words) + operand.offset};
    }

    const Graph& graph_;
    std::map<int, std::vector<uint32_t>> words_;
};

void* bound_memory(const Graph& graph, const std::vector<NamedTensor>& feeds, int index) {
    const std::string_view name = graph.values[graph.blocks[Graph::main].inputs[index]].name;
    const auto feed =
        std::find_if(feeds.begin(), feeds.end(), [&](const NamedTensor& one) { return one.name == name; });
    return const_cast<void*>(feed->value.data());
}

PlannedRun run(const Graph& graph, const OpRegistry& registry, Plan& plan, const std::vector<NamedTensor>& feeds) {
    constexpr size_t guard_bytes = 256;
    constexpr unsigned char junk = 0xA5;
    std::vector<unsigned char> arena(static_cast<size_t>(plan.arena_bytes) + guard_bytes, junk);
    const Layout& result = plan.layouts[plan.outputs[0]];
    std::vector<unsigned char> output(static_cast<size_t>(bytes_of(result)));
    Constants constants(graph);
    std::vector<void*> data;
    for (const Slot& slot : plan.slots) {
        void* base = slot.home == Home::Arena ? arena.data() : plan.literals.data();
        if (slot.home == Home::Constant) {
            base = constants.of(slot.base);
        } else if (slot.home == Home::Bound) {
            base = slot.base < plan.bound_inputs ? bound_memory(graph, feeds, slot.base) : output.data();
        }
        data.push_back(slot.home == Home::Absent ? nullptr : static_cast<char*>(base) + slot.offset);
    }
    PlannedRun outcome{{}, {}, plan.arena_bytes};
    Services services;
    for (const Step& step : plan.steps) {
        const Node& node = graph.nodes[step.node];
        const RunContext context({data.data(), plan.layouts.data(), plan.operands.data() + step.first_operand,
                                  node.input_count(), node.output_count(), step.scratch, 0, &services});
        const RunFunction kernel = registry.find(node.op->schema->name, node.op->kind)->kernels[step.request.kernel];
        REQUIRE(kernel(plan.params[step.position].get()->params, context));
        outcome.steps.emplace_back(node.op_type);
    }
    REQUIRE(static_cast<size_t>(std::count(arena.end() - guard_bytes, arena.end(), junk)) == guard_bytes);
    const TensorView view(result.type, data[static_cast<size_t>(plan.outputs[0])], result.shape);
    for (size_t i = 0; i < view.size(); ++i) {
        outcome.output.push_back(number_at(view, i));
    }
    return outcome;
}

PlannedRun plan_and_run(const TestGraph& source, Rules rules) {
    OpRegistry registry;
    Closure<Backend, Entries, Ops>::add(registry);
    const RuleSelection<Backend> selection(registry);
    registry.target = rules == Rules::Firmware ? selection.target() : PlainBackendInPlace::target;
    const std::string file = source.bytes();
    Graph graph;
    Error error;
    bool is_well =
        import_model(ModelView::parse(file).value(), {}, graph, error) && run_passes(graph, registry, {}, {}, error);
    Planner planner(graph, 1, {}, error);
    planner.infos().forget();
    Plan plan;
    is_well = is_well && planner.plan_block(Graph::main, plan);
    INFO(error.message());
    REQUIRE(is_well);
    return run(graph, registry, plan, source.feeds());
}

}  // namespace
}  // namespace onnxlite::detail::planned

namespace onnxlite::test {

PlannedRun plan_and_run(const TestGraph& graph, Rules rules) {
    return detail::planned::plan_and_run(graph, rules);
}

TEST_CASE("the reference for firmware keeps the plain operators") {
    TestGraph graph;
    graph.output(graph.add("MatMul", {graph.input(floats({1, 2}, {1, 2})), graph.constant(floats({2, 1}, {3, 4}))}));
    CHECK(plan_and_run(graph, Rules::Reference).steps == Names{"MatMul"});
    CHECK(plan_and_run(graph, Rules::Firmware).steps == Names{"FloatLayer"});
    CHECK(plan_and_run(graph, Rules::Firmware).output == std::vector<double>{11});
}

}  // namespace onnxlite::test

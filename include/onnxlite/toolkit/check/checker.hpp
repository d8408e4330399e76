// Takes a model through the steps of a load, listening to their faults. If there is none, it loads the model for
// real, so that its verdict is the executor's.
#pragma once

#include "onnxlite/exec/setup.hpp"
#include "onnxlite/model/external_files.hpp"
#include "onnxlite/passes/sweep.hpp"
#include "onnxlite/plan/planner.hpp"
#include "onnxlite/toolkit/check/graph_parts.hpp"
#include "onnxlite/toolkit/check/node_faults.hpp"

namespace onnxlite::detail {

ONNXLITE_LAZY
class ModelChecker {
public:
    ModelChecker(const Model& model, const Options& options, AddOperators add_operators)
        : model_(model), setup_(options), add_operators_(add_operators), chosen_(setup_.chosen_outputs()) {}

    CheckReport check() {
        CheckReport report;
        if (!setup_.start(add_operators_, error_)) {
            faults_.pass_on({FaultKind::LoadFailed});
        } else if (!import_model(model_, {.outputs = chosen_, .limits = options_.limits}, graph_, faults_)) {
            faults_.pass_on({FaultKind::LimitExceeded});
        } else {
            check_graph();
            find_parts(report);
        }
        report.can_load = log_.errors().empty();
        report.findings = log_.take_findings();
        return report;
    }

private:
    class DeafListener final : public FaultListener {
        void on_fault(const Fault&, const Error&) override {}
    };

    void check_graph() {
        const Sloppiness sloppiness(model_, graph_, faults_);
        const size_t before_sorting = log_.errors().size();
        sort(graph_, faults_);
        keeps_all_ = !log_.errors().empty();
        drop_unused(graph_);
        sloppiness.report_file();
        if (log_.errors().size() == before_sorting) {
            sloppiness.report_order();
        }
        if (log_.errors().empty() && chosen_.empty()) {
            sloppiness.report_unused();
        }
        sloppiness.report_operators(setup_.registry);
        Binder(graph_, setup_.registry, external_, faults_, options_.limits).bind();
        check_nodes();
    }

    void drop_unused(Graph& graph) const {
        for (NodeId id = 0; id < graph.nodes.size(); ++id) {
            graph.nodes[id].is_kept = keeps_all_;
        }
        prune(graph);
    }

    /// A load tells whether the nodes are sound. Only if they are not does inference look for every fault.
    void check_nodes() {
        const std::optional<Error> refusal = log_.errors().empty() ? load() : std::nullopt;
        if (log_.errors().empty() && !refusal) {
            return check_loaded();
        }
        const NodeId fatal = refusal ? culprit_of(*refusal) : none;
        NodeFaults(model_.graph(), graph_, log_).find(setup_.registry, options_.limits, fatal);
        // Only computing the constants shows some faults, such as a constant index that is out of range.
        if (refusal && log_.errors().empty()) {
            log_.on_fault({fault_kind_of(refusal->code()), fatal}, *refusal);
        }
    }

    /// Import numbers the nodes alike every time, so the error's culprit is also one of `graph_`.
    std::optional<Error> load() const {
        Options quiet = options_;
        quiet.on_message = nullptr;
        const Result<std::unique_ptr<EngineInterface>> engine = make_engine({&model_}, quiet, add_operators_);
        return engine ? std::nullopt : std::optional(engine.error());
    }

    /// Warns of what a run may meet. An executor plans on its first run; this does as far as the shapes are known.
    void check_loaded() {
        const PassOptions pass_options{.optimize = options_.optimize, .limits = options_.limits};
        if (!Sweeper(graph_, setup_.registry, pass_options, error_).lower()) {
            return log_.on_fault({FaultKind::FailsWhenRun, culprit_of(error_)}, error_);
        }
        graph_.for_each_block(Graph::main, [&](BlockId block) { warn_of_faulty_nodes(block); });
        Plan steps;
        if (!Planner(graph_, 1, options_.limits, error_).plan_block(Graph::main, steps)) {
            faults_.pass_on({FaultKind::FailsWhenRun, culprit_of(error_)});
        }
        compare_declared_outputs();
    }

    /// A load puts up with a faulty branch, since no run may ever take it.
    void warn_of_faulty_nodes(BlockId block) {
        InfoStore infos = InfoStore::inside(graph_);
        for (const NodeId id : graph_.blocks[block].nodes) {
            const Node& node = graph_.nodes[id];
            if (node.is_faulty && has_typed_inputs(node, infos) && !infer_node(node, infos, error_)) {
                faults_.pass_on({FaultKind::FailsWhenRun, culprit_of(error_)});
            }
        }
    }

    static bool contradict(const TensorInfo& declared, const TensorInfo& found) {
        if (declared.type == DataType::Undefined || is_container(declared.type) || is_container(found.type)) {
            return false;
        }
        bool differs =
            declared.type != found.type || (declared.ranked && found.ranked && declared.rank() != found.rank());
        for (int axis = 0; axis < declared.rank() && axis < found.rank(); ++axis) {
            differs = differs || differ(declared.dims[axis], found.dims[axis]);
        }
        return differs;
    }

    void compare_declared_outputs() {
        const ValueId* next = graph_.blocks[Graph::main].outputs.begin();
        for (const ValueInfoView output : chosen_.empty() ? model_.graph().outputs() : Repeated<ValueInfoView>()) {
            const TensorInfo declared = info_from_type(output.type());
            const TensorInfo& found = graph_.values[*next++].info;
            if (contradict(declared, found)) {
                faults_.report({FaultKind::DeclarationDiffers}, ErrorCode::InvalidModel, "the output ",
                               Quoted{output.name()}, " is declared as ", &declared, ", and is ", &found);
                return;
            }
        }
    }

    /// For each node of the main graph: whether it, or one inside it, has an error or reads a value that has one.
    Vector<int> faulty_nodes() const {
        Vector<int> is_faulty(model_.graph().nodes().size(), 0);
        Vector<int> is_faulty_value(static_cast<size_t>(graph_.values.size()), 0);
        for (const Fault& fault : log_.errors()) {
            if (fault.node != none) {
                is_faulty[log_.outermost(fault.node)] = 1;
            }
            if (fault.value != none) {
                is_faulty_value[fault.value] = 1;
            }
        }
        for (NodeId id = 0; id < graph_.imported_count(); ++id) {
            for (const ValueId input : graph_.nodes[id].inputs) {
                if (input != none && is_faulty_value[input] != 0) {
                    is_faulty[log_.outermost(id)] = 1;
                }
            }
        }
        return is_faulty;
    }

    /// Parts are told in the file's own nodes and names, so this takes a graph that nothing has rewritten.
    void find_parts(CheckReport& report) {
        Graph outline;
        DeafListener deaf;
        const Faults ignored(error_, &deaf);
        if (import_model(model_, {.outputs = chosen_, .limits = options_.limits, .inlines_functions = false}, outline,
                         ignored)) {
            sort(outline, ignored);
            drop_unused(outline);
            PartFinder(outline, faulty_nodes(), report).find();
        }
    }

    const Model& model_;
    Setup setup_;
    const Options& options_ = setup_.options;
    AddOperators add_operators_;
    Vector<std::string_view> chosen_;
    ExternalFiles files_{model_};
    ExternalReader external_ = files_.reader();
    Graph graph_;
    bool keeps_all_ = false;  // With a wrong name or a cycle, there is no telling which nodes were meant to be used.
    Error error_;
    FindingLog<> log_{graph_};
    Faults faults_{error_, &log_};
};

}  // namespace onnxlite::detail

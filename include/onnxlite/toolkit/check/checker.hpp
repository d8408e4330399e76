// Takes a model through the steps of a load, listening to their faults. If there is none, it loads the model for
// real, so that its verdict is the executor's.
#pragma once

#include "onnxlite/exec/setup.hpp"
#include "onnxlite/model/external_files.hpp"
#include "onnxlite/plan/planner.hpp"
#include "onnxlite/toolkit/check/graph_parts.hpp"
#include "onnxlite/toolkit/check/lenient_lowering.hpp"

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
            file_nodes_ = graph_.nodes.size();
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
        bind_and_lower();
        if (log_.errors().empty()) {
            load();
        }
        if (log_.errors().empty()) {
            plan();
            compare_declared_outputs();
        }
    }

    void drop_unused(Graph& graph) const {
        for (NodeId id = 0; id < graph.nodes.size(); ++id) {
            graph.nodes[id].is_kept = keeps_all_;
        }
        prune(graph);
    }

    void bind_and_lower() {
        Binder(graph_, setup_.registry, external_, faults_, options_.limits).bind();
        const PassOptions pass_options{options_.optimize, true, options_.limits};
        LenientLowering lowering(model_.graph(), graph_, setup_.registry, pass_options, log_);
        for (const Fault& fault : log_.errors()) {
            if (fault.node != none && !leaves_node_whole(fault)) {
                lowering.set_aside(fault.node);
            }
        }
        lowering.lower();
    }

    /// The fault lies in the opset or in an input, so the node itself can still be inferred.
    bool leaves_node_whole(const Fault& fault) const {
        const Attributes& attributes = graph_.nodes[fault.node].attributes;
        const auto holds_it = [&](const Attribute& attribute) { return attribute.tensor == fault.value; };
        return fault.kind == FaultKind::OpsetTooNew ||
               (fault.value != none && std::none_of(attributes.begin(), attributes.end(), holds_it));
    }

    /// Finds what only computing the constants shows, such as a constant index that is out of range.
    void load() {
        Options quiet = options_;
        quiet.on_message = nullptr;
        const Result<std::unique_ptr<EngineInterface>> engine = make_engine({&model_}, quiet, add_operators_);
        if (!engine) {
            log_.on_fault({fault_kind_of(engine.error().code()), node_named_in(engine.error())}, engine.error());
        }
    }

    /// As far as the shapes are known. An executor does this on its first run.
    void plan() {
        prune(graph_);
        Planner planner(graph_, 1, options_.limits, error_);
        Plan steps;
        if (!planner.plan_block(Graph::main, steps)) {
            faults_.pass_on({FaultKind::FailsWhenRun, node_named_in(error_)});
        }
    }

    NodeId node_named_in(const Error& error) const {
        for (NodeId id = 0; id < file_nodes_; ++id) {
            if (is_about(error, graph_.nodes[id])) {
                return id;
            }
        }
        return none;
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
        for (NodeId id = 0; id < file_nodes_; ++id) {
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
    NodeId file_nodes_ = 0;
    bool keeps_all_ = false;  // With a wrong name or a cycle, there is no telling which nodes were meant to be used.
    Error error_;
    FindingLog<> log_{graph_};
    Faults faults_{error_, &log_};
};

}  // namespace onnxlite::detail

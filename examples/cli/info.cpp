// The info command: what a model is, what it takes and gives, and how large it is.
#include "commands.hpp"
#include "layers.hpp"

namespace cli {
namespace {

struct ModelFacts {
    ol::Summary summary;
    std::vector<ol::ValueInfoView> inputs;
    std::vector<ol::ValueInfoView> outputs;
    ol::Outline outline;
    ol::Result<ol::Workload> workload = ol::count_workload(outline);
    bool assumes_sizes = false;

    const ol::Workload* known_workload() const { return workload ? &*workload : nullptr; }
};

/// A free dimension is its name or "?".
std::string declared_shape(const ol::TypeView& type) {
    std::vector<std::string> dims;
    for (const ol::DimensionView dim : type.shape()) {
        dims.push_back(dim.value() ? std::to_string(*dim.value())
                                   : std::string(dim.symbol().empty() ? "?" : dim.symbol()));
    }
    return type.has_shape() ? join({"[", join(dims, ", "), "]"}, "") : "";
}

std::string operator_name(const ol::OperatorCount& entry) {
    return full_operator_name(entry.domain, entry.op_type);
}

std::string_view domain_name(const ol::OpsetView& opset) {
    return opset.domain().empty() ? "ai.onnx" : opset.domain();
}

ModelFacts gather_facts(const ol::Model& model, const Arguments& arguments) {
    const std::map<std::string, ol::Shape> given = read_shapes(model, arguments);
    ModelFacts facts{ol::summarize(model), required_inputs(model), {}, read_outline(model, arguments, true)};
    if (!facts.workload) {
        facts.outline = read_outline(model, arguments);  // Sizes of 1 may be what does not fit.
    }
    for (const ol::ValueInfoView output : model.graph().outputs()) {
        facts.outputs.push_back(output);
    }
    for (const ol::ValueInfoView& input : facts.inputs) {
        for (const ol::DimensionView dim : input.type().shape()) {
            facts.assumes_sizes = facts.assumes_sizes || (!dim.value() && !given.contains(std::string(input.name())));
        }
    }
    return facts;
}

std::string workload_text(const ModelFacts& facts) {
    const ol::Result<ol::Workload>& workload = facts.workload;
    const std::string assumption = facts.assumes_sizes ? " with free dimensions of 1 (see --shape)" : "";
    if (!workload) {
        return "unknown" + assumption + ": " + workload.error().what();
    }
    return count_text(workload->multiply_adds) + assumption +
           (workload->is_complete ? "" : ", and more that cannot be counted before a run");
}

std::string size_text(int64_t bytes) {
    const bool is_small = bytes < 1 << 20;
    return with_decimals(static_cast<double>(bytes) / (is_small ? 1 << 10 : 1 << 20), 1) + (is_small ? " KiB" : " MiB");
}

std::string memory_text(const ol::Workload& workload) {
    return (workload.is_complete ? "" : "about ") + size_text(workload.weight_bytes) + " of weights and " +
           size_text(workload.working_bytes) + " for a run";
}

/// Each once.
std::vector<std::string> unsupported_operators(const ol::Outline& outline) {
    std::vector<std::string> names;
    for (const int id : ol::search(outline, [](const ol::Outline::Node& node) { return !node.is_supported; })) {
        names.push_back(full_operator_name(node_at(outline, id).view.domain(), node_at(outline, id).view.op_type()));
    }
    std::sort(names.begin(), names.end());
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

void print_values(std::string_view title, const std::vector<ol::ValueInfoView>& values) {
    Table table;
    for (const ol::ValueInfoView& value : values) {
        table.add({std::string(value.name()), ol::name_of(value.type()), declared_shape(value.type())});
    }
    print_line(paint(Style::Heading, title));
    table.with_names().print();
}

void print_facts(const ol::Model& model, const ModelFacts& facts) {
    std::vector<std::string> opsets;
    for (const ol::OpsetView opset : model.opsets()) {
        opsets.push_back(join({domain_name(opset), std::to_string(opset.version())}, " "));
    }
    Table table;
    table.add({"graph", shortened(model.graph().name())});
    table.add({"producer", shortened(join({model.producer_name(), model.producer_version()}, " "))});
    if (!model.doc_string().empty()) {
        table.add({"description", shortened(model.doc_string())});
    }
    table.add({"IR version", std::to_string(model.ir_version())});
    table.add({"opsets", join(opsets, ", ")});
    table.add({"nodes", with_commas(facts.summary.node_count)});
    table.add({"parameters",
               with_commas(facts.summary.parameters) + " in " + with_commas(facts.summary.parameter_bytes) + " bytes"});
    table.add({"multiply-adds", workload_text(facts)});
    table.add({"memory", facts.workload ? memory_text(*facts.workload) : "unknown"});
    if (const std::vector<std::string> unsupported = unsupported_operators(facts.outline); !unsupported.empty()) {
        table.add({"unsupported", shortened(join(unsupported, ", "))}, Style::Warning);
    }
    for (const ol::EntryView entry : model.metadata()) {
        table.add({"metadata", shortened(join({entry.key(), entry.value()}, ": "))});
    }
    print_line(paint(Style::Heading, "Model"));
    table.with_names().print();

    print_values("Inputs", facts.inputs);
    print_values("Outputs", facts.outputs);

    Table operators("r");
    for (const ol::OperatorCount& entry : facts.summary.operators) {
        operators.add({with_commas(entry.count), operator_name(entry)});
    }
    print_line(paint(Style::Heading, "Operators"));
    operators.print();
}

Json values_json(const std::vector<ol::ValueInfoView>& values) {
    Json items = Json::array();
    for (const ol::ValueInfoView& value : values) {
        Json shape = value.type().has_shape() ? Json::array() : Json();
        for (const ol::DimensionView dim : value.type().shape()) {
            shape.push_back(dim.value() ? Json(*dim.value()) : text_or_null(dim.symbol()));
        }
        items.push_back({{"name", value.name()}, {"type", ol::name_of(value.type())}, {"shape", std::move(shape)}});
    }
    return items;
}

Json facts_json(const ol::Model& model, const ModelFacts& facts) {
    Json opsets = Json::array();
    for (const ol::OpsetView opset : model.opsets()) {
        opsets.push_back({{"domain", domain_name(opset)}, {"version", opset.version()}});
    }
    // These are appended, since looking each key up would take quadratic time.
    Json::object_t metadata;
    for (const ol::EntryView entry : model.metadata()) {
        metadata.emplace_back(entry.key(), entry.value());
    }
    Json::object_t operators;
    for (const ol::OperatorCount& entry : facts.summary.operators) {
        operators.emplace_back(operator_name(entry), entry.count);
    }
    const ol::Workload* workload = facts.known_workload();
    return {
        {"graph_name", model.graph().name()},
        {"producer_name", model.producer_name()},
        {"producer_version", model.producer_version()},
        {"doc_string", model.doc_string()},
        {"ir_version", model.ir_version()},
        {"model_version", model.model_version()},
        {"opsets", std::move(opsets)},
        {"metadata", std::move(metadata)},
        {"inputs", values_json(facts.inputs)},
        {"outputs", values_json(facts.outputs)},
        {"nodes", facts.summary.node_count},
        {"operators", std::move(operators)},
        {"parameters", facts.summary.parameters},
        {"parameter_bytes", facts.summary.parameter_bytes},
        {"multiply_adds", workload != nullptr ? json_count(workload->multiply_adds) : Json()},
        {"multiply_adds_complete", workload != nullptr && workload->is_complete},
        {"weight_bytes", workload != nullptr ? Json(workload->weight_bytes) : Json()},
        {"working_bytes", workload != nullptr ? Json(workload->working_bytes) : Json()},
        {"unsupported_operators", unsupported_operators(facts.outline)},
        {"op_set", ol::needed_op_set(facts.outline)},
        {"layers", layers_json(facts.outline, workload)},
    };
}

void print_op_set(const ol::Outline& outline) {
    print_line(ol::needed_op_set(outline));
    if (const std::vector<std::string> unsupported = unsupported_operators(outline); !unsupported.empty()) {
        print_line(paint(Style::Warning, "Add your own types for: " + join(unsupported, ", "), stderr), stderr);
    }
}

int run_info(const Arguments& arguments) {
    const ol::Model model = open_model(arguments.operands()[0], arguments);
    if (arguments.has("--operator-set") && !arguments.has("--json")) {
        print_op_set(read_outline(model, arguments));
        return 0;
    }
    const ModelFacts facts = gather_facts(model, arguments);
    if (arguments.has("--json")) {
        print_line(json_line(facts_json(model, facts)));
        return 0;
    }
    print_facts(model, facts);
    print_line(paint(Style::Heading, "Layers"));
    if (arguments.has("--layers")) {
        print_layers(facts.outline, facts.known_workload());
    } else {
        print_line(paint(Style::Faint, "  --layers lists the shapes, parameters and multiply-adds of each."));
    }
    return 0;
}

}  // namespace

Command info_command() {
    return {"info",
            "MODEL",
            "Shows versions, inputs, outputs, operators, parameters, multiply-adds and memory.",
            {{"--layers", "", "Also list the shapes, parameters and multiply-adds of each node."},
             {"--operator-set", "", "Print only the C++ type, OpSet<...>, of the operators that the model needs."},
             {"--json", "", "Print all of it as JSON."},
             shape_option},
            run_info};
}

}  // namespace cli

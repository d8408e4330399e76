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

/// As text a free dimension is its name or "?"; as JSON, a string or null.
std::string declared_shape(const ol::TypeView& type, bool as_json) {
    if (!type.has_shape()) {
        return as_json ? "null" : "";
    }
    std::vector<std::string> dims;
    for (const ol::DimensionView dim : type.shape()) {
        if (const auto size = dim.value()) {
            dims.push_back(std::to_string(*size));
        } else if (dim.symbol().empty()) {
            dims.emplace_back(as_json ? "null" : "?");
        } else {
            dims.push_back(as_json ? ol::quote_for_json(dim.symbol()) : std::string(dim.symbol()));
        }
    }
    return join({"[", join(dims, ", "), "]"}, "");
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
        table.add({std::string(value.name()), ol::name_of(value.type()), declared_shape(value.type(), false)});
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

std::vector<std::string> values_json(const std::vector<ol::ValueInfoView>& values) {
    std::vector<std::string> items;
    for (const ol::ValueInfoView& value : values) {
        JsonObject item;
        item.string("name", value.name()).string("type", ol::name_of(value.type()));
        items.push_back(item.raw("shape", declared_shape(value.type(), true)).text());
    }
    return items;
}

void print_facts_as_json(const ol::Model& model, const ModelFacts& facts) {
    std::vector<std::string> opsets;
    for (const ol::OpsetView opset : model.opsets()) {
        opsets.push_back(JsonObject().string("domain", domain_name(opset)).integer("version", opset.version()).text());
    }
    JsonObject metadata;
    for (const ol::EntryView entry : model.metadata()) {
        metadata.string(entry.key(), entry.value());
    }
    JsonObject operators;
    for (const ol::OperatorCount& entry : facts.summary.operators) {
        operators.integer(operator_name(entry), entry.count);
    }
    std::vector<std::string> unsupported;
    for (const std::string& name : unsupported_operators(facts.outline)) {
        unsupported.push_back(ol::quote_for_json(name));
    }
    JsonObject json;
    json.string("graph_name", model.graph().name())
        .string("producer_name", model.producer_name())
        .string("producer_version", model.producer_version())
        .string("doc_string", model.doc_string())
        .integer("ir_version", model.ir_version())
        .integer("model_version", model.model_version())
        .list("opsets", opsets)
        .raw("metadata", metadata.text())
        .list("inputs", values_json(facts.inputs))
        .list("outputs", values_json(facts.outputs))
        .integer("nodes", facts.summary.node_count)
        .raw("operators", operators.text())
        .integer("parameters", facts.summary.parameters)
        .integer("parameter_bytes", facts.summary.parameter_bytes)
        .raw("multiply_adds", facts.workload ? with_digits(facts.workload->multiply_adds, 17) : "null")
        .raw("multiply_adds_complete", facts.workload && facts.workload->is_complete ? "true" : "false")
        .raw("weight_bytes", facts.workload ? std::to_string(facts.workload->weight_bytes) : "null")
        .raw("working_bytes", facts.workload ? std::to_string(facts.workload->working_bytes) : "null")
        .list("unsupported_operators", unsupported)
        .string("op_set", ol::needed_op_set(facts.outline))
        .list("layers", layers_json(facts.outline, facts.known_workload()));
    print_line(json.text());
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
        print_facts_as_json(model, facts);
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

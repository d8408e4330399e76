// The info command: what a model is, what it takes and gives, and how large it is.
#include "commands.hpp"
#include "opening.hpp"
#include "running.hpp"
#include "text.hpp"

namespace cli {
namespace {

struct ModelFacts {
    ol::Summary summary;
    std::vector<ol::ValueInfoView> inputs;
    std::vector<ol::ValueInfoView> outputs;
    ol::Result<ol::Workload> workload;
    bool assumes_sizes = false;
};

std::string type_name(const ol::TypeView& type) {
    std::string name(ol::name_of(type.data_type()));
    if (type.data_type() == ol::DataType::Map) {
        return join({name, " from ", ol::name_of(type.key_type()), " to ", type_name(type.item_type())}, "");
    }
    if (type.data_type() == ol::DataType::Sequence || type.data_type() == ol::DataType::Optional) {
        return name + " of " + type_name(type.item_type());
    }
    return name;
}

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
    return join({entry.domain, entry.op_type}, entry.domain.empty() ? "" : ".");
}

std::string_view domain_name(const ol::OpsetView& opset) {
    return opset.domain().empty() ? "ai.onnx" : opset.domain();
}

ModelFacts gather_facts(const ol::Model& model, const Arguments& arguments) {
    const std::map<std::string, ol::Shape> given = read_shapes(model, arguments);
    std::vector<ol::NamedShape> shapes;
    for (const auto& [name, shape] : given) {
        shapes.push_back({name, shape});
    }
    ModelFacts facts{ol::summarize(model), required_inputs(model), {}, ol::count_workload(model, shapes)};
    if (!facts.workload && facts.workload.error().code() == ol::ErrorCode::InvalidInput) {
        throw Failure(facts.workload.error().what());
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
    const std::string count = with_commas(static_cast<int64_t>(std::min(workload->multiply_adds, 9e18)));
    return count + assumption + (workload->is_complete ? "" : ", and more that depend on the data");
}

void print_values(std::string_view title, const std::vector<ol::ValueInfoView>& values) {
    Table table;
    for (const ol::ValueInfoView& value : values) {
        table.add({std::string(value.name()), type_name(value.type()), declared_shape(value.type(), false)});
    }
    print_line(title);
    table.print();
}

void print_facts(const ol::Model& model, const ModelFacts& facts) {
    constexpr size_t longest_text = 200;
    const auto shortened = [](std::string_view text) {
        return join({text.substr(0, longest_text), text.size() > longest_text ? "..." : ""}, "");
    };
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
    table.add({"nodes", with_commas(facts.summary.nodes)});
    table.add({"parameters",
               with_commas(facts.summary.parameters) + " in " + with_commas(facts.summary.parameter_bytes) + " bytes"});
    table.add({"multiply-adds", workload_text(facts)});
    for (const ol::EntryView entry : model.metadata()) {
        table.add({"metadata", shortened(join({entry.key(), entry.value()}, ": "))});
    }
    print_line("Model");
    table.print();

    print_values("Inputs", facts.inputs);
    print_values("Outputs", facts.outputs);

    Table operators("r");
    for (const ol::OperatorCount& entry : facts.summary.operators) {
        operators.add({with_commas(entry.count), operator_name(entry)});
    }
    print_line("Operators");
    operators.print();
}

std::vector<std::string> values_json(const std::vector<ol::ValueInfoView>& values) {
    std::vector<std::string> items;
    for (const ol::ValueInfoView& value : values) {
        JsonObject item;
        item.string("name", value.name()).string("type", type_name(value.type()));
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
        .integer("nodes", facts.summary.nodes)
        .raw("operators", operators.text())
        .integer("parameters", facts.summary.parameters)
        .integer("parameter_bytes", facts.summary.parameter_bytes)
        .raw("multiply_adds", facts.workload ? with_digits(facts.workload->multiply_adds, 17) : "null")
        .raw("multiply_adds_complete", facts.workload && facts.workload->is_complete ? "true" : "false");
    print_line(json.text());
}

int run_info(const Arguments& arguments) {
    const ol::Model model = open_model(arguments.operands()[0], arguments);
    const ModelFacts facts = gather_facts(model, arguments);
    (arguments.has("--json") ? print_facts_as_json : print_facts)(model, facts);
    return 0;
}

}  // namespace

Command info_command() {
    return {"info",
            "MODEL",
            "Shows versions, inputs, outputs, operators, parameters and multiply-adds.",
            {{"--json", "", "Print JSON."}, shape_option},
            run_info};
}

}  // namespace cli

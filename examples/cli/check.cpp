// The check command: lists everything that is wrong with a model, and the parts of it that could run.
#include "commands.hpp"
#include "devices.hpp"
#include "json.hpp"
#include "opening.hpp"
#include "placement.hpp"
#include "running.hpp"
#include "text.hpp"

namespace cli {
namespace {

/// The text shows this many of a long list. The JSON has all.
constexpr size_t most_listed_by_check = 10;

std::string quoted_names(const std::vector<std::string>& names) {
    const size_t shown = std::min(names.size(), most_listed_by_check);
    const std::string rest = shown < names.size() ? " and " + counted(names.size() - shown, "other") : "";
    return names.empty() ? "constants" : "'" + join(std::span(names).first(shown), "', '") + "'" + rest;
}

void print_finding(const ol::Finding& finding) {
    const Style style = finding.severity == ol::MessageLevel::Error ? Style::Bad : Style::Warning;
    print_line(paint(style, join({level_name(finding.severity), "[", finding.code, "]:"}, "")) + ' ' +
               ol::escape_for_terminal(finding.message));
    const size_t shown = std::min(finding.nodes.size(), most_listed_by_check);
    for (const ol::NodePlace& node : std::span(finding.nodes).first(shown)) {
        const std::string name = node.name.empty() ? "" : " '" + node.name + "'";
        const std::string path = node.path.empty() ? "" : " in " + node.path;
        print_line(
            ol::escape_for_terminal("  node #" + std::to_string(node.index) + name + " (" + node.op_type + ")" + path));
    }
    if (shown < finding.nodes.size()) {
        print_line("  and " + counted(finding.nodes.size() - shown, "more node"));
    }
    print_line("  " + paint(Style::Faint, "hint:") + ' ' + std::string(finding.hint));
}

void print_parts(const ol::CheckReport& report) {
    const auto sound = static_cast<size_t>(report.node_count - report.faulty_node_count);
    print_line(paint(Style::Heading, with_commas(static_cast<int64_t>(sound)) + " of " +
                                         counted(static_cast<size_t>(report.node_count), "node") + " could run:"));
    const size_t shown = std::min(report.parts.size(), most_listed_by_check);
    for (const ol::GraphPart& part : std::span(report.parts).first(shown)) {
        print_line(ol::escape_for_terminal("  " + counted(static_cast<size_t>(part.node_count), "node") +
                                           (part.follows_fault ? " after a fault" : "") + ", from " +
                                           quoted_names(part.inputs) + " to " + quoted_names(part.outputs)));
    }
    if (shown < report.parts.size()) {
        print_line("  and " + counted(report.parts.size() - shown, "more part"));
    }
}

size_t count_findings(const ol::CheckReport& report, ol::MessageLevel level) {
    return static_cast<size_t>(std::ranges::count(report.findings, level, &ol::Finding::severity));
}

void print_check_report(const ol::CheckReport& report) {
    for (const ol::Finding& finding : report.findings) {
        print_finding(finding);
        print_line("");
    }
    if (report.faulty_node_count > 0 && !report.parts.empty()) {
        print_parts(report);
        print_line("");
    }
    print_line((report.can_load ? paint(Style::Good, "The model loads:") : paint(Style::Bad, "The model cannot run:")) +
               ' ' + counted(count_findings(report, ol::MessageLevel::Error), "error") + ", " +
               counted(count_findings(report, ol::MessageLevel::Warning), "warning") + '.');
}

Json finding_json(const ol::Finding& finding) {
    Json nodes = Json::array();
    for (const ol::NodePlace& node : finding.nodes) {
        nodes.push_back({{"name", node.name},
                         {"index", node.index},
                         {"op_type", node.op_type},
                         {"domain", node.domain},
                         {"path", node.path}});
    }
    return {{"code", finding.code},
            {"severity", level_name(finding.severity)},
            {"message", finding.message},
            {"hint", finding.hint},
            {"nodes", std::move(nodes)}};
}

Json check_report_json(const ol::CheckReport& report) {
    Json findings = Json::array();
    for (const ol::Finding& finding : report.findings) {
        findings.push_back(finding_json(finding));
    }
    Json parts = Json::array();
    for (const ol::GraphPart& part : report.parts) {
        parts.push_back({{"node_count", part.node_count},
                         {"follows_fault", part.follows_fault},
                         {"inputs", part.inputs},
                         {"outputs", part.outputs}});
    }
    return {{"can_load", report.can_load},
            {"findings", std::move(findings)},
            {"node_count", report.node_count},
            {"faulty_node_count", report.faulty_node_count},
            {"parts", std::move(parts)}};
}

int check_file(const Arguments& arguments) {
    const ol::Options options{.outputs = arguments.all("--output"), .device = open_device(arguments)};
    const ol::Result<ol::Model> model = try_to_open_model(arguments.operands()[0], arguments);
    const ol::CheckReport report = ol::check_model(model, {.outputs = options.outputs}).value();
    std::optional<ol::Executor<>> on_device;
    if (report.can_load && !options.device.is_cpu()) {
        on_device.emplace(*model, options);
    }
    if (arguments.has("--json")) {
        Json json = check_report_json(report);
        if (on_device) {
            json["device"] = options.device.name();
            json["placement"] = placement_json(on_device->placement());
        }
        print_line(json_line(json));
    } else {
        if (on_device) {
            print_placement(options.device, on_device->placement());
        }
        print_check_report(report);
    }
    return report.can_load ? 0 : 1;
}

}  // namespace

Command check_command() {
    return {
        "check",
        "MODEL",
        "Lists every fault and everything unsupported. Exit status 1 if the model cannot run.",
        {
            {"--json", "", "Print one JSON object."},
            {"--output", "NAME", "Check only what this value needs. May be repeated."},
            {device_option.name, "NAME", "Also say which nodes run on vulkan or vulkan:N, and why the rest do not."},
        },
        check_file};
}

}  // namespace cli

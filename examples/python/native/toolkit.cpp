// Checking, drawing and changing a model.
#include "gil.hpp"
#include "values.hpp"

namespace python {
namespace {

namespace edit = ol::edit;

nb::tuple finding_of(const ol::Finding& finding) {
    constexpr const char* severities[] = {"info", "warning", "error"};
    nb::list nodes;
    for (const ol::NodePlace& node : finding.nodes) {
        nodes.append(nb::make_tuple(to_str(node.name), to_str(node.op_type), to_str(node.domain), node.index,
                                    to_str(node.path)));
    }
    return nb::make_tuple(to_str(finding.code), severities[static_cast<int>(finding.severity)], to_str(finding.message),
                          to_str(finding.hint), nodes);
}

/// It opens the model itself, because a file that is no model is a finding too.
nb::list check_source(const nb::bytes& source, bool is_path) {
    const auto check = [text = view_of(source), is_path] {
        const WithoutGil unlocked;
        return ol::check_model(is_path ? ol::Model::open(text) : ol::Model::parse(text)).value();
    };
    const ol::CheckReport report = check();
    nb::list findings;
    for (const ol::Finding& finding : report.findings) {
        findings.append(finding_of(finding));
    }
    return findings;
}

nb::object draw_model(const HeldModel& held, nb::handle title) {
    const auto draw = [&, text = from_str(title)] {
        const WithoutGil unlocked;
        // This throws if the file has been written to, which would leave the views looking at other bytes or none.
        const edit::Document unchanged(held.model);
        return ol::to_html(ol::outline_of(held.model).value(), {.title = text});
    };
    return to_str(draw());
}

/// The package makes one for each call, so no two threads share it.
struct HeldDocument {
    explicit HeldDocument(const HeldModel& held) : bytes(held.bytes), document(held.model) {}

    void set_dimension(nb::handle name, int64_t size) { document.set_dimension(from_str(name), size).value(); }

    void set_input_shape(nb::handle name, const std::vector<int64_t>& shape) {
        document.set_input_shape(from_str(name), {shape.begin(), shape.end()}).value();
    }

    void optimize() {
        WithoutGil unlocked;
        unlocked.value_of(edit::optimize(document, {.progress = unlocked.progress()}));
    }

    void quantize(const edit::QuantizeOptions& choices, const nb::list& calibration, const nb::list& skip) {
        edit::QuantizeOptions options = choices;
        options.executor.threads = 0;
        std::vector<Feed> feeds;
        for (const nb::handle inputs : calibration) {
            feeds.push_back(Feed::of(inputs).value());
            options.calibration.push_back(feeds.back().tensors);
        }
        for (const nb::handle name : skip) {
            options.skip.push_back(from_str(name));
        }
        WithoutGil unlocked;
        options.progress = unlocked.progress();
        unlocked.value_of(edit::quantize(document, options));
    }

    void save(const nb::bytes& path, bool with_external_data) const {
        const std::string_view name = view_of(path);
        const WithoutGil unlocked;
        document.save(name, {with_external_data ? edit::WeightPlace::External : edit::WeightPlace::Unchanged}).value();
    }

    nb::bytes to_bytes() const {
        const auto write = [&] {
            const WithoutGil unlocked;
            return document.to_bytes().value();
        };
        const std::string written = write();
        return nb::bytes(written.data(), written.size());
    }

    HeldModel to_model() const { return {bytes, document.to_model().value()}; }

    nb::object bytes;
    edit::Document document;
};

}  // namespace

void bind_toolkit(nb::module_& module) {
    module.def("check", check_source);
    module.def("draw", draw_model);
    module.def("escape_for_terminal", [](nb::handle text) { return to_str(ol::escape_for_terminal(from_str(text))); });
    nb::class_<edit::QuantizeOptions>(module, "QuantizeOptions")
        .def(nb::init<>())
        .def_rw("bits", &edit::QuantizeOptions::bits)
        .def_rw("block_size", &edit::QuantizeOptions::block_size)
        .def_rw("float_inputs", &edit::QuantizeOptions::float_inputs)
        .def_rw("per_channel", &edit::QuantizeOptions::per_channel)
        .def_rw("signed_weights", &edit::QuantizeOptions::signed_weights);
    nb::class_<HeldDocument>(module, "Document")
        .def(nb::init<const HeldModel&>())
        .def("set_dimension", &HeldDocument::set_dimension)
        .def("set_input_shape", &HeldDocument::set_input_shape)
        .def("optimize", &HeldDocument::optimize)
        .def("quantize", &HeldDocument::quantize)
        .def("save", &HeldDocument::save)
        .def("to_bytes", &HeldDocument::to_bytes)
        .def("to_model", &HeldDocument::to_model);
}

}  // namespace python

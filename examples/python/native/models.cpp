// Model: opens one, and says what it declares.
#include <set>

#include "gil.hpp"

namespace python {
namespace {

HeldModel open_model(const nb::bytes& path) {
    const std::string_view name = view_of(path);
    if (name.find('\0') != std::string_view::npos) {
        throw ol::Error(ol::ErrorCode::Io, "the path ", ol::Quoted{name}, " holds a null character");
    }
    const auto open = [&] {
        const WithoutGil unlocked;
        return ol::Model::open(name).value();
    };
    return {{}, open()};
}

HeldModel parse_model(const nb::bytes& bytes) {
    return {bytes, ol::Model::parse(view_of(bytes)).value()};
}

/// The number of the type, that of a map's keys, the same for what a container holds, and the sizes.
nb::object declared_type(const ol::TypeView& type, int depth = 0) {
    if (!type.is_present() || depth > ol::Limits().max_nesting) {
        return nb::none();
    }
    nb::list sizes;
    for (const ol::DimensionView size : type.shape()) {
        sizes.append(size.value() || size.symbol().empty() ? nb::cast(size.value()) : to_str(size.symbol()));
    }
    const bool is_container = type.data_type() >= ol::DataType::Sequence;
    return nb::make_tuple(static_cast<int>(type.data_type()), static_cast<int>(type.key_type()),
                          is_container ? declared_type(type.item_type(), depth + 1) : nb::none(),
                          type.has_shape() ? nb::object(sizes) : nb::none());
}

/// The type of each input and output, by name.
nb::dict declared_types(const HeldModel& held) {
    nb::dict types;
    for (const auto& values : {held.model.graph().outputs(), held.model.graph().inputs()}) {
        for (const ol::ValueInfoView value : values) {
            types[to_str(value.name())] = declared_type(value.type());
        }
    }
    return types;
}

/// The inputs that have an initializer.
nb::list stored_inputs(const HeldModel& held) {
    std::set<std::string_view> stored;
    for (const ol::StoredTensorView tensor : held.model.graph().initializers()) {
        stored.insert(tensor.name());
    }
    nb::list names;
    for (const ol::ValueInfoView input : held.model.graph().inputs()) {
        if (stored.contains(input.name())) {
            names.append(to_str(input.name()));
        }
    }
    return names;
}

nb::dict metadata_of(const HeldModel& held) {
    const ol::Model& model = held.model;
    nb::dict custom;
    for (const ol::EntryView entry : model.metadata()) {
        custom[to_str(entry.key())] = to_str(entry.value());
    }
    nb::dict fields;
    fields["producer_name"] = to_str(model.producer_name());
    fields["graph_name"] = to_str(model.graph().name());
    fields["domain"] = to_str(model.domain());
    fields["description"] = to_str(model.doc_string());
    fields["graph_description"] = to_str(model.graph().doc_string());
    fields["version"] = model.model_version();
    fields["custom_metadata_map"] = custom;
    return fields;
}

}  // namespace

void bind_models(nb::module_& module) {
    nb::class_<HeldModel>(module, "Model")
        .def_static("open", open_model)
        .def_static("parse", parse_model)
        .def("ir_version", [](const HeldModel& held) { return held.model.ir_version(); })
        .def("types", declared_types)
        .def("stored_inputs", stored_inputs)
        .def("metadata", metadata_of);
}

}  // namespace python

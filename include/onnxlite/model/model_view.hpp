// ModelView: a whole model over borrowed bytes, at run time or in constant evaluation.
#pragma once

#include "onnxlite/core/result.hpp"
#include "onnxlite/model/graph_views.hpp"
#include "onnxlite/model/identify.hpp"
#include "onnxlite/model/validate.hpp"

namespace onnxlite {

class Model;

namespace detail {

/// The default domain has two spellings.
constexpr std::string_view canonical_domain(std::string_view domain) {
    return domain.size() == 7 && domain == "ai.onnx" ? std::string_view() : domain;
}

}  // namespace detail

class OpsetView : public detail::MessageView {
public:
    using MessageView::MessageView;

    constexpr std::string_view domain() const { return message_.text(detail::proto::Opset::domain); }
    constexpr int64_t version() const { return message_.integer(detail::proto::Opset::version); }
};

class FunctionView : public detail::MessageView {
    using Proto = detail::proto::Function;

public:
    using MessageView::MessageView;

    constexpr std::string_view name() const { return message_.text(Proto::name); }
    constexpr std::string_view domain() const { return message_.text(Proto::domain); }
    constexpr std::string_view overload() const { return message_.text(Proto::overload); }
    constexpr std::string_view doc_string() const { return message_.text(Proto::doc_string); }
    constexpr detail::Repeated<std::string_view> inputs() const { return {message_, Proto::input}; }
    constexpr detail::Repeated<std::string_view> outputs() const { return {message_, Proto::output}; }
    constexpr detail::Repeated<NodeView> nodes() const { return {message_, Proto::node}; }
    constexpr detail::Repeated<OpsetView> opsets() const { return {message_, Proto::opset_import}; }

    /// The attributes that have no default, and those that have one.
    constexpr detail::Repeated<std::string_view> attribute_names() const { return {message_, Proto::attribute}; }
    constexpr detail::Repeated<AttributeView> attribute_defaults() const { return {message_, Proto::attribute_proto}; }
};

class ModelView : public detail::MessageView {
    using Proto = detail::proto::Model;

public:
    constexpr ModelView() = default;

    /// The view would outlive the mapping: keep the model in a variable.
    ModelView(const Model&& model) = delete;
    void operator=(const Model&& model) = delete;  // NOLINT(*-unconventional-assign-operator)

    /// Checks the encoding, without reading the weights.
    ONNXLITE_COLD static constexpr Result<ModelView> parse(std::string_view bytes) {
        Error error;
        const ModelView model(bytes);
        const bool is_encoded_well = detail::WireValidator(bytes, error).check(detail::MessageKind::Model);
        if (is_encoded_well && model.graph().is_present() && !model.is_tensor()) {
            return model;
        }
        return detail::explain_bad_file(bytes, is_encoded_well ? nullptr : &error);
    }

    constexpr std::string_view bytes() const { return bytes_; }
    constexpr int64_t ir_version() const { return message_.integer(Proto::ir_version); }
    constexpr std::string_view producer_name() const { return message_.text(Proto::producer_name); }
    constexpr std::string_view producer_version() const { return message_.text(Proto::producer_version); }
    constexpr std::string_view domain() const { return message_.text(Proto::domain); }
    constexpr int64_t model_version() const { return message_.integer(Proto::model_version); }
    constexpr std::string_view doc_string() const { return message_.text(Proto::doc_string); }
    ONNXLITE_COLD constexpr GraphView graph() const { return GraphView(message_.child(Proto::graph)); }
    constexpr detail::Repeated<OpsetView> opsets() const { return {message_, Proto::opset_import}; }
    constexpr detail::Repeated<EntryView> metadata() const { return {message_, Proto::metadata_props}; }
    constexpr detail::Repeated<FunctionView> functions() const { return {message_, Proto::functions}; }

    /// The highest version imported for a domain, or 0.
    constexpr int64_t opset(std::string_view opset_domain = {}) const {
        int64_t highest = 0;
        for (const OpsetView imported : opsets()) {
            const bool matches = detail::canonical_domain(imported.domain()) == detail::canonical_domain(opset_domain);
            highest = matches && imported.version() > highest ? imported.version() : highest;
        }
        return highest;
    }

private:
    constexpr explicit ModelView(std::string_view bytes) : MessageView(detail::Message(bytes)), bytes_(bytes) {}

    /// A tensor's int64_data has the field number of a model's graph.
    constexpr bool is_tensor() const {
        return StoredTensorView(message_).data_type() != DataType::Undefined && graph().outputs().empty();
    }

    std::string_view bytes_;
};

}  // namespace onnxlite

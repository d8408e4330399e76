// The names of values in the parts of a file that a document keeps only as bytes: a graph's `quantization_annotation`
// and the model's `training_info`. A graph lists them, so that its edits can follow them there.
#pragma once

#include <set>

#include "onnxlite/core/name_map.hpp"
#include "onnxlite/model/fields.hpp"
#include "onnxlite/model/validate.hpp"
#include "onnxlite/toolkit/edit/values.hpp"
#include "onnxlite/wire/patch.hpp"
#include "onnxlite/wire/repeated.hpp"

namespace onnxlite::detail {

enum class MentionKind : uint8_t {
    Other,
    Name,
    Annotation,
    Training,
    Key,
    Value,
    KeyAndValue,
    Graph,
    Node,
    Attribute,
    Tensor
};

struct MentionField {
    MentionKind parent;
    uint32_t number;
    MentionKind kind;
};

/// The training algorithm continues the main graph, and shares its names. The initialization graph has its own, which
/// are the values of `initialization_binding`. A ValueInfoProto has its name where an entry has its key.
inline constexpr MentionField mention_fields[] = {
    {MentionKind::Annotation, proto::Annotation::tensor_name, MentionKind::Name},
    {MentionKind::Annotation, proto::Annotation::parameters, MentionKind::Value},
    {MentionKind::Training, proto::Training::algorithm, MentionKind::Graph},
    {MentionKind::Training, proto::Training::initialization_binding, MentionKind::Key},
    {MentionKind::Training, proto::Training::update_binding, MentionKind::KeyAndValue},
    {MentionKind::Key, proto::Entry::key, MentionKind::Name},
    {MentionKind::Value, proto::Entry::value, MentionKind::Name},
    {MentionKind::KeyAndValue, proto::Entry::key, MentionKind::Name},
    {MentionKind::KeyAndValue, proto::Entry::value, MentionKind::Name},
    {MentionKind::Graph, proto::Graph::node, MentionKind::Node},
    {MentionKind::Graph, proto::Graph::initializer, MentionKind::Tensor},
    {MentionKind::Graph, proto::Graph::input, MentionKind::Key},
    {MentionKind::Graph, proto::Graph::output, MentionKind::Key},
    {MentionKind::Graph, proto::Graph::value_info, MentionKind::Key},
    {MentionKind::Graph, proto::Graph::quantization_annotation, MentionKind::Annotation},
    {MentionKind::Node, proto::Node::input, MentionKind::Name},
    {MentionKind::Node, proto::Node::output, MentionKind::Name},
    {MentionKind::Node, proto::Node::attribute, MentionKind::Attribute},
    {MentionKind::Attribute, proto::Attribute::g, MentionKind::Graph},
    {MentionKind::Attribute, proto::Attribute::graphs, MentionKind::Graph},
    {MentionKind::Tensor, proto::Tensor::name, MentionKind::Name},
};

/// Copies a message, with `change(name)` in place of each name. Opening a model has not checked these messages.
void copy_with_names(std::string_view message, MentionKind kind, int depth, Writer& out, const auto& change) {
    Reader reader(message);
    const char* start = reader.position();
    for (Field field; depth < WireValidator::max_depth && reader.next(field); start = reader.position()) {
        MentionKind inner = MentionKind::Other;
        for (const MentionField& known : mention_fields) {
            inner = known.parent == kind && field.is(known.number, WireType::Length) ? known.kind : inner;
        }
        if (inner == MentionKind::Other) {
            out.raw({start, static_cast<size_t>(reader.position() - start)});
        } else if (inner == MentionKind::Name) {
            out.text(field.number, change(field.bytes()));
        } else {
            Writer nested;
            copy_with_names(field.bytes(), inner, depth + 1, nested, change);
            out.message(field.number, nested);
        }
    }
    out.raw({start, static_cast<size_t>(reader.end() - start)});
}

/// Annotations stand in a graph, and training in a model.
constexpr uint32_t field_number_of(MentionKind kind) {
    return kind == MentionKind::Training ? uint32_t{proto::Model::training_info}
                                         : proto::Graph::quantization_annotation;
}

ONNXLITE_LAZY void list_mentions(std::string_view parent, MentionKind kind, std::vector<Mention>& mentions) {
    std::set<std::string_view> names;
    for (const std::string_view message : Repeated<std::string_view>(Message(parent), field_number_of(kind))) {
        Writer unused;
        copy_with_names(message, kind, 0, unused, [&](std::string_view name) { return *names.insert(name).first; });
    }
    for (const std::string_view name : names) {
        mentions.push_back({std::string(name), std::string(name)});
    }
}

ONNXLITE_LAZY void encode_mentions(MessagePatch& parent, MentionKind kind, const std::vector<Mention>& mentions) {
    NameMap renamed;
    bool has_any = false;
    for (size_t i = 0; i < mentions.size(); ++i) {
        has_any = has_any || mentions[i].now != mentions[i].in_file;
        renamed.insert(mentions[i].in_file, static_cast<int>(i));
    }
    if (!has_any) {
        return;
    }
    parent.drop(field_number_of(kind));
    for (const std::string_view message : Repeated<std::string_view>(parent.source(), field_number_of(kind))) {
        Writer changed;
        copy_with_names(message, kind, 0, changed, [&](std::string_view name) {
            const int index = renamed.find(name);
            return index != NameMap::absent ? std::string_view(mentions[static_cast<size_t>(index)].now) : name;
        });
        parent.add_text(field_number_of(kind), changed.bytes());
    }
}

}  // namespace onnxlite::detail

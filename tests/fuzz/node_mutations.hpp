// Changes to one node: its attributes, its operands and its operator, guided by the operators' schemas.
#pragma once

#include "onnxlite/ops/api/definition.hpp"
#include "tensor_mutations.hpp"

namespace onnxlite::fuzz {

/// Every operator that a file may name.
const std::vector<const detail::OpDefinition*>& known_operators();

inline const detail::OpDefinition& operator_of(Dice& dice, const Tree& node) {
    const std::string name = node.text(proto::Node::op_type);
    const auto found = std::ranges::find(known_operators(), name, [](const auto* op) { return op->schema->name; });
    return found != known_operators().end() ? **found : *dice.pick(known_operators());
}

inline std::string fresh_name(Dice& dice) {
    return "n" + std::to_string(dice.below(100'000));
}

inline std::vector<detail::SchemaItem> attributes_of(const Schema& schema) {
    std::vector<detail::SchemaItem> items;
    std::string_view text = schema.attributes;
    for (detail::SchemaItem item; take_item(text, item);) {
        items.push_back(item);
    }
    return items;
}

inline void add_attribute(Dice& dice, Tree& node, const detail::SchemaItem& item) {
    using Proto = proto::Attribute;
    std::erase_if(node.fields, [&](const Tree& field) { return field.text(Proto::name) == item.name; });
    Tree& attribute = node.add_message(proto::Node::attribute, MessageKind::Attribute).add_text(Proto::name, item.name);
    const bool is_list = item.type.ends_with('s');
    for (int count = is_list ? dice.between(1, 4) : 1; count > 0; --count) {
        if (item.type.starts_with("int")) {
            attribute.add_integer(is_list ? Proto::ints : Proto::i,
                                  dice.one_in(3) ? dice.integer() : dice.between(0, 3));
        } else if (item.type.starts_with("float")) {
            attribute.add_real(is_list ? Proto::floats : Proto::f, dice.real());
        } else if (item.type.starts_with("string")) {
            attribute.add_text(is_list ? Proto::strings : Proto::s, dice.text());
        } else {
            attribute.add(Proto::t, tree_of(random_tensor(dice, dice.type()), ""));
        }
    }
}

inline void add_any_attribute(Dice& dice, Tree& node) {
    const detail::OpDefinition& op = dice.one_in(20) ? *dice.pick(known_operators()) : operator_of(dice, node);
    if (!op.schema->attributes.empty()) {
        add_attribute(dice, node, dice.pick(attributes_of(*op.schema)));
    }
}

inline void change_text(Dice& dice, std::string& text) {
    if (dice.one_in(2) || text.empty()) {
        text = dice.text();
    } else if (dice.one_in(3)) {
        text.erase(dice.below(text.size()), 1);
    } else {
        const std::string_view source = dice.one_in(2) ? std::string_view(text) : "abij,.->()[]{}*+?|\\^$19";
        text.insert(dice.below(text.size() + 1), 1, source[dice.below(source.size())]);
    }
}

/// Changes, repeats or drops one of its values.
inline void change_attribute(Dice& dice, Tree& attribute) {
    using Proto = proto::Attribute;
    std::vector<Tree*> values;
    for (const uint32_t number : {Proto::f, Proto::i, Proto::s, Proto::floats, Proto::ints, Proto::strings}) {
        std::ranges::copy(attribute.all(number), std::back_inserter(values));
    }
    Tree* value = dice.pick(values);
    if (value == nullptr) {
        return;
    }
    const bool is_item = value->number >= Proto::floats;
    if (is_item && dice.one_in(6)) {
        attribute.erase(value);
    } else if (is_item && dice.one_in(5)) {
        attribute.add(value->number, *value);
    } else if (value->type == WireType::Varint) {
        const int64_t nearby = dice.one_in(2) ? dice.between(0, detail::last_tensor_type) : dice.between(-1, 3);
        value->value = static_cast<uint64_t>(dice.one_in(3) ? nearby : dice.integer());
    } else if (value->type == WireType::Fixed32) {
        value->value = std::bit_cast<uint32_t>(dice.real());
    } else {
        change_text(dice, value->bytes);
    }
}

inline void drop_field(Dice& dice, Tree& node) {
    using Proto = proto::Node;
    Tree* field = dice.pick(node.all(dice.pick<uint32_t>({Proto::attribute, Proto::input, Proto::output})));
    if (field != nullptr && field->kind == MessageKind::Data && dice.one_in(2)) {
        field->bytes.clear();
    } else if (field != nullptr) {
        node.erase(field);
    }
}

/// Keeps the attributes that the new operator has too, and adds those that it requires.
inline void set_operator(Dice& dice, Tree& node, const Schema& schema) {
    node.set_text(proto::Node::op_type, schema.name).set_text(proto::Node::domain, schema.domain);
    std::erase_if(node.fields, [&](const Tree& field) {
        return field.kind == MessageKind::Attribute &&
               schema.attributes.find(field.text(proto::Attribute::name) + ":") == std::string_view::npos;
    });
    for (const detail::SchemaItem& item : attributes_of(schema)) {
        if (item.mark == '!') {
            add_attribute(dice, node, item);
        }
    }
}

/// To one that takes as many inputs, if a few tries find one.
inline void change_operator(Dice& dice, Tree& node) {
    const int inputs = operator_of(dice, node).inputs.size();
    const detail::OpDefinition* op = dice.pick(known_operators());
    for (int tries = 0; tries < 10 && op->inputs.size() != inputs; ++tries) {
        op = dice.pick(known_operators());
    }
    set_operator(dice, node, *op->schema);
}

}  // namespace onnxlite::fuzz

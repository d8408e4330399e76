// What `infer`, `plan` and `expand` all see of their node: its inputs, its attributes and a way to refuse it.
#pragma once

#include "onnxlite/ops/api/definition.hpp"
#include "onnxlite/ops/api/info_store.hpp"

namespace onnxlite {
namespace detail {

/// Puts the node in front of the message. Returns false.
ONNXLITE_COLD constexpr bool blame(Error& error, const Node& node) {
    const Error cause = error;
    return fail(error, cause.code(), &node, ": ", cause.message());
}

/// Marks the node that is being worked on, and where faults go.
struct NodeCursor {
    const Node* node;
    InfoStore* infos;
    Error* error;
    bool* has_failed = nullptr;  ///< For a context whose functions return something other than success.
};

}  // namespace detail

/// Integers that older opsets give as an attribute, and newer ones as an input.
class IntList {
public:
    constexpr IntList() = default;
    constexpr explicit IntList(const Attribute& attribute) : attribute_(&attribute) {}
    constexpr explicit IntList(const TensorInfo& info) : info_(&info) {}

    constexpr bool is_present() const { return attribute_ != nullptr || info_ != nullptr; }

    /// Every item is a number. True for an absent list.
    constexpr bool is_known() const { return info_ == nullptr || info_->is_known() || info_->count() == 0; }

    /// -1 if even the length is not known.
    constexpr int64_t size() const {
        if (info_ == nullptr) {
            return attribute_ == nullptr ? 0 : static_cast<int64_t>(attribute_->ints.size());
        }
        return info_->count().is_known() ? info_->count().value() : -1;
    }

    constexpr Dim operator[](int64_t index) const {
        if (info_ == nullptr) {
            return attribute_->ints[index];
        }
        return info_->has_values ? info_->values[index] : Dim::unknown();
    }

private:
    const Attribute* attribute_ = nullptr;
    const TensorInfo* info_ = nullptr;
};

class NodeContext {
public:
    constexpr explicit NodeContext(const detail::NodeCursor& cursor) : cursor_(cursor) {}

    /// The opset that the model imports for the operator's domain.
    constexpr int version() const { return cursor_.node->version; }
    constexpr const Attributes& attributes() const { return cursor_.node->attributes; }

    /// For a fused operator: what its rule has decided.
    template <class Spec>
    constexpr const Spec& spec() const {
        return cursor_.node->template spec_as<Spec>();
    }

    constexpr int input_count() const { return cursor_.node->input_count(); }
    constexpr int output_count() const { return cursor_.node->output_count(); }
    constexpr bool has_input(int index) const { return cursor_.node->input(index) != detail::none; }
    constexpr bool has_output(int index) const { return cursor_.node->output(index) != detail::none; }

    /// An input that is left out has the type Undefined.
    constexpr const TensorInfo& input(int index = 0) const { return cursor_.infos->read(cursor_.node->input(index)); }

    /// In a StaticStream, an operand with its time axis as a symbol. A run may fill only the start of that axis, and
    /// the rest holds anything. Elsewhere it has no rank.
    constexpr const TensorInfo& with_time(detail::ValueId operand) const {
        const detail::Graph& graph = cursor_.infos->graph();
        return graph.fills_partly ? graph.values[graph.resolve(operand)].info : cursor_.infos->read(detail::none);
    }

    /// The type, the shape and, if it is small, the elements of a tensor attribute. Undefined if there is none.
    constexpr const TensorInfo& tensor_attribute(std::string_view name) const {
        const Attribute* attribute = attributes().find(name);
        return cursor_.infos->read(attribute != nullptr ? attribute->tensor : detail::none);
    }

    /// The input if it is there, or else the attribute.
    ONNXLITE_NOINLINE constexpr IntList int_list(int index, std::string_view attribute_name = {}) const {
        if (has_input(index)) {
            return IntList(input(index));
        }
        const Attribute* attribute = attributes().find(attribute_name);
        return attribute != nullptr ? IntList(*attribute) : IntList();
    }

    /// Refuses the node, and returns false. The message names the node by itself. Parts are text, numbers, types,
    /// dimensions, shapes, `&input(i)`, and `Quoted{}` for any text from the model.
    template <class... Parts>
    ONNXLITE_COLD constexpr bool fail(Parts... parts) const {
        return report(Error(ErrorCode::ShapeMismatch, parts...));
    }

    /// The same for an attribute that makes no sense.
    template <class... Parts>
    ONNXLITE_COLD constexpr bool invalid(Parts... parts) const {
        return report(Error(ErrorCode::InvalidModel, parts...));
    }

    ONNXLITE_COLD constexpr bool report(const Error& error) const {
        *cursor_.error = error;
        if (cursor_.has_failed != nullptr) {
            *cursor_.has_failed = true;
        }
        return detail::blame(*cursor_.error, *cursor_.node);
    }

    /// Makes an axis that may count from the back non-negative, or refuses the node.
    constexpr bool resolve_axis(int64_t given, int rank, int& axis) const {
        if (given < -rank || given >= rank) {
            return fail("axis ", given, " is out of range for ", rank, " dimensions");
        }
        axis = static_cast<int>(given < 0 ? given + rank : given);
        return true;
    }

    friend constexpr const detail::Node& node_of(const NodeContext& context) { return *context.cursor_.node; }

protected:
    detail::NodeCursor cursor_;
};

}  // namespace onnxlite

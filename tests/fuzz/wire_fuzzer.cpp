// Any bytes as a model file: the wire reader, every view, and the decoding of stored tensors.
#include "onnxlite/model/opening.hpp"
#include "require.hpp"

namespace onnxlite::fuzz {
namespace {

/// Calls every accessor of every view.
class ViewWalker {
public:
    explicit ViewWalker(const Model& model) : model_(model) {}

    void walk() {
        visit(model_.producer_name(), model_.producer_version(), model_.domain(), model_.doc_string());
        visit(model_.ir_version(), model_.model_version(), model_.opset(), model_.graph());
        visit(model_.opsets(), model_.metadata(), model_.functions());
    }

private:
    template <class First, class Second, class... Rest>
    void visit(const First& first, const Second& second, const Rest&... rest) {
        visit(first);
        visit(second, rest...);
    }

    template <class Item>
    void visit(const detail::Repeated<Item>& items) {
        size_t count = 0;
        for (const Item item : items) {
            visit(item);
            ++count;
        }
        require(count == items.size() && items.empty() == (count == 0), "a list has as many items as it says");
    }

    void visit(std::string_view text) const {
        const std::string_view file = model_.bytes();
        require(text.empty() || (text.begin() >= file.begin() && text.end() <= file.end()), "text lies in the file");
    }

    static void visit(int64_t /*number*/) {}
    static void visit(float /*number*/) {}
    static void visit(DataType type) { touch(name_of(type)); }
    void visit(const OpsetView& opset) { visit(opset.domain(), opset.version()); }
    void visit(const EntryView& entry) { visit(entry.key(), entry.value()); }
    void visit(const DimensionView& dim) { visit(dim.symbol(), dim.value().value_or(0)); }
    void visit(const ValueInfoView& value) { visit(value.name(), value.doc_string(), value.type()); }
    void visit(const SparseTensorView& tensor) { visit(tensor.name(), tensor.values(), tensor.indices()); }

    void visit(const TypeView& type) {
        visit(type.data_type(), type.key_type(), type.shape());
        if (type.is_present() && detail::is_container(type.data_type())) {
            visit(type.item_type());
        }
    }

    void visit(const StoredTensorView& stored) {
        visit(stored.name(), stored.doc_string(), stored.data_type(), stored.raw_data(), stored.external_data());
        if (const Result<Tensor> tensor = model_.load_tensor(stored)) {
            require(tensor->shape() == stored.shape(), "a tensor has its stored shape");
            touch(tensor->view());
        }
    }

    void visit(const AttributeView& attribute) {
        touch(name_of(attribute.type()));
        visit(attribute.name(), attribute.doc_string(), attribute.ref_attr_name(), attribute.f(), attribute.i());
        visit(attribute.s(), attribute.t(), attribute.g(), attribute.sparse_tensor(), attribute.tp());
        visit(attribute.floats(), attribute.ints(), attribute.strings(), attribute.tensors(), attribute.graphs());
        visit(attribute.sparse_tensors(), attribute.type_protos());
    }

    void visit(const NodeView& node) {
        visit(node.name(), node.op_type(), node.domain(), node.overload(), node.doc_string());
        visit(node.inputs(), node.outputs(), node.attributes(), node.metadata());
    }

    void visit(const GraphView& graph) {
        visit(graph.name(), graph.doc_string(), graph.nodes(), graph.inputs(), graph.outputs(), graph.value_info());
        visit(graph.initializers(), graph.sparse_initializers(), graph.metadata());
    }

    void visit(const FunctionView& function) {
        visit(function.name(), function.domain(), function.overload(), function.doc_string(), function.opsets());
        visit(function.inputs(), function.outputs(), function.nodes());
        visit(function.attribute_names(), function.attribute_defaults());
    }

    const Model& model_;
};

}  // namespace
}  // namespace onnxlite::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using namespace onnxlite;
    const Result<Model> model = Model::parse(fuzz::as_text(data, size));
    if (model) {
        fuzz::ViewWalker(*model).walk();
    } else {
        fuzz::require(!model.error().message().empty(), "an error has a message");
    }
    return 0;
}

// libFuzzer's hooks for changing a model so that it stays well-formed, and so reaches operators and kernels.
#include "graph_mutations.hpp"
#include "onnxlite/exec/operators.hpp"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace onnxlite::fuzz {

const std::vector<const detail::OpDefinition*>& known_operators() {
    static const auto operators = [] {
        detail::OpRegistry registry;
        detail::add_compiled_families(registry);
        std::vector<const detail::OpDefinition*> found;
        for (const detail::RegisteredOp& op : registry.ops()) {
            if (op.definition->schema->domain != detail::own_domain) {
                found.push_back(op.definition);
            }
        }
        return found;
    }();
    return operators;
}

namespace {

void change_opset(Dice& dice, Tree& model) {
    const std::vector<Tree*> opsets = model.all(proto::Model::opset_import);
    if (Tree* opset = dice.one_in(4) || opsets.empty() ? dice.pick(opsets) : opsets[0]) {
        const int newest = detail::newest_opset(opset->text(proto::Opset::domain));
        opset->erase_all(proto::Opset::version).add_integer(proto::Opset::version, dice.between(1, newest));
    }
}

/// The target takes its options from the model's version.
void change_options(Dice& dice, Tree& model) {
    model.erase_all(proto::Model::model_version).add_integer(proto::Model::model_version, dice.between(0, 255));
}

/// A dimension becomes free or fixed, or the whole shape goes.
void change_declaration(Dice& dice, Tree& type) {
    Tree* dim = dice.pick(type.descendants(MessageKind::Flat));
    if (dim == nullptr || dice.one_in(4)) {
        type.erase_all(proto::TensorType::shape);
    } else if (dim->fields.empty()) {
        dim->add_integer(proto::Dimension::dim_value, dice.integer());
    } else {
        dim->fields.clear();
    }
}

struct Mutation {
    int weight;
    MessageKind target;
    void (*apply)(Dice& dice, Tree& target);
};

constexpr Mutation mutations[] = {
    {14, MessageKind::Attribute, change_attribute},
    {8, MessageKind::Node, add_any_attribute},
    {4, MessageKind::Node, drop_field},
    {4, MessageKind::Node, change_operator},
    {14, MessageKind::Tensor, change_elements},
    {14, MessageKind::Tensor, change_shape},
    {2, MessageKind::Tensor, change_type},
    {4, MessageKind::TensorType, change_declaration},
    {6, MessageKind::Graph, rewire},
    {3, MessageKind::Graph, add_node},
    {1, MessageKind::Graph, drop_node},
    {3, MessageKind::Graph, change_outputs},
    {1, MessageKind::Graph, nest},
    {10, MessageKind::Model, change_size_everywhere},
    {4, MessageKind::Model, inflate},
    {3, MessageKind::Model, change_type_everywhere},
    {6, MessageKind::Model, swap_constant_and_input},
    {2, MessageKind::Model, change_opset},
    {4, MessageKind::Model, change_options},
    {1, MessageKind::Model, make_sparse},
    {1, MessageKind::Model, outline},
};

void mutate(Dice& dice, Tree& model) {
    constexpr int heaviest = std::ranges::max(mutations, {}, &Mutation::weight).weight;
    while (true) {
        const Mutation& mutation = mutations[dice.below(std::size(mutations))];
        if (dice.between(1, heaviest) > mutation.weight) {
            continue;
        }
        Tree* target = mutation.target == MessageKind::Model ? &model : dice.pick(model.descendants(mutation.target));
        if (target != nullptr) {
            mutation.apply(dice, *target);
            return;
        }
    }
}

/// Gives an input the type and shape of the tensor that it is fed. What was free stays free.
void declare(Tree& input, Tree& feed) {
    const bool is_new = input.all(proto::ValueInfo::type).empty();
    Tree& type = input.child(proto::ValueInfo::type, MessageKind::Type);
    Tree* tensor = is_new ? &type.add_message(proto::Type::tensor_type, MessageKind::TensorType) : nullptr;
    for (Tree* inner : type.descendants(MessageKind::TensorType)) {
        tensor = inner;
    }
    if (tensor == nullptr) {
        return;
    }
    for (const Tree* number : feed.all(proto::Tensor::data_type)) {
        tensor->erase_all(proto::TensorType::elem_type).add(proto::TensorType::elem_type, *number);
    }
    if (!is_new && tensor->all(proto::TensorType::shape).empty()) {
        return;
    }
    Tree& shape = tensor->child(proto::TensorType::shape, MessageKind::TensorShape);
    Tree updated;
    for (const Tree* size : feed.all(proto::Tensor::dims)) {
        const size_t axis = updated.fields.size();
        const bool is_free = axis < shape.fields.size() && shape.fields[axis].all(proto::Dimension::dim_value).empty();
        Tree& dim = updated.add_message(proto::TensorShape::dim, MessageKind::Flat);
        if (!is_free) {
            dim.add(proto::Dimension::dim_value, *size);
        }
    }
    shape.fields = updated.fields;
}

/// Mends what a mutation may have put out of step: the declared inputs and outputs, and the imported domains.
void repair(Tree& model) {
    Tree& graph = main_graph(model);
    for (Tree* feed : graph.all(proto::Graph::initializer)) {
        for (Tree* input : graph.all(proto::Graph::input)) {
            if (input->text(proto::ValueInfo::name) + feed_suffix == feed->text(proto::Tensor::name)) {
                declare(*input, *feed);
            }
        }
    }
    for (Tree* output : graph.all(proto::Graph::output)) {
        output->erase_all(proto::ValueInfo::type);
    }
    std::vector<std::string> domains;
    for (const Tree* node : model.descendants(MessageKind::Node)) {
        domains.push_back(node->text(proto::Node::domain));
    }
    for (const std::string& domain : domains) {
        const auto imports = [&](const Tree* opset) { return opset->text(proto::Opset::domain) == domain; };
        if (std::ranges::none_of(model.all(proto::Model::opset_import), imports)) {
            Tree& opset = model.add_message(proto::Model::opset_import, MessageKind::Flat);
            opset.add_text(proto::Opset::domain, domain).add_integer(proto::Opset::version, 1);
        }
    }
}

std::optional<Tree> parse_model(const uint8_t* data, size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    return ModelView::parse(bytes) ? std::optional(Tree::parse(bytes, MessageKind::Model)) : std::nullopt;
}

/// The size, or 0 if it does not fit.
size_t write_model(Tree& model, uint8_t* data, size_t max_size) {
    repair(model);
    const detail::Writer encoded = model.encode();
    if (encoded.bytes().size() > max_size) {
        return 0;
    }
    std::ranges::copy(encoded.bytes(), data);
    return encoded.bytes().size();
}

}  // namespace
}  // namespace onnxlite::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
    using namespace onnxlite::fuzz;
    Dice dice(seed);
    std::optional<Tree> model = dice.one_in(30) ? std::nullopt : parse_model(data, size);
    if (!model) {
        return LLVMFuzzerMutate(data, size, max_size);
    }
    do {
        mutate(dice, *model);
    } while (dice.one_in(4));
    return write_model(*model, data, max_size);
}

/// libFuzzer asks for this as often as for a mutation. Most joined models do not load, so it mostly declines.
extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other_data,
                                            size_t other_size, uint8_t* out, size_t max_size, unsigned seed) {
    using namespace onnxlite::fuzz;
    Dice dice(seed);
    std::optional<Tree> model = dice.one_in(16) ? parse_model(data, size) : std::nullopt;
    std::optional<Tree> other = model ? parse_model(other_data, other_size) : std::nullopt;
    if (!other) {
        return 0;
    }
    join(dice, *model, std::move(*other));
    return write_model(*model, out, max_size);
}

// Rules for the changes up to opset 9, when broadcasting and inference mode were spelt out in attributes.
#pragma once

#include <cmath>

#include "onnxlite/toolkit/convert/additions.hpp"
#include "onnxlite/toolkit/convert/moved_attributes.hpp"

namespace onnxlite::detail::opset_rules {

/// The numbers from `first` up to, but not including, `end`.
ONNXLITE_LAZY Int64s counting(int64_t first, int64_t end) {
    Int64s numbers;
    for (int64_t number = first; number < end; ++number) {
        numbers.push_back(number);
    }
    return numbers;
}

/// Appends axes of size 1 to an input, so that its first axis lines up with `axis` of the first input.
ONNXLITE_LAZY std::string aligned_with_axis(NodeRewriter& r, size_t index, int64_t axis) {
    if (r.rank() < 0 || r.rank(index) < 0) {
        r.refuse("the ranks of its inputs are not known");
    }
    const Int64s axes = counting(r.rank(index), r.rank() - r.from_front(axis));
    return axes.empty() || r.rank(index) == 0 ? r.in(index) : r.add("Unsqueeze", {r.in(index), r.ints(axes)});
}

ONNXLITE_LAZY void rename_attribute(NodeRewriter& r, std::string_view from, std::string to) {
    if (const edit::Attribute* attribute = r.node.attribute(from)) {
        r.node.set({std::move(to), attribute->ints});
        r.node.unset(from);
    }
}

ONNXLITE_LAZY void set_default(NodeRewriter& r, edit::Attribute attribute) {
    if (r.node.attribute(attribute.name) == nullptr) {
        r.node.set(std::move(attribute));
    }
}

ONNXLITE_LAZY void pad_up_2(NodeRewriter& r) {
    rename_attribute(r, "paddings", "pads");
}

ONNXLITE_LAZY void pad_down_2(NodeRewriter& r) {
    rename_attribute(r, "pads", "paddings");
}

ONNXLITE_LAZY void lp_pool_up_2(NodeRewriter& r) {
    const float p = r.node.real("p", 2);
    if (!(p >= 1 && p < 1e9F) || p != std::floor(p)) {
        return r.refuse("p must be a whole number from opset 2");
    }
    r.node.set({"p", static_cast<int64_t>(p)});
}

ONNXLITE_LAZY void lp_pool_down_2(NodeRewriter& r) {
    r.node.set({"p", static_cast<float>(r.node.integer("p", 2))});
}

ONNXLITE_LAZY void split_up_2(NodeRewriter& r) {
    move_input_to_attribute(r, {13, "Split", "split", 1, MovedAttribute::Form::OptionalInts});
}

ONNXLITE_LAZY void concat_up_4(NodeRewriter& r) {
    set_default(r, {"axis", 1});
}

ONNXLITE_LAZY std::string type_name_in_capitals(DataType type) {
    std::string name(name_of(type));
    for (char& letter : name) {
        letter = letter >= 'a' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    return name;
}

ONNXLITE_LAZY void cast_up_6(NodeRewriter& r) {
    for (int number = 1; number <= last_tensor_type; ++number) {
        if (r.node.text("to") == type_name_in_capitals(static_cast<DataType>(number))) {
            return r.node.set({"to", number});
        }
    }
}

ONNXLITE_LAZY void cast_down_6(NodeRewriter& r) {
    r.node.set({"to", type_name_in_capitals(r.info(r.node.output()).type)});
}

ONNXLITE_LAZY void selu_up_6(NodeRewriter& r) {
    set_default(r, {"alpha", 1.6732F});
    set_default(r, {"gamma", 1.0507F});
}

ONNXLITE_LAZY void selu_down_6(NodeRewriter& r) {
    set_default(r, {"alpha", 1.67326319217681884765625F});
    set_default(r, {"gamma", 1.05070102214813232421875F});
}

ONNXLITE_LAZY void tile_up_6(NodeRewriter& r) {
    const std::optional<Int64s> tiles = r.elements(1);
    const std::optional<Int64s> axis = r.elements(2);
    if (!tiles || !axis || tiles->size() != 1 || axis->size() != 1 || r.from_front(axis->front()) < 0 ||
        axis->front() >= r.rank()) {
        return r.refuse("its tiles and axis must be constants, and its rank known");
    }
    Int64s repeats(static_cast<size_t>(r.rank()), 1);
    repeats[static_cast<size_t>(r.from_front(axis->front()))] = tiles->front();
    r.node.inputs = {r.in(), r.ints(repeats)};
}

ONNXLITE_LAZY void tile_down_6(NodeRewriter& r) {
    refuse_before(r, "repeating along several axes", 6);
}

ONNXLITE_LAZY void batch_normalization_down_6(NodeRewriter& r) {
    r.node.set({"consumed_inputs", {0, 0, 0, 1, 1}});
}

ONNXLITE_LAZY void broadcast_up_7(NodeRewriter& r) {
    if (r.node.integer("broadcast") != 0 && r.node.attribute("axis") != nullptr) {
        r.set_input(1, aligned_with_axis(r, 1, r.node.integer("axis")));
    }
    r.node.unset("axis");
    r.node.unset("broadcast");
}

/// Where the dimensions of `part` start among those of `whole`, once its outer ones of size 1 are dropped.
ONNXLITE_LAZY std::optional<size_t> find_run_of_dimensions(Int64s& part, const TensorInfo& whole) {
    if (std::ssize(part) > known_rank(whole)) {
        return std::nullopt;
    }
    auto end = static_cast<size_t>(whole.rank());
    for (; !part.empty() && part.back() == 1; --end) {
        part.pop_back();
    }
    part.erase(part.begin(), std::ranges::find_if(part, [](int64_t size) { return size != 1; }));
    for (size_t index = 0; index < part.size(); ++index) {
        if (part[index] < 0 || whole.dims[end - part.size() + index] != part[index]) {
            return std::nullopt;
        }
    }
    return end - part.size();
}

/// Reshapes input 1 to a run of the first input's dimensions, and returns where that starts.
ONNXLITE_LAZY std::optional<size_t> trim_second_input(NodeRewriter& r) {
    Int64s sizes;
    for (int64_t axis = 0; axis < r.rank(1); ++axis) {
        sizes.push_back(r.size(1, axis));
    }
    const std::optional<size_t> axis = r.rank(1) >= 0 ? find_run_of_dimensions(sizes, r.info(r.in())) : std::nullopt;
    if (axis && std::ssize(sizes) != r.rank(1) && !sizes.empty()) {
        r.set_input(1, r.add("Reshape", {r.in(1), r.ints(sizes)}));
    }
    return axis;
}

ONNXLITE_LAZY void broadcast_down_7(NodeRewriter& r) {
    if (are_shaped_alike(r.info(r.in(0)), r.info(r.in(1)))) {
        return;
    }
    if (r.commutes() && (r.rank(0) == 0 || (r.rank(0) > 0 && r.rank(0) < r.rank(1)))) {
        std::swap(r.node.inputs[0], r.node.inputs[1]);
    }
    r.node.set({"broadcast", 1});
    if (r.rank(1) == 0) {
        return;
    }
    const std::optional<size_t> axis = trim_second_input(r);
    if (!axis) {
        return refuse_before(r, "broadcasting between these shapes", 7);
    }
    if (known_count(r.info(r.in(1))) != 1) {
        r.node.set({"axis", *axis});
    }
}

ONNXLITE_LAZY void prelu_up_7(NodeRewriter& r) {
    if (known_count(r.info(r.in(1))) != 1 && r.rank(1) <= 1) {
        r.set_input(1, aligned_with_axis(r, 1, 1));
    }
}

ONNXLITE_LAZY void prelu_down_7(NodeRewriter& r) {
    if (known_count(r.info(r.in(1))) != 1 && !are_shaped_alike(r.info(r.in(0)), r.info(r.in(1))) &&
        (known_count(r.info(r.in(1))) != r.size(0, 1) || trim_second_input(r) != 1)) {
        refuse_before(r, "a slope that is not one for each channel", 7);
    }
}

/// BatchNormalization has always gone by its outputs, whatever `is_test` said.
ONNXLITE_LAZY void modes_up_7(NodeRewriter& r) {
    if (r.node.is("Dropout") && r.node.integer("is_test", 1) == 0) {
        return r.refuse("is_test = 0 ended with opset 6");
    }
    for (const std::string_view name : {"broadcast", "is_test", "output_sequence"}) {
        r.node.unset(name);
    }
}

ONNXLITE_LAZY void modes_down_7(NodeRewriter& r) {
    if (r.node.is("BatchNormalization") || r.node.is("Dropout")) {
        r.node.set({"is_test", r.node.is("Dropout") || r.node.outputs.size() == 1});
    } else {
        r.node.set({r.node.is("Gemm") ? "broadcast" : "output_sequence", 1});
    }
}

ONNXLITE_LAZY void variadic_down_8(NodeRewriter& r) {
    const auto differs = [&](const std::string& other) {
        return other != r.in() && !are_shaped_alike(r.info(r.in()), r.info(other));
    };
    if (std::ranges::none_of(r.node.inputs, differs)) {
        return;
    }
    if (r.node.is("Sum") || r.node.is("Mean")) {
        std::string sum = r.in();
        for (size_t index = 1; index < r.node.inputs.size(); ++index) {
            sum = r.add("Add", {sum, r.in(index)});
        }
        const auto count = static_cast<double>(r.node.inputs.size());
        return r.replace_by(r.node.is("Sum") ? sum : r.add("Div", {sum, r.number_like(count, sum)}));
    }
    const size_t bound = r.rank(0) == 0 ? 0 : 1;
    if (r.node.inputs.size() != 2 || r.type() == DataType::Double || r.rank(bound) != 0 || !r.constant(bound)) {
        return refuse_before(r, "broadcasting", 8);
    }
    const std::string limit = r.in(bound);
    r.replace("Clip", {r.in(1 - bound), r.node.is("Max") ? limit : "", r.node.is("Min") ? limit : ""});
}

/// With `spatial` at 0 and parameters to match, each position has statistics of its own.
ONNXLITE_LAZY void batch_normalization_up_9(NodeRewriter& r) {
    if (r.node.integer("spatial", 1) != 0 || r.rank(1) == 1) {
        return r.node.unset("spatial");
    }
    if (r.node.outputs.size() > 1) {
        return r.refuse("training with spatial = 0 ended with opset 8");
    }
    const std::string epsilon = r.number_like(static_cast<double>(r.node.real("epsilon", 1e-5F)), r.in());
    const std::string deviation = r.add("Sqrt", {r.add("Add", {r.in(4), epsilon})});
    const std::string normal = r.add("Div", {r.add("Sub", {r.in(), r.in(3)}), deviation});
    r.replace("Add", {r.add("Mul", {normal, r.in(1)}), r.in(2)});
}

ONNXLITE_LAZY void mean_variance_up_9(NodeRewriter& r) {
    Int64s axes = counting(0, r.rank() < 0 ? 4 : std::min<int64_t>(r.rank(), 4));
    if (r.node.integer("across_channels") == 0) {
        std::erase(axes, 1);
    }
    if (r.node.integer("normalize_variance", 1) == 0) {
        return r.replace("Sub", {r.in(), r.add("ReduceMean", {r.in(), r.ints(axes)})});
    }
    r.node.attributes = {{"axes", axes}};
}

/// The first Scan had a batch axis before all others. An outer Scan now goes along it.
ONNXLITE_LAZY void scan_up_9(NodeRewriter& r) {
    if (r.has_input(0) || r.node.inputs.empty()) {
        return r.refuse("its input sequence_lens ended with opset 8");
    }
    r.node.inputs.erase(r.node.inputs.begin());
    rename_attribute(r, "directions", "scan_input_directions");
    edit::Node inner{"Scan", {}, {}, std::move(r.node.attributes)};
    edit::Graph body{.name = r.fresh_name("batch")};
    for (const std::string& input : r.node.inputs) {
        inner.inputs.push_back(r.fresh_name("item"));
        body.inputs.emplace_back(inner.inputs.back(), r.info(input).type);
    }
    for (const std::string& output : r.node.outputs) {
        inner.outputs.push_back(r.fresh_name("result"));
        body.outputs.emplace_back(inner.outputs.back(), r.info(output).type);
    }
    body.nodes.push_back(std::move(inner));
    r.node.attributes = {{"num_scan_inputs", r.node.inputs.size()}, {"body", std::move(body)}};
}

ONNXLITE_LAZY void scan_down_9(NodeRewriter& r) {
    rename_attribute(r, "scan_input_directions", "directions");
    for (const std::string_view name : {"scan_input_axes", "scan_output_axes", "scan_output_directions"}) {
        const edit::Attribute* list = r.node.attribute(name);
        if (list != nullptr && std::ranges::count(list->ints, 0) == std::ssize(list->ints)) {
            r.node.unset(name);
        }
    }
    const std::string batch_axis = r.ints({0});
    for (std::string& input : r.node.inputs) {
        input = r.add("Unsqueeze", {input, batch_axis});
    }
    for (size_t index = 0; index < r.node.outputs.size(); ++index) {
        r.add_after(index, "Squeeze", {batch_axis});
    }
    r.node.inputs.insert(r.node.inputs.begin(), "");
}

/// Before opset 9 it held only floats, before 11 nothing sparse, and before 12 only tensors.
ONNXLITE_LAZY void constant_down(NodeRewriter& r) {
    const edit::Attribute* value = r.node.attribute("value");
    if (value != nullptr && !value->tensors.empty() && (r.target >= 9 || is_real(value->tensors[0].type()))) {
        return;
    }
    if (const std::optional<Tensor> tensor = r.constant_named(r.node.output())) {
        r.replace_by_constant(*tensor);
    }
}

}  // namespace onnxlite::detail::opset_rules

// Rules for the operators that resize, sample and pool images.
#pragma once

#include "onnxlite/toolkit/convert/shape_rules.hpp"

namespace onnxlite::detail::opset_rules {

inline constexpr const char* coordinate_mode = "coordinate_transformation_mode";

ONNXLITE_LAZY void upsample_up_7(NodeRewriter& r) {
    const std::vector<float> scales{1, 1, r.node.real("height_scale"), r.node.real("width_scale")};
    r.node.attributes = {{"scales", scales}, {"mode", r.node.text("mode") == "bilinear" ? "linear" : "nearest"}};
}

ONNXLITE_LAZY void upsample_down_7(NodeRewriter& r) {
    const edit::Attribute* scales = r.node.attribute("scales");
    if (scales != nullptr && scales->floats.size() == 4 && scales->floats[0] == 1 && scales->floats[1] == 1) {
        r.node.attributes = {{"height_scale", scales->floats[2]},
                             {"width_scale", scales->floats[3]},
                             {"mode", r.node.text("mode") == "linear" ? "bilinear" : "nearest"}};
    }
}

ONNXLITE_LAZY std::string resized_from_corner(NodeRewriter& r, const std::string& x, const std::string& scales,
                                              const char* rounding) {
    return r.add(
        "Resize", {x, "", scales},
        {{"mode", r.node.text("mode", "nearest")}, {coordinate_mode, "asymmetric"}, {"nearest_mode", rounding}});
}

ONNXLITE_LAZY void upsample_up_10(NodeRewriter& r) {
    if (r.target == 10) {
        r.node.op_type = "Resize";
    } else {
        r.replace_by(resized_from_corner(r, r.in(), r.in(1), "floor"));
    }
}

/// Whether the scales are constants that all satisfy `holds`.
ONNXLITE_LAZY bool all_scales(const NodeRewriter& r, size_t index, bool (*holds)(float)) {
    const std::optional<std::vector<float>> scales = r.elements<float>(index);
    return scales && std::ranges::all_of(*scales, holds);
}

ONNXLITE_LAZY bool enlarges(float scale) {
    return scale >= 1;
}

ONNXLITE_LAZY bool shrinks(float scale) {
    return scale <= 1;
}

ONNXLITE_LAZY bool is_whole(float scale) {
    return scale == std::floor(scale);
}

ONNXLITE_LAZY void resize_down_10(NodeRewriter& r) {
    if (all_scales(r, 1, enlarges)) {
        r.node.op_type = "Upsample";
    }
}

/// The first Resize rounded down along the axes that it enlarged, and up along the others.
ONNXLITE_LAZY void resize_up_11(NodeRewriter& r) {
    if (r.node.text("mode", "nearest") != "nearest" || all_scales(r, 1, enlarges)) {
        return r.replace_by(resized_from_corner(r, r.in(), r.in(1), "floor"));
    }
    if (all_scales(r, 1, shrinks)) {
        return r.replace_by(resized_from_corner(r, r.in(), r.in(1), "ceil"));
    }
    const std::string one = r.number(1, DataType::Float);
    const std::string shrunk = resized_from_corner(r, r.in(), r.add("Min", {r.in(1), one}), "ceil");
    r.replace_by(resized_from_corner(r, shrunk, r.add("Max", {r.in(1), one}), "floor"));
}

/// Puts scales in the place of constant sizes, if floats hold them exactly.
ONNXLITE_LAZY bool scales_for_sizes(NodeRewriter& r) {
    const Int64s sizes = r.elements(3).value_or(Int64s());
    std::vector<float> scales;
    for (const int64_t wanted : sizes) {
        const auto size = static_cast<double>(r.size(0, std::ssize(scales)));
        scales.push_back(size > 0 ? static_cast<float>(static_cast<double>(wanted) / size) : 0);
        if (size <= 0 || static_cast<double>(scales.back()) * size != static_cast<double>(wanted)) {
            return false;
        }
    }
    r.set_input(2, r.reals(scales));
    return !scales.empty();
}

ONNXLITE_LAZY bool samples_as_first_resize(const NodeRewriter& r) {
    const std::string_view mode = r.node.text("mode", "nearest");
    const std::string_view coordinates = r.node.text(coordinate_mode, "half_pixel");
    const std::string_view rounding = r.node.text("nearest_mode", "round_prefer_floor");
    if (mode != "nearest") {
        return mode == "linear" && coordinates == "asymmetric";
    }
    if (coordinates == "asymmetric") {
        return (rounding == "floor" && all_scales(r, 2, enlarges)) || (rounding == "ceil" && all_scales(r, 2, shrinks));
    }
    // With a whole factor, the nearest centre is that of the element that the result lies in.
    return is_listed("half_pixel pytorch_half_pixel", coordinates) && rounding.starts_with("round") &&
           all_scales(r, 2, is_whole);
}

ONNXLITE_LAZY void resize_down_11(NodeRewriter& r) {
    if (r.has_input(3) && r.size(3, 0) != 0 && !scales_for_sizes(r)) {
        return refuse_before(r, "resizing to sizes that are no known factor of the input's", 11);
    }
    if (!samples_as_first_resize(r)) {
        return refuse_before(r, "its way of sampling", 11);
    }
    r.node.inputs = {r.in(0), r.in(2)};
    r.node.attributes = {{"mode", r.node.text("mode", "nearest")}};
}

/// `tf_half_pixel_for_nn` lies half an element beyond `half_pixel`, which another rounding makes up for.
ONNXLITE_LAZY void resize_up_13(NodeRewriter& r) {
    for (const size_t index : {1U, 2U}) {
        if (r.size(index, 0) == 0) {
            r.set_input(index, "");
        }
    }
    if (r.node.text(coordinate_mode) != "tf_half_pixel_for_nn") {
        return;
    }
    const std::string_view rounding = r.node.text("nearest_mode", "round_prefer_floor");
    if (r.node.text("mode", "nearest") != "nearest" || !is_listed("floor round_prefer_floor", rounding)) {
        return r.refuse("tf_half_pixel_for_nn ended with opset 12");
    }
    r.node.set({"nearest_mode", rounding == "floor" ? "round_prefer_ceil" : "ceil"});
    r.node.set({coordinate_mode, "half_pixel"});
}

ONNXLITE_LAZY void resize_down_13(NodeRewriter& r) {
    for (const size_t index : {1U, 2U}) {
        if (!r.has_input(index)) {
            r.set_input(index, r.reals({}));
        }
    }
}

ONNXLITE_LAZY void resize_down_18(NodeRewriter& r) {
    const auto is_given = [&](size_t index) { return r.has_input(index) && r.size(index, 0) != 0; };
    if (!is_given(3)) {
        r.node.unset("keep_aspect_ratio_policy");
    }
    if (r.node.attribute("axes") == nullptr) {
        return;
    }
    const Int64s axes = r.node.attribute("axes")->ints;
    const int64_t count = std::ssize(axes);
    r.node.unset("axes");
    if (is_given(1)) {
        const Int64s ends = places_of_axes(r, axes, count, 2 * count + 1);
        r.set_input(1, pick_elements<float>(r, 1, {0, 1}, joined(places_of_axes(r, axes, 0, 2 * count), ends)));
    }
    Int64s picks = places_of_axes(r, axes, 0, count);
    if (is_given(2)) {
        r.set_input(2, pick_elements<float>(r, 2, {1}, picks));
    }
    if (is_given(3)) {
        for (size_t axis = 0; axis < picks.size(); ++axis) {
            picks[axis] += picks[axis] == count ? static_cast<int64_t>(axis) : 0;
        }
        const std::string all = r.add("Concat", {r.in(3), r.add("Shape", {r.in()})}, {{"axis", 0}});
        r.set_input(3, r.add("Gather", {all, r.ints(picks)}));
    }
}

ONNXLITE_LAZY Int64s ints_or(const edit::Node& node, std::string_view name, size_t count, int64_t fallback) {
    const edit::Attribute* found = node.attribute(name);
    return found != nullptr && found->ints.size() == count ? found->ints : Int64s(count, fallback);
}

ONNXLITE_LAZY void pool_dilations_down(NodeRewriter& r) {
    const edit::Attribute* dilations = r.node.attribute("dilations");
    if (dilations != nullptr && std::ranges::count(dilations->ints, 1) == std::ssize(dilations->ints)) {
        r.node.unset("dilations");
    }
}

/// Rounding the output's size up is more padding at the end, unless padding counts in the mean.
ONNXLITE_LAZY void pool_ceil_mode_down(NodeRewriter& r) {
    const edit::Attribute* kernel = r.node.attribute("kernel_shape");
    if (r.node.integer("ceil_mode") == 0 || kernel == nullptr || r.node.text("auto_pad", "NOTSET") != "NOTSET") {
        return;
    }
    const size_t count = kernel->ints.size();
    const Int64s strides = ints_or(r.node, "strides", count, 1);
    const Int64s dilations = ints_or(r.node, "dilations", count, 1);
    Int64s pads = ints_or(r.node, "pads", 2 * count, 0);
    for (size_t i = 0; i < count; ++i) {
        const int64_t size = r.size(0, static_cast<int64_t>(i) + 2);
        const int64_t windows = known_size(r.info(r.node.output()), static_cast<int64_t>(i) + 2);
        const int64_t span = (kernel->ints[i] - 1) * dilations[i] + 1;
        const int64_t needed = strides[i] == 1 ? 0 : (windows - 1) * strides[i] + span - size - pads[i];
        if ((strides[i] != 1 && (size < 0 || windows < 0)) ||
            (needed > pads[count + i] && r.node.integer("count_include_pad") != 0)) {
            return;
        }
        pads[count + i] = std::max(pads[count + i], needed);
    }
    r.node.set({"pads", pads});
    r.node.unset("ceil_mode");
}

/// Opset 22 dropped a last window that would start in the padding at the end.
ONNXLITE_LAZY void pool_down_22(NodeRewriter& r) {
    const size_t count =
        r.node.attribute("kernel_shape") != nullptr ? r.node.attribute("kernel_shape")->ints.size() : 0;
    const Int64s strides = ints_or(r.node, "strides", count, 1);
    const Int64s pads = ints_or(r.node, "pads", 2 * count, 0);
    for (size_t i = 0; i < count; ++i) {
        if (strides[i] + pads[count + i] > r.node.attribute("kernel_shape")->ints[i]) {
            return pool_ceil_mode_down(r);
        }
    }
}

ONNXLITE_LAZY void roi_align_up_16(NodeRewriter& r) {
    r.node.set({coordinate_mode, "output_half_pixel"});
}

ONNXLITE_LAZY void roi_align_down_16(NodeRewriter& r) {
    if (r.node.text(coordinate_mode) != "output_half_pixel") {
        refuse_before(r, "the mode half_pixel", 16);
    }
    r.node.unset(coordinate_mode);
}

ONNXLITE_LAZY void grid_sample_up_20(NodeRewriter& r) {
    if (r.node.text("mode").starts_with("bi")) {
        r.node.set({"mode", r.node.text("mode").substr(2)});
    }
}

ONNXLITE_LAZY void grid_sample_down_20(NodeRewriter& r) {
    if (r.rank() >= 0 && r.rank() != 4) {
        refuse_before(r, "a rank other than 4", 20);
    }
    if (is_listed("linear cubic", r.node.text("mode", "nearest"))) {
        r.node.set({"mode", "bi" + std::string(r.node.text("mode"))});
    }
}

}  // namespace onnxlite::detail::opset_rules

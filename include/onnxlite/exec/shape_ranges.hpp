// Options::ranges: checks them, checks inputs against them, and picks the shapes for which memory is reserved.
#pragma once

#include <algorithm>

#include "onnxlite/exec/options.hpp"

namespace onnxlite::detail {

inline constexpr int64_t most_on_diagonal = 256;

inline bool is_between(const Shape& low, const Shape& shape, const Shape& high) {
    bool is_inside = low.rank() == shape.rank() && high.rank() == shape.rank();
    for (int axis = 0; is_inside && axis < shape.rank(); ++axis) {
        is_inside = low[axis] <= shape[axis] && shape[axis] <= high[axis];
    }
    return is_inside;
}

inline bool check_in_range(const ShapeRange& range, const Shape& shape, Error& error) {
    return is_between(range.min, shape, range.max) ||
           fail(error, ErrorCode::InvalidInput, "the input ", Quoted{range.input}, " has the shape ", shape,
                ", which is outside its range from ", range.min, " to ", range.max);
}

ONNXLITE_COLD inline bool check_range(const ShapeRange& range, const TensorInfo& input, Error& error) {
    if (!range.min.is_valid() || !range.max.is_valid() || !is_between(range.min, range.usual, range.max)) {
        return fail(error, ErrorCode::InvalidArgument, "the range of ", Quoted{range.input}, " is ", range.min, ", ",
                    range.usual, ", ", range.max, "; expected min <= usual <= max in each dimension");
    }
    return (input.admits(range.min) && input.admits(range.max)) ||
           fail(error, ErrorCode::InvalidArgument, "the range of ", Quoted{range.input}, " goes from ", range.min,
                " to ", range.max, ", but the input has the shape ", input.dims);
}

/// A point of the ranges. Dimensions whose ranges are equally long move together, since they are often one size.
struct RangeSample {
    double position = 0;    ///< From 0 at `min` to 1 at `max`.
    int64_t only_span = 0;  ///< If not 0, dimensions of another span stand at `rest`.
    double rest = 0;

    Shape shape_in(const ShapeRange& range) const {
        Shape shape = range.min;
        for (int axis = 0; axis < shape.rank(); ++axis) {
            const int64_t span = range.max[axis] - range.min[axis];
            const double at = only_span == 0 || span == only_span ? position : rest;
            shape[axis] += span - static_cast<int64_t>((1 - at) * static_cast<double>(span) + 1e-6);
        }
        return shape;
    }
};

/// The different distances from `min` to `max` that dimensions have, apart from 0.
ONNXLITE_COLD inline Vector<int64_t> spans_of(const Vector<ShapeRange>& ranges) {
    Vector<int64_t> spans;
    for (const ShapeRange& range : ranges) {
        for (int axis = 0; axis < range.min.rank(); ++axis) {
            const int64_t span = range.max[axis] - range.min[axis];
            if (span > 0 && std::find(spans.begin(), spans.end(), span) == spans.end()) {
                spans.push_back(span);
            }
        }
    }
    return spans;
}

/// Memory grows with the shapes, but not strictly: kernels change at thresholds, and buffers pack more or less well.
/// So the diagonal of the ranges is walked finely, and each of their edges at `min` and at `max` coarsely.
ONNXLITE_COLD inline Vector<RangeSample> sample_ranges(const Vector<ShapeRange>& ranges) {
    constexpr int64_t most_on_edge = 16;
    const Vector<int64_t> spans = spans_of(ranges);
    Vector<RangeSample> samples;
    const auto walk = [&](int64_t steps, int64_t only_span, double rest) {
        for (int64_t step = 0; step <= steps; ++step) {
            samples.push_back({static_cast<double>(step) / static_cast<double>(steps), only_span, rest});
        }
    };
    if (!spans.empty()) {
        walk(std::min(*std::max_element(spans.begin(), spans.end()), most_on_diagonal), 0, 0);
    }
    for (size_t i = 0; spans.size() > 1 && i < spans.size(); ++i) {
        walk(std::min(spans[i], most_on_edge), spans[i], 0);
        walk(std::min(spans[i], most_on_edge), spans[i], 1);
    }
    return samples;
}

}  // namespace onnxlite::detail

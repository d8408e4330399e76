// NonMaxSuppression. Of equal scores the earlier box wins, and a box whose score is NaN is never selected.
#pragma once

#include <algorithm>

#include "onnxlite/ops/api/operator.hpp"

namespace onnxlite::detail::builtin {

struct NonMaxSuppression {
    static constexpr Schema schema{
        .name = "NonMaxSuppression",
        .since = 10,
        .inputs =
            "boxes:float scores:float max_output_boxes_per_class:int64? iou_threshold:float? score_threshold:float?",
        .outputs = "selected_indices:int64",
        .attributes = "center_point_box:int",
        .dynamic = true,
    };

    struct Params {
        bool has_centres = false;
        int64_t candidates = 0;  ///< Offsets in scratch.
        int64_t selected = 0;
    };

    ONNXLITE_COLD static constexpr bool infer(InferContext& context) {
        const Dims& boxes = context.input(0).dims;
        const Dims& scores = context.input(1).dims;
        if (boxes.size() != 3 || scores.size() != 3 || differ(boxes[2], 4) || differ(boxes[0], scores[0]) ||
            differ(boxes[1], scores[2])) {
            return context.fail("boxes ", boxes, " and scores ", scores, " are not [N, B, 4] and [N, C, B]");
        }
        for (int i = 2; i < context.input_count(); ++i) {
            if (context.has_input(i) && differ(context.input(i).count(), 1)) {
                return context.fail("its limit and thresholds are single numbers, but one is ", &context.input(i));
            }
        }
        context.output().set_shape({Dim::unknown(), 3});
        return true;
    }

    static constexpr bool plan(PlanContext& context, Params& params) {
        params.has_centres = context.attributes().flag("center_point_box");
        params.candidates = context.add_scratch<Candidate>(context.input().dims[1]);
        params.selected = context.add_scratch<Box>(context.input().dims[1]);
        return true;
    }

    template <class = void>
    static bool run(const Params& params, const RunContext& context) {
        const int64_t limit = context.has_input(2) ? *context.input<int64_t>(2) : 0;
        const float overlap = context.has_input(3) ? *context.input<float>(3) : 0;
        if (!(overlap >= 0 && overlap <= 1)) {
            return context.fail("iou_threshold is not between 0 and 1");
        }
        const Shape& scores = context.input_layout(1).shape;
        int64_t rows = 0;
        bool ok = context.resize_output(0, {0, 3});
        for (int64_t line = 0; ok && limit > 0 && scores[2] > 0 && line < scores[0] * scores[1]; ++line) {
            const Candidate* chosen = nullptr;
            const int64_t count = select(params, context, line, limit, overlap, chosen);
            ok = context.resize_output(0, {rows + count, 3});
            for (int64_t i = 0; ok && i < count; ++i) {
                int64_t* row = context.output<int64_t>() + 3 * rows++;
                row[0] = line / scores[1];
                row[1] = line % scores[1];
                row[2] = chosen[-1 - i].index;
            }
        }
        return ok;
    }

private:
    struct Candidate {
        int64_t index;
        float score;

        bool operator<(const Candidate& other) const {
            return score < other.score || (score == other.score && index > other.index);
        }
    };

    struct Box {
        float low[2];
        float high[2];

        float area() const { return (high[0] - low[0]) * (high[1] - low[1]); }

        bool overlaps(const Box& other, float threshold) const {
            const float height = std::min(high[0], other.high[0]) - std::max(low[0], other.low[0]);
            const float width = std::min(high[1], other.high[1]) - std::max(low[1], other.low[1]);
            const float shared = height * width;
            return height > 0 && width > 0 && shared / (area() + other.area() - shared) > threshold;
        }
    };

    static Box box_at(const Params& params, const float* numbers) {
        Box box{};
        for (int axis = 0; axis < 2; ++axis) {
            const float a = numbers[axis];
            const float b = numbers[axis + 2];
            box.low[axis] = params.has_centres ? a - b / 2 : std::min(a, b);
            box.high[axis] = params.has_centres ? a + b / 2 : std::max(a, b);
        }
        return box;
    }

    /// Selects for one class of one image. A heap orders only as many candidates as it takes to reach the limit, and
    /// the chosen ones take the places that it frees, backwards from `chosen`.
    template <class = void>
    static int64_t select(const Params& params, const RunContext& context, int64_t line, int64_t limit, float overlap,
                          const Candidate*& chosen) {
        const Shape& shape = context.input_layout(1).shape;
        const float* scores = context.input<float>(1) + line * shape[2];
        const float* boxes = context.input<float>(0) + line / shape[1] * shape[2] * 4;
        const float* threshold = context.input<float>(4);
        auto* heap = context.scratch<Candidate>(params.candidates);
        int64_t size = 0;
        for (int64_t i = 0; i < shape[2]; ++i) {
            if (threshold != nullptr ? scores[i] > *threshold : scores[i] >= -std::numeric_limits<float>::infinity()) {
                heap[size++] = {i, scores[i]};
            }
        }
        std::make_heap(heap, heap + size);
        Box* selected = context.scratch<Box>(params.selected);
        int64_t count = 0;
        for (int64_t left = size; left > 0 && count < limit; --left) {
            if (left % 64 == 0 && context.is_cancelled()) {
                break;
            }
            std::pop_heap(heap, heap + left);
            const Box box = box_at(params, boxes + 4 * heap[left - 1].index);
            if (std::none_of(selected, selected + count,
                             [&](const Box& kept) { return kept.overlaps(box, overlap); })) {
                heap[size - 1 - count] = heap[left - 1];
                selected[count++] = box;
            }
        }
        chosen = heap + size;
        return count;
    }
};

}  // namespace onnxlite::detail::builtin

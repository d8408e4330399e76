#include "support/catch.hpp"
#include "support/op_cases.hpp"

namespace onnxlite::test {
namespace {

const Tensor absent;

Tensor line(const std::vector<double>& numbers) {
    return floats({numbers.size()}, numbers);
}

/// One image of one channel and one row.
Tensor pixel_row(const std::vector<double>& numbers) {
    return floats({1, 1, 1, numbers.size()}, numbers);
}

TestAttribute coordinates(std::string_view mode) {
    return {"coordinate_transformation_mode", mode};
}

}  // namespace

TEST_CASE("Resize picks the nearest element") {
    const Tensor four = line({1, 2, 3, 4});
    const Tensor nine = line({0, 1, 2, 3, 4, 5, 6, 7, 8});
    const Tensor ten = line({0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
    const TestAttributes legacy{coordinates("asymmetric"), {"nearest_mode", "floor"}};
    check_all({
        {"Resize", {four, absent, absent, ints({2})}, {}, {line({1, 3})}},
        {"Resize", {four, absent, absent, ints({2})}, {{"nearest_mode", "round_prefer_ceil"}}, {line({2, 4})}},
        {"Resize", {four, line({0.6})}, {}, {line({1, 3})}, 10},
        {"Resize", {four, line({}), line({}), ints({2})}, {coordinates("tf_half_pixel_for_nn")}, {line({2, 4})}, 11},
        {"Resize", {four, absent, line({1})}, {}, {four}},
        {"Resize", {four, absent, absent, ints({0})}, {}, {line({})}},
        // Scales that a float cannot hold mean what their author meant.
        {"Resize", {nine, absent, line({1.0 / 3})}, legacy, {line({0, 3, 6})}},
        {"Resize", {ten, absent, line({0.7})}, legacy, {line({0, 1, 2, 4, 5, 7, 8})}},
        {"Resize",
         {tensor<int64_t>({2, 2}, {1, 2, 3, (int64_t{1} << 60) + 1}), absent, line({2})},
         {{"axes", {-2}}},
         {tensor<int64_t>({4, 2}, {1, 2, 1, 2, 3, (int64_t{1} << 60) + 1, 3, (int64_t{1} << 60) + 1})}},
        {"Resize",
         {four, line({0, 2}), absent, ints({3})},
         {coordinates("tf_crop_and_resize"), {"extrapolation_value", 9.0}},
         {line({1, 4, 9})}},
        {"Upsample", {pixel_row({1, 2})}, {{"height_scale", 1.0}, {"width_scale", 2.0}}, {pixel_row({1, 1, 2, 2})}, 1},
    });
}

TEST_CASE("Resize interpolates") {
    const TestAttribute linear{"mode", "linear"};
    const Tensor ramp = line({1, 2, 3, 4});
    check_all({
        {"Resize", {line({0, 4}), absent, line({2})}, {linear}, {line({0, 1, 3, 4})}},
        {"Resize", {line({0, 4}), line({2})}, {linear}, {line({0, 2, 4, 4})}, 10},
        {"Resize", {line({7}), absent, line({3})}, {{"mode", "cubic"}}, {line({7, 7, 7})}},
        {"Resize", {ramp, absent, absent, ints({1})}, {linear, coordinates("pytorch_half_pixel")}, {line({1})}},
        {"Resize", {ramp, absent, line({0.6})}, {linear, coordinates("align_corners")}, {line({1, 4})}, 18},
        {"Resize", {ramp, absent, line({0.6})}, {linear, coordinates("align_corners")}, {line({1, 4})}, 19},
        {"Resize", {line({8, 0, 0, 0}), absent, line({0.5})}, {linear, {"antialias", 1}}, {line({4, 0})}},
        {"Resize",
         {line({7, 0, 0, 0}), absent, line({0.5})},
         {linear, {"antialias", 1}, {"exclude_outside", 1}},
         {line({3, 0})}},
        // The overshoot of the cubic filter saturates.
        {"Resize",
         {tensor<uint8_t>({2}, {0, 255}), absent, line({2})},
         {{"mode", "cubic"}},
         {tensor<uint8_t>({4}, {0, 58, 197, 255})}},
    });
}

TEST_CASE("Resize gives the same with channels last as with channels first") {
    for (const char* mode : {"nearest", "linear", "cubic"}) {
        const Tensor image = random_tensor({2, 19, 31, 23}, 1);
        TestGraph graph;
        const std::string x = graph.input(image);
        const std::string scales = graph.constant(line({2.3, 0.7}));
        graph.output(graph.add("Resize", {x, "", scales}, {{"mode", mode}, {"axes", {2, 3}}}));
        const std::string last = graph.add("Transpose", {x}, {{"perm", {0, 2, 3, 1}}});
        const std::string resized = graph.add("Resize", {last, "", scales}, {{"mode", mode}, {"axes", {1, 2}}});
        graph.output(graph.add("Transpose", {resized}, {{"perm", {0, 3, 1, 2}}}));
        const Outputs outputs = graph.run({.optimize = false}).value();
        CHECK(mismatch(outputs[0], outputs[1]) == "");
        CHECK(graph.optimization_mismatch() == "");
    }
}

TEST_CASE("GridSample pads, and takes any coordinate") {
    const Tensor x = floats({1, 1, 3}, {1, 2, 4});
    const Tensor grid = floats({1, 3, 1}, {-2, 0.5, 1.5});
    const TestAttribute corners{"align_corners", 1};
    check_all({
        {"GridSample", {x, grid}, {corners}, {floats({1, 1, 3}, {0, 3, 2})}},
        {"GridSample", {x, grid}, {corners, {"padding_mode", "border"}}, {floats({1, 1, 3}, {1, 3, 4})}},
        {"GridSample", {x, grid}, {corners, {"padding_mode", "reflection"}}, {floats({1, 1, 3}, {2, 3, 3})}},
        {"GridSample", {x, floats({1, 3, 1}, {NAN, INFINITY, -1e30})}, {}, {floats({1, 1, 3}, {0, 0, 0})}},
        {"GridSample",
         {tensor<int32_t>({1, 1, 3}, {1, 2, 4}), grid},
         {corners, {"mode", "nearest"}},
         {tensor<int32_t>({1, 1, 3}, {0, 4, 4})}},
        {"AffineGrid",
         {floats({1, 2, 3}, {2, 0, 1, 0, 1, 0}), ints({1, 1, 1, 2})},
         {},
         {floats({1, 1, 2, 2}, {0, 0, 2, 0})}},
    });
}

TEST_CASE("regions are pooled") {
    const Tensor x = floats({1, 1, 2, 4}, {0, 1, 2, 3, 4, 5, 6, 7});
    const Tensor box = floats({1, 4}, {0, 0, 2, 1});
    check_all({
        {"RoiAlign", {x, box, ints({0})}, {}, {pixel_row({0.5})}},
        {"RoiAlign", {x, box, ints({0})}, {}, {pixel_row({3})}, 10},
        {"RoiAlign", {x, floats({1, 4}, {50, 50, 60, 60}), ints({0})}, {{"mode", "max"}}, {pixel_row({0})}},
        {"RoiAlign", {x, floats({0, 4}, {}), ints({})}, {}, {floats({0, 1, 1, 1}, {})}},
        {"MaxRoiPool", {x, floats({1, 5}, {0, 0, 0, 5, 1})}, {{"pooled_shape", {1, 3}}}, {pixel_row({5, 7, 0})}},
    });
}

TEST_CASE("NonMaxSuppression prefers high scores, then early boxes") {
    const Tensor boxes = floats({1, 4, 4}, {0, 0, 1, 1, 0, 0, 1, 1.1, 5, 5, 4, 4, 8, 8, 9, 9});
    const Tensor scores = floats({1, 2, 4}, {0.5, 0.5, 0.9, NAN, 0.1, 0.2, 0.1, 0.1});
    const auto rows = [](std::initializer_list<int64_t> items) { return tensor({items.size() / 3, 3}, items); };
    check_all({
        {"NonMaxSuppression",
         {boxes, scores, ints({2}), scalar(0.5)},
         {},
         {rows({0, 0, 2, 0, 0, 0, 0, 1, 1, 0, 1, 2})}},
        {"NonMaxSuppression", {boxes, scores, ints({9}), scalar(0.5), scalar(0.5)}, {}, {rows({0, 0, 2})}},
        {"NonMaxSuppression", {boxes, scores}, {}, {rows({})}},
        {"NonMaxSuppression", {floats({1, 0, 4}, {}), floats({1, 2, 0}, {}), ints({2})}, {}, {rows({})}},
    });
}

TEST_CASE("Col2Im adds overlapping blocks") {
    check_all({
        {"Col2Im", {floats({1, 2, 2}, {1, 2, 10, 20}), ints({3}), ints({2})}, {}, {floats({1, 1, 3}, {1, 12, 20})}},
        {"Col2Im",
         {tensor<int32_t>({1, 2, 2}, {1, 2, 10, 20}), ints({1, 3}), ints({1, 2})},
         {{"pads", {0, 1, 0, 0}}, {"strides", {1, 2}}},
         {tensor<int32_t>({1, 1, 1, 3}, {10, 2, 20})}},
    });
}

TEST_CASE("DeformConv without offsets is Conv") {
    for (const DataType type : {DataType::Float, DataType::Double}) {
        TestGraph graph;
        const std::string x = graph.input(random_tensor({2, 6, 15, 11}, 1, -1, 1, type));
        const std::string w = graph.constant(random_tensor({4, 3, 3, 2}, 2, -1, 1, type));
        const std::string bias = graph.constant(random_tensor({4}, 3, -1, 1, type));
        const std::string offsets = graph.input(random_tensor({2, 36, 8, 9}, 4, 0, 0, type));
        TestAttributes window{{"group", 2}, {"pads", {1, 0, 1, 0}}, {"strides", {2, 1}}, {"dilations", {1, 2}}};
        graph.output(graph.add("Conv", {x, w, bias}, window));
        window.emplace_back("offset_group", 3);
        graph.output(graph.add("DeformConv", {x, w, offsets, bias}, window));
        const Outputs outputs = graph.run({.threads = 2}).value();
        CHECK(mismatch(outputs[1], outputs[0], 1e-4, 1e-5) == "");
    }
    const auto signal = [](const std::vector<double>& numbers) { return floats({1, 1, numbers.size()}, numbers); };
    check_all({{"DeformConv",
                {signal({2, 4, 8}), signal({1}), signal({0.5, -1, 0.5}), absent, signal({1, 3, 1})},
                {},
                {signal({3, 6, 4})}}});
}

TEST_CASE("image operators name what they refuse") {
    const Tensor x = random_tensor({1, 1, 4, 4}, 1);
    const Tensor ones = line({1, 1, 1, 1});
    const std::pair<OpCase, const char*> cases[] = {
        {{"Resize", {x}}, "either scales or sizes"},
        {{"Resize", {x, absent, ones, ints({1, 1, 2, 2})}}, "either scales or sizes"},
        {{"Resize", {x, absent, line({2, 2})}}, "4 axes are resized"},
        {{"Resize", {x, absent, line({1, 1, 1, NAN})}}, "scale of axis 3"},
        {{"Resize", {x, absent, line({1, 1, 1e14, 1})}}, "too large"},
        {{"Resize", {x, absent, ones}, {{"mode", "area"}}}, "mode cannot be 'area'"},
        {{"Resize", {x, absent, ones}, {coordinates("tf_crop_and_resize")}}, "needs a roi"},
        {{"Resize", {line({}), absent, absent, ints({2})}}, "from 0 to 2"},
        {{"GridSample", {x, random_tensor({1, 2, 2, 3}, 2)}}, "does not fit"},
        {{"AffineGrid", {random_tensor({1, 3, 4}, 2), ints({1, 1, 2, 2})}}, "theta has the shape"},
        {{"RoiAlign", {x, floats({1, 4}, {0, 0, 1, 1}), ints({1})}}, "the index 1"},
        {{"RoiAlign", {x, floats({1, 4}, {0, 0, 1e20, 1}), ints({0})}}, "region 0"},
        {{"MaxRoiPool", {x, floats({1, 5}, {-1, 0, 0, 1, 1})}, {{"pooled_shape", {1, 1}}}}, "batch index"},
        {{"NonMaxSuppression", {random_tensor({1, 2, 4}, 2), random_tensor({1, 1, 3}, 3)}}, "are not [N, B, 4]"},
        {{"Col2Im", {random_tensor({1, 2, 3}, 2), ints({3}), ints({2})}}, "does not hold blocks"},
        {{"DeformConv", {x, random_tensor({1, 1, 2, 2}, 2), random_tensor({1, 4, 3, 3}, 3)}}, "offset has the shape"},
    };
    for (const auto& [test, message] : cases) {
        const std::string refusal = refusal_of(test);
        CAPTURE(refusal);
        CHECK(contains(refusal, message));
    }
}

}  // namespace onnxlite::test

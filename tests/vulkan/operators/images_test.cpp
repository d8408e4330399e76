#include "support/catch.hpp"
#include "support/devices.hpp"

namespace onnxlite::test {
namespace {

/// An image that was channels-last before it got ONNX's layout, so that the rules keep it so.
std::string channels_last_image(TestGraph& graph, const Shape& shape) {
    return graph.add("Transpose", {graph.input(random_tensor(shape, 1))}, {{"perm", {0, 3, 1, 2}}});
}

}  // namespace

TEST_CASE("pools on the device take any window, in either layout") {
    const TestAttributes windows[] = {
        {{"kernel_shape", {3, 3}}, {"strides", {2, 2}}, {"pads", {1, 1, 1, 1}}},
        {{"kernel_shape", {2, 3}},
         {"strides", {3, 2}},
         {"dilations", {2, 3}},
         {"pads", {0, 2, 1, 0}},
         {"ceil_mode", 1}},
        {{"kernel_shape", {9, 34}}},
    };
    TestGraph graph;
    for (const std::string& x : {channels_last_image(graph, {2, 9, 34, 8}), channels_last_image(graph, {1, 9, 34, 3}),
                                 graph.input(random_tensor({2, 3, 9, 34}, 2))}) {
        for (TestAttributes window : windows) {
            graph.output(graph.add("MaxPool", {x}, window));
            graph.output(graph.add("AveragePool", {x}, window));
            window.emplace_back("count_include_pad", 1);
            graph.output(graph.add("AveragePool", {x}, window));
        }
        graph.output(graph.add("GlobalMaxPool", {x}));
        graph.output(graph.add("GlobalAveragePool", {graph.add("MaxPool", {x}, windows[0])}));
    }
    graph.output(graph.add("AveragePool", {graph.input(random_tensor({2, 4, 5, 6, 7}, 3))},
                           {{"kernel_shape", {2, 3, 2}}, {"auto_pad", "SAME_LOWER"}}));
    graph.output(graph.add("MaxPool", {graph.input(floats({1, 1, 4}, {1, NAN, 3, 2}))}, {{"kernel_shape", {2}}}));
    CHECK(device_mismatch(graph) == "");
}

TEST_CASE("the device resizes in every mode, along any axes") {
    TestGraph graph;
    const std::string x = graph.input(random_tensor({2, 7, 9, 4}, 1));
    const std::string roi = graph.input(floats({8}, {0, -0.2, 0.1, 0, 1, 0.9, 1.3, 1}));
    for (const char* mode : {"nearest", "linear", "cubic"}) {
        for (const char* coordinates : {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                                        "asymmetric", "tf_crop_and_resize"}) {
            const TestAttributes modes{
                {"mode", mode}, {"coordinate_transformation_mode", coordinates}, {"extrapolation_value", 5.0}};
            graph.output(graph.add("Resize", {x, roi, graph.constant(floats({4}, {1, 2.3, 0.7, 1}))}, modes));
        }
        graph.output(
            graph.add("Resize", {x, "", "", graph.constant(ints({3, 2, 9, 11}))}, {{"mode", mode}, {"antialias", 1}}));
    }
    const std::string labels = graph.input(random_tensor({3, 5}, 2, -1e12, 1e12, DataType::Int64));
    graph.output(graph.add("Resize", {labels, "", "", graph.input(ints({3, 13}))}));
    graph.output(graph.add("Resize", {x, "", graph.constant(floats({4}, {1, 1, 1, 1}))}));
    CHECK(device_mismatch(graph) == "");
}

}  // namespace onnxlite::test

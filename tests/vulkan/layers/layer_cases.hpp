// Builds graphs of products and convolutions with seeded operands.
#pragma once

#include <cmath>

#include "support/catch.hpp"
#include "support/devices.hpp"

namespace onnxlite::test {

/// Weights shrink with the depth, so that one tolerance suits all results.
class LayerGraph : public TestGraph {
public:
    std::string data(const Shape& shape) { return input(random_tensor(shape, ++seed_)); }

    std::string weights(const Shape& shape, int64_t depth = 1, bool is_computed = false) {
        const double size = 1 / std::sqrt(static_cast<double>(std::max<int64_t>(depth, 1)));
        const Tensor value = random_tensor(shape, ++seed_, -size, size);
        return is_computed ? input(value) : constant(value);
    }

    std::string linear(const Shape& a, int64_t columns) {
        const std::string product = add("MatMul", {data(a), weights({a.back(), columns}, a.back())});
        return add("Add", {product, weights({columns})});
    }

    /// The tests write images channels-last, as the layers before and after a convolution would have them.
    std::string image(const Shape& shape) {
        std::vector<int64_t> perm{0, shape.rank() - 1};
        for (int axis = 1; axis + 1 < shape.rank(); ++axis) {
            perm.push_back(axis);
        }
        return add("Transpose", {data(shape)}, {{"perm", perm}});
    }

    void output_image(const std::string& name, int rank) {
        std::vector<int64_t> perm{0};
        for (int axis = 2; axis < rank; ++axis) {
            perm.push_back(axis);
        }
        perm.push_back(1);
        output(add("Transpose", {name}, {{"perm", perm}}));
    }

    std::string conv(const Shape& x, const Shape& w, const TestAttributes& attributes = {}, bool is_computed = false) {
        return add("Conv", {image(x), weights(w, w.count(1), is_computed), weights({w[0]})}, attributes);
    }

private:
    unsigned seed_ = 0;
};

struct ConvCase {
    Shape x;  ///< Channels-last.
    Shape w;
    TestAttributes attributes = {};
    bool is_computed = false;
};

inline LayerGraph graph_of_convs(const std::vector<ConvCase>& cases) {
    LayerGraph graph;
    for (const ConvCase& test : cases) {
        graph.output_image(graph.conv(test.x, test.w, test.attributes, test.is_computed), test.x.rank());
    }
    return graph;
}

}  // namespace onnxlite::test

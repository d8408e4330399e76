#include <numeric>

#include "onnxlite/ops/shared/odometer.hpp"
#include "support/catch.hpp"
#include "support/op_cases.hpp"

namespace onnxlite::test {
namespace {

constexpr int64_t highest = std::numeric_limits<int64_t>::max();
constexpr int64_t lowest = std::numeric_limits<int64_t>::min();

/// 1, 2, 3 and so on.
Tensor counting(const Shape& shape, DataType type = DataType::Float) {
    std::vector<double> numbers(static_cast<size_t>(shape.count()));
    std::iota(numbers.begin(), numbers.end(), 1);
    return tensor_of(type, shape, numbers);
}

Tensor list_of(const Shape& items) {
    return Tensor::copy_of(TensorView(items.data(), {items.size()})).value();
}

/// The reference for every move: element by element, from the position that `source(position)` gives, or else zero.
Tensor moved(const Tensor& data, const Shape& shape, const auto& source) {
    Tensor result = Tensor::zeros(data.type(), shape).value();
    const auto size = static_cast<int64_t>(element_size(data.type()));
    const Shape strides = data.shape().strides();
    Shape position = detail::origin_of(shape);
    for (int64_t i = 0; i < shape.count(); ++i, detail::advance(position, shape)) {
        const Shape from = source(position);
        if (std::ranges::all_of(from, [](int64_t index) { return index >= 0; })) {
            detail::copy_bytes(static_cast<std::byte*>(result.mutable_data()) + i * size,
                               static_cast<const std::byte*>(data.data()) + detail::offset_of(from, strides) * size,
                               size);
        }
    }
    return result;
}

/// On every instruction set, and on three threads.
std::string move_failure(const OpCase& test) {
    const TestGraph graph = graph_of(test, Feeding::ConstantsAfterFirst);
    for (const Isa isa : all_isas) {
        if (!is_supported(isa)) {
            continue;
        }
        const Tensor result = graph.run({.threads = isa == best_isa() ? 3 : 1, .isa = isa}).value()[0];
        const Tensor& expected = test.expected[0];
        if (!(result.shape() == expected.shape()) ||
            std::memcmp(result.data(), expected.data(), expected.view().size_bytes()) != 0) {
            return std::string(name_of(isa)) + ": " + mismatch(result, expected, 0, 0);
        }
    }
    return "";
}

/// Random shapes of awkward sizes and every element size; one in eight is large enough for threads.
struct RandomMove {
    std::mt19937 engine;
    Tensor data;

    explicit RandomMove(unsigned seed) : engine(seed) {
        const DataType types[] = {DataType::Float, DataType::UInt8, DataType::Float, DataType::Int16, DataType::Int64};
        const int64_t sizes[] = {1, 2, 3, 4, 5, 8, 9, 17, 33, 70};
        Shape shape;
        for (int64_t room = seed % 8 == 0 ? 200'000 : 3000; shape.rank() < 5 && room > 1; room /= shape.back()) {
            shape.push_back(std::min(room, sizes[between(seed % 8 == 0 ? 5 : 0, 9)]));
        }
        data = random_tensor(shape, seed, 1, 250, types[seed % 5]);
    }

    int64_t between(int64_t low, int64_t high) {
        return low + static_cast<int64_t>(engine() % static_cast<uint64_t>(high - low + 1));
    }
};

int64_t padded_from(std::string_view mode, int64_t index, int64_t size) {
    while (index < 0 || index >= size) {
        if (mode == "constant") {
            return -1;
        }
        const int64_t mirrored = size == 1 ? 0 : (index < 0 ? -index : 2 * (size - 1) - index);
        const int64_t wrapped = index < 0 ? index + size : index - size;
        index = mode == "edge" ? std::clamp<int64_t>(index, 0, size - 1) : (mode == "wrap" ? wrapped : mirrored);
    }
    return index;
}

}  // namespace

TEST_CASE("reshapes keep the elements") {
    const Tensor six = counting({2, 3});
    check_all({
        {"Reshape", {six, ints({3, -1})}, {}, {counting({3, 2})}},
        {"Reshape", {six, ints({0, 1, 3})}, {}, {counting({2, 1, 3})}},
        {"Reshape", {counting({0, 3}), ints({3, 0})}, {{"allowzero", 1}}, {counting({3, 0})}},
        {"Reshape", {counting({0, 2, 3}), ints({0, -1})}, {}, {counting({0, 6})}},
        {"Reshape", {six}, {{"shape", {1, 6}}}, {counting({1, 6})}, 1},
        {"Flatten", {six}, {{"axis", 2}}, {counting({6, 1})}},
        {"Flatten", {counting({})}, {{"axis", 0}}, {counting({1, 1})}},
        {"Squeeze", {counting({1, 2, 1})}, {}, {counting({2})}},
        {"Squeeze", {counting({1, 2, 1})}, {{"axes", {-1}}}, {counting({1, 2})}, 11},
        {"Unsqueeze", {six, ints({-1, 0})}, {}, {counting({1, 2, 3, 1})}},
        {"Shape", {counting({2, 0, 3})}, {{"start", -2}, {"end", 9}}, {ints({0, 3})}},
        {"Shape", {six}, {{"start", 2}, {"end", 1}}, {ints({})}},
        {"Size", {six}, {}, {tensor<int64_t>({}, {6})}},
    });
}

TEST_CASE("parts are cut and joined") {
    const Tensor six = counting({2, 3});
    const Tensor words = tensor<std::string_view>({1, 2}, {"a", "bc"});
    check_all({
        {"Concat", {six, counting({2, 0}), counting({2, 1})}, {}, {floats({2, 4}, {1, 2, 3, 1, 4, 5, 6, 2})}, 1},
        {"Concat", {counting({0, 3}), six}, {{"axis", -2}}, {six}},
        {"Concat", {words, words}, {{"axis", 0}}, {tensor<std::string_view>({2, 2}, {"a", "bc", "a", "bc"})}},
        {"Split", {six}, {{"axis", 1}, {"num_outputs", 2}}, {floats({2, 2}, {1, 2, 4, 5}), floats({2, 1}, {3, 6})}},
        {"Split", {six, ints({0, 2})}, {}, {counting({0, 3}), six}},
        {"Split", {counting({3}), floats({2}, {2, 1})}, {}, {counting({2}), floats({1}, {3})}, 1},
        {"Slice", {six}, {{"starts", {1}}, {"ends", {1000}}, {"axes", {1}}}, {floats({2, 2}, {2, 3, 5, 6})}, 1},
        {"Slice", {six, ints({highest}), ints({lowest}), ints({1}), ints({-2})}, {}, {floats({2, 2}, {3, 1, 6, 4})}},
        {"Slice", {six, ints({-1}), ints({lowest}), Tensor(), ints({lowest})}, {}, {floats({1, 3}, {4, 5, 6})}},
        {"Slice", {six, ints({2}), ints({1})}, {}, {counting({0, 3})}},
        {"Slice", {counting({0}), ints({-1}), ints({-9}), ints({0}), ints({-1})}, {}, {counting({0})}},
    });
}

TEST_CASE("elements are repeated, made and padded") {
    const Tensor row = counting({3});
    const auto whole = [](int64_t number) { return tensor<int64_t>({}, {number}); };
    check_all({
        {"Expand", {counting({2, 1}), ints({1, 1, 2})}, {}, {floats({1, 2, 2}, {1, 1, 2, 2})}},
        {"Tile", {counting({1, 2}), ints({2, 2})}, {}, {floats({2, 4}, {1, 2, 1, 2, 1, 2, 1, 2})}},
        {"Tile", {counting({2, 1}), scalar(2), scalar(1)}, {}, {floats({2, 2}, {1, 1, 2, 2})}, 1},
        {"ConstantOfShape", {ints({})}, {{"value", ints({7})}}, {whole(7)}},
        {"ConstantOfShape", {ints({301})}, {{"value", floats({1}, {2.5})}}, {floats({301}, std::vector(301, 2.5))}},
        {"Range", {whole(lowest), whole(highest), whole(highest)}, {}, {ints({lowest, -1, highest - 1})}},
        {"Range", {scalar(1), scalar(-0.25), scalar(-0.5)}, {}, {floats({3}, {1, 0.5, 0})}},
        {"Range", {whole(3), whole(3), whole(1)}, {}, {ints({})}},
        {"Pad", {row}, {{"paddings", {1, 0}}, {"value", 0.5}}, {floats({4}, {0.5, 1, 2, 3})}, 1},
        {"Pad", {row, ints({-1, 2})}, {{"mode", "wrap"}}, {floats({4}, {2, 3, 2, 3})}},
        {"Pad", {row, ints({-5, 4}), scalar(9)}, {}, {floats({2}, {9, 9})}},
        {"Pad", {ints({4, 5}), ints({1, 1}), whole(1)}, {}, {ints({1, 4, 5, 1})}},
        {"Pad", {counting({1, 0}), ints({1, 1}), Tensor(), ints({-1})}, {}, {floats({1, 2}, {0, 0})}},
        {"CenterCropPad", {counting({1, 4}), ints({2, 1})}, {}, {floats({2, 1}, {2, 0})}},
        {"Trilu", {counting({2, 2}), whole(highest)}, {{"upper", 0}}, {counting({2, 2})}},
        {"Trilu", {counting({2, 2}), whole(1)}, {}, {floats({2, 2}, {0, 2, 0, 0})}},
        {"EyeLike", {counting({2, 1})}, {{"k", -1}, {"dtype", 10}}, {tensor_of(DataType::Float16, {2, 1}, {0, 1})}},
        {"ReverseSequence", {counting({3, 2}), ints({2, 0})}, {}, {floats({3, 2}, {3, 2, 1, 4, 5, 6})}},
        {"SpaceToDepth",
         {counting({1, 1, 2, 4})},
         {{"blocksize", 2}},
         {floats({1, 4, 1, 2}, {1, 3, 2, 4, 5, 7, 6, 8})}},
        {"DepthToSpace",
         {counting({1, 8, 1, 1})},
         {{"blocksize", 2}},
         {floats({1, 2, 2, 2}, {1, 3, 5, 7, 2, 4, 6, 8})},
         1},
    });
}

TEST_CASE("shapes that do not fit are refused with their cause") {
    const Tensor six = counting({2, 3});
    const std::pair<OpCase, std::string> cases[] = {
        {{"Reshape", {six, ints({4, 2})}}, "cannot reshape [2, 3]"},
        {{"Reshape", {six, ints({-1, -1})}}, "more than one -1"},
        {{"Squeeze", {six, ints({0})}}, "cannot squeeze axis 0"},
        {{"Unsqueeze", {six, ints({0, -4})}}, "given twice"},
        {{"Transpose", {six}, {{"perm", {0, 0}}}}, "no permutation"},
        {{"Concat", {six, counting({3, 2})}, {{"axis", 0}}}, "cannot join"},
        {{"Split", {six, ints({1, 2})}, {}, {six, six}}, "add up to 3"},
        {{"Split", {six, ints({highest, highest})}, {}, {six, six}}, "add up to"},
        {{"Slice", {six, ints({0}), ints({1}), ints({0}), ints({0})}}, "step is 0"},
        {{"Expand", {six, ints({2})}}, "cannot be broadcast"},
        {{"Tile", {six, ints({highest, 1})}}, "too large"},
        {{"Pad", {counting({0}), ints({1, 1})}, {{"mode", "edge"}}}, "nothing of [0]"},
        {{"Pad", {six, ints({0, -2, 0, -2})}}, "[2, -1]"},
        {{"Range", {scalar(0), scalar(1), scalar(0)}}, "delta is 0"},
        {{"Range", {scalar(0), scalar(std::nan("")), scalar(1)}}, "finite"},
        {{"ReverseSequence", {six, ints({1, 3, 1})}}, "length 3"},
        {{"DepthToSpace", {counting({1, 3, 1, 1})}, {{"blocksize", 2}}}, "3 channels"},
    };
    for (const auto& [test, cause] : cases) {
        CHECK_THAT(refusal_of(test), ContainsSubstring(cause));
    }
}

TEST_CASE("Transpose agrees with a plain loop") {
    for (unsigned seed = 0; seed < 120; ++seed) {
        RandomMove random(seed);
        Shape perm = random.data.shape();
        std::iota(perm.begin(), perm.end(), 0);
        std::shuffle(perm.begin(), perm.end(), random.engine);
        Shape shape;
        for (const int64_t axis : perm) {
            shape.push_back(random.data.shape()[axis]);
        }
        const Tensor expected = moved(random.data, shape, [&](const Shape& position) {
            Shape from = position;
            for (int axis = 0; axis < perm.rank(); ++axis) {
                from[perm[axis]] = position[axis];
            }
            return from;
        });
        INFO(seed);
        CHECK(move_failure({"Transpose", {random.data}, {{"perm", perm}}, {expected}}) == "");
    }
}

TEST_CASE("Slice agrees with a plain loop") {
    for (unsigned seed = 0; seed < 60; ++seed) {
        RandomMove random(seed);
        Shape starts;
        Shape ends;
        Shape steps;
        Shape shape;
        for (const int64_t size : random.data.shape()) {
            const int64_t step = Shape{1, 1, 1, 2, -1, -3}[random.between(0, 5)];
            const int64_t skipped = random.between(0, std::min<int64_t>(size - 1, 1));
            starts.push_back(step > 0 ? skipped : size - 1 - skipped);
            ends.push_back(step > 0 ? highest : lowest);
            steps.push_back(step);
            shape.push_back(detail::divide_up(size - skipped, std::abs(step)));
        }
        const Tensor expected = moved(random.data, shape, [&](Shape position) {
            for (int axis = 0; axis < shape.rank(); ++axis) {
                position[axis] = starts[axis] + position[axis] * steps[axis];
            }
            return position;
        });
        INFO(seed);
        const std::vector<Tensor> inputs{random.data, list_of(starts), list_of(ends), Tensor(), list_of(steps)};
        CHECK(move_failure({"Slice", inputs, {}, {expected}}) == "");
    }
}

TEST_CASE("Pad agrees with a plain loop") {
    for (unsigned seed = 1; seed < 50; ++seed) {
        RandomMove random(seed);
        const std::string mode = Names{"constant", "reflect", "edge"}[seed % 3];
        const std::string chosen = seed % 7 == 0 ? "wrap" : mode;
        Shape shape = random.data.shape();
        Shape pads;
        for (int i = 0; i < 2 * shape.rank(); ++i) {
            pads.push_back(Shape{0, 0, 0, 0, 1, 3}[random.between(0, 5)]);
            shape[i % shape.rank()] += pads.back();
        }
        const Tensor expected = moved(random.data, shape, [&](Shape position) {
            for (int axis = 0; axis < shape.rank(); ++axis) {
                position[axis] = padded_from(chosen, position[axis] - pads[axis], random.data.shape()[axis]);
            }
            return position;
        });
        INFO(seed);
        CHECK(move_failure({"Pad", {random.data, list_of(pads)}, {{"mode", std::string_view(chosen)}}, {expected}}) ==
              "");
    }
}

TEST_CASE("arithmetic on shapes, and contiguous parts, take no step") {
    TestGraph graph;
    const std::string x = graph.free_input(counting({4, 1, 6}));
    const auto list = [&](std::initializer_list<int64_t> items) { return graph.constant(ints(items)); };
    const std::string sizes =
        graph.add("Slice", {graph.add("Shape", {x}), list({-1}), list({lowest}), list({0}), list({-2})});
    const std::string turned = graph.add("Transpose", {graph.add("Reshape", {x, sizes})});
    const std::string rows = graph.add("Slice", {graph.add("Unsqueeze", {turned, list({1})}), list({1}), list({3})});
    graph.output(graph.add("Neg", {graph.add("Transpose", {rows}, {{"perm", {1, 0, 2}}})}));
    CHECK(graph.steps() == Names{"Transpose", "Neg"});
    const Tensor expected = floats({1, 2, 6}, {-2, -6, -10, -14, -18, -22, -3, -7, -11, -15, -19, -23});
    CHECK(mismatch(graph.run().value()[0], expected) == "");
}

TEST_CASE("Split may leave an output out") {
    TestGraph graph;
    graph.node("Split", {graph.input(counting({2, 3}))}, {"a", "", "c"}, {{"axis", 1}, {"num_outputs", 3}});
    CHECK(mismatch(graph.output("c").run().value()[0], floats({2, 1}, {3, 6})) == "");
}

}  // namespace onnxlite::test

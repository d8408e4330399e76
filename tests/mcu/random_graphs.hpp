// Seeded parts of quantised and float networks, and their comparison with the reference.
#pragma once

#include "mcu/planned_run.hpp"
#include "support/catch.hpp"

namespace onnxlite::test::firmware {

/// Bytes, with the names of their scale and zero point.
struct Bytes {
    std::string codes;
    std::string scale;
    std::string zero;
};

struct Windows {
    Shape input;
    Shape kernel;  ///< The spatial axes.
    TestAttributes attributes;
};

class RandomGraph : public TestGraph {
public:
    /// With odd seeds all scales are powers of two. Floats are then exact, and many results are ties.
    explicit RandomGraph(unsigned seed) : is_exact(seed % 2 == 1), engine_(seed) {}

    const bool is_exact;

    int64_t pick(int64_t low, int64_t high) {
        return low + static_cast<int64_t>(engine_() % static_cast<unsigned>(high - low + 1));
    }
    bool chance(int64_t one_in) { return pick(1, one_in) == 1; }
    DataType byte_type() { return chance(3) ? DataType::UInt8 : DataType::Int8; }

    Tensor numbers(const Shape& shape, double low = -1, double high = 1, DataType type = DataType::Float) {
        return random_tensor(shape, static_cast<unsigned>(engine_()), low, high, type);
    }

    Tensor codes(const Shape& shape, DataType type, double spread = 128) {
        const double middle = type == DataType::UInt8 ? 128 : 0;
        return numbers(shape, middle - spread, middle + spread, type);
    }

    std::string scales(const Shape& shape, double about) {
        std::vector<double> list(static_cast<size_t>(shape.count()));
        for (double& scale : list) {
            scale = about * static_cast<double>(pick(500, 2000)) / 1000;
            scale = is_exact ? std::exp2(std::round(std::log2(scale))) : scale;
        }
        return constant(floats(shape, list));
    }

    Bytes quantize(const std::string& x, double step, DataType type) {
        const std::string scale = scales({}, step);
        const std::string zero = constant(codes({}, type, 60));
        return {add("QuantizeLinear", {x, scale, zero}), scale, zero};
    }

    std::string dequantize(const Bytes& bytes, const TestAttributes& attributes = {}) {
        return add("DequantizeLinear", {bytes.codes, bytes.scale, bytes.zero}, attributes);
    }

    std::string rounded(const std::string& x, double step) { return dequantize(quantize(x, step, byte_type())); }

    /// From -1 to 1, with a scale for all or for each position along `axis`.
    Bytes weights(const Shape& shape, int axis) {
        const DataType type = byte_type();
        const Shape each = chance(3) ? Shape() : Shape{shape[axis]};
        const Tensor zeros = chance(3) ? codes(each, type, 20) : codes(each, type, 0);
        return {constant(codes(shape, type)), scales(each, 1.0 / 128), constant(zeros)};
    }

    /// The input always holds a window.
    Windows windows(int64_t channels, int64_t most_pad) {
        Windows made{{chance(6) ? 2 : 1, channels}, {}, {}};
        std::vector<int64_t> strides, dilations, before, after;
        const bool is_pointwise = chance(5);
        for (int64_t axes = pick(1, 4) > 1 ? 2 : 1; axes > 0; --axes) {
            const int64_t kernel = is_pointwise ? 1 : pick(1, 4);
            const int64_t pad = most_pad < 0 ? kernel - 1 : is_pointwise ? 0 : most_pad;
            strides.push_back(chance(2) ? 1 : pick(1, 3));
            dilations.push_back(chance(5) ? 2 : 1);
            before.push_back(pick(0, pad));
            after.push_back(pick(0, pad));
            made.kernel.push_back(kernel);
            made.input.push_back((kernel - 1) * dilations.back() + (chance(6) ? 1 : pick(1, 11)));
        }
        before.insert(before.end(), after.begin(), after.end());
        made.attributes = {
            {"kernel_shape", made.kernel}, {"strides", strides}, {"dilations", dilations}, {"pads", before}};
        return made;
    }

    /// Plain, grouped or depthwise. `kernel` is then the whole shape of the weights.
    Windows convolution() {
        const int64_t kind = pick(0, 3);
        const int64_t groups = kind == 0 ? pick(2, 40) : kind == 1 ? pick(2, 3) : 1;
        const int64_t inputs = kind == 0 ? 1 : chance(2) ? 8 * pick(1, 2) : pick(1, 13);
        Windows made = windows(groups * inputs, 3);
        Shape shape{groups * (kind == 0 ? 1 : pick(1, 40 / groups)), inputs};
        shape.append(made.kernel);
        made.kernel = shape;
        made.attributes.emplace_back("group", groups);
        return made;
    }

    /// The result passes through the arena, where the step that makes it may overlap its input.
    PlannedRun finish(const std::string& y) {
        output(add("Concat", {y, y}, {{"axis", 0}}));
        expected = plan_and_run(*this, Rules::Reference).output;
        PlannedRun actual = plan_and_run(*this, Rules::Firmware);
        REQUIRE(actual.output.size() == expected.size());
        return actual;
    }

    std::vector<double> expected;

private:
    std::mt19937 engine_;
};

inline bool has_step(const PlannedRun& run, std::string_view name) {
    return std::find(run.steps.begin(), run.steps.end(), name) != run.steps.end();
}

/// The reference rounds in floats, so where it is not exact, a result next to a tie may fall the other way.
class ByteComparison {
public:
    /// Returns the run, whose only conversions are those of the inputs.
    PlannedRun check(RandomGraph& graph, const Bytes& y, bool can_be_exact = true) {
        PlannedRun actual = graph.finish(y.codes);
        double worst = 0;
        for (size_t i = 0; i < actual.output.size(); ++i) {
            worst = std::max(worst, std::abs(actual.output[i] - graph.expected[i]));
            differing_ += actual.output[i] != graph.expected[i] ? 1 : 0;
        }
        count_ += actual.output.size();
        REQUIRE(worst <= (graph.is_exact && can_be_exact ? 0 : 1));
        REQUIRE(!has_step(actual, "FromBytes"));
        REQUIRE(!has_step(actual, "DequantizeLinear"));
        return actual;
    }

    double share_differing() const { return static_cast<double>(differing_) / static_cast<double>(count_); }

private:
    size_t differing_ = 0;
    size_t count_ = 0;
};

inline PlannedRun check_floats(RandomGraph& graph, const std::string& y, double tolerance = 2e-5) {
    PlannedRun actual = graph.finish(y);
    const Shape shape{actual.output.size()};
    REQUIRE(mismatch(floats(shape, actual.output), floats(shape, graph.expected), tolerance, tolerance) == "");
    return actual;
}

}  // namespace onnxlite::test::firmware

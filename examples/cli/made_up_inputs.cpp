// Makes up the inputs that the command line does not give.
#include <random>

#include "running.hpp"

namespace cli {
namespace {

/// From 0 up to `end`.
template <class Element>
void fill_with_noise(ol::Tensor& tensor, std::minstd_rand& random, float end = 1) {
    for (Element& element : tensor.as_mutable<Element>()) {
        element = Element(static_cast<float>(random() % 4096) / 4096 * end);
    }
}

/// Floats and bytes are noise. All else is zero, which is a valid index into anything.
ol::Tensor made_up_input(ol::DataType type, const ol::Shape& shape, std::minstd_rand& random) {
    ol::Tensor tensor = ol::Tensor::zeros(type, shape).value();
    if (type == ol::DataType::Float) {
        fill_with_noise<float>(tensor, random);
    } else if (type == ol::DataType::Double) {
        fill_with_noise<double>(tensor, random);
    } else if (type == ol::DataType::Float16) {
        fill_with_noise<ol::Float16>(tensor, random);
    } else if (type == ol::DataType::BFloat16) {
        fill_with_noise<ol::BFloat16>(tensor, random);
    } else if (type == ol::DataType::UInt8) {
        fill_with_noise<uint8_t>(tensor, random, 256);
    } else if (type == ol::DataType::Int8) {
        fill_with_noise<int8_t>(tensor, random, 128);
    }
    return tensor;
}

ol::Shape smallest_shape(const ol::ValueInfoView& input) {
    if (!input.type().has_shape()) {
        throw Failure("the input '" + std::string(input.name()) + "' may have any shape: give one with --shape");
    }
    ol::Shape shape;
    for (const ol::DimensionView dimension : input.type().shape()) {
        shape.push_back(dimension.value().value_or(1));
    }
    return shape;
}

}  // namespace

Values given_or_made_up_inputs(const ol::Model& model, const Arguments& arguments) {
    Values values = read_inputs(model, arguments);
    const std::map<std::string, ol::Shape> shapes = read_shapes(model, arguments);
    std::minstd_rand random(static_cast<uint32_t>(arguments.number("--seed", uint64_t{0}) + 1));
    for (const ol::ValueInfoView input : required_inputs(model)) {
        const std::string name(input.name());
        const ol::DataType type = input.type().data_type();
        const bool has_file = std::ranges::find(values, name, &ol::StoredValue::name) != values.end();
        if (has_file && shapes.contains(name)) {
            throw UsageError("the input '" + name + "' has both a file and a --shape");
        }
        if (has_file || type == ol::DataType::Optional) {
            continue;
        }
        if (type == ol::DataType::Sequence || type == ol::DataType::Map) {
            throw Failure("the input '" + name + "' is not a tensor: give it with --input or --data-set");
        }
        values.push_back(
            {name, made_up_input(type, shapes.contains(name) ? shapes.at(name) : smallest_shape(input), random)});
    }
    return values;
}

}  // namespace cli

// Makes and compares tensors in tests.
#pragma once

#include <cmath>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "onnxlite/core/tensor.hpp"
#include "onnxlite/graph/tensor_info.hpp"
#include "onnxlite/toolkit/io/elements.hpp"

namespace onnxlite::test {

/// Any numeric type or bool, from numbers that are converted to it.
inline Tensor tensor_of(DataType type, const Shape& shape, const std::vector<double>& numbers) {
    Tensor result = Tensor::zeros(type, shape).value();
    if (result.size() != numbers.size()) {
        throw std::logic_error("the numbers do not fill the shape");
    }
    auto* bytes = static_cast<unsigned char*>(result.mutable_data());
    for (const double number : numbers) {
        const uint64_t bits = detail::is_real(type) ? detail::bits_of_real(type, number)
                                                    : static_cast<uint64_t>(static_cast<int64_t>(number));
        std::memcpy(bytes, &bits, element_size(type));
        bytes += element_size(type);
    }
    return result;
}

template <class T>
Tensor tensor(const Shape& shape, std::initializer_list<T> elements) {
    return Tensor::copy_of(TensorView(elements, shape)).value();
}

inline Tensor floats(const Shape& shape, const std::vector<double>& numbers) {
    return tensor_of(DataType::Float, shape, numbers);
}

inline Tensor s32(const Shape& shape, const std::vector<double>& numbers) {
    return tensor_of(DataType::Int32, shape, numbers);
}

inline Tensor scalar(double number) {
    return floats({}, {number});
}

/// A list of int64.
inline Tensor ints(std::initializer_list<int64_t> elements) {
    return tensor<int64_t>({elements.size()}, elements);
}

inline Tensor random_tensor(const Shape& shape, unsigned seed, double low = -1, double high = 1,
                            DataType type = DataType::Float) {
    std::mt19937 engine(seed);
    std::vector<double> numbers(static_cast<size_t>(shape.count()));
    for (double& number : numbers) {
        number = low + (high - low) * static_cast<double>(engine()) / 4294967296.0;
        number = detail::is_real(type) ? number : std::floor(number);
    }
    return tensor_of(type, shape, numbers);
}

inline std::string difference(const TensorView& actual, const TensorView& expected, double rtol, double atol);

inline std::string element_difference(const TensorView& actual, const TensorView& expected, size_t index, double rtol,
                                      double atol) {
    if (detail::is_container(actual.type())) {
        return difference(actual.as<TensorView>()[index], expected.as<TensorView>()[index], rtol, atol);
    }
    if (actual.type() == DataType::String) {
        const std::string_view text = actual.as<std::string_view>()[index];
        return text == expected.as<std::string_view>()[index] ? "" : "'" + std::string(text) + "' is unexpected";
    }
    const size_t size = element_size(actual.type());
    const double got = number_at(actual, index);
    const double want = number_at(expected, index);
    const bool is_same = std::memcmp(static_cast<const char*>(actual.data()) + index * size,
                                     static_cast<const char*>(expected.data()) + index * size, size) == 0;
    const bool is_close = std::isfinite(want) ? std::abs(got - want) <= atol + rtol * std::abs(want)
                                              : std::isnan(got) && std::isnan(want);
    if (is_same || (detail::is_real(actual.type()) && is_close)) {
        return "";
    }
    std::ostringstream text;
    text << got << " where " << want << " is expected";
    return text.str();
}

inline std::string difference(const TensorView& actual, const TensorView& expected, double rtol, double atol) {
    if (actual.type() != expected.type() || !(actual.shape() == expected.shape())) {
        return Error(ErrorCode::RunFailed, actual.type(), " ", actual.shape(), " where ", expected.type(), " ",
                     expected.shape(), " is expected")
            .what();
    }
    for (size_t i = 0; i < actual.size(); ++i) {
        if (const std::string fault = element_difference(actual, expected, i, rtol, atol); !fault.empty()) {
            return "element " + std::to_string(i) + ": " + fault;
        }
    }
    return "";
}

/// Empty if they agree, so that `CHECK(mismatch(a, b) == "")` shows the first difference. Integers must be equal.
inline std::string mismatch(const Tensor& actual, const Tensor& expected, double rtol = 1e-5, double atol = 1e-6) {
    return difference(actual.view(), expected.view(), rtol, atol);
}

}  // namespace onnxlite::test

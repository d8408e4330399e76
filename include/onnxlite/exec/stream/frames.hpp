// The caller's buffers for one block of a stream. Time is their outermost axis, as in interleaved audio.
#pragma once

#include "onnxlite/core/tensor_view.hpp"

namespace onnxlite {

/// Made from a vector, an array or a span, or from a pointer and a number of elements.
struct InputFrames {
    const void* data = nullptr;
    size_t size = 0;  ///< In elements.
    DataType type = DataType::Undefined;

    constexpr InputFrames() = default;
    constexpr InputFrames(const void* elements, size_t count, DataType element_type)
        : data(elements), size(count), type(element_type) {}

    template <class T>
    constexpr InputFrames(const T* elements, size_t count) : InputFrames(elements, count, data_type_of<T>) {}

    template <detail::TensorElements Range>
    constexpr InputFrames(const Range& elements) : InputFrames(std::data(elements), std::size(elements)) {}
};

/// The same for the room that an output has.
struct OutputFrames {
    void* data = nullptr;
    size_t size = 0;
    DataType type = DataType::Undefined;

    constexpr OutputFrames() = default;
    constexpr OutputFrames(void* elements, size_t count, DataType element_type)
        : data(elements), size(count), type(element_type) {}

    template <class T>
    constexpr OutputFrames(T* elements, size_t count) : OutputFrames(elements, count, data_type_of<T>) {}

    template <detail::TensorElements Range>
        requires detail::Borrowed<Range>
    constexpr OutputFrames(Range&& elements) : OutputFrames(std::data(elements), std::size(elements)) {}
};

}  // namespace onnxlite

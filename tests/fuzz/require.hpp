// What every fuzz target uses: a check that ends the process, and a read that a sanitizer sees.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "onnxlite/core/tensor_view.hpp"

namespace onnxlite::fuzz {

inline void require(bool holds, const char* promise) {
    if (!holds) {
        std::fprintf(stderr, "SUMMARY: broken promise: %s\n", promise);
        std::abort();
    }
}

inline std::string_view as_text(const uint8_t* data, size_t size) {
    return {reinterpret_cast<const char*>(data), size};
}

/// Reads every byte, in a way that the optimiser cannot drop.
inline void touch(std::string_view bytes) {
    static std::string copy;
    copy = bytes;
}

inline void touch(const TensorView& value) {
    if (value.type() == DataType::String) {
        for (const std::string_view text : value.as<std::string_view>()) {
            touch(text);
        }
    } else if (detail::is_container(value.type())) {
        for (const TensorView& item : value.as<TensorView>()) {
            touch(item);
        }
    } else {
        touch({static_cast<const char*>(value.data()), value.size_bytes()});
    }
}

}  // namespace onnxlite::fuzz

// A growable list whose items never move, so that references to them stay valid.
#pragma once

#include "onnxlite/core/vector.hpp"

namespace onnxlite::detail {

template <class T>
class StableVector {
public:
    constexpr StableVector() = default;
    constexpr StableVector(StableVector&& other) noexcept = default;
    StableVector& operator=(StableVector&& other) = delete;

    constexpr ~StableVector() { clear(); }

    ONNXLITE_COLD constexpr void clear() {
        for (T* item : items_) {
            delete item;
        }
        items_.clear();
    }

    constexpr int size() const { return static_cast<int>(items_.size()); }
    constexpr T& operator[](int index) { return *items_.data()[index]; }
    constexpr const T& operator[](int index) const { return *items_.data()[index]; }

    /// Appends a default item and returns its index.
    ONNXLITE_NOINLINE constexpr int add() {
        // Room comes first, so that a failed allocation leaves neither a leak nor a null item.
        items_.push_back(nullptr);
        items_.pop_back();
        items_.push_back(new T());
        return size() - 1;
    }

private:
    Vector<T*> items_;
};

}  // namespace onnxlite::detail

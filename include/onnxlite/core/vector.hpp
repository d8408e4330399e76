// Containers for code that also runs in constant evaluation. Not every compiler accepts std::vector there, and
// those that do count each of its layers against the evaluation budget.
#pragma once

#include <initializer_list>
#include <span>

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

/// A growable array. `clear` and assignment keep the capacity, so a reused vector stops allocating.
template <class T>
class Vector {
public:
    using value_type = T;

    constexpr Vector() = default;

    // These delegate, so that the destructor runs if copying an item throws.
    constexpr explicit Vector(size_t count, const T& value = T()) : Vector() { resize(count, value); }
    ONNXLITE_NOINLINE constexpr Vector(std::initializer_list<T> items) : Vector() {
        assign(items.begin(), items.size());
    }
    ONNXLITE_NOINLINE constexpr Vector(const Vector& other) : Vector() { assign(other.items_, other.size_); }

    constexpr Vector(Vector&& other) noexcept : items_(other.items_), size_(other.size_), capacity_(other.capacity_) {
        other.items_ = nullptr;
        other.size_ = 0;
        other.capacity_ = 0;
    }
    ONNXLITE_NOINLINE constexpr ~Vector() { delete[] items_; }

    constexpr Vector& operator=(const Vector& other) {
        if (this != &other) {
            assign(other.items_, other.size_);
        }
        return *this;
    }

    ONNXLITE_NOINLINE constexpr Vector& operator=(Vector&& other) noexcept {
        if (this != &other) {
            delete[] items_;
            items_ = other.items_;
            size_ = other.size_;
            capacity_ = other.capacity_;
            other.items_ = nullptr;
            other.size_ = 0;
            other.capacity_ = 0;
        }
        return *this;
    }

    constexpr size_t size() const { return size_; }
    constexpr bool empty() const { return size_ == 0; }
    constexpr T* data() { return items_; }
    constexpr const T* data() const { return items_; }
    constexpr T* begin() { return items_; }
    constexpr const T* begin() const { return items_; }
    constexpr T* end() { return items_ + size_; }
    constexpr const T* end() const { return items_ + size_; }
    constexpr T& back() { return items_[size_ - 1]; }
    constexpr const T& back() const { return items_[size_ - 1]; }
    constexpr T& operator[](std::integral auto index) { return items_[index]; }
    constexpr const T& operator[](std::integral auto index) const { return items_[index]; }

    constexpr void clear() { size_ = 0; }
    constexpr void pop_back() { --size_; }

    constexpr void push_back(T item) {
        if (size_ == capacity_) {
            reserve(size_ == 0 ? 2 : size_ * 2);
        }
        items_[size_++] = static_cast<T&&>(item);
    }

    constexpr void assign(const T* items, size_t count) {
        reserve(count);
        for (size_t i = 0; i < count; ++i) {
            items_[i] = items[i];
        }
        size_ = count;
    }

    constexpr void resize(size_t count, const T& value = T()) {
        if (count > capacity_) {
            reserve(count > size_ * 2 ? count : size_ * 2);
        }
        for (size_t i = size_; i < count; ++i) {
            items_[i] = value;
        }
        size_ = count;
    }

    constexpr void reserve(size_t capacity) {
        if (capacity > capacity_) {
            reallocate(capacity);
        }
    }

    constexpr void insert(size_t index, T item) {
        push_back(T());
        for (size_t i = size_ - 1; i > index; --i) {
            items_[i] = static_cast<T&&>(items_[i - 1]);
        }
        items_[index] = static_cast<T&&>(item);
    }

    constexpr void erase(size_t index) {
        for (size_t i = index + 1; i < size_; ++i) {
            items_[i - 1] = static_cast<T&&>(items_[i]);
        }
        --size_;
    }

private:
    ONNXLITE_COLD constexpr void reallocate(size_t capacity) {
        T* larger = new T[capacity];
        for (size_t i = 0; i < size_; ++i) {
            larger[i] = static_cast<T&&>(items_[i]);
        }
        delete[] items_;
        items_ = larger;
        capacity_ = capacity;
    }

    T* items_ = nullptr;
    size_t size_ = 0;
    size_t capacity_ = 0;
};

/// Up to `Capacity` items without the heap. Adding more drops them and sets `overflowed()`.
template <class T, int Capacity>
class InlineVector {
public:
    using value_type = T;

    constexpr InlineVector() = default;
    constexpr InlineVector(std::initializer_list<T> items) {
        for (const T& item : items) {
            push_back(item);
        }
    }

    constexpr int size() const { return size_; }
    constexpr bool empty() const { return size_ == 0; }
    constexpr bool overflowed() const { return overflowed_; }
    constexpr T* data() { return items_; }
    constexpr const T* data() const { return items_; }
    constexpr T* begin() { return items_; }
    constexpr const T* begin() const { return items_; }
    constexpr T* end() { return items_ + size_; }
    constexpr const T* end() const { return items_ + size_; }
    constexpr T& back() { return items_[size_ - 1]; }
    constexpr const T& back() const { return items_[size_ - 1]; }
    constexpr T& operator[](std::integral auto index) { return items_[index]; }
    constexpr const T& operator[](std::integral auto index) const { return items_[index]; }

    constexpr void pop_back() { --size_; }

    constexpr void clear() {
        size_ = 0;
        overflowed_ = false;
    }

    constexpr void push_back(T item) {
        if (size_ == Capacity) {
            overflowed_ = true;
            return;
        }
        items_[size_++] = item;
    }

    constexpr void append(const auto& items) {
        for (const auto& item : items) {
            push_back(item);
        }
        if constexpr (requires { items.overflowed(); }) {
            overflowed_ = overflowed_ || items.overflowed();
        }
    }

    constexpr void resize(int64_t count, T value = T()) {
        while (size_ < count && !overflowed_) {
            push_back(value);
        }
        if (count < size_) {
            size_ = count < 0 ? 0 : static_cast<int>(count);
        }
    }

    constexpr bool operator==(const InlineVector& other) const {
        if (size_ != other.size_) {
            return false;
        }
        for (int i = 0; i < size_; ++i) {
            if (!(items_[i] == other.items_[i])) {
                return false;
            }
        }
        return true;
    }

private:
    T items_[static_cast<size_t>(Capacity)] = {};
    int size_ = 0;
    bool overflowed_ = false;
};

}  // namespace onnxlite::detail

// Outputs: the results of one run, by name or by position.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "onnxlite/core/tensor.hpp"

namespace onnxlite {
namespace detail {

using OutputNames = std::shared_ptr<const std::vector<std::string>>;

}  // namespace detail

/// The tensors own their data, so they outlive later runs and the executor.
class Outputs {
public:
    Outputs() = default;

    /// `storage` has room for a tensor for each name. They start empty.
    Outputs(detail::OutputNames names, detail::Buffer storage)
        : names_(std::move(names)), storage_(std::move(storage)) {
        std::uninitialized_default_construct_n(items(), size());
    }

    Outputs(const Outputs& other) : Outputs(other.names_, storage_for(other.size())) {
        std::copy(other.begin(), other.end(), items());
    }

    Outputs(Outputs&& other) noexcept = default;

    Outputs& operator=(Outputs other) noexcept {
        std::swap(names_, other.names_);
        std::swap(storage_, other.storage_);
        return *this;
    }

    ~Outputs() { std::destroy_n(items(), size()); }

    size_t size() const { return names_ ? names_->size() : 0; }
    std::string_view name(size_t index) const { return (*names_)[checked(index)]; }

    const Tensor* begin() const { return items(); }
    const Tensor* end() const { return items() + size(); }

    /// Null if there is no such output.
    const Tensor* find(std::string_view wanted) const {
        for (size_t i = 0; i < size(); ++i) {
            if ((*names_)[i] == wanted) {
                return items() + i;
            }
        }
        return nullptr;
    }

    /// Throws if there is no such output.
    const Tensor& operator[](std::string_view wanted) const& { return checked(wanted); }
    const Tensor& operator[](std::integral auto index) const& { return items()[checked(static_cast<size_t>(index))]; }

    Tensor operator[](std::string_view wanted) const&& { return checked(wanted); }
    Tensor operator[](std::integral auto index) const&& { return items()[checked(static_cast<size_t>(index))]; }

    friend Tensor* items_of(Outputs& outputs) { return outputs.items(); }

private:
    static detail::Buffer storage_for(size_t count) {
        detail::Buffer storage = detail::Buffer::allocate(count * sizeof(Tensor));
        if (!storage) {
            detail::raise_error(Error(ErrorCode::OutOfMemory, "cannot allocate memory for a copy of the outputs"));
        }
        return storage;
    }

    Tensor* items() const { return reinterpret_cast<Tensor*>(storage_.data()); }

    size_t checked(size_t index) const {
        if (index >= size()) {
            detail::raise_error(Error(ErrorCode::InvalidArgument, "there is no output ", index, " among ", size()));
        }
        return index;
    }

    const Tensor& checked(std::string_view wanted) const {
        const Tensor* found = find(wanted);
        if (found == nullptr) {
            Error error(ErrorCode::InvalidArgument, "there is no output ", Quoted{wanted}, "; the outputs are");
            for (size_t i = 0; i < size(); ++i) {
                error.append(i == 0 ? " " : ", ");
                error.append(Quoted{(*names_)[i]});
            }
            detail::raise_error(error);
        }
        return *found;
    }

    detail::OutputNames names_;
    detail::Buffer storage_;
};

}  // namespace onnxlite

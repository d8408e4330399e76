// Outputs: the results of one run, by name or by position.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "onnxlite/core/tensor.hpp"

namespace onnxlite {
namespace detail {

using OutputNames = std::shared_ptr<const std::vector<std::string>>;

/// Holds the tensors of a run in which some state had another form. They are converted when they are asked for.
class LateOutputs {
public:
    virtual ~LateOutputs() = default;

    /// Returns all tensors, of which those from `first` up to `last` are then right. Throws if memory is short.
    virtual const Tensor* settle(size_t first, size_t last) const = 0;
};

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

    Outputs(detail::OutputNames names, std::shared_ptr<const detail::LateOutputs> late)
        : names_(std::move(names)), late_(std::move(late)) {}

    Outputs(const Outputs& other) : names_(other.names_), late_(other.late_) {
        if (other.storage_) {
            storage_ = storage_for(size());
            std::uninitialized_copy_n(other.items(), size(), items());
        }
    }

    Outputs(Outputs&& other) noexcept = default;

    Outputs& operator=(Outputs other) noexcept {
        std::swap(names_, other.names_);
        std::swap(storage_, other.storage_);
        std::swap(late_, other.late_);
        return *this;
    }

    ~Outputs() { std::destroy_n(items(), storage_ ? size() : 0); }

    size_t size() const { return names_ ? names_->size() : 0; }
    std::string_view name(size_t index) const { return (*names_)[checked(index)]; }

    const Tensor* begin() const { return settled(0, size()); }
    const Tensor* end() const { return begin() + size(); }

    /// Null if there is no such output.
    const Tensor* find(std::string_view wanted) const {
        for (size_t i = 0; i < size(); ++i) {
            if ((*names_)[i] == wanted) {
                return &at(i);
            }
        }
        return nullptr;
    }

    /// Throws if there is no such output.
    const Tensor& operator[](std::string_view wanted) const& { return checked(wanted); }
    const Tensor& operator[](std::integral auto index) const& { return at(static_cast<size_t>(index)); }

    Tensor operator[](std::string_view wanted) const&& { return checked(wanted); }
    Tensor operator[](std::integral auto index) const&& { return at(static_cast<size_t>(index)); }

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

    const Tensor* settled(size_t first, size_t last) const { return late_ ? late_->settle(first, last) : items(); }
    const Tensor& at(size_t index) const { return settled(checked(index), index + 1)[index]; }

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
    std::shared_ptr<const detail::LateOutputs> late_;  // In place of the storage.
};

}  // namespace onnxlite

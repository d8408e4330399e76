// Between a PagedCache and the tensor that it stands for, which is all that callers ever see.
#pragma once

#include <memory>

#include "onnxlite/exec/outputs.hpp"
#include "onnxlite/ops/api/paged_cache.hpp"

namespace onnxlite::detail {

/// Copies `count` floats or float16 numbers, with steps in elements.
template <class From, class To>
void convert_row(const std::byte* from, int64_t from_step, std::byte* to, int64_t to_step, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
        const From element = reinterpret_cast<const From*>(from)[i * from_step];
        if constexpr (std::is_same_v<From, To>) {
            reinterpret_cast<To*>(to)[i * to_step] = element;
        } else {
            reinterpret_cast<To*>(to)[i * to_step] = static_cast<To>(static_cast<double>(static_cast<float>(element)));
        }
    }
}

ONNXLITE_LAZY auto row_converter(bool from_half, bool to_half) {
    if (from_half) {
        return to_half ? convert_row<Float16, Float16> : convert_row<Float16, float>;
    }
    return to_half ? convert_row<float, Float16> : convert_row<float, float>;
}

/// Calls `visit(row in the cache, offset in the tensor)` for each row that has a page.
void for_each_cache_row(const PagedCache& cache, DataType type, const auto& visit) {
    const int64_t row_bytes = cache.depth() * static_cast<int64_t>(element_size(type));
    for (int64_t sequence = 0; sequence < cache.batch(); ++sequence) {
        for (int64_t head = 0; head < cache.heads() && cache.filled(sequence) > 0 && row_bytes > 0; ++head) {
            const int64_t first = (sequence * cache.heads() + head) * cache.length();
            for (int64_t row = 0; row < cache.filled(sequence); ++row) {
                visit(cache.row(sequence, head, row), (first + row) * row_bytes);
            }
        }
    }
}

/// `value` has four dimensions, and holds floats or float16 numbers.
ONNXLITE_LAZY ONNXLITE_COLD bool fill_cache(PagedCache& cache, const TensorView& value, Error& error) {
    const Shape& shape = value.shape();
    if (!cache.restart(shape[0], shape[1], shape[3], error)) {
        return false;
    }
    cache.resize(shape[2]);
    for (int64_t sequence = 0; sequence < shape[0]; ++sequence) {
        if (!cache.open(sequence, 0, shape[2], error)) {
            return false;
        }
    }
    const auto convert = row_converter<>(value.type() == DataType::Float16, cache.format().is_half);
    for_each_cache_row(cache, value.type(), [&](std::byte* row, int64_t offset) {
        convert(static_cast<const std::byte*>(value.data()) + offset, 1, row, cache.column_step(), cache.depth());
    });
    return true;
}

/// A copy in pages of a cache that is on a device.
ONNXLITE_LAZY ONNXLITE_COLD Result<void> fetch_pages(const PagedCache& cache, PagedCache& paged) {
    Error error;
    paged = PagedCache(cache.format());
    bool has_pages = paged.restart(cache.batch(), cache.heads(), cache.depth(), error);
    paged.resize(cache.length());
    for (int64_t sequence = 0; has_pages && sequence < cache.batch(); ++sequence) {
        has_pages = paged.open(sequence, 0, cache.filled(sequence), error);
    }
    return has_pages ? cache.device_rows()->copy_into(paged) : error;
}

ONNXLITE_LAZY ONNXLITE_COLD Result<Tensor> tensor_of(const PagedCache& cache, DataType type) {
    if (cache.device_rows() != nullptr) {
        PagedCache paged;
        const Result<void> fetched = fetch_pages<>(cache, paged);
        return fetched ? tensor_of<>(paged, type) : fetched.error();
    }
    Result<Tensor> tensor = Tensor::zeros(type, cache.shape());
    if (tensor) {
        auto* elements = static_cast<std::byte*>((*tensor).mutable_data());
        const auto convert = row_converter<>(cache.format().is_half, type == DataType::Float16);
        for_each_cache_row(cache, type, [&](const std::byte* row, int64_t offset) {
            convert(row, cache.column_step(), elements + offset, 1, cache.depth());
        });
    }
    return tensor;
}

/// For each state of an executor. Nothing changes it once a run has ended.
using CacheSet = Vector<PagedCache>;

/// The outputs of a run, of which those that are caches become tensors when they are first asked for.
ONNXLITE_LAZY
class CacheOutputs final : public LateOutputs {
public:
    CacheOutputs(Outputs results, std::shared_ptr<const CacheSet> caches)
        : results_(std::move(results)), caches_(std::move(caches)), waiting_(results_.size()) {}

    void defer(int output, int cache, DataType type) { waiting_[output] = {cache, type}; }

    const Tensor* settle(size_t first, size_t last) const override {
        for (size_t i = first; i < last; ++i) {
            if (waiting_[i].cache >= 0) {
                if (const Result<void> converted = convert(i); !converted) {
                    raise_error(converted.error());
                }
            }
        }
        return items_of(results_);
    }

private:
    struct Waiting {
        int cache = -1;
        DataType type = DataType::Undefined;
    };

    /// Several threads may read one `Outputs`.
    ONNXLITE_COLD Result<void> convert(size_t index) const {
        while (is_busy_.exchange(true, std::memory_order_acquire)) {
        }
        Tensor& tensor = items_of(results_)[index];
        Result<void> status;
        if (tensor.type() != waiting_[index].type) {
            const Result<Tensor> made = tensor_of<>((*caches_)[waiting_[index].cache], waiting_[index].type);
            if (made) {
                tensor = *made;
            } else {
                status = made.error();
            }
        }
        is_busy_.store(false, std::memory_order_release);
        return status;
    }

    mutable Outputs results_;
    std::shared_ptr<const CacheSet> caches_;
    Vector<Waiting> waiting_;  // For each output.
    mutable std::atomic<bool> is_busy_ = false;
};

}  // namespace onnxlite::detail

// The reduction `mean` of ScatterElements and ScatterND.
#pragma once

#include <algorithm>

#include "onnxlite/ops/api/run_context.hpp"
#include "onnxlite/ops/shared/any_number.hpp"

namespace onnxlite::detail {

struct MeanOfElement {
    uint64_t updates = 0;
    uint64_t remainder = 0;  ///< What the divisions of integers have left over.
    double sum = 0;          ///< Of floating-point shares.
    bool is_started = false;
};

/// First every update is counted, and then each is added. A term is divided before it is added, so no sum overflows,
/// and integers keep the remainders, so their mean is exact. The output is float, double, int64 or uint64, and starts
/// as the data. Offsets are in bytes.
template <class = void>
class ScatterMean {
public:
    ScatterMean(const RunContext& context, int64_t run_bytes)
        : type_(context.output_layout().type),
          size_(static_cast<int64_t>(element_size(type_))),
          run_(run_bytes / size_),
          output_(context.output()),
          means_(context.scratch<MeanOfElement>()) {
        std::fill_n(means_, context.output_layout().count, MeanOfElement());
    }

    void count(int64_t at) const {
        for (int64_t i = 0; i < run_; ++i) {
            ++means_[at / size_ + i].updates;
        }
    }

    ONNXLITE_NOINLINE void add(int64_t at, const std::byte* updates) const {
        for (int64_t i = 0; i < run_; ++i) {
            const int64_t index = at / size_ + i;
            MeanOfElement& mean = means_[index];
            if (is_real(type_)) {
                add_real(mean, index, load_any_number(type_, updates, i));
            } else {
                add_integer(mean, reinterpret_cast<uint64_t*>(output_)[index], Unaligned<uint64_t>{updates}[i]);
            }
            mean.is_started = true;
        }
    }

private:
    void add_real(MeanOfElement& mean, int64_t index, double update) const {
        const auto terms = static_cast<double>(mean.updates + 1);
        mean.sum = (mean.is_started ? mean.sum : load_any_number(type_, output_, index) / terms) + update / terms;
        store_any_number(type_, output_, index, mean.sum);
    }

    void add_integer(MeanOfElement& mean, uint64_t& result, uint64_t update) const {
        result = mean.is_started ? result : share_of(mean, result);
        result += share_of(mean, update);
    }

    /// Rounds down, and adds 1 whenever the remainders make a whole.
    uint64_t share_of(MeanOfElement& mean, uint64_t term) const {
        const uint64_t terms = mean.updates + 1;
        const bool is_negative = type_ == DataType::Int64 && (term >> 63) != 0;
        const uint64_t remainders = mean.remainder + (is_negative ? terms - 1 - ~term % terms : term % terms);
        mean.remainder = remainders % terms;
        return (is_negative ? ~(~term / terms) : term / terms) + remainders / terms;
    }

    DataType type_;
    int64_t size_;
    int64_t run_;
    std::byte* output_;
    MeanOfElement* means_;
};

}  // namespace onnxlite::detail

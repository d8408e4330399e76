// Reads another model's weights for a compiled one, and checks that nothing else about it differs.
#pragma once

#include "onnxlite/core/guard_allocations.hpp"
#include "onnxlite/exec/static/image.hpp"
#include "onnxlite/graph/import.hpp"
#include "onnxlite/graph/same_architecture.hpp"

namespace onnxlite::detail {

/// `Other` is a `Model`, which can reach its external data, or a `ModelView`.
template <class Other>
class NewWeights {
    using Bytes = Vector<unsigned char>;
    using Match = ArchitectureMatch<>;

public:
    NewWeights(const Other& other, const ExternalReader& embedded, Error& error)
        : other_(other), embedded_(embedded), error_(error) {}

    /// Importing the compiled model again numbers its constants as the compiler did.
    ONNXLITE_COLD bool read(const ModelView& compiled, const ImportOptions& options) {
        if (!import_model(compiled, options, ours_, error_) || !import_model(other_, options, theirs_, error_)) {
            return false;
        }
        ReplaceableMarker<>(ours_).mark();
        weights_.resize(static_cast<size_t>(ours_.constants.size()));
        Match match(ours_, theirs_, error_);
        return match.match() && std::all_of(match.constants.begin(), match.constants.end(),
                                            [&](const Match::Pair& pair) { return take(pair, match); });
    }

    /// Swaps them with those that `storage` holds, so a second call brings the old ones back.
    void exchange(std::span<const StaticCopy> copies, void* storage) {
        for (const StaticCopy& copy : copies) {
            if (copy.weight != none) {
                Bytes& bytes = weights_[copy.weight];
                std::swap_ranges(bytes.begin(), bytes.end(), static_cast<unsigned char*>(storage) + copy.to);
            }
        }
    }

private:
    static Shape shape_of(const Constant& constant) {
        const bool is_sparse = constant.origin == Constant::Origin::Sparse;
        return is_sparse ? SparseTensorView(constant.message).shape() : StoredTensorView(constant.message).shape();
    }

    static StoredTensorView elements_of(const Constant& constant) {
        const bool is_sparse = constant.origin == Constant::Origin::Sparse;
        return is_sparse ? SparseTensorView(constant.message).values() : StoredTensorView(constant.message);
    }

    ONNXLITE_COLD bool take(const Match::Pair& pair, const Match& match) {
        const Constant& ours = ours_.constant_of(pair.ours);
        const Constant& theirs = theirs_.constant_of(pair.theirs);
        const Quoted name{elements_of(theirs).name()};
        const DataType type = elements_of(ours).data_type();
        if (elements_of(theirs).data_type() != type || !(shape_of(theirs) == shape_of(ours)) ||
            shape_of(theirs).overflowed()) {
            return match.differs(pair.reader, "the tensor ", name, " is ", elements_of(theirs).data_type(), " ",
                                 shape_of(theirs), "; expected ", type, " ", shape_of(ours));
        }
        Bytes given;
        Bytes& kept = weights_[ours_.values[pair.ours].constant];
        if (!decode_theirs(theirs, given) || (!ours.is_replaceable && kept.empty() && !decode(ours, embedded_, kept))) {
            return false;
        }
        if (kept.empty()) {
            kept = std::move(given);
            return true;
        }
        return std::equal(given.begin(), given.end(), kept.begin(), kept.end()) ||
               match.differs(pair.reader, "the tensor ", name,
                             ours.is_replaceable
                                 ? " differs from another, and the compiled model has one tensor for both"
                                 : " has other values, and is a setting that the compiler has built in");
    }

    ONNXLITE_COLD bool decode(Constant constant, const ExternalReader& external, Bytes& bytes) {
        TensorInfo info;
        constant.is_replaceable = true;  // Its elements are not needed as numbers.
        if (!open_constant(constant, info, external, error_)) {
            return false;
        }
        if (info.type == DataType::String) {
            return fail(error_, ErrorCode::Unsupported, "a model with strings cannot take new weights");
        }
        bytes.resize(static_cast<size_t>(info.count().value()) * element_size(info.type));
        write_constant(constant, info, bytes.data());
        return true;
    }

    ONNXLITE_COLD bool decode_theirs(const Constant& constant, Bytes& bytes) {
        if constexpr (requires { other_.load_tensor(StoredTensorView()); }) {
            if (constant.origin == Constant::Origin::Stored && elements_of(constant).data_type() != DataType::String) {
                const auto tensor = other_.load_tensor(elements_of(constant));
                if (!tensor) {
                    error_ = tensor.error();
                    return false;
                }
                bytes.assign(static_cast<const unsigned char*>(tensor->data()), tensor->size_bytes());
                return true;
            }
        }
        return decode(constant, {}, bytes);
    }

    const Other& other_;
    ExternalReader embedded_;
    Error& error_;
    Graph ours_;
    Graph theirs_;
    Vector<Bytes> weights_;  // For each of our constants: its new elements, or for a setting the old ones.
};

}  // namespace onnxlite::detail

// Reads the weights of a model that is being looked at.
#pragma once

#include "onnxlite/graph/load_sparse.hpp"
#include "onnxlite/model/external_files.hpp"
#include "onnxlite/model/load_stored.hpp"
#include "onnxlite/model/model.hpp"

namespace onnxlite::detail {

/// Maps each file of external data once, however many tensors lie in it.
ONNXLITE_LAZY
class StoredWeights {
public:
    explicit StoredWeights(const Model& model) : files_(model) {}

    ExternalReader reader() { return files_.reader(); }

    Result<Tensor> load(const StoredTensorView& stored) { return load_stored(stored, reader()); }

    Result<Tensor> load(const SparseTensorView& sparse) {
        // A few bytes of a file can claim any size.
        constexpr int64_t most_elements = int64_t{1} << 28;
        if (sparse.shape().is_valid() && sparse.shape().count() > most_elements) {
            return Error(ErrorCode::LimitExceeded, "sparse tensor ", Quoted{sparse.name()}, " has more than ",
                         most_elements, " elements when it is dense");
        }
        return load_sparse(message_of(sparse), reader());
    }

private:
    ExternalFiles files_;
};

}  // namespace onnxlite::detail

// Turns a model's float weights, and the products that read them, into ones of 8 or 4 bits.
#pragma once

#include <functional>

#include "onnxlite/toolkit/convert/convert.hpp"
#include "onnxlite/toolkit/simplify/simplify.hpp"

namespace onnxlite {
namespace edit {

struct QuantizeOptions {
    /// The inputs of some typical runs. With any, the ranges of values are measured and stored in QuantizeLinear and
    /// DequantizeLinear nodes. With none, the model measures them in each run.
    std::vector<std::vector<NamedTensor>> calibration = {};

    bool per_channel = true;  ///< False gives each weight one scale.

    /// Weights of products as int8, in place of uint8 around 128. The values are the same. Some accelerators want that,
    /// but ONNX Runtime's sums of int8 weights can saturate on x86 processors without VNNI.
    bool signed_weights = false;

    std::vector<std::string> skip = {};  ///< Operators, or names of nodes, that stay float.
    Options executor = {};               ///< For the runs that calibrate. Its `outputs` are ignored.

    /// Is told how many of the calibration runs are done.
    std::function<void(double done, double total)> progress = {};

    /// 4 stores the weights of matrix products and embedding tables in blocks, for ONNX Runtime's MatMulNBits and
    /// GatherBlockQuantized. That takes no `calibration`, `per_channel` or `signed_weights`, but the next two.
    int bits = 8;
    int block_size = 32;        ///< The weights that share a scale: 16, 32, 64, 128 or 256.
    bool float_inputs = false;  ///< Products may not round their inputs to 8 bits, which is exact and slower.
};

struct QuantizeReport {
    int64_t integer_node_count = 0;  ///< Those that now multiply bytes.
    int64_t stored_node_count = 0;   ///< Those whose weights are quantised, while they compute in float.
    int64_t bytes_before = 0;        ///< Of all stored tensors.
    int64_t bytes_after = 0;
};

}  // namespace edit

namespace detail {

/// What quantising needs of an operator set.
struct QuantizeTools {
    AddOperators add_operators;
    AddOperators add_runnable;
};

ONNXLITE_ONCE Result<edit::QuantizeReport> quantize_with(const QuantizeTools& tools, edit::Document& document,
                                                         const edit::QuantizeOptions& options);

}  // namespace detail

namespace edit {

/// Optimises the document, raises its opset as far as needed, and quantises it with standard operators. For 4 bits,
/// it changes only the nodes that it quantises. Inputs and outputs keep their types. Fails if there is no weight to
/// quantise. A failure changes nothing.
template <class Ops = detail::DefaultOps>
Result<QuantizeReport> quantize(Document& document, const QuantizeOptions& options = {}) {
    return detail::quantize_with({detail::Operators<Ops>::add_definitions, detail::Operators<Ops>::add_runnable},
                                 document, options);
}

}  // namespace edit
}  // namespace onnxlite

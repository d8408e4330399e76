// What an Executor is told, and what it tells about itself.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "onnxlite/core/limits.hpp"
#include "onnxlite/core/tensor_view.hpp"
#include "onnxlite/platform/isa.hpp"

namespace onnxlite {

enum class MessageLevel : uint8_t { Info, Warning, Error };

struct Options {
    int threads = 1;                        ///< 0 for every processor that the process may use.
    std::optional<Isa> isa = std::nullopt;  ///< The best that the processor has, unless given.
    bool optimize = true;                   ///< False runs each node as the file has it.
    uint64_t seed = 0;                      ///< For random operators that have no seed of their own.
    std::vector<std::string> outputs = {};  ///< Values to return in place of the graph's outputs.
    bool profile = false;                   ///< Times every step, for `Executor::profile`.
    Limits limits = {};

    /// Receives what there is to say about the model while it loads. The library prints nothing by itself.
    std::function<void(MessageLevel level, std::string_view message)> on_message = {};
};

struct NamedTensor {
    std::string_view name;
    TensorView value;
};

/// An input or an output of an executor.
struct Port {
    std::string_view name;
    DataType type = DataType::Undefined;
    std::optional<Shape> shape = std::nullopt;  ///< None for any rank; a free dimension is -1.
};

/// One step of the most recent run. The time of a step with subgraphs includes theirs.
struct StepProfile {
    std::string_view node;     ///< The name of the node in the file that the step stems from.
    std::string_view op_type;  ///< After fusion.
    std::string_view kernel;
    Shape output_shape;
    double start_seconds = 0;  ///< Since the run began.
    double seconds = 0;
    double multiply_adds = 0;
};

}  // namespace onnxlite

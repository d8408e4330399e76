// What a stream asks of the pass that makes it, and what it learns in return.
#pragma once

#include "onnxlite/core/data_type.hpp"
#include "onnxlite/core/shape.hpp"

namespace onnxlite {

/// An input or an output that runs along time.
struct StreamPort {
    std::string_view name;
    DataType type = DataType::Undefined;
    Shape frame;   ///< The model's shape without the time axis.
    int axis = 0;  ///< Where the model has time.

    /// A step is the least that the network can advance by. It is one frame unless the network has strides.
    int64_t frames_per_step = 1;

    /// For an output: how many of its frames come before the first frame that the model gives for the whole signal.
    int64_t delay = 0;
};

namespace detail {

inline constexpr int most_stream_ports = 16;

/// Bounds each delay, history and step, so that no product of two overflows.
inline constexpr int64_t most_stream_frames = int64_t{1} << 24;

/// The int64 input that counts the steps since the start. A graph has it only if something reads it.
inline constexpr std::string_view stream_position_name = "onnxlite.position";

struct TimeAxisRequest {
    std::string_view input;
    int axis = 0;
};

struct StreamRequest {
    Vector<TimeAxisRequest> axes = {};
    Vector<std::string_view> state_inputs = {};  ///< What the user says is state. The pass finds it by itself.
    int64_t batch = 1;                           ///< The size of every free dimension but time.
    int64_t max_frames = 0;                      ///< In one run; 0 leaves it to the pass.
};

/// The graph's first inputs and outputs are these, with time as their outermost axis. The position comes next.
struct StreamFacts {
    InlineVector<StreamPort, most_stream_ports> inputs;
    InlineVector<StreamPort, most_stream_ports> outputs;
    bool reads_position = false;
    int64_t max_steps = 1;  ///< In one run.

    /// The steps of silence that fill the history of a network without padding.
    int64_t silent_steps = 0;

    /// Recurrent layers behind a delay start from their first state at positions in this range, where a run must begin.
    int64_t first_restart = 0;
    int64_t last_restart = 0;
};

}  // namespace detail
}  // namespace onnxlite

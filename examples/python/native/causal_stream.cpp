// CausalStream: the library's Stream. Time is the first axis of what it takes and gives.
#include <map>

#include "gil.hpp"
#include "values.hpp"

namespace python {
namespace {

nb::list describe_stream_ports(std::span<const ol::StreamPort> ports) {
    nb::list described;
    for (const ol::StreamPort& port : ports) {
        const std::vector<int64_t> frame(port.frame.begin(), port.frame.end());
        described.append(nb::make_tuple(to_str(port.name), frame, port.axis, port.frames_per_step, port.delay));
    }
    return described;
}

class CausalStream {
public:
    CausalStream(const HeldModel& held, const ol::StreamOptions& options)
        : bytes_(held.bytes), stream_(load(held.model, options)) {}

    CausalStream(const CausalStream&) = delete;

    /// The stream borrows the value, so it gets a copy that stays.
    void set_input(nb::handle name, const Value& value) {
        const InUse in_use(is_in_use_, "stream");
        const std::string text = from_str(name);
        ol::Tensor copy = ol::Tensor::copy_of(value.view).value();
        ol::Tensor& kept = settings_[text];
        stream_.bind_input(text, copy.view()).value();
        kept = std::move(copy);
    }

    /// The number of steps, and for each output an array that begins with their frames.
    nb::tuple process(const std::vector<Value>& blocks, int64_t most_steps) {
        const InUse in_use(is_in_use_, "stream");
        std::vector<ol::InputFrames> inputs;
        for (const Value& block : blocks) {
            inputs.emplace_back(block.view.data(), block.view.size(), block.view.type());
        }
        std::vector<ol::Tensor> results;
        std::vector<ol::OutputFrames> outputs;
        for (const ol::StreamPort& port : stream_.outputs()) {
            results.push_back(
                ol::Tensor::zeros(port.type, {most_steps * port.frames_per_step, port.frame.count()}).value());
            outputs.emplace_back(results.back().mutable_data(), results.back().size(), port.type);
        }
        const auto run = [&] {
            const WithoutGil unlocked;
            return static_cast<int64_t>(stream_.process(inputs, outputs).value());
        };
        const int64_t steps = run() / stream_.outputs()[0].frames_per_step;
        nb::list arrays;
        for (const ol::Tensor& result : results) {
            arrays.append(to_python(result));
        }
        return nb::make_tuple(steps, arrays);
    }

    void reset() {
        const InUse in_use(is_in_use_, "stream");
        stream_.reset();
    }

    nb::list inputs() const { return describe_stream_ports(stream_.inputs()); }
    nb::list outputs() const { return describe_stream_ports(stream_.outputs()); }

private:
    static ol::Stream<> load(const ol::Model& model, const ol::StreamOptions& options) {
        const WithoutGil unlocked;
        return ol::Stream<>::create(model, options).value();
    }

    nb::object bytes_;
    std::map<std::string, ol::Tensor> settings_;
    ol::Stream<> stream_;
    bool is_in_use_ = false;
};

CausalStream* make_causal_stream(const HeldModel& held, const nb::dict& time_axes, int64_t batch,
                                 const ol::Options& executor) {
    ol::StreamOptions options{.batch = batch, .executor = executor};
    for (const auto& [name, axis] : time_axes) {
        options.time_axes.push_back({from_str(name), nb::cast<int>(axis)});
    }
    return new CausalStream(held, options);
}

}  // namespace

void bind_causal_stream(nb::module_& module) {
    nb::class_<CausalStream>(module, "CausalStream")
        .def_static("create", make_causal_stream)
        .def("set_input", &CausalStream::set_input)
        .def("process", &CausalStream::process)
        .def("reset", &CausalStream::reset)
        .def("inputs", &CausalStream::inputs)
        .def("outputs", &CausalStream::outputs);
}

}  // namespace python

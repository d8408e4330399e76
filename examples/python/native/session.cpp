// Session: an executor, and a clone of it for each further thread that runs the model at the same time.
#include <deque>

#include "../../cli/devices.hpp"
#include "gil.hpp"
#include "values.hpp"

namespace python {
namespace {

using namespace nb::literals;

/// What RunOptions.terminate sets.
struct Flag {
    std::atomic<bool> is_set = false;
};

nb::list describe(std::span<const ol::Port> ports) {
    nb::list described;
    for (const ol::Port& port : ports) {
        std::optional<std::vector<int64_t>> shape;
        if (port.shape) {
            shape.emplace(port.shape->begin(), port.shape->end());
        }
        described.append(nb::make_tuple(to_str(port.name), static_cast<int>(port.type), shape));
    }
    return described;
}

/// The interpreter's lock guards all its members.
class Session {
public:
    /// A stream has state, so its calls cannot be spread over clones.
    Session(nb::object bytes, ol::Executor<> executor, bool is_stream, bool is_profiled)
        : bytes_(std::move(bytes)), is_stream_(is_stream), is_profiled_(is_profiled) {
        const ol::Executor<>& first = lanes_.emplace_back(Lane{std::move(executor)}).executor;
        for (size_t i = 0; i < first.outputs().size(); ++i) {
            output_indices_[to_str(first.outputs()[i].name)] = i;
        }
        for (const ol::Port& input : first.inputs()) {
            if (input.shape && input.shape->rank() == 0) {
                scalar_inputs_.push_back(input.name);
            }
        }
    }

    Session(const Session&) = delete;

    /// None, having run nothing, unless the names are a list of outputs or None and `Feed` takes the inputs.
    nb::object run(nb::handle names, nb::handle inputs, const Flag* terminate) {
        std::vector<size_t> chosen;
        std::optional<Feed> feed = choose_outputs(names, chosen) ? Feed::of(inputs) : std::nullopt;
        if (!feed) {
            return nb::none();
        }
        unwrap_scalars(*feed);
        const ol::Outputs outputs = run_in(free_lane(), *feed, terminate);
        nb::list results;
        for (size_t i = 0; i < (chosen.empty() ? outputs.size() : chosen.size()); ++i) {
            results.append(to_python(outputs[chosen.empty() ? i : chosen[i]]));
        }
        return results;
    }

    void reset() { free_lane().executor.reset(); }

    /// Runs that are under way keep theirs.
    void release_memory() {
        for (Lane& lane : lanes_) {
            if (!lane.is_in_use) {
                lane.executor.release_memory();
            }
        }
    }

    Session* clone() const { return new Session(bytes_, first().clone().value(), is_stream_, is_profiled_); }

    const ol::Executor<>& first() const { return lanes_.front().executor; }

    /// The steps of all runs so far. Later runs are not recorded.
    nb::list end_profile() {
        is_profiled_ = false;
        nb::list steps;
        for (const ol::StepProfile& step : std::exchange(profile_, {})) {
            steps.append(nb::make_tuple(to_str(step.node), to_str(step.op_type), step.start_seconds, step.seconds,
                                        step.place == ol::Place::Cpu));
        }
        return steps;
    }

private:
    struct Lane {
        ol::Executor<> executor;
        bool is_in_use = false;
    };

    bool choose_outputs(nb::handle names, std::vector<size_t>& chosen) const {
        if (!PyList_CheckExact(names.ptr())) {
            return names.is_none();
        }
        for (const nb::handle name : nb::borrow<nb::list>(names)) {
            PyObject* index =
                PyUnicode_CheckExact(name.ptr()) ? PyDict_GetItem(output_indices_.ptr(), name.ptr()) : nullptr;
            if (index == nullptr) {
                return false;
            }
            chosen.push_back(PyLong_AsSize_t(index));
        }
        return true;
    }

    /// ONNX Runtime checks no shape where the model declares a scalar, so programs give those as arrays of one element.
    void unwrap_scalars(Feed& feed) const {
        for (auto& [name, value] : feed.tensors) {
            if (value.size() == 1 && std::ranges::find(scalar_inputs_, name) != scalar_inputs_.end()) {
                value = {value.type(), value.data(), {}};
            }
        }
    }

    /// The n-th run at a time gets an n-th of the threads, so that a busy server does not start threads by the
    /// thousand.
    Lane& free_lane() {
        for (Lane& lane : lanes_) {
            if (!lane.is_in_use) {
                return lane;
            }
        }
        if (is_stream_) {
            throw ol::Error(ol::ErrorCode::InvalidArgument,
                            "another call is using this stream; give each thread a clone");
        }
        const int threads = std::max(1, first().threads() / static_cast<int>(lanes_.size() + 1));
        return lanes_.emplace_back(Lane{first().clone(threads).value()});
    }

    ol::Outputs run_in(Lane& lane, const Feed& feed, const Flag* terminate) {
        const InUse in_use(lane.is_in_use, "session");
        const double start = is_profiled_ ? seconds_since_load() : 0;
        const auto run = [&] {
            WithoutGil unlocked;
            const ol::RunOptions options = unlocked.run_options(terminate != nullptr ? &terminate->is_set : nullptr);
            return unlocked.value_of(lane.executor.run(feed.tensors, options));
        };
        ol::Outputs outputs = run();
        if (is_profiled_ && profile_.size() < most_profiled_steps) {
            for (const ol::StepProfile& step : lane.executor.profile()) {
                profile_.push_back(step);
                profile_.back().start_seconds += start;
            }
        }
        return outputs;
    }

    double seconds_since_load() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - loaded_).count();
    }

    static constexpr size_t most_profiled_steps = 1'000'000;

    nb::object bytes_;        // The executors borrow from these, so they are destroyed last.
    std::deque<Lane> lanes_;  // It grows without moving the executors that are running.
    nb::dict output_indices_;
    std::vector<std::string_view> scalar_inputs_;
    bool is_stream_;
    bool is_profiled_;
    std::vector<ol::StepProfile> profile_;
    std::chrono::steady_clock::time_point loaded_ = std::chrono::steady_clock::now();
};

Session* make_session(const HeldModel& held, const ol::Options& options, bool is_stream) {
    const auto load = [&, copy = options] {
        const WithoutGil unlocked;
        return ol::Executor<>::create(held.model, copy).value();
    };
    return new Session(held.bytes, load(), is_stream, options.profile);
}

ol::Device open_gpu(std::optional<int> index, const nb::bytes& cache_folder) {
    return cli::open_gpu(index, std::string(view_of(cache_folder)));
}

void add_state(ol::Options& options, nb::handle output, nb::handle input,
               const std::optional<std::vector<int64_t>>& shape) {
    options.state.push_back(
        {from_str(output), from_str(input), shape ? std::optional<ol::Shape>(*shape) : std::nullopt});
}

}  // namespace

void bind_session(nb::module_& module) {
    nb::class_<Flag>(module, "Flag")
        .def(nb::init<>())
        .def("get", [](const Flag& flag) { return flag.is_set.load(); })
        .def("set", [](Flag& flag, bool is_set) { flag.is_set = is_set; });

    nb::enum_<ol::Precision>(module, "Precision")
        .value("FLOAT", ol::Precision::Float)
        .value("HALF", ol::Precision::Half);

    module.attr("has_vulkan") = cli::has_vulkan();
    nb::class_<ol::Device>(module, "Device")
        .def(nb::init<>())
        .def_static("open", open_gpu, "index"_a.none(), "cache_folder"_a)
        .def_prop_ro("is_lost", &ol::Device::is_lost);

    nb::class_<ol::Options>(module, "Options")
        .def(nb::init<>())
        .def_rw("threads", &ol::Options::threads)
        .def_rw("seed", &ol::Options::seed)
        .def_rw("profile", &ol::Options::profile)
        .def_rw("flush_denormals", &ol::Options::flush_denormals)
        .def_rw("half_cache", &ol::Options::half_cache)
        .def_rw("precision", &ol::Options::precision)
        .def_rw("device", &ol::Options::device)
        .def("add_state", add_state, "output"_a, "input"_a, "shape"_a.none());

    nb::class_<Session>(module, "Session")
        .def_static("create", make_session)
        .def("run", &Session::run, "names"_a.none(), "inputs"_a.none(), "terminate"_a.none())
        .def("inputs", [](const Session& session) { return describe(session.first().inputs()); })
        .def("outputs", [](const Session& session) { return describe(session.first().outputs()); })
        .def("reset", &Session::reset)
        .def("clone", &Session::clone)
        .def("release_memory", &Session::release_memory)
        .def("end_profile", &Session::end_profile);
}

}  // namespace python

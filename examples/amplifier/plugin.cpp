// A guitar amplifier as an LV2 plug-in. The compiler turns the network of train.py into a stream, and the host may
// give it the weights of another capture while it plays.
#include <onnxlite/run.hpp>
#include <onnxlite/static.hpp>

#include <lv2/atom/util.h>
#include <lv2/core/lv2.h>
#include <lv2/core/lv2_util.h>
#include <lv2/log/logger.h>
#include <lv2/patch/patch.h>
#include <lv2/state/state.h>
#include <lv2/worker/worker.h>

#include <cmath>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <string>

#include "overdrive.hpp"

namespace {

namespace ol = onnxlite;

using Network = ol::StaticStream<overdrive, ol::StreamAlong<"dry", 2>, ol::ReplaceableWeights>;

static_assert(Network::delay() == 0, "a network that looks ahead needs a port that reports the latency to the host");

/// As manifest.ttl numbers them.
enum Port : uint8_t { In, Out, Gain, Control, PortCount };

/// A host that maps no URIs sends no messages and keeps no state, and gets the built-in capture.
LV2_URID urid(LV2_URID_Map* map, const char* uri) {
    return map != nullptr ? map->map(map->handle, uri) : 0;
}

/// Loading allocates and reads a file, so it happens on the host's worker thread, into a network of its own. The audio
/// thread only swaps two pointers, and hands the old network back to be freed.
class Amplifier {
public:
    Amplifier(LV2_URID_Map* map, LV2_Worker_Schedule* worker, LV2_Log_Log* log)
        : worker_(worker),
          object_(urid(map, LV2_ATOM__Object)),
          path_type_(urid(map, LV2_ATOM__Path)),
          urid_type_(urid(map, LV2_ATOM__URID)),
          set_(urid(map, LV2_PATCH__Set)),
          property_(urid(map, LV2_PATCH__property)),
          value_(urid(map, LV2_PATCH__value)),
          capture_(urid(map, "urn:onnxlite:amplifier#capture")) {
        lv2_log_logger_init(&logger_, map, log);
    }

    void connect(uint32_t port, void* data) { ports_[port] = data; }

    void activate() {
        network_->reset();
        gain_ = NAN;
    }

    void run(uint32_t frames) {
        if (ports_[Control] != nullptr && worker_ != nullptr) {
            read_messages(static_cast<const LV2_Atom_Sequence*>(ports_[Control]));
        }
        const auto* in = static_cast<const float*>(ports_[In]);
        auto* out = static_cast<float*>(ports_[Out]);
        // A gain that jumped would click.
        const float wanted = std::pow(10.0F, *static_cast<const float*>(ports_[Gain]) / 20);
        const float before = std::isnan(gain_) ? wanted : gain_;
        for (uint32_t i = 0; i < frames; ++i) {
            gain_ = before + (wanted - before) * static_cast<float>(i + 1) / static_cast<float>(frames);
            out[i] = in[i] * gain_;
        }
        static_cast<void>(network_->process({out, frames}, {out, frames}));  // No step of this network can fail.
    }

    /// On the worker thread. A job is a path to load, or a `Retired`.
    LV2_Worker_Status work(LV2_Worker_Respond_Function respond, LV2_Worker_Respond_Handle handle, const void* job) {
        const auto* atom = static_cast<const LV2_Atom*>(job);
        if (atom->type != path_type_) {
            delete static_cast<const Retired*>(job)->network;
            return LV2_WORKER_SUCCESS;
        }
        const auto* text = static_cast<const char*>(LV2_ATOM_BODY_CONST(atom));
        Network* fresh = load(std::string(text, strnlen(text, atom->size))).release();
        if (fresh == nullptr ||
            respond(handle, sizeof(void*), static_cast<const void*>(&fresh)) != LV2_WORKER_SUCCESS) {
            delete fresh;
            return LV2_WORKER_ERR_UNKNOWN;
        }
        return LV2_WORKER_SUCCESS;
    }

    /// On the audio thread, between two runs.
    LV2_Worker_Status take(const void* response) {
        const Retired old{{}, network_.release()};
        network_.reset(*static_cast<Network* const*>(response));
        return worker_->schedule_work(worker_->handle, sizeof(old), &old);
    }

    LV2_State_Status save(LV2_State_Store_Function store, LV2_State_Handle handle, const LV2_State_Map_Path* paths) {
        const std::lock_guard lock(path_mutex_);
        if (path_.empty()) {
            return LV2_STATE_SUCCESS;
        }
        const std::string path = paths != nullptr ? owned(paths->abstract_path(paths->handle, path_.c_str())) : path_;
        return store(handle, capture_, path.c_str(), path.size() + 1, path_type_, LV2_STATE_IS_POD);
    }

    /// The host does not run the plug-in meanwhile.
    LV2_State_Status restore(LV2_State_Retrieve_Function retrieve, LV2_State_Handle handle,
                             const LV2_State_Map_Path* paths) {
        size_t size = 0;
        uint32_t type = 0;
        uint32_t flags = 0;
        const auto* saved = static_cast<const char*>(retrieve(handle, capture_, &size, &type, &flags));
        const bool has_path = saved != nullptr && type == path_type_;
        std::unique_ptr<Network> fresh =
            load(!has_path ? "" : (paths != nullptr ? owned(paths->absolute_path(paths->handle, saved)) : saved));
        if (fresh == nullptr) {
            return LV2_STATE_ERR_UNKNOWN;
        }
        network_ = std::move(fresh);
        return LV2_STATE_SUCCESS;
    }

private:
    struct Retired {
        LV2_Atom header;
        Network* network;
    };

    static std::string owned(char* text) { return std::unique_ptr<char, void (*)(void*)>(text, std::free).get(); }

    void read_messages(const LV2_Atom_Sequence* messages) const {
        LV2_ATOM_SEQUENCE_FOREACH(messages, event) {
            if (const LV2_Atom* path = requested_capture(event->body)) {
                worker_->schedule_work(worker_->handle, lv2_atom_total_size(path), path);
            }
        }
    }

    /// The path in a message that sets the capture, or null.
    const LV2_Atom* requested_capture(const LV2_Atom& message) const {
        const auto* object = reinterpret_cast<const LV2_Atom_Object*>(&message);
        const LV2_Atom* property = nullptr;
        const LV2_Atom* value = nullptr;
        if (message.type == object_ && object->body.otype == set_) {
            lv2_atom_object_get(object, property_, &property, value_, &value, 0);
        }
        const bool is_capture = property != nullptr && property->type == urid_type_ &&
                                reinterpret_cast<const LV2_Atom_URID*>(property)->body == capture_;
        return is_capture && value != nullptr && value->type == path_type_ ? value : nullptr;
    }

    /// No path is the built-in capture. Null if the file is refused; what is playing then plays on.
    std::unique_ptr<Network> load(const std::string& path) try {
        auto network = std::make_unique<Network>();
        if (!path.empty()) {
            network->load_weights(ol::Model::open(path, {.read_into_memory = true}).value()).value();
        }
        const std::lock_guard lock(path_mutex_);
        path_ = path;
        return network;
    } catch (const std::exception& error) {
        lv2_log_error(&logger_, "amplifier: %s\n", error.what());
        return nullptr;
    }

    std::unique_ptr<Network> network_ = std::make_unique<Network>();
    void* ports_[PortCount] = {};
    float gain_ = NAN;  // Until the first sample.
    std::mutex path_mutex_;
    std::string path_;
    LV2_Worker_Schedule* worker_;
    LV2_Log_Logger logger_ = {};
    LV2_URID object_, path_type_, urid_type_, set_, property_, value_, capture_;
};

Amplifier& amplifier(LV2_Handle handle) {
    return *static_cast<Amplifier*>(handle);
}

template <class Feature>
Feature* find(const LV2_Feature* const* features, const char* uri) {
    return static_cast<Feature*>(lv2_features_data(features, uri));
}

LV2_Handle instantiate(const LV2_Descriptor*, double /*rate*/, const char* /*bundle*/,
                       const LV2_Feature* const* features) try {
    return new Amplifier(find<LV2_URID_Map>(features, LV2_URID__map),
                         find<LV2_Worker_Schedule>(features, LV2_WORKER__schedule),
                         find<LV2_Log_Log>(features, LV2_LOG__log));
} catch (const std::bad_alloc&) {
    return nullptr;
}

constexpr LV2_Worker_Interface worker_interface{
    [](LV2_Handle self, LV2_Worker_Respond_Function respond, LV2_Worker_Respond_Handle handle, uint32_t,
       const void* job) { return amplifier(self).work(respond, handle, job); },
    [](LV2_Handle self, uint32_t, const void* response) { return amplifier(self).take(response); },
    nullptr,
};

constexpr LV2_State_Interface state_interface{
    [](LV2_Handle self, LV2_State_Store_Function store, LV2_State_Handle handle, uint32_t,
       const LV2_Feature* const* features) {
        return amplifier(self).save(store, handle, find<LV2_State_Map_Path>(features, LV2_STATE__mapPath));
    },
    [](LV2_Handle self, LV2_State_Retrieve_Function retrieve, LV2_State_Handle handle, uint32_t,
       const LV2_Feature* const* features) {
        return amplifier(self).restore(retrieve, handle, find<LV2_State_Map_Path>(features, LV2_STATE__mapPath));
    },
};

const void* extension(const char* uri) {
    if (std::string_view(uri) == LV2_WORKER__interface) {
        return &worker_interface;
    }
    return std::string_view(uri) == LV2_STATE__interface ? &state_interface : nullptr;
}

constexpr LV2_Descriptor descriptor{
    "urn:onnxlite:amplifier",
    instantiate,
    [](LV2_Handle self, uint32_t port, void* data) { amplifier(self).connect(port, data); },
    [](LV2_Handle self) { amplifier(self).activate(); },
    [](LV2_Handle self, uint32_t frames) { amplifier(self).run(frames); },
    nullptr,
    [](LV2_Handle self) { delete &amplifier(self); },
    extension,
};

}  // namespace

LV2_SYMBOL_EXPORT const LV2_Descriptor* lv2_descriptor(uint32_t index) {
    return index == 0 ? &descriptor : nullptr;
}

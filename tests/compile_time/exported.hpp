// Puts StaticExecutors behind a C interface, so that a script can load them as a shared library and feed them.
#pragma once

#include <onnxlite/static.hpp>

struct ExportedPort {
    const char* name;
    size_t name_size;
    void* data;
    const int64_t* sizes;
    size_t rank;
    size_t bytes;
};

struct ExportedModel {
    size_t inputs;
    size_t outputs;
    size_t object_bytes;
    size_t steps;
    void (*describe)(ExportedPort* ports);  ///< The inputs, then the outputs.
    bool (*run)(size_t times);
};

template <class Net>
struct Exported {
    static inline Net net;

    static ExportedPort port(std::string_view name, const onnxlite::Shape& shape, auto elements) {
        void* data = const_cast<void*>(static_cast<const void*>(elements.data()));
        return {name.data(), name.size(), data, shape.data(), static_cast<size_t>(shape.rank()), elements.size_bytes()};
    }

    template <size_t... In, size_t... Out>
    static void describe_each(ExportedPort* ports, std::index_sequence<In...>, std::index_sequence<Out...>) {
        ((*ports++ = port(Net::input_names[In], Net::input_shapes[In], net.template input<In>())), ...);
        ((*ports++ = port(Net::output_names[Out], Net::output_shapes[Out], net.template output<Out>())), ...);
    }

    static void describe(ExportedPort* ports) {
        describe_each(ports, std::make_index_sequence<Net::input_names.size()>{},
                      std::make_index_sequence<Net::output_names.size()>{});
    }

    static bool run(size_t times) {
        while (times > 0 && net.run()) {
            --times;
        }
        return times == 0;
    }

    static constexpr ExportedModel model{
        Net::input_names.size(), Net::output_names.size(), sizeof(Net), Net::operators.size(), describe, run,
    };
};

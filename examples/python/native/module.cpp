// The extension module _onnxlite.native, on which the package onnxlite is written.
#include "gil.hpp"

namespace python {
namespace {

/// The class for each error code. The package fills it in, and it lives as long as the process.
nb::handle error_classes;

void translate_error(const std::exception_ptr& thrown, void*) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Interrupted&) {
        return;  // The signal handler's exception is still set.
    } catch (const ol::Error& error) {
        const int code = static_cast<int>(error.code());
        const nb::tuple arguments = nb::make_tuple(to_str(error.message()), code);
        PyObject* type = PyDict_GetItem(error_classes.ptr(), nb::int_(code).ptr());
        PyErr_SetObject(type != nullptr ? type : PyExc_RuntimeError, arguments.ptr());
    }
}

}  // namespace
}  // namespace python

NB_MODULE(native, module) {
    using namespace python;
    // Sessions that a daemon thread or a module still holds at exit are no fault.
    nb::set_leak_warnings(false);
    error_classes = nb::dict().release();
    nb::register_exception_translator(translate_error);

    module.attr("error_classes") = error_classes;
    module.attr("version") = ONNXLITE_VERSION_STRING;
    module.def("set_main_thread", [](unsigned long identity) { main_thread = identity; });
    bind_values(module);
    bind_models(module);
    bind_session(module);
    bind_generator(module);
    bind_causal_stream(module);
    bind_toolkit(module);
    bind_command(module);
}

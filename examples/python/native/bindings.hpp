// What the files of the extension module share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <onnxlite/toolkit.hpp>

#include <string>
#include <string_view>

namespace python {

namespace nb = nanobind;
namespace ol = onnxlite;

void bind_values(nb::module_& module);
void bind_models(nb::module_& module);
void bind_session(nb::module_& module);
void bind_generator(nb::module_& module);
void bind_causal_stream(nb::module_& module);
void bind_toolkit(nb::module_& module);
void bind_command(nb::module_& module);

/// Takes a new reference from Python's C API, or throws the error that null stands for.
inline nb::object checked(PyObject* made) {
    if (made == nullptr) {
        throw nb::python_error();
    }
    return nb::steal(made);
}

/// A model's text need not be UTF-8. Other bytes become surrogates, as in Python's file names, and so can come back.
inline nb::object to_str(std::string_view text) {
    return checked(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape"));
}

inline std::string_view view_of(const nb::bytes& bytes) {
    return {bytes.c_str(), bytes.size()};
}

/// The reverse of `to_str`.
inline std::string from_str(nb::handle text) {
    const nb::object bytes = checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
    return std::string(view_of(nb::borrow<nb::bytes>(bytes)));
}

/// A model, and the Python object whose bytes it borrows, if it does.
struct HeldModel {
    nb::object bytes;
    ol::Model model;
};

}  // namespace python

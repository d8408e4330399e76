// Finds a function in a library that the program is not linked with.
#pragma once

#include "onnxlite/core/config.hpp"
#include "onnxlite/platform/windows_api.hpp"

#ifndef _WIN32
#include <dlfcn.h>
#endif

namespace onnxlite::detail {

/// Null if the library or the function is missing. The library stays loaded, since drivers leave threads behind.
template <class Function>
Function find_in_library(const char* library, const char* function) {
#ifdef _WIN32
    // A search that leaves out the current folder.
    ::HINSTANCE__* handle = windows::LoadLibraryExA(library, nullptr, windows::load_from_default_folders);
    using Any = void (*)();
    const Any address = handle != nullptr ? reinterpret_cast<Any>(windows::GetProcAddress(handle, function)) : nullptr;
#else
    void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void* address = handle != nullptr ? dlsym(handle, function) : nullptr;
#endif
    return reinterpret_cast<Function>(address);
}

}  // namespace onnxlite::detail

// Loads a module. The build tells the system's loader where they are; Windows looks beside the program.
#include "modules.hpp"

#include <stdexcept>

#if defined(_WIN32)
#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace cli {
namespace {

/// The table of functions that the module exports. It stays loaded.
const void* load_module(const std::string& subject, const std::string& packages) {
#if defined(_WIN32)
    const std::string file = "onnxlite-" + subject + ".dll";
    const HMODULE library = LoadLibraryExA(file.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    const void* table =
        library != nullptr ? reinterpret_cast<const void*>(GetProcAddress(library, "onnxlite_module")) : nullptr;
    const std::string reason = file + " cannot be loaded";
#else
#if defined(__APPLE__)
    const std::string file = "@rpath/onnxlite-" + subject + ".so";
#else
    const std::string file = "onnxlite-" + subject + ".so";
#endif
    void* library = dlopen(file.c_str(), RTLD_LAZY);
    const void* table = library != nullptr ? dlsym(library, "onnxlite_module") : nullptr;
    const char* error = dlerror();
    const std::string reason = error != nullptr ? error : file;
#endif
    if (table == nullptr) {
        throw std::runtime_error("this program lacks its module for " + subject + " (" + reason + "); install " +
                                 packages + " and build it again, or give the input as .npy");
    }
    return table;
}

}  // namespace

const PictureModule& picture_module() {
    return *static_cast<const PictureModule*>(load_module("pictures", "libgraphicsmagick1-dev"));
}

const SoundModule& sound_module() {
    return *static_cast<const SoundModule*>(load_module("sounds", "libsndfile1-dev, libmpg123-dev and libsoxr-dev"));
}

}  // namespace cli

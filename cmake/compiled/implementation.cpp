// The whole library as one translation unit, for Meson and other build systems. Its users define ONNXLITE_COMPILED.
#define ONNXLITE_IMPLEMENTATION
#include <onnxlite.hpp>

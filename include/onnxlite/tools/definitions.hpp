// Defines what the public headers of this folder declare.
#pragma once

#include "onnxlite/tools/image_conversion.hpp"
#include "onnxlite/tools/tensor_file_io.hpp"

// Defines what the public headers of this folder declare.
#pragma once

#include "onnxlite/toolkit/io/image_conversion.hpp"
#include "onnxlite/toolkit/io/tensor_file_io.hpp"

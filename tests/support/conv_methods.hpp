// Runs a convolution by a method that is chosen at run time.
#pragma once

#include "onnxlite/backends/cpu/conv/fast_conv.hpp"

namespace onnxlite::testing {

void convolve_by(auto tag, detail::ConvMethod method, const detail::ConvArgs& args) {
    switch (method) {
        case detail::ConvMethod::Banded:
            return banded_conv(tag, args);
        case detail::ConvMethod::Winograd:
            return winograd_conv(tag, args);
        case detail::ConvMethod::LineWinograd:
            return line_winograd_conv(tag, args);
        case detail::ConvMethod::Direct:
            return conv(tag, args);
    }
}

}  // namespace onnxlite::testing

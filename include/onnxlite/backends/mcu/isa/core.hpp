// Firmware is built for one processor, so the compiler's flags choose the inner loops.
#pragma once

#include "onnxlite/backends/mcu/isa/dsp.hpp"
#include "onnxlite/backends/mcu/isa/helium.hpp"

namespace onnxlite::detail::mcu {

#if ONNXLITE_HAS_HELIUM
using Core = HeliumCore;
#elif ONNXLITE_HAS_ARM_DSP
using Core = DspCore;
#else
using Core = PlainCore;
#endif

}  // namespace onnxlite::detail::mcu

// Fourier transforms and windows.
#pragma once

#include "onnxlite/ops/signal/dft.hpp"
#include "onnxlite/ops/signal/stft.hpp"
#include "onnxlite/ops/signal/tables.hpp"

namespace onnxlite::detail {

using signal_ops =
    OpSet<ops::BlackmanWindow, ops::DFT, ops::HammingWindow, ops::HannWindow, ops::MelWeightMatrix, ops::STFT>;

}  // namespace onnxlite::detail

// Has the compiler emit the kernels whose inner loops bench/arm_loops.py examines.
#include "onnxlite/backends/cpu/cache/page_kernels.hpp"
#include "onnxlite/backends/cpu/conv/winograd.hpp"
#include "onnxlite/backends/cpu/half/float16_tiles.hpp"
#include "onnxlite/backends/cpu/integer/integer_panel.hpp"

#if ONNXLITE_HAS_NEON

namespace onnxlite::detail::isa_neon {

void emit_kernels(IntegerMethod method, const ConvArgs& conv, const HalfBlock& block, const PageProduct& page,
                  const PanelJob& job) {
    winograd_conv(Tag{}, conv);
    multiply_offset_block<Tag>(block);
    multiply_float16_block<Tag>(block);
    multiply_page_rows<false, 6>(Tag{}, page);
    detail::multiply_panel(Isa::Neon, method, job);
}

}  // namespace onnxlite::detail::isa_neon

#endif

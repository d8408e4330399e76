// Compiles the file that ONNXLITE_KERNEL_FILE names once per instruction set, inside that set's namespace and under
// its target. vector.hpp must have been included.

#if ONNXLITE_HAS_SCALAR
namespace onnxlite::detail::isa_scalar {
#include ONNXLITE_KERNEL_FILE
}
#endif

#if ONNXLITE_HAS_SSE2
namespace onnxlite::detail::isa_sse2 {
#include ONNXLITE_KERNEL_FILE
}
#endif

#if ONNXLITE_HAS_AVX2
ONNXLITE_TARGET_AVX2
namespace onnxlite::detail::isa_avx2 {
#include ONNXLITE_KERNEL_FILE
}
ONNXLITE_TARGET_POP
#endif

#if ONNXLITE_HAS_AVX512
ONNXLITE_TARGET_AVX512
namespace onnxlite::detail::isa_avx512 {
#include ONNXLITE_KERNEL_FILE
}
ONNXLITE_TARGET_POP
#endif

#if ONNXLITE_HAS_NEON
namespace onnxlite::detail::isa_neon {
#include ONNXLITE_KERNEL_FILE
}
#endif

#if ONNXLITE_HAS_SIMD128
namespace onnxlite::detail::isa_simd128 {
#include ONNXLITE_KERNEL_FILE
}
#endif

#undef ONNXLITE_KERNEL_FILE

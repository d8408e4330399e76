// The CodeDot of VNNI, on vectors of either width.

template <bool IsWide>
struct CodeDot : ShortDot {
    ONNXLITE_ALWAYS_INLINE static void add(IVec& sum, const Inputs& x, const Codes& w) { DotQuads::add(sum, w, x); }
    ONNXLITE_ALWAYS_INLINE static IVec start(int32_t centred) { return splat_int(centred); }
    ONNXLITE_ALWAYS_INLINE static IVec finish(IVec sum, int32_t /*centred*/) { return sum; }
};

template <bool IsWide>
using TileDot = CodeDot<IsWide>;

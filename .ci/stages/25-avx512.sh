# The kernel tests on AVX-512, whose intrinsics SIMDe supplies on top of AVX2.
need_cli
[[ $(isas) == *avx2* ]] || skip_the_rest "it needs a processor with AVX2"

unity "$WORK/kernels.cpp" tests/kernels/*_test.cpp
flags=(-O1 -include support/emulated_avx512.hpp -mavx2 -mfma -mf16c -Wno-psabi -DONNXLITE_HAS_SSE2=0 -DONNXLITE_HAS_AVX2=0)
check "compile" compile g++ "${flags[@]}" -c "$WORK/kernels.cpp" -o "$WORK/kernels.o" || exit
check "link" g++ -pthread "$WORK/kernels.o" build/tests/libtest-main.a -o "$WORK/kernels" || exit
check "kernel tests" "$WORK/kernels"

# A plain build must run on a processor that has no AVX at all.
need_cli
[ "$(uname -m)" = x86_64 ] || skip_the_rest "the build is not for x86-64"

old=(qemu-x86_64 -cpu Nehalem "$CLI")
check "it chooses SSE2" prints '"isa": "sse2"' "${old[@]}" bench examples/digits/digits.onnx --seconds 0 --json
suite "backend tests" "${old[@]}" test "$(written_cases)" --skip tests/known_failures.txt
need_shared
suite "models" "${old[@]}" test "$SHARED"/models/{mnist_*,micro_kws_*,dtln_stage1,gtcrn_stream,ppocr_cls} \
    "$SHARED"/conformance/pytorch-* --threads 2

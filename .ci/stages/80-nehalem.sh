# A plain build must run on a processor that has no AVX at all.
need_cli
[ "$(uname -m)" = x86_64 ] || { note "skipped: the build is not for x86-64"; exit 0; }

old=(qemu-x86_64 -cpu Nehalem "$CLI")
check "it chooses SSE2" prints '"isa": "sse2"' "${old[@]}" bench examples/digits/digits.onnx --seconds 0 --json
need_shared
suite "models" "${old[@]}" test "$SHARED"/models/{mnist_*,micro_kws_*,dtln_stage1,gtcrn_stream,ppocr_cls} --threads 2
suite "conformance" "${old[@]}" test "$SHARED/conformance" --skip tests/conformance_failures.txt

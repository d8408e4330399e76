# Backend tests and real models on a Vulkan device, under the validation layer. Without a GPU that is lavapipe.
need_cli
check "the build has found Vulkan" test -d build/test-loader || exit
export LP_NUM_THREADS=1
python_tests "tests/vulkan" tests/vulkan -m slow

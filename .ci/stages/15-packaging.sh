# Each way of adopting the library, tried from outside the checkout.
for route in two-files once clang windows macros refusals; do
    check "single header: $route" tests/packaging/single_header.sh $route
done
for route in add_subdirectory FetchContent install archive; do
    check "CMake: $route" tests/packaging/cmake.sh $route
done
for route in subproject install; do
    check "Meson: $route" tests/packaging/meson.sh $route
done

// A small plane takes a narrower instruction set's kernel, which a build may have left out.
#include <numeric>
#include <vector>

#include "onnxlite/backends/cpu/movement/loops.hpp"
#include "support/catch.hpp"
#include "support/kernels.hpp"

namespace onnxlite::testing {

TEMPLATE_TEST_CASE("Transposes of every side give the plain result", "", uint8_t, uint32_t) {
    using Loops = detail::VectorLoops<detail::MoveLoops>;
    constexpr int64_t size = sizeof(TestType);
    constexpr int64_t columns = 67;
    for (const Isa isa : supported_isas()) {
        for (const int64_t rows : {8, 9, 15, 16, 33, 64}) {
            std::vector<TestType> from(static_cast<size_t>(rows * columns));
            std::iota(from.begin(), from.end(), TestType{0});
            std::vector<TestType> expected;
            for (int64_t i = 0; i < rows * columns; ++i) {
                expected.push_back(from[static_cast<size_t>(i % columns * rows + i / columns)]);
            }
            std::vector<TestType> actual(from.size());
            const auto copier = size == 1 ? Loops::byte_transposer(isa, rows) : Loops::word_transposer(isa, rows);
            copier(reinterpret_cast<std::byte*>(actual.data()), reinterpret_cast<const std::byte*>(from.data()),
                   {{rows, size, columns * size}, {columns, rows * size, size}, size});
            CAPTURE(name_of(isa), rows);
            CHECK(actual == expected);
        }
    }
}

}  // namespace onnxlite::testing

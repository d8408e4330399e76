// Checks the products on quantised blocks with every method that the processor is found to have, and names the last.
#include <cstdio>

#include "support/blocks.hpp"

int main() {
    using namespace onnxlite;
    int wrong = 0;
    for (uint32_t seed = 0; seed < 16; ++seed) {
        if (const std::string faults = testing::block_product_faults(seed); !faults.empty()) {
            std::printf("case %u: %s\n", static_cast<unsigned>(seed), faults.c_str());
            ++wrong;
        }
    }
    const char* const methods[] = {"floats", "bytes", "dot product", "matrix"};
    std::printf("%s %s\n", std::string(name_of(best_isa())).c_str(),
                methods[static_cast<int>(detail::rounding_block_method(best_isa()))]);
    return wrong;
}

// Checks a table of single-operator cases.
#pragma once

#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {

inline void check_all(const std::vector<OpCase>& cases) {
    for (size_t i = 0; i < cases.size(); ++i) {
        CAPTURE(i);
        CHECK(failure_of(cases[i]) == "");
    }
}

}  // namespace onnxlite::test

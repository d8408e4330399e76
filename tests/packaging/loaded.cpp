// A user of the compile-once mode, with the model in the program.
#include "classify.hpp"
#include "digits.hpp"

static_assert(ONNXLITE_VERSION >= 100);

int main() {
    return classify(onnxlite::Model::parse(digits).value());
}

// A user of the compile-once mode, with the model in the program.
#include "classify.hpp"
#include "digits.hpp"

int main() {
    return classify(onnxlite::Model::parse(digits).value());
}

// A user of the GPU back end, who links no library for it.
#include "classify.hpp"
#include "digits.hpp"

int main() {
    return classify(onnxlite::Model::parse(digits).value(), {.device = onnxlite::vulkan::best_device().value()});
}

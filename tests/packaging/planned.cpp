// A user of the headers alone, whose model the compiler plans.
#include "classify.hpp"
#include "digits.hpp"

int main() {
    static onnxlite::StaticExecutor<digits> net;
    drawing::draw(7, net.input<0>());
    net.run();
    return report(net.output<0>());
}

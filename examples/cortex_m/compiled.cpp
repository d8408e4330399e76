// Firmware with the model compiled in: no parser and no heap, and the weights stay in flash.
#include <onnxlite/static.hpp>

#include "digits.hpp"
#include "report.hpp"

static onnxlite::StaticExecutor<digits> net;

int firmware_main() {
    drawing::draw(drawn_digit, net.input<0>());
    net.run();
    return report(net.input<0>(), net.output<0>());
}

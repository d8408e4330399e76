// Runs the digits model on each instruction set and as a StaticExecutor.
#include <onnxlite.hpp>

#include <cstdio>

#include "../../examples/digits/drawing.hpp"
#include "digits.hpp"

int main() {
    namespace ol = onnxlite;
    static ol::StaticExecutor<digits> net;
    drawing::draw(7, net.input<0>());
    net.run();
    std::printf("static %d\n", drawing::best_of(net.output<0>()));

    const ol::Model model = ol::Model::parse(digits).value();
    for (const ol::Isa isa : ol::all_isas) {
        if (ol::is_supported(isa)) {
            ol::Options options;
            options.threads = 2;
            options.isa = isa;
            ol::Executor executor{model, options};
            const auto outputs = executor.run({{"image", ol::TensorView{net.input<0>(), {1, 1, 28, 28}}}}).value();
            std::printf("%s %d\n", std::string(ol::name_of(isa)).c_str(), drawing::best_of(outputs[0].as<float>()));
        }
    }
}

// The quickest user to compile: it prints the name of a model's graph.
#include <onnxlite.hpp>

#include <cstdio>

int main(int argc, char** argv) {
    const onnxlite::Model model = onnxlite::Model::open(argc > 1 ? argv[1] : "").value();
    std::puts(std::string(model.graph().name()).c_str());
}

// What each route's program does: runs the digits model on a drawn 7.
#pragma once

#include <onnxlite.hpp>

#include <cstdio>

#include "drawing.hpp"

inline int report(std::span<const float> probabilities) {
    std::printf("onnxlite %s sees a %d\n", ONNXLITE_VERSION_STRING, drawing::best_of(probabilities));
    return 0;
}

template <class Executor = onnxlite::Executor<>>
int classify(const onnxlite::Model& model, const onnxlite::Options& options = {.threads = 2}) {
    drawing::Image image;
    drawing::draw(7, image);
    Executor executor{model, options};
    const auto outputs = executor.run({{"image", onnxlite::TensorView{image, {1, 1, 28, 28}}}}).value();
    return report(outputs["probabilities"].template as<float>());
}

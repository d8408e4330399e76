// Says what a photograph shows.
//
//     classify resnet18.onnx labels.txt photo.jpg
//
// export.py, beside this file, makes the model and the labels from Hugging Face's timm/resnet18.a1_in1k.
#include <onnxlite/toolkit.hpp>

#include <cstdio>

#include "../media/best_classes.hpp"
#include "../media/picture_files.hpp"

namespace ol = onnxlite;

int main(int argc, char** argv) try {
    if (argc != 4) {
        std::fputs("Usage: classify MODEL LABELS PICTURE\n", stderr);
        return 2;
    }
    ol::Executor executor{ol::Model::open(argv[1]).value()};
    const std::vector<std::string> labels = media::read_lines(argv[2]);

    // As in the network's training: the middle 95%, with the means and deviations of ImageNet.
    const media::Picture picture = media::crop(media::read_picture(argv[3]), 224, 224, 0.95);
    const ol::Normalization imagenet{.mean = {0.485F, 0.456F, 0.406F}, .deviation = {0.229F, 0.224F, 0.225F}};
    const ol::Tensor input = ol::image_to_tensor(picture.pixels, picture.layout(), imagenet).value();

    const ol::Outputs outputs = executor.run({{"image", input}}).value();
    const std::span<const float> logits = outputs["logits"].as<float>();
    if (logits.empty() || logits.size() != labels.size()) {
        std::fprintf(stderr, "classify: there are %zu labels for %zu classes\n", labels.size(), logits.size());
        return 1;
    }

    const std::vector<size_t> best = media::best_classes(logits, 5);
    const auto odds = [&](float logit) { return std::exp(static_cast<double>(logit - logits[best[0]])); };
    const double total = std::transform_reduce(logits.begin(), logits.end(), 0.0, std::plus(), odds);
    for (const size_t index : best) {
        std::printf("%5.1f%%  %s\n", 100 * odds(logits[index]) / total, ol::escape_for_terminal(labels[index]).c_str());
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "classify: %s\n", error.what());
    return 1;
}

// Makes a picture of any size three times as wide and high.
//
//     enlarge super-resolution-10.onnx small.png large.png
//
// The model is in https://github.com/onnx/models, under validated/vision/super_resolution/sub_pixel_cnn_2016/model.
// It takes the brightness of 224 by 224 pixels, so the picture goes through it in tiles, and colour is interpolated.
#include <onnxlite/toolkit.hpp>

#include <cstdio>

#include "../media/picture_files.hpp"

namespace ol = onnxlite;

namespace {

constexpr int zoom = 3;
constexpr int tile_size = 224;
constexpr int margin = 8;  // Further than the convolutions reach, so that tiles meet without a seam.
constexpr int tile_step = tile_size - 2 * margin;
constexpr ol::Normalization brightness{.format = ol::PixelFormat::Gray};

/// Beyond the picture, its edge is repeated.
media::Picture cut_tile(const media::Picture& picture, int left, int top) {
    media::Picture tile{tile_size, tile_size};
    for (int y = 0; y < tile_size; ++y) {
        for (int x = 0; x < tile_size; ++x) {
            const int column = std::clamp(left - margin + x, 0, picture.width - 1);
            const int row = std::clamp(top - margin + y, 0, picture.height - 1);
            std::copy_n(picture.at(column, row), 3, tile.at(x, y));
        }
    }
    return tile;
}

/// Adding one amount to red, green and blue changes the brightness and keeps the colour differences.
void set_brightness(uint8_t* pixel, float wanted) {
    const double change = 255.0 * wanted - (0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2]);
    for (uint8_t& channel : std::span(pixel, 3)) {
        channel = static_cast<uint8_t>(std::clamp(std::lround(channel + change), 0L, 255L));
    }
}

void paste_tile(const ol::Tensor& tile, media::Picture& large, int left, int top) {
    constexpr size_t side = size_t{zoom} * tile_size;
    if (tile.size() != side * side) {
        throw std::runtime_error("the model does not enlarge three times");
    }
    const float* values = tile.as<float>().data();
    for (int y = 0; y < std::min(zoom * tile_step, large.height - top); ++y) {
        const float* row = values + static_cast<size_t>(y + zoom * margin) * side;
        for (int x = 0; x < std::min(zoom * tile_step, large.width - left); ++x) {
            set_brightness(large.at(left + x, top + y), row[x + zoom * margin]);
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 4) {
        std::fputs("Usage: enlarge MODEL PICTURE OUTPUT.png\n", stderr);
        return 2;
    }
    ol::Executor executor{ol::Model::open(argv[1]).value(), {.threads = 0}};
    const media::Picture original = media::read_picture(argv[2]);
    media::Picture large = media::stretch(original, zoom * original.width, zoom * original.height);

    std::vector<float> input(size_t{tile_size} * tile_size);
    for (int top = 0; top < original.height; top += tile_step) {
        for (int left = 0; left < original.width; left += tile_step) {
            const media::Picture tile = cut_tile(original, left, top);
            ol::image_to_planes(tile.pixels, tile.layout(), input, brightness).value();
            const ol::Outputs outputs = executor.run({{"input", {input, {1, 1, tile_size, tile_size}}}}).value();
            paste_tile(outputs["output"], large, zoom * left, zoom * top);
        }
    }
    media::write_png(argv[3], large);
    std::printf("%d by %d pixels\n", large.width, large.height);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "enlarge: %s\n", error.what());
    return 1;
}

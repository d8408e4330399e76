// Conversion between interleaved images and planes.
#include <cmath>
#include <random>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test::images {

using Bytes = std::vector<uint8_t>;
using Format = PixelFormat;

Bytes bytes_in(const Tensor& image) {
    return {image.as<uint8_t>().begin(), image.as<uint8_t>().end()};
}

TEST_CASE("channels are reordered, repeated, mixed, dropped and added") {
    struct Case {
        Format from;
        Bytes pixel;
        Format to;
        Bytes expected;
    };
    const Case cases[] = {
        {Format::Rgb, {1, 2, 3}, Format::Rgb, {1, 2, 3}},
        {Format::Rgb, {1, 2, 3}, Format::Bgr, {3, 2, 1}},
        {Format::Bgra, {1, 2, 3, 4}, Format::Rgb, {3, 2, 1}},
        {Format::Bgra, {1, 2, 3, 4}, Format::Rgba, {3, 2, 1, 4}},
        {Format::Bgr, {1, 2, 3}, Format::Bgra, {1, 2, 3, 255}},
        {Format::Gray, {7}, Format::Bgra, {7, 7, 7, 255}},
        {Format::Rgb, {200, 100, 0}, Format::Gray, {119}},
        {Format::Bgra, {200, 101, 0, 9}, Format::Gray, {82}},
        {Format::Gray, {7}, Format::Gray, {7}},
    };
    for (const Case& test : cases) {
        const Tensor target = image_to_tensor(test.pixel, {1, 1, test.from}, {.format = test.to, .scale = 1}).value();
        REQUIRE(target.size() == test.expected.size());
        for (size_t channel = 0; channel < target.size(); ++channel) {
            CHECK(target.as<float>()[channel] == Approx(test.expected[channel]).margin(0.51));
        }
        const std::vector<float> source(test.pixel.begin(), test.pixel.end());
        const Normalization plain{.format = test.from, .scale = 1};
        const Bytes image = bytes_in(tensor_to_image({source, {source.size(), 1, 1}}, test.to, plain).value());
        for (size_t channel = 0; channel < target.size(); ++channel) {
            CHECK(std::abs(image.at(channel) - target.as<float>()[channel]) <= 0.501F);
        }
    }
}

TEST_CASE("means and deviations follow the planes' order, and padding is skipped") {
    const Bytes pixels{10, 20, 30, 99, 99, 40, 50, 60};
    const Normalization normalization{Format::Bgr, 0.1F, {1, 2, 3}, {1, 2, 4}};
    const Tensor tensor = image_to_tensor(pixels, {.width = 1, .height = 2, .row_stride = 5}, normalization).value();
    CHECK(mismatch(tensor, floats({1, 3, 2, 1}, {2, 5, 0, 1.5, -0.5, 0.25}), 1e-6, 1e-6).empty());
}

TEST_CASE("an image comes back from its planes") {
    std::mt19937 random(1);
    for (const Format format : {Format::Gray, Format::Rgb, Format::Bgr, Format::Rgba, Format::Bgra}) {
        const size_t row = 37 * static_cast<size_t>(channel_count(format));
        const ImageLayout layout{37, 11, format, row + 3};
        Bytes pixels(11 * layout.row_stride);
        for (size_t at = 0; at < pixels.size(); ++at) {
            pixels[at] = at % layout.row_stride < row ? static_cast<uint8_t>(random()) : 77;
        }
        const Normalization normalization{
            .format = format, .mean = {.5, .4F, .3F, .2F}, .deviation = {.1F, .2F, .3F, 2}};
        std::vector<float> planes(11 * row);
        Bytes restored(pixels.size(), 77);
        image_to_planes(pixels, layout, planes, normalization).value();
        planes_to_image(planes, restored, layout, normalization).value();
        CHECK(restored == pixels);
    }
}

TEST_CASE("values are rounded and clamped to bytes") {
    const std::vector<float> values{-3, 0.4F, 0.6F, 254.6F, 1e30F, NAN};
    const Tensor image = tensor_to_image({values, {1, 1, 2, 3}}, Format::Gray, {Format::Gray, 1}).value();
    CHECK(std::ranges::equal(image.shape(), Shape{2, 3, 1}));
    CHECK(bytes_in(image) == Bytes{0, 0, 1, 255, 255, 0});
}

TEST_CASE("sizes that do not fit an image are refused") {
    Bytes pixels(12);
    std::vector<float> planes(12);
    const std::pair<Error, std::string_view> cases[] = {
        {image_to_tensor(pixels, {-1, 2}).error(), "no image of -1 by 2"},
        {image_to_tensor(pixels, {2, 3}).error(), "12 bytes are too few"},
        {image_to_tensor(pixels, {2, 2, Format::Rgb, 5}).error(), "stride 5 is less"},
        {image_to_tensor(pixels, {1, 3, Format::Rgb, SIZE_MAX / 2 + 1}).error(), "too few"},
        {image_to_tensor(pixels, {2, 2}, {.deviation = {0.5}}).error(), "plane 1, is 0"},
        {image_to_planes(pixels, {2, 1}, planes).error(), "12 floats do not match"},
        {planes_to_image(planes, std::span(pixels).first(11), {2, 2}).error(), "11 bytes are too few"},
        {tensor_to_image({planes, {2, 3, 1, 2}}).error(), "not float [2, 3, 1, 2]"},
        {tensor_to_image({planes, {3, 2, 3}}).error(), "12 floats do not match"},
        {tensor_to_image({pixels, {3, 2, 2}}).error(), "not uint8"},
    };
    for (const auto& [error, message] : cases) {
        CHECK_THAT(error.what(), ContainsSubstring(std::string(message)));
    }
    CHECK(image_to_tensor({}, {0, 5})->size() == 0);
}

}  // namespace onnxlite::test::images

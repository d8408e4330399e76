// A custom operator: ONNX's ImageDecoder, on GraphicsMagick. It reads every format of the operator but JPEG 2000.
//
//     image_decoder model.onnx photo.jpg result.npy
//
// The model takes a file's bytes as its one input. make_model.py, beside this file, writes the smallest such model.
#include <onnxlite/toolkit.hpp>

#include <cstdio>

#include "../media/picture_files.hpp"

namespace ol = onnxlite;

namespace {

std::optional<ol::PixelFormat> pixel_format(const ol::Attributes& attributes) {
    const std::string_view name = attributes.text("pixel_format", "RGB");
    if (name == "RGB" || name == "BGR") {
        return name == "RGB" ? ol::PixelFormat::Rgb : ol::PixelFormat::Bgr;
    }
    return name == "Grayscale" ? std::optional(ol::PixelFormat::Gray) : std::nullopt;
}

/// The height and the width depend on the bytes, so only the channels are known ahead.
bool infer_image(ol::InferContext& context) {
    const std::optional<ol::PixelFormat> format = pixel_format(context.attributes());
    if (!format) {
        return context.fail("its pixel_format must be RGB, BGR or Grayscale");
    }
    context.output().set_rank(3);
    context.output().dims[2] = ol::channel_count(*format);
    return context.input().rank() == 1 || context.fail("its input must be a list of bytes");
}

/// The specification asks for an empty image, not an error, from bytes that cannot be decoded.
/// Its reference gives the pixels as they are stored, whatever their Exif data says.
media::Picture decode_or_empty(std::string_view bytes) {
    try {
        return media::decode_picture(bytes, {.upright = false});
    } catch (const std::runtime_error& error) {
        std::fprintf(stderr, "image_decoder: the image is empty, since %s\n",
                     ol::escape_for_terminal(error.what()).c_str());
        return {};
    }
}

bool decode_image(const ol::RunContext& context, const ol::Attributes& attributes) {
    const media::Picture picture = decode_or_empty({context.input<char>(), context.input_view().size()});
    const ol::PixelFormat format = *pixel_format(attributes);
    if (!context.resize_output(0, {picture.height, picture.width, ol::channel_count(format)})) {
        return false;
    }
    const ol::Result<ol::Tensor> planes = ol::image_to_tensor(picture.pixels, picture.layout());
    if (!planes) {
        return context.fail(planes.error().message());
    }
    const std::span<uint8_t> pixels(context.output<uint8_t>(), context.output_view().size());
    ol::planes_to_image(planes->as<float>(), pixels, {picture.width, picture.height, format}).value();
    return true;
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 4) {
        std::fputs("Usage: image_decoder MODEL PICTURE OUTPUT.npy\n", stderr);
        return 2;
    }
    const ol::CustomOperator decoder{
        .schema = {.name = "ImageDecoder",
                   .since = 20,
                   .inputs = "encoded_stream:uint8",
                   .outputs = "image:uint8",
                   .attributes = "pixel_format:string",
                   .dynamic = true},
        .infer = infer_image,
        .run = decode_image,
    };
    ol::Executor executor{ol::Model::open(argv[1]).value(), {.operators = {decoder}}};
    if (executor.inputs().size() != 1) {
        throw std::runtime_error("this example runs models with one input");
    }
    const std::string file = media::read_file(argv[2]);
    const ol::TensorView bytes{ol::DataType::UInt8, file.data(), {file.size()}};
    const ol::Outputs outputs = executor.run({{executor.inputs()[0].name, bytes}}).value();
    ol::save_npy(argv[3], outputs[0]).value();
    std::printf("wrote %zu elements\n", outputs[0].size());
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "image_decoder: %s\n", error.what());
    return 1;
}

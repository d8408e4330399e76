// Finds faces, and writes the picture with a box around each.
//
//     faces yunet_n_dynamic.onnx photo.jpg boxes.png
//
// The model is YuNet: onnx/yunet_n_dynamic.onnx in https://github.com/ShiqiYu/libfacedetection.train.
#include <onnxlite/toolkit.hpp>

#include <cstdio>

#include "../media/picture_files.hpp"

namespace ol = onnxlite;

namespace {

constexpr float least_score = 0.7F;
constexpr float most_overlap = 0.3F;
constexpr int longest_side = 960;  // The model knows faces of up to about 300 pixels, so large pictures are shrunk.

struct Face {
    float score;
    float left;
    float top;
    float right;
    float bottom;

    float area() const { return (right - left) * (bottom - top); }
};

/// Intersection over union.
float overlap(const Face& a, const Face& b) {
    const float width = std::max(0.0F, std::min(a.right, b.right) - std::max(a.left, b.left));
    const float height = std::max(0.0F, std::min(a.bottom, b.bottom) - std::max(a.top, b.top));
    return width * height / (a.area() + b.area() - width * height);
}

/// The model lays a grid over the picture, with cells of `stride` pixels, and each cell proposes a box.
/// Its coordinates are given here as shares of the picture.
void add_proposals(const ol::Outputs& outputs, const media::Picture& picture, int stride, std::vector<Face>& faces) {
    const std::string suffix = std::to_string(stride);
    const std::span<const float> is_face = outputs["cls_" + suffix].as<float>();
    const std::span<const float> is_object = outputs["obj_" + suffix].as<float>();
    const std::span<const float> boxes = outputs["bbox_" + suffix].as<float>();
    const auto columns = static_cast<size_t>(picture.width / stride);
    const float cell_width = static_cast<float>(stride) / static_cast<float>(picture.width);
    const float cell_height = static_cast<float>(stride) / static_cast<float>(picture.height);
    for (size_t cell = 0; cell < is_face.size(); ++cell) {
        const float score = std::sqrt(is_face[cell] * is_object[cell]);
        if (score >= least_score) {
            const size_t row = cell / columns;
            const std::span<const float> box = boxes.subspan(4 * cell, 4);
            const float x = (static_cast<float>(cell % columns) + box[0]) * cell_width;
            const float y = (static_cast<float>(row) + box[1]) * cell_height;
            const float half_width = std::exp(box[2]) * cell_width / 2;
            const float half_height = std::exp(box[3]) * cell_height / 2;
            faces.push_back({score, x - half_width, y - half_height, x + half_width, y + half_height});
        }
    }
}

std::vector<Face> find_faces(ol::Executor<>& executor, const media::Picture& original) {
    const double shrink = std::min(1.0, 1.0 * longest_side / std::max(original.width, original.height));
    const auto whole_cells = [&](int size) {
        return 32 * std::max(1, static_cast<int>(std::lround(size * shrink / 32)));
    };
    const media::Picture picture = media::stretch(original, whole_cells(original.width), whole_cells(original.height));
    const ol::Normalization bytes_as_they_are{.format = ol::PixelFormat::Bgr, .scale = 1};
    const ol::Tensor input = ol::image_to_tensor(picture.pixels, picture.layout(), bytes_as_they_are).value();
    const ol::Outputs outputs = executor.run({{"input", input}}).value();

    std::vector<Face> proposals;
    for (const int stride : {8, 16, 32}) {
        add_proposals(outputs, picture, stride, proposals);
    }
    std::ranges::sort(proposals, std::greater(), &Face::score);
    std::vector<Face> faces;
    for (const Face& proposal : proposals) {
        if (std::ranges::none_of(faces, [&](const Face& face) { return overlap(face, proposal) > most_overlap; })) {
            faces.push_back(proposal);
        }
    }
    return faces;
}

void draw_box(media::Picture& picture, int left, int top, int right, int bottom) {
    constexpr uint8_t green[] = {0, 255, 0};
    const int thickness = 2 + picture.width / 1000;
    for (int y = top; y < bottom; ++y) {
        for (int x = left; x < right; ++x) {
            if (std::min({x - left, y - top, right - 1 - x, bottom - 1 - y}) < thickness) {
                std::ranges::copy(green, picture.at(x, y));
            }
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 4) {
        std::fputs("Usage: faces MODEL PICTURE OUTPUT.png\n", stderr);
        return 2;
    }
    ol::Executor executor{ol::Model::open(argv[1]).value()};
    media::Picture picture = media::read_picture(argv[2]);
    const auto pixel = [](float share, int size) {
        return static_cast<int>(std::lround(std::clamp<double>(share, 0, 1) * size));
    };
    const std::vector<Face> faces = find_faces(executor, picture);
    std::printf("%zu face(s)\n", faces.size());
    for (const Face& face : faces) {
        const int left = pixel(face.left, picture.width);
        const int top = pixel(face.top, picture.height);
        const int right = pixel(face.right, picture.width);
        const int bottom = pixel(face.bottom, picture.height);
        std::printf("score %.2f from (%d, %d) to (%d, %d)\n", face.score, left, top, right, bottom);
        draw_box(picture, left, top, right, bottom);
    }
    media::write_png(argv[3], picture);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "faces: %s\n", error.what());
    return 1;
}

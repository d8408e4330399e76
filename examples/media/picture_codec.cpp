// Decodes and encodes pictures with GraphicsMagick.
#include "picture_codec.hpp"

#include <magick/api.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "formats.hpp"
#include "picture_headers.hpp"

namespace media {
namespace {

using OwnedImage = std::unique_ptr<Image, decltype(&DestroyImageList)>;
using OwnedSettings = std::unique_ptr<ImageInfo, decltype(&DestroyImageInfo)>;

/// Where GraphicsMagick leaves an error or a warning.
struct Trouble : ExceptionInfo {
    Trouble() : ExceptionInfo() { GetExceptionInfo(this); }
    Trouble(const Trouble&) = delete;
    Trouble& operator=(const Trouble&) = delete;
    ~Trouble() { DestroyExceptionInfo(this); }
};

[[noreturn]] void throw_trouble(const ExceptionInfo& trouble) {
    const std::string reason = trouble.reason != nullptr ? trouble.reason : "no reason given";
    const bool is_limit = trouble.severity == ResourceLimitError || trouble.severity == CacheError;
    throw std::runtime_error(is_limit ? "the picture is too large (" + reason + ")"
                                      : "the picture is truncated, damaged or of an unusual kind (" + reason + ")");
}

OwnedImage checked(Image* made, const ExceptionInfo& trouble) {
    OwnedImage image(made, DestroyImageList);
    if (!image || trouble.severity >= ErrorException) {
        throw_trouble(trouble);
    }
    return image;
}

void start_graphics_magick() {
    Trouble trouble;
    InitializeMagickEx(nullptr, MAGICK_OPT_NO_SIGNAL_HANDER, &trouble);
    SetMagickResourceLimit(PixelsResource, magick_int64_t{1} << 30);
    SetMagickResourceLimit(DiskResource, 0);
    SetMagickResourceLimit(ThreadsResource, 1);
    // A build that lacks a decoder would hand the file to another program.
    MagickSetConfirmAccessHandler([](ConfirmAccessMode mode, const char*, ExceptionInfo*) -> MagickPassFail {
        return mode == FileExecuteConfirmAccessMode || mode == URLGetFTPConfirmAccessMode ||
                       mode == URLGetFileConfirmAccessMode || mode == URLGetHTTPConfirmAccessMode
                   ? MagickFail
                   : MagickPass;
    });
}

/// For one picture in this format and no other.
OwnedSettings settings_for(const std::string& format) {
    [[maybe_unused]] static const bool is_started = (start_graphics_magick(), true);
    OwnedSettings settings(CloneImageInfo(nullptr), DestroyImageInfo);
    std::snprintf(settings->magick, sizeof settings->magick, "%s", format.c_str());
    std::snprintf(settings->filename, sizeof settings->filename, "%s:", format.c_str());
    settings->subrange = 1;
    return settings;
}

/// Of data that is missing or corrupt, libjpeg only warns, and makes up the rest of the picture. Only its first
/// warning is kept, and that may be a harmless one.
void check_jpeg(std::string_view file, const ExceptionInfo& trouble) {
    const std::string_view reason = trouble.reason != nullptr ? trouble.reason : "";
    const auto mentions = [&](std::string_view words) { return reason.find(words) != std::string_view::npos; };
    if (mentions("Premature end") || (mentions("Corrupt JPEG data") && !mentions("extraneous bytes"))) {
        throw_trouble(trouble);
    }
    if (!reason.empty() && !jpeg_has_an_end(file)) {
        throw std::runtime_error("the JPEG data is truncated");
    }
}

/// Floats and 32-bit integers would be clamped or scaled by a guess. The depth shows only before decoding.
void check_tiff_depth(std::string_view file) {
    Trouble trouble;
    if (checked(PingBlob(settings_for("TIFF").get(), file.data(), file.size(), &trouble), trouble)->depth > 16) {
        throw std::runtime_error("its samples have more than 16 bits, and so no agreed range; give them as .npy");
    }
}

/// The first frame of a GIF may cover only a part of the picture.
OwnedImage on_its_screen(OwnedImage frame) {
    const RectangleInfo screen = frame->page;
    if (screen.width <= frame->columns && screen.height <= frame->rows) {
        return frame;
    }
    Trouble trouble;
    return checked(ExtentImage(frame.get(), &screen, &trouble), trouble);
}

OwnedImage read_image(std::string_view file, const std::string& format) {
    if (format == "TIFF") {
        check_tiff_depth(file);
    } else if (format == "BMP" && file.size() >= signature_size) {
        refuse_text_copy(file, little_endian_at(file, 2, 4));
    } else if (format == "WEBP") {
        refuse_text_copy(file, little_endian_at(file, 4, 4) + 8);
    }
    Trouble trouble;
    OwnedImage image = checked(BlobToImage(settings_for(format).get(), file.data(), file.size(), &trouble), trouble);
    if (format == "JPEG") {
        check_jpeg(file, trouble);
    }
    if (!IsRGBColorspace(image->colorspace) && TransformColorspace(image.get(), RGBColorspace) == MagickFail) {
        throw_trouble(image->exception);
    }
    return format == "GIF" ? on_its_screen(std::move(image)) : std::move(image);
}

/// GraphicsMagick parses Exif data only in the form that it has in a JPEG, so that of a PNG or a WebP is given it.
OrientationType orientation_of(Image& image, std::string_view file) {
    size_t size = 0;
    const auto* profile = reinterpret_cast<const char*>(GetImageProfile(&image, "EXIF", &size));
    std::string exif(picture_format(file) == "PNG" ? exif_of_png(file) : "");
    if (exif.empty() && profile != nullptr) {
        exif.assign(profile, size);
    }
    if (!exif.empty() && !exif.starts_with("Exif")) {
        exif = std::string("Exif\0\0", 6).append(exif);
    }
    if (image.orientation != UndefinedOrientation || exif.empty()) {
        return image.orientation;
    }
    SetImageProfile(&image, "EXIF", reinterpret_cast<const unsigned char*>(exif.data()), exif.size());
    const ImageAttribute* tag = GetImageAttribute(&image, "EXIF:Orientation");
    const long number = tag != nullptr && tag->value != nullptr ? std::strtol(tag->value, nullptr, 10) : 0;
    return number >= 1 && number <= 8 ? static_cast<OrientationType>(number) : UndefinedOrientation;
}

/// The colour sample `maximum` becomes 255.
Pixels pixels_of(const Image& image, const std::string& channels, uint32_t maximum) {
    Pixels pixels{static_cast<int>(image.columns), static_cast<int>(image.rows), {}};
    std::vector<uint16_t> row(image.columns * channels.size());
    pixels.bytes.reserve(row.size() * image.rows);
    const bool has_alpha = channels.ends_with('A');
    Trouble trouble;
    for (int y = 0; y < pixels.height; ++y) {
        if (DispatchImage(&image, 0, y, image.columns, 1, channels.c_str(), ShortPixel, row.data(), &trouble) ==
            MagickFail) {
            throw_trouble(trouble);
        }
        for (size_t at = 0; at < row.size(); ++at) {
            const uint32_t full = has_alpha && at % 4 == 3 ? full_sample : maximum;
            if (row[at] > full) {
                throw std::runtime_error("it is damaged: a sample exceeds the maximum that its header states");
            }
            pixels.bytes.push_back(static_cast<uint8_t>((row[at] * 255U + full / 2) / full));
        }
    }
    return pixels;
}

Pixels decode_as_it_is(std::string file, DecodeOptions options) {
    const std::string format(picture_format(file));
    if (format.empty()) {
        throw std::runtime_error(std::string("it is not a ").append(picture_formats).append(" file"));
    }
    const uint32_t maximum = format == "PNM" ? settle_pnm_header(file) : full_sample;
    OwnedImage image = read_image(file, format);
    const OrientationType orientation = options.upright ? orientation_of(*image, file) : UndefinedOrientation;
    if (orientation > TopLeftOrientation) {
        Trouble trouble;
        image = checked(AutoOrientImage(image.get(), orientation, &trouble), trouble);
    }
    return pixels_of(*image, options.with_alpha ? "RGBA" : "RGB", maximum);
}

/// What the file was before, if it may be a copy in text mode: it has line feeds, and a CR before each. Else nothing.
std::string before_text_copy(std::string_view file) {
    const auto is_bare_feed = [](char before, char byte) { return byte == '\n' && before != '\r'; };
    std::string original;
    if (std::ranges::adjacent_find(file, is_bare_feed) != file.end() || std::ranges::count(file, '\n') < 2) {
        return original;
    }
    for (const char byte : file) {
        if (byte == '\n' && !original.empty()) {
            original.pop_back();
        }
        original += byte;
    }
    return original;
}

bool is_another_picture(const std::string& file, DecodeOptions options, const Pixels& pixels) {
    try {
        return decode_as_it_is(file, options).bytes != pixels.bytes;
    } catch (const std::runtime_error&) {
        return false;
    }
}

}  // namespace

Pixels decode_pixels(std::string file, DecodeOptions options) {
    const std::string original = before_text_copy(file);
    Pixels pixels = decode_as_it_is(std::move(file), options);
    // A JPEG, a GIF or a TIFF states no size and has no checksum, so such a copy may decode, to garbage.
    if (!original.empty() && is_another_picture(original, options, pixels)) {
        throw std::runtime_error("it was copied as text, which added a byte before each line feed");
    }
    return pixels;
}

std::string encode_png(int width, int height, std::span<const uint8_t> rgb) {
    const OwnedSettings settings = settings_for("PNG24");
    Trouble trouble;
    const OwnedImage image =
        checked(ConstituteImage(static_cast<unsigned long>(width), static_cast<unsigned long>(height), "RGB", CharPixel,
                                rgb.data(), &trouble),
                trouble);
    std::snprintf(image->magick, sizeof image->magick, "%s", settings->magick);
    size_t size = 0;
    const std::unique_ptr<void, decltype(&MagickFree)> file(ImageToBlob(settings.get(), image.get(), &size, &trouble),
                                                            MagickFree);
    if (!file) {
        throw_trouble(trouble);
    }
    return {static_cast<const char*>(file.get()), size};
}

}  // namespace media

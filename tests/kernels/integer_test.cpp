#include <numeric>

#include "onnxlite/backends/cpu/integer/integer_conv.hpp"
#include "onnxlite/backends/cpu/integer/integer_pack.hpp"
#include "onnxlite/backends/cpu/integer/look_up.hpp"
#include "onnxlite/backends/cpu/pool/byte_pool.hpp"
#include "support/catch.hpp"
#include "support/kernels.hpp"

namespace onnxlite::testing {
namespace {

using namespace detail;
using ByteList = std::vector<uint8_t>;

/// How weights and inputs are drawn. The last two are what makes a saturating kernel go wrong.
enum class ByteSpread { Narrow, Uniform, AtTheLimit, Extremes };

ByteList draw_bytes(int64_t count, ByteSpread spread, std::minstd_rand& engine) {
    ByteList bytes(static_cast<size_t>(count));
    for (uint8_t& byte : bytes) {
        constexpr int limits[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 32, 64, -64, 63, 65, -1};
        constexpr int extremes[] = {-128, -128, 127, 127, -1, 0};
        const auto number = static_cast<int>(engine() >> 8);
        const int choices[] = {number % 41 - 20, number, limits[number % 16], extremes[number % 6]};
        byte = static_cast<uint8_t>(choices[static_cast<int>(spread)]);
    }
    return bytes;
}

struct IntegerConvCase {
    Slide slide;
    int64_t groups = 1;
    int64_t channels = 1;
    int64_t columns = 1;
    ByteCoding x_coding = {};
    ByteList x = {};
    ByteList w = {};  ///< Signed, as [column, channel, tap].
    ByteList w_zeros = {};

    static SlideAxis draw_axis(std::minstd_rand& engine) {
        const auto below = [&](int limit) { return static_cast<int64_t>(engine() >> 8) % limit; };
        SlideAxis axis{.kernel = 1 + below(3), .stride = 1 + below(2), .dilation = 1 + below(3) / 2, .pad = below(3)};
        axis.in = 5 + below(6);
        axis.out = (axis.in + axis.pad + below(2) - (axis.kernel - 1) * axis.dilation - 1) / axis.stride + 1;
        return axis;
    }

    /// Without zero points of the weights.
    IntegerConvCase(const Slide& window, std::array<int64_t, 3> sizes, unsigned seed, ByteSpread spread)
        : slide(window), groups(sizes[0]), channels(sizes[1]), columns(sizes[2]) {
        std::minstd_rand engine(seed * 7919 + 1);
        x_coding = {1, static_cast<int32_t>(engine() % 256), static_cast<uint8_t>(seed % 3 == 2 ? 128 : 0)};
        x = draw_bytes(slide.in_pixels() * groups * channels, spread, engine);
        w = draw_bytes(groups * columns * channels * slide.taps(), spread, engine);
        w_zeros.resize(static_cast<size_t>(groups * columns));
    }

    IntegerConvCase(unsigned seed, ByteSpread spread) {
        std::minstd_rand engine(seed * 7919 + 1);
        constexpr int64_t sizes[][3] = {{1, 1, 5},  {1, 3, 17}, {1, 16, 16}, {1, 36, 70}, {1, 8, 112},
                                        {3, 5, 18}, {2, 8, 3},  {19, 1, 1},  {80, 1, 1},  {1, 512, 3}};
        const int64_t* size = sizes[seed % std::size(sizes)];
        slide = {1 + seed % 2, draw_axis(engine), draw_axis(engine)};
        groups = size[0];
        channels = size[1];
        columns = size[2];
        x_coding = {1, static_cast<int32_t>(engine() % 256), static_cast<uint8_t>(seed % 4 == 3 ? 128 : 0)};
        x = draw_bytes(slide.in_pixels() * groups * channels,
                       seed % 2 == 0 ? ByteSpread::Extremes : ByteSpread::Uniform, engine);
        if (seed % 4 == 0) {
            std::fill(x.begin(), x.end(), 255);
        }
        w = draw_bytes(groups * columns * channels * slide.taps(), spread, engine);
        w_zeros = seed % 5 < 2 ? draw_bytes(groups * columns, spread, engine)
                               : ByteList(static_cast<size_t>(groups * columns));
    }

    int32_t sum_at(int64_t image, int64_t top, int64_t left, int64_t column) const {
        int32_t sum = 0;
        for (int64_t i = 0; i < channels * slide.taps(); ++i) {
            const int64_t row = slide.y.source(top, i % slide.taps() / slide.x.kernel);
            const int64_t across = slide.x.source(left, i % slide.x.kernel);
            if (slide.y.contains(row) && slide.x.contains(across)) {
                const int64_t pixel = (image * slide.y.in + row) * slide.x.in + across;
                const int32_t input =
                    x_coding.centred(x.data()[(pixel * groups + column / columns) * channels + i / slide.taps()]);
                sum += input * (static_cast<int8_t>(w.data()[column * channels * slide.taps() + i]) -
                                static_cast<int8_t>(w_zeros.data()[column]));
            }
        }
        return sum;
    }

    std::vector<int32_t> reference() const {
        std::vector<int32_t> sums;
        for (int64_t pixel = 0; pixel < slide.out_pixels(); ++pixel) {
            for (int64_t column = 0; column < groups * columns; ++column) {
                sums.push_back(sum_at(pixel / slide.x.out / slide.y.out, pixel / slide.x.out % slide.y.out,
                                      pixel % slide.x.out, column));
            }
        }
        return sums;
    }

    template <class T>
    std::vector<T> run(Isa isa, IntegerMethod method, IntegerConvArgs args = {}, bool residual_in_place = false) const {
        auto shape = IntegerWeightShape::of_convolution(groups, channels, columns, {slide.y.kernel, slide.x.kernel},
                                                        slide.x.dilation);
        shape.suits_winograd =
            has_winograd_sizes(shape) && slide.y.stride * slide.x.stride * slide.y.dilation * slide.x.dilation == 1;
        const IntegerConvLayout layout(slide, shape, x_coding.flip != 0);
        std::vector<std::byte> packed(static_cast<size_t>(shape.bytes()), std::byte{0x55});
        std::vector<std::byte> packing(static_cast<size_t>(integer_packing_scratch(shape)), std::byte{0x55});
        IntegerPacker<>(shape, method, packed.data(), packing.data())
            .pack({w.data(), channels * slide.taps(), slide.taps(), w_zeros.data(), 1});

        ByteList staged(
            static_cast<size_t>(slide.batch * layout.height * layout.width * layout.pitch + IntegerConvLayout::slack),
            0x55);
        std::vector<int64_t> offsets(static_cast<size_t>(shape.quads()));
        std::vector<IntegerBlockScratch> blocks(1);
        std::vector<T> y(static_cast<size_t>(slide.out_pixels() * groups * columns));
        std::vector<uint32_t> buffers(static_cast<size_t>(layout.buffer_bytes / 4), 0x55555555);
        if (residual_in_place) {
            std::memcpy(y.data(), args.residual, y.size() * sizeof(T));
            args.residual = y.data();
        }
        args.buffers = reinterpret_cast<std::byte*>(buffers.data());
        args.x = x.data();
        args.x_coding = x_coding;
        args.packed = packed.data();
        args.method = method;
        args.y = y.data();
        args.staged = staged.data();
        args.offsets = offsets.data();
        args.blocks = blocks.data();
        IntegerConvolution<>(isa, layout, args).run(Workers{});
        return y;
    }
};

std::vector<IntegerMethod> integer_methods_of(Isa isa) {
    std::vector<IntegerMethod> methods{integer_method(isa)};
    if (methods[0] == IntegerMethod::Matrix) {
        return {IntegerMethod::Matrix, IntegerMethod::DotProduct, IntegerMethod::Widening};
    }
    if (methods[0] == IntegerMethod::DotProduct) {
        methods.push_back(isa == Isa::Neon ? IntegerMethod::Widening : IntegerMethod::Bundles);
    } else if (isa == Isa::Avx512 && ONNXLITE_EMULATE_AVX512 != 0) {
        methods.push_back(IntegerMethod::DotProduct);
    }
    return methods;
}

void check_exact_sums(const IntegerConvCase& test) {
    const std::vector<int32_t> expected = test.reference();
    for (const Isa isa : supported_isas()) {
        for (const IntegerMethod method : integer_methods_of(isa)) {
            CAPTURE(name_of(isa), method);
            CHECK((test.run<int32_t>(isa, method) == expected));
        }
    }
}

SlideAxis padded_axis(int64_t in, int64_t kernel, int64_t stride, int64_t dilation, int64_t pad) {
    return {in, (in + 2 * pad - (kernel - 1) * dilation - 1) / stride + 1, kernel, stride, dilation, pad};
}

/// Stored, so that the compiler cannot fuse it with an addition.
float plain_product(float a, float b) {
    const volatile float product = a * b;
    return product;
}

int32_t plain_code(float steps, const ByteCoding& coding) {
    const double code = std::nearbyint(static_cast<double>(steps)) + coding.zero;
    return code > coding.low ? static_cast<int32_t>(std::min<double>(code, coding.high)) : coding.low;
}

}  // namespace

TEST_CASE("Integer convolutions are exact for any weights and inputs") {
    for (unsigned seed = 0; seed < 36; ++seed) {
        for (const ByteSpread spread :
             {ByteSpread::Narrow, ByteSpread::Uniform, ByteSpread::AtTheLimit, ByteSpread::Extremes}) {
            CAPTURE(seed, spread);
            check_exact_sums(IntegerConvCase(seed, spread));
        }
    }
}

TEST_CASE("Depthwise integer convolutions are exact for any window", "[neon]") {
    std::minstd_rand engine(1);
    const auto below = [&](int limit) { return static_cast<int64_t>(engine() >> 8) % limit; };
    for (unsigned seed = 0; seed < 48; ++seed) {
        constexpr int64_t channel_counts[] = {2, 16, 24, 32, 64, 77};
        const int64_t kernel = 1 + below(6);
        const int64_t dilation = seed % 5 == 0 ? 20 + below(30) : 1 + below(2);
        const int64_t stride = seed % 7 == 0 ? 7 : 1 + below(2);
        const SlideAxis across = padded_axis((kernel - 1) * dilation + 1 + below(seed % 2 == 0 ? 9 : 90), kernel,
                                             stride, dilation, below(seed % 4 == 0 ? 40 : 3));
        const int64_t lines = 1 + below(6);
        const SlideAxis down = padded_axis(lines + below(3), lines, 1 + below(2), 1, below(2));
        IntegerConvCase test({1 + below(2), down, across}, {channel_counts[seed % 6], 1, 1}, seed, ByteSpread::Uniform);
        test.w_zeros.back() = seed % 4 == 1 ? 128 : 0;
        CAPTURE(seed);
        check_exact_sums(test);
    }
}

TEST_CASE("Winograd's method on integers is exact, also at the largest sums that it takes") {
    const auto image = [](int64_t batch, int64_t lines, int64_t columns, int64_t pad) {
        const Slide slide{batch, padded_axis(lines, 3, 1, 1, pad), padded_axis(columns, 3, 1, 1, pad)};
        REQUIRE(IntegerConvLayout::suits_winograd(slide.y.out, slide.x.out, batch));
        return slide;
    };
    check_exact_sums({image(1, 19, 34, 1), {1, 32, 16}, 1, ByteSpread::Uniform});
    check_exact_sums({image(3, 10, 17, 0), {1, 35, 83}, 2, ByteSpread::Extremes});

    IntegerConvCase largest(image(1, 18, 26, 0), {1, 224, 16}, 3, ByteSpread::Extremes);
    const auto half = largest.x.begin() + std::ssize(largest.x) / 2;
    std::fill(largest.x.begin(), half, 0);
    std::fill(half, largest.x.end(), 255);
    std::fill_n(std::fill_n(largest.w.begin(), 9 * 224, 128), 9 * 224, 127);
    check_exact_sums(largest);
}

TEST_CASE("Integer convolutions scale, quantise and add a residual with the same bits everywhere") {
    for (unsigned seed = 0; seed < 24; ++seed) {
        // Every width of a strip of panels, with rows that do and do not fill its tiles.
        constexpr int64_t widths[] = {16, 32, 64, 112, 24, 72, 240};
        const Slide line{1, {}, padded_axis(5 + seed * seed % 83, 1, 1, 1, 0)};
        const IntegerConvCase test = seed < 10
                                         ? IntegerConvCase(seed, ByteSpread::Narrow)
                                         : IntegerConvCase(line, {1, 12, widths[seed % 7]}, seed, ByteSpread::Narrow);
        const std::vector<int32_t> sums = test.reference();
        std::minstd_rand engine(seed + 1);
        const ByteList residual = draw_bytes(std::ssize(sums), ByteSpread::Uniform, engine);
        std::vector<float> offsets = uniform_floats(test.groups * test.columns, seed);
        offsets[0] = 3e30F;
        offsets[1] = -3e30F;
        offsets[2] = seed % 2 == 0 ? std::nanf("") : 40000;
        const float scale = 0.0123F;
        const uint32_t bias = 77;
        IntegerConvArgs args;
        args.bias = {&bias, true};
        args.scale = {&scale, true};
        args.offset = {offsets.data(), false};
        args.y_coding = {1, 120, 128, 3, 250};
        args.addition = {0.3F, {0.21F, 90, 128}, {0.37F, 100, 0, 100, 255}};
        std::vector<float> values;
        ByteList codes;
        ByteList totals;
        for (size_t i = 0; i < sums.size(); ++i) {
            values.push_back(plain_product(static_cast<float>(sums[i] + 77), scale) + offsets[i % offsets.size()]);
            const int32_t code = plain_code(values.back(), args.y_coding);
            const float total = plain_product(static_cast<float>(code - 120), 0.3F) +
                                plain_product(static_cast<float>(args.addition.other.centred(residual[i])), 0.21F);
            codes.push_back(static_cast<uint8_t>(code ^ 128));
            totals.push_back(static_cast<uint8_t>(plain_code(total / 0.37F, args.addition.sum)));
        }
        for (const Isa isa : supported_isas()) {
            CAPTURE(seed, name_of(isa));
            args.residual = nullptr;
            args.result = IntegerResult::Floats;
            CHECK(same_bits(test.run<float>(isa, integer_method(isa), args), values));
            args.result = IntegerResult::Bytes;
            CHECK((test.run<uint8_t>(isa, integer_method(isa), args) == codes));
            args.residual = residual.data();
            CHECK((test.run<uint8_t>(isa, integer_method(isa), args) == totals));
            CHECK((test.run<uint8_t>(isa, integer_method(isa), args, true) == totals));
        }
    }
}

TEST_CASE("Quantising rounds ties to even, saturates, and sends NaN to the lowest code") {
    std::vector<float> x{std::nanf(""), float_infinity, -float_infinity, 3e30F, -3e30F};
    for (int quarter = -300; quarter < 300; ++quarter) {
        x.push_back(static_cast<float>(quarter) / 4);
    }
    const ByteCoding coding{0.5F, 131, 128};
    for (const Isa isa : supported_isas()) {
        ByteList codes(x.size());
        std::vector<float> back(x.size());
        const FloatRange range = dispatch(isa, [&](auto tag) {
            quantize_bytes(tag, x.data(), codes.data(), std::ssize(x), coding);
            dequantize_bytes(tag, codes.data(), back.data(), std::ssize(x), coding);
            return range_of_floats(tag, x.data() + 5, 599);
        });
        CAPTURE(name_of(isa));
        CHECK(range.low == -75);
        CHECK(range.high == 74.5F);
        for (size_t i = 0; i < x.size(); ++i) {
            const int32_t code = plain_code(x[i] * 2, coding);
            REQUIRE((codes[i] ^ 128) == code);
            REQUIRE(back[i] == static_cast<float>(code - 131) / 2);
        }
    }
}

TEST_CASE("A table of bytes gives each byte its entry") {
    std::minstd_rand engine(1);
    const ByteList table = draw_bytes(256, ByteSpread::Uniform, engine);
    for (const Isa isa : supported_isas()) {
        ByteList bytes(333);
        std::iota(bytes.begin(), bytes.end(), uint8_t{0});
        dispatch(isa, [&](auto tag) { look_up_bytes(tag, table.data(), bytes.data(), bytes.data(), 333); });
        for (size_t i = 0; i < bytes.size(); ++i) {
            REQUIRE(bytes[i] == table[i % 256]);
        }
    }
}

TEST_CASE("A maximum of bytes that keeps their coding picks the largest") {
    std::minstd_rand engine(1);
    for (const int64_t channels : {3, 16, 21, 64, 70}) {
        const ByteCoding coding{0.3F, 99, static_cast<uint8_t>(channels % 3 == 0 ? 128 : 0)};
        const Slide slide{1, padded_axis(2, 3, 2, 1, 1), padded_axis(7, 3, 2, 1, 1)};
        const ByteList x = draw_bytes(14 * channels, ByteSpread::Uniform, engine);
        ByteList expected(static_cast<size_t>(4 * channels), coding.flip);
        for (int64_t i = 0; i < 4 * std::ssize(x); ++i) {
            uint8_t& largest = expected.data()[i % 4 * channels + i / 4 % channels];
            const uint8_t byte = x.data()[i / 4];
            if (std::abs(i / 4 / channels % 7 - i % 4 * 2) <= 1 && coding.centred(byte) > coding.centred(largest)) {
                largest = byte;
            }
        }
        for (const Isa isa : supported_isas()) {
            ByteList y(expected.size());
            dispatch(isa, [&](auto tag) {
                pool_bytes(tag, BytePoolArgs{slide, channels, Pooling::Max, coding, coding}, x.data(), y.data(), 0, 1);
            });
            CAPTURE(channels, name_of(isa));
            CHECK((y == expected));
        }
    }
}

TEST_CASE("Pools of bytes skip the padding, or count it as zeros") {
    constexpr int64_t channels = 19;
    ByteList x(3 * channels);
    for (size_t i = 0; i < x.size(); ++i) {
        x[i] = static_cast<uint8_t>(i / channels * 6 + i % channels);
    }
    // Two windows: of the padding and pixel 0, and of pixels 1 and 2. Pixel p holds 6 p + channel, and zero is 40.
    const Slide slide{1, {}, {.in = 3, .out = 2, .kernel = 2, .stride = 2, .pad = 1}};
    for (const Isa isa : supported_isas()) {
        for (const Pooling kind : {Pooling::Max, Pooling::Average, Pooling::AverageWithPadding}) {
            ByteList y(2 * channels);
            dispatch(isa, [&](auto tag) {
                pool_bytes(tag, BytePoolArgs{slide, channels, kind, {1, 40}, {0.5F, 80}}, x.data(), y.data(), 0, 1);
            });
            for (size_t channel = 0; channel < channels; ++channel) {
                CHECK(y[channel] == (kind == Pooling::AverageWithPadding ? channel + 40 : 2 * channel));
                CHECK(y[channels + channel] == 2 * channel + (kind == Pooling::Max ? 24 : 18));
            }
        }
    }
}

}  // namespace onnxlite::testing

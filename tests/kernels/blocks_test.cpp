// The products on quantised blocks, with every method of every instruction set.
#include "support/blocks.hpp"

#include "onnxlite/platform/thread_pool.hpp"
#include "support/catch.hpp"

namespace onnxlite::testing {
namespace {

using detail::BlockFormat;
using detail::BlockMethod;
using detail::ZeroPoints;

TEST_CASE("products on blocks of any format agree with the reference") {
    for (uint32_t seed = 0; seed < 80; ++seed) {
        CAPTURE(seed);
        CHECK(block_product_faults(seed) == "");
    }
}

TEST_CASE("threads change no bit of a product on blocks, and other rows none of a rounded one") {
    detail::ThreadPool<> pool(3);
    const RandomBlocks blocks({.columns = 100, .depth = 320, .block = 32, .zeros = ZeroPoints::Codes}, {}, 1);
    const std::vector<float> x = uniform_floats(35 * 320, 2);
    const std::vector<float> first_row(x.begin(), x.begin() + 320);
    for_each_block_method([&](Isa isa, BlockMethod method) {
        CAPTURE(name_of(isa), method);
        const std::vector<float> all = multiply_blocks(isa, method, blocks, x);
        const std::vector<float> first = multiply_blocks(isa, method, blocks, first_row);
        CHECK(same_bits(multiply_blocks(isa, method, blocks, x, {}, pool.workers()), all));
        CHECK(same_bits(multiply_blocks(isa, method, blocks, first_row, {}, pool.workers()), first));
        CHECK((method == BlockMethod::Floats || same_bits({all.begin(), all.begin() + 100}, first)));
    });
}

TEST_CASE("an input that is not finite reaches its own row of a product on blocks, and no other") {
    const RandomBlocks blocks({.columns = 20, .depth = 40, .block = 32}, {}, 3);
    for (const float odd : {detail::float_infinity, std::numeric_limits<float>::quiet_NaN()}) {
        for (const int64_t rows : {2, 9}) {
            std::vector<float> x = uniform_floats(rows * 40, 4);
            x[41] = odd;
            for_each_block_method([&](Isa isa, BlockMethod method) {
                CAPTURE(odd, rows, name_of(isa), method);
                const std::vector<float> y = multiply_blocks(isa, method, blocks, x);
                const auto is_finite = [](float value) { return std::isfinite(value); };
                CHECK(std::none_of(y.begin() + 20, y.begin() + 40, is_finite));
                CHECK(std::ranges::count_if(y, is_finite) == (rows - 1) * 20);
            });
        }
    }
}

TEST_CASE("scales are narrowed to float16 only if every one of them is exact") {
    const BlockFormat format{.columns = 16, .depth = 64, .block = 32};
    for (const bool has_half_values : {false, true}) {
        const std::vector<uint32_t> packed =
            RandomBlocks(format, {.has_half_values = has_half_values}, 5).pack(best_isa());
        CHECK(detail::PackedBlocks(reinterpret_cast<const uint8_t*>(packed.data())).format.scale_bytes ==
              (has_half_values ? 2 : 4));
    }
    int wrong = 0;
    for (uint32_t code = 0; code < 0x10000; ++code) {
        const auto half = static_cast<uint16_t>(code);
        const auto bits = std::bit_cast<uint32_t>(detail::isa_scalar::load_half(&half));
        const bool is_finite = (code & 0x7C00) != 0x7C00;
        wrong += detail::is_exact_half(bits) != is_finite || detail::is_exact_half(bits + 0x1000) ||
                 (is_finite && detail::as_exact_half(bits) != half);
    }
    CHECK(wrong == 0);
}

static_assert(!detail::is_exact_half(std::bit_cast<uint32_t>(0x1.8p-24F)));
static_assert(!detail::is_exact_half(std::bit_cast<uint32_t>(0x1p-25F)));
static_assert(!detail::is_exact_half(std::bit_cast<uint32_t>(0x1p16F)));

constexpr bool fits_scratch(const detail::BlockTile& tile, int lanes) {
    return tile.rows <= detail::most_tile_rows && tile.strip(lanes) <= detail::most_strip_columns &&
           detail::block_batch_rows % tile.rows == 0;
}

static_assert(std::ranges::all_of(all_isas, [](Isa isa) {
    const int lanes = isa == Isa::Avx512 ? 16 : 8;
    return fits_scratch(detail::block_tiles_of(isa).floats, lanes) &&
           fits_scratch(detail::block_tiles_of(isa).rounded, lanes);
}));

}  // namespace
}  // namespace onnxlite::testing

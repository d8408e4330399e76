#include <cmath>
#include <string>
#include <thread>
#include <vector>

#include "onnxlite/core/buffer_pool.hpp"
#include "onnxlite/core/dim.hpp"
#include "onnxlite/core/name_map.hpp"
#include "onnxlite/core/tensor.hpp"
#include "support/catch.hpp"

namespace onnxlite::detail {
namespace {

constexpr Dim batch = Dim::symbol(0);
constexpr int64_t int64_max = std::numeric_limits<int64_t>::max();

static_assert(Dim(6) * 7 - 2 == 40 && Dim(-7) / 2 == -3 && Dim(7) % 4 == 3);
static_assert(batch * 1 + 0 == batch && batch - batch == 0 && batch * 0 == 0);
static_assert((batch + 1).is_unknown() && batch != Dim::symbol(1) && !differ(batch, 3));
static_assert(6 + Dim::frames() - 6 == Dim::frames() && Dim::frames(2).is_symbol() && !batch.is_frames());
static_assert((Dim::frames() * 6 + 4) / 3 == Dim::frames(1, 2) && (Dim::frames() / 2).is_unknown());
static_assert((Dim::frames() * 6).is_whole_steps() && (Dim::frames() * -1).is_unknown());
static_assert((Dim::frames(2) - 3).is_unknown() && (Dim::frames() + batch).is_unknown());
static_assert(Dim::unknown() != Dim::unknown());  // NOLINT(misc-redundant-expression): that is the point.
static_assert(differ(Dim(2), Dim(3)));
static_assert((Dim(int64_max) + 1).is_unknown() && (Dim(int64_max) * 2).is_unknown() && (Dim(1) / 0).is_unknown());
static_assert(Dim(-int64_max - 1).is_known() && (Dim(-int64_max - 1) / -1).is_unknown());

static_assert(Shape{2, size_t{3}, 4U}.count() == 24 && Shape{}.count() == 1);
static_assert(Shape{2, 3, 4}.strides() == Shape{12, 4, 1});
static_assert(!Shape{-1}.is_valid() && !Shape{0, int64_max, 2}.is_valid() && Shape{0, 5}.is_valid());
static_assert(!Shape{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}.is_valid());

static_assert(Error(ErrorCode::Io, "a ", -12, " ", 0.25, " ", Shape{1, 2}, " ", DataType::Int8).message() ==
              "a -12 0.25 [1, 2] int8");
static_assert(Error(ErrorCode::Io, Quoted{"\xc3\xa9\xe2\x80\xae\xff"}).message() == "'\xc3\xa9\\xe2\\x80\\xae\\xff'");
static_assert(Error(ErrorCode::Io, 0.0157).message() == "0.0157");
static_assert(Error(ErrorCode::Io, Quoted{"a\x1b[2J\xc2\x9b"}).message() == R"('a\x1b[2J\xc2\x9b')");

static_assert(Float16(65504.0).bits == 0x7bff && Float16(65520.0).bits == 0x7c00 && Float16(1e-8).bits == 0);
static_assert(Float16(2049.0) == 2048 && Float16(2051.0) == 2052, "ties go to even");
static_assert(BFloat16(1.0).bits == 0x3f80);
static_assert(decode_float(0x7e, e4m3fn_format) == 448 && encode_float(1e9, e4m3fn_format, true) == 0x7e);
static_assert(encode_float(-0.0, e4m3fnuz_format) == 0 && decode_float(7, e2m1_format) == 6);

static_assert(std::is_constructible_v<TensorView, std::vector<float>&, Shape>);
static_assert(std::is_constructible_v<TensorView, std::span<float>, Shape>);
static_assert(!std::is_constructible_v<TensorView, std::vector<float>, Shape>, "it would dangle");
static_assert(std::is_convertible_v<const Tensor&, TensorView> && !std::is_convertible_v<Tensor, TensorView>);

}  // namespace

TEST_CASE("every code of every small float format survives a round trip") {
    for (const FloatFormat& format :
         {float16_format, bfloat16_format, e4m3fn_format, e4m3fnuz_format, e5m2_format, e5m2fnuz_format, e2m1_format}) {
        uint32_t changed = 0;
        for (uint32_t bits = 0; bits < 2 * format.sign_bit(); ++bits) {
            const double value = decode_float(bits, format);
            changed += !std::isnan(value) && encode_float(value, format) != bits ? 1U : 0U;
        }
        CHECK(changed == 0);
    }
}

TEST_CASE("a name map finds what it was given, as it grows") {
    std::vector<std::string> names(500);
    NameMap map;
    for (size_t i = 0; i < names.size(); ++i) {
        names[i] = "value_" + std::to_string(i);
        REQUIRE(map.insert(names[i], static_cast<int>(i)) == NameMap::absent);
    }
    CHECK(map.find("value_321") == 321);
    CHECK(map.insert("value_7", 9) == 7);
    CHECK(map.find("value_500") == NameMap::absent);
}

TEST_CASE("a failed result throws an Error that is also a std::exception") {
    const Result<int> result = Error(ErrorCode::Io, std::string(5000, 'x').c_str());
    CHECK_THROWS_AS(result.value(), Error);
    CHECK_THROWS_AS(result.value(), std::exception);
    CHECK(result.value_or(3) == 3);
    CHECK(result.error().message().ends_with("x..."));
}

TEST_CASE("a pool reuses a buffer that any thread drops, and its buffers outlive it") {
    Buffer survivor;
    {
        BufferPool pool;
        Buffer first = pool.take(1000);
        const std::byte* address = first.data();
        std::thread([dropped = std::move(first)] {}).join();
        survivor = pool.take(990);
        CHECK(survivor.data() == address);
        CHECK(pool.take(1000).data() != address);
    }
    CHECK(survivor.capacity() >= 1000);
}

TEST_CASE("a copied tensor owns its strings and its items") {
    std::string text = "a string too long to be stored inline";
    const std::string_view elements[] = {text, ""};
    const TensorView items[] = {TensorView(elements, {2})};
    const Tensor copy = Tensor::copy_of({DataType::Sequence, items, {1}}).value();
    text[0] = 'X';
    CHECK(copy.as<TensorView>()[0].as<std::string_view>()[0] == "a string too long to be stored inline");
    CHECK_THROWS_AS(copy.as<float>(), Error);
}

}  // namespace onnxlite::detail

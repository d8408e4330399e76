#include "support/catch.hpp"
#include "support/models.hpp"

namespace onnxlite::test {
namespace {

using enum DataType;

constexpr double cast_infinity = std::numeric_limits<double>::infinity();
constexpr double cast_nan = std::numeric_limits<double>::quiet_NaN();

Tensor cast_list(DataType type, const std::vector<double>& numbers) {
    return tensor_of(type, {numbers.size()}, numbers);
}

Tensor cast_texts(std::initializer_list<std::string_view> texts) {
    return tensor<std::string_view>({texts.size()}, texts);
}

OpCase cast_case(const Tensor& from, const Tensor& to, TestAttributes attributes = {}) {
    attributes.emplace_back("to", to.type());
    return {"Cast", {from}, attributes, {to}, 27, 0};
}

Tensor e8m0_codes(const std::vector<uint8_t>& codes) {
    return Tensor::copy_of(TensorView(Float8E8M0, codes.data(), {codes.size()})).value();
}

}  // namespace

TEST_CASE("Cast keeps 0 and 1 between every pair of numeric types") {
    std::vector<double> numbers(37, 1);
    numbers[3] = 0;
    numbers[35] = 0;
    const DataType all[] = {Float,    UInt8,        Int8,           UInt16,     Int16,          Int32,
                            Int64,    Bool,         Float16,        Double,     UInt32,         UInt64,
                            BFloat16, Float8E4M3FN, Float8E4M3FNUZ, Float8E5M2, Float8E5M2FNUZ, UInt4,
                            Int4,     Float4E2M1,   UInt2,          Int2};
    for (const DataType from : all) {
        for (const DataType to : all) {
            const OpCase test = cast_case(cast_list(from, numbers), cast_list(to, numbers));
            CAPTURE(name_of(from), name_of(to));
            CHECK(mismatch(graph_of(test).run().value()[0], test.expected[0], 0, 0) == "");
        }
    }
}

TEST_CASE("Cast truncates, wraps, rounds and saturates") {
    const Tensor powers = cast_list(Float, {0, 1, 1.25, 1.5, cast_infinity, cast_nan});
    const OpCase cases[] = {
        cast_case(cast_list(Float, {2.9, -2.9, cast_nan}), cast_list(Int32, {2, -2, 0})),
        cast_case(cast_list(Double, {0x1p63, 3.5}), tensor<uint64_t>({2}, {uint64_t{1} << 63, 3})),
        // Just past a tie, by less than a double holds.
        cast_case(tensor<uint64_t>({1}, {(uint64_t{1} << 63) + (uint64_t{1} << 39) + 1}),
                  cast_list(Float, {0x1.000002p63})),
        cast_case(tensor<int64_t>({1}, {-(int64_t{1} << 62) - (int64_t{1} << 54) - 1}),
                  cast_list(BFloat16, {-0x1.02p62})),
        cast_case(cast_list(Int16, {200, -129}), cast_list(Int8, {-56, 127})),
        cast_case(cast_list(Int32, {9, -1}), cast_list(Int4, {-7, -1})),
        cast_case(cast_list(Float, {-9, -8, 7.5, 8}), cast_list(Int4, {0, -8, 7, 0})),
        cast_case(cast_list(Float, {-1, 3, 5}), cast_list(UInt2, {0, 3, 0})),
        cast_case(cast_list(Int32, {256, 0}), cast_list(Bool, {1, 0})),
        cast_case(cast_list(Float, {0.25, -0.0, cast_nan}), cast_list(Bool, {1, 0, 1})),
        cast_case(ints({(int64_t{1} << 53) + 1}), tensor<uint64_t>({1}, {(uint64_t{1} << 53) + 1})),
        cast_case(cast_list(Float, {2049, 2051, 65520}), cast_list(Float16, {2048, 2052, cast_infinity})),
        cast_case(cast_list(Float, {1000, -cast_infinity}), cast_list(Float8E4M3FN, {448, -448})),
        cast_case(cast_list(Float, {1e6}), cast_list(Float8E5M2, {cast_infinity}), {{"saturate", 0}}),
        cast_case(powers, e8m0_codes({0, 127, 128, 128, 254, 255})),
        cast_case(powers, e8m0_codes({0, 127, 127, 127, 254, 255}), {{"round_mode", "down"}}),
        cast_case(powers, e8m0_codes({255, 127, 127, 128, 255, 255}), {{"round_mode", "nearest"}, {"saturate", 0}}),
        cast_case(floats({0, 2}, {}), tensor_of(Int64, {0, 2}, {})),
        {"Cast", {cast_list(Float, {1.5})}, {{"to", "INT64"}}, {ints({1})}, 1},
        {"CastLike", {cast_list(Float, {1.5}), ints({7, 8})}, {}, {ints({1})}},
        {"BitCast", {cast_list(Float, {1})}, {{"to", Int32}}, {cast_list(Int32, {0x3F800000})}},
        {"BitCast", {cast_list(UInt4, {15, 3})}, {{"to", Int4}}, {cast_list(Int4, {-1, 3})}},
    };
    for (const OpCase& test : cases) {
        CAPTURE(&test - cases);
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("The vector casts of 16-bit floats agree with the definition around every code") {
    for (const DataType type : {Float16, BFloat16}) {
        const detail::FloatFormat& format = *detail::small_float_format(type);
        std::vector<double> numbers;
        for (uint32_t code = 0; code < 0xFFFF; ++code) {
            const double value = detail::decode_float(code, format);
            const auto tie = static_cast<float>((value + detail::decode_float(code + 1, format)) / 2);
            numbers.insert(numbers.end(), {value, tie, std::nextafter(tie, 0.0F)});
        }
        const Tensor halves = cast_list(type, numbers);
        TestGraph graph;
        const std::string narrow = graph.add("Cast", {graph.input(cast_list(Float, numbers))}, {{"to", type}});
        graph.output(narrow).output(graph.add("Cast", {graph.input(halves)}, {{"to", Float}}));
        for (double& number : numbers) {
            number = detail::decode_float(detail::encode_float(number, format), format);
        }
        const Outputs outputs = graph.run().value();
        CHECK(mismatch(outputs[0], halves, 0, 0) == "");
        CHECK(mismatch(outputs[1], cast_list(Float, numbers), 0, 0) == "");
        CHECK(graph.optimization_mismatch(0, 0) == "");
    }
}

TEST_CASE("Cast reads and writes strings") {
    const OpCase cases[] = {
        cast_case(cast_list(Float, {314.15926, 100000, -0.5, 1e-5, -cast_infinity, cast_nan}),
                  cast_texts({"314.15927", "100000", "-0.5", "1e-05", "-INF", "NaN"})),
        cast_case(ints({-9007199254740993}), cast_texts({"-9007199254740993"})),
        cast_case(cast_texts({"3.5", "1E8", "+INF", "-inf", "nan", " 2 ", "1e999"}),
                  cast_list(Float, {3.5, 1e8, cast_infinity, -cast_infinity, cast_nan, 2, cast_infinity})),
        cast_case(cast_texts({"9007199254740993", "100.5", "-3"}), ints({9007199254740993, 100, -3})),
        cast_case(cast_texts({"same"}), cast_texts({"same"})),
    };
    for (const OpCase& test : cases) {
        CHECK(failure_of(test) == "");
    }
}

TEST_CASE("Cast refuses what it cannot convert") {
    CHECK(contains(refusal_of(cast_case(cast_texts({"1x"}), scalar(0))), "'1x', which is not a number"));
    CHECK(contains(refusal_of(cast_case(cast_texts({""}), ints({0}))), "not a number"));
    CHECK(contains(refusal_of({"Cast", {scalar(1)}}), "lacks the attribute to"));
    CHECK(contains(refusal_of({"Cast", {scalar(1)}, {{"to", 99}}}), "names no type"));
    CHECK(contains(refusal_of(cast_case(scalar(1), ints({1}), {{"round_mode", "odd"}})), "round_mode"));
    CHECK(contains(refusal_of({"BitCast", {scalar(1)}, {{"to", Int64}}}), "cannot read the bits"));
}

}  // namespace onnxlite::test

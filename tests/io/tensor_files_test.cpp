// Values in .npy and .pb files: what numpy and ONNX write is read, and what is written is read back.
#include "onnxlite/toolkit/io/tensor_files.hpp"

#include <vector>

#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

namespace tensor_files_test {

using namespace onnxlite;
using namespace std::literals;

std::string npy_file(const std::string& type, const std::string& order, const std::string& shape,
                     std::string_view data) {
    const std::string header = "{'descr': " + type + ", 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
    return "\x93NUMPY\x01\0"s + static_cast<char>(header.size()) + '\0' + header + std::string(data);
}

/// The type, the shape and every element as text.
std::string spelled(const TensorView& value) {
    std::string text = Error(ErrorCode::Io, value.type(), value.shape()).what();
    for (size_t index = 0; index < value.size(); ++index) {
        text += ' ';
        if (detail::is_container(value.type())) {
            text.append("(").append(spelled(value.as<TensorView>()[index])).append(")");
        } else if (value.type() == DataType::String) {
            text += value.as<std::string_view>()[index];
        } else {
            text += Error(ErrorCode::Io, number_at(value, index)).what();
        }
    }
    return text;
}

std::string spelled_npy(const std::string& file) {
    const Result<Tensor> tensor = parse_npy(file);
    return tensor ? spelled(*tensor) : tensor.error().what();
}

TEST_CASE("npy files are read in every byte order and axis order") {
    CHECK(spelled_npy(npy_file("'<i2'", "False", "(2,)", "\1\0\xfe\xff"sv)) == "int16[2] 1 -2");
    CHECK(spelled_npy(npy_file("'>i2'", "False", "(2L,)", "\0\1\xff\xfe"sv)) == "int16[2] 1 -2");
    CHECK(spelled_npy(npy_file("'>f4'", "False", "()", "\x3f\xc0\0\0"sv)) == "float[] 1.5");
    CHECK(spelled_npy(npy_file("'|u1'", "True", "(2, 3)", "\1\4\2\5\3\6")) == "uint8[2, 3] 1 2 3 4 5 6");
    CHECK(spelled_npy(npy_file("'|b1'", "False", "(2,)", "\7\0"sv)) == "bool[2] 1 0");
    CHECK(spelled_npy(npy_file("'<f8'", "True", "(0, 3)", "")) == "double[0, 3]");
    CHECK(spelled_npy(npy_file("'|S2'", "False", "(2,)", "a\0bc"sv)) == "string[2] a bc");
    CHECK(spelled_npy(npy_file("'>U2'", "False", "(1,)", "\0\0\0\xe9\0\0\0\0"sv)) == "string[1] \xc3\xa9");
}

TEST_CASE("a bad npy file is refused with its cause") {
    CHECK_THAT(spelled_npy("PK\3\4"), ContainsSubstring(".npz"));
    CHECK_THAT(spelled_npy(npy_file("'|O'", "False", "(1,)", "12345678")), ContainsSubstring("objects"));
    CHECK_THAT(spelled_npy(npy_file("[('a', '<f4')]", "False", "(1,)", "1234")), ContainsSubstring("records"));
    CHECK_THAT(spelled_npy(npy_file("'<f4'", "False", "(-1,)", "")), ContainsSubstring("header"));
    CHECK_THAT(spelled_npy(npy_file("'<f4'", "False", "(99999999999, 99999999999)", "")), ContainsSubstring("header"));
    CHECK_THAT(spelled_npy(npy_file("'<f4'", "False", "(99999999999,)", "")), ContainsSubstring("truncated"));
    const std::string whole = npy_file("'<f4'", "False", "(2,)", "12345678");
    for (size_t length = 0; length < whole.size(); ++length) {
        CHECK(!parse_npy(whole.substr(0, length)));
    }
}

TEST_CASE("every numeric type survives being written and read") {
    std::vector<uint8_t> bytes(5 * 16);
    for (size_t index = 0; index < bytes.size(); ++index) {
        bytes[index] = index % 3 == 0 ? 1 : 0;
    }
    for (int number = 1; number <= detail::last_tensor_type; ++number) {
        const TensorView tensor(static_cast<DataType>(number), bytes.data(), {1, 5});
        if (tensor.type() == DataType::String) {
            continue;
        }
        CAPTURE(number);
        const StoredValue stored = parse_pb(to_pb(tensor, "x").value()).value();
        CHECK(stored.name == "x");
        CHECK(stored.value.type() == tensor.type());
        CHECK((detail::bytes_of(stored.value) == detail::bytes_of(tensor)));

        const Tensor array = parse_npy(to_npy(tensor).value()).value();
        REQUIRE(array.size() == 5);
        if (array.type() == tensor.type()) {
            CHECK((detail::bytes_of(array) == detail::bytes_of(tensor)));
        } else {
            CHECK(number_at(array, 3) == number_at(tensor, 3));
        }
    }
}

TEST_CASE("strings and containers survive being written and read") {
    const std::string_view words[] = {"", "\xf0\x9f\x99\x82z"};
    const std::string_view not_text[] = {"\xff"};
    const int8_t nibbles[] = {-8, 7, -1};
    const int64_t keys[] = {-1, 7};
    const float scores[] = {0.5F, 2};
    const TensorView by_name[] = {{words, {2}}, {scores, {2}}};
    const TensorView by_number[] = {{keys, {2}}, {words, {2}}};
    const TensorView maps[] = {{DataType::Map, by_name, {2}}, {DataType::Map, by_name, {2}}};
    const TensorView sequence{DataType::Sequence, maps, {2}};
    const TensorView values[] = {{words, {2, 1}},
                                 {not_text, {}},
                                 {DataType::Int4, nibbles, {3}},
                                 {DataType::Map, by_number, {2}},
                                 sequence,
                                 {DataType::Sequence, nullptr, {0}},
                                 {DataType::Optional, nullptr, {0}},
                                 {DataType::Optional, &sequence, {1}}};
    const TemporaryFolder folder;
    for (const TensorView& value : values) {
        REQUIRE(save_pb(folder.path("v.pb"), value, "v"));
        const StoredValue stored = load_pb(folder.path("v.pb"), value.type()).value();
        CHECK(stored.name == "v");
        CHECK(spelled(stored.value) == spelled(value));
        CHECK(to_npy(value).has_value() != detail::is_container(value.type()));
        if (value.type() == DataType::String) {
            CHECK(spelled_npy(to_npy(value).value()) == spelled(value));
        }
    }
}

TEST_CASE("a bad pb file is refused with its name") {
    const float scores[] = {0.5F, 2};
    const std::string whole = to_pb({scores, {2}}).value();
    const TemporaryFolder folder;
    for (size_t length = 0; length < whole.size(); ++length) {
        const auto result = load_pb(folder.write("cut.pb", whole.substr(0, length)));
        REQUIRE(!result);
        CHECK_THAT(result.error().what(), ContainsSubstring("cut.pb"));
    }
    CHECK(!to_pb({scores, {3}}));
}

}  // namespace tensor_files_test

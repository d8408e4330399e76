#include <random>
#include <string>
#include <vector>

#include "onnxlite/wire/repeated.hpp"
#include "onnxlite/wire/writer.hpp"
#include "support/catch.hpp"

namespace onnxlite::detail {
namespace {

using namespace std::string_view_literals;

constexpr WireFault fault_of(std::string_view bytes) {
    Reader reader(bytes);
    for (Field field; reader.next(field);) {
    }
    return reader.fault();
}

static_assert(Message("\x08\x96\x01"sv).integer(1) == 150);
static_assert(Message("\x08\x81\x80\x80\x00"sv).integer(1) == 1, "a varint may be padded");
static_assert(Message("\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"sv).integer(1) == -1);
static_assert(Message("\x08\x01\x08\x02"sv).integer(1) == 2, "the last value wins");
static_assert(Message("\x0a\x01x"sv).integer(1) == 0, "another wire type is another field");
static_assert(Message("\x15\x00\x00\xc0\x3f"sv).real(2) == 1.5F);
static_assert(Message("\x13\x08\x05\x1b\x1c\x14\x18\x07"sv).integer(3) == 7, "groups are skipped");
static_assert(Message("\x13\x08\x05\x14"sv).integer(1) == 0, "a group's fields are its own");
static_assert(!Message(""sv).child(1).is_present() && Message("\x0a\x00"sv).child(1).is_present());

static_assert(fault_of("\x08"sv) == WireFault::Truncated);
static_assert(fault_of("\x0a\x02x"sv) == WireFault::Truncated);
static_assert(fault_of("\x0d\x00\x00\x00"sv) == WireFault::Truncated);
static_assert(fault_of("\x0a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"sv) == WireFault::Truncated);
static_assert(fault_of("\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x00"sv) == WireFault::LongVarint);
static_assert(fault_of("\x0f"sv) == WireFault::BadWireType);
static_assert(fault_of("\x00\x00"sv) == WireFault::BadFieldNumber);
static_assert(fault_of("\x0c"sv) == WireFault::UnmatchedGroup);
static_assert(fault_of("\x0b\x14"sv) == WireFault::UnmatchedGroup);

template <class T>
std::vector<T> items_of(const Repeated<T>& items) {
    return {items.begin(), items.end()};
}

}  // namespace

TEST_CASE("numbers come back as written, packed or not") {
    std::mt19937_64 random(1);
    for (int round = 0; round < 100; ++round) {
        std::vector<int64_t> expected;
        Writer message;
        for (uint64_t run = random() % 6; run > 0; --run) {
            Writer packed;
            const bool is_packed = random() % 2 == 0;
            for (uint64_t count = random() % 4; count > 0; --count) {
                expected.push_back(static_cast<int64_t>(random()) >> (random() % 64));
                is_packed ? packed.varint(static_cast<uint64_t>(expected.back())) : message.integer(5, expected.back());
            }
            message.message(5, packed).text(6, "between");
        }
        const Repeated<int64_t> items(Message(message.bytes()), 5);
        CHECK(items_of(items) == expected);
        CHECK(items.size() == expected.size());
    }
}

TEST_CASE("the pieces of a sub-message merge, at every level") {
    const Writer first = Writer().message(2, Writer().text(3, "a").integer(4, 1));
    const Writer second = Writer().message(2, Writer().text(3, "b")).message(2, Writer().text(3, "c").integer(4, 2));
    const Writer outer = Writer().message(1, first).message(2, Writer().text(3, "other")).message(1, second);
    const Message merged = Message(outer.bytes()).child(1).child(2);
    CHECK(items_of(Repeated<std::string_view>(merged, 3)) == std::vector{"a"sv, "b"sv, "c"sv});
    CHECK(merged.integer(4) == 2);
}

TEST_CASE("no field of random bytes reaches outside them") {
    std::mt19937 random(2);
    for (int round = 0; round < 2000; ++round) {
        std::string bytes(random() % 24, '\0');
        for (char& byte : bytes) {
            byte = static_cast<char>(random() % 2 == 0 ? random() % 24 : random());
        }
        Reader reader{std::string_view(bytes)};
        for (Field field; reader.next(field);) {
            const char* end = field.type == WireType::Length ? field.payload + field.value : reader.position();
            REQUIRE(end <= bytes.data() + bytes.size());
        }
    }
}

}  // namespace onnxlite::detail

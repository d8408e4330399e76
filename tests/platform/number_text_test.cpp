// Numbers as text. tests/portability/test_numbers.py runs these again with libc++, and in other locales.
#include "onnxlite/platform/number_text.hpp"

#include <clocale>
#include <random>
#include <string>

#include "support/catch.hpp"

namespace onnxlite::detail {
namespace {

/// Takes the locale from the environment, as a program with a user interface does.
struct UsersLocale {
    UsersLocale() { std::setlocale(LC_ALL, ""); }
    ~UsersLocale() { std::setlocale(LC_ALL, "C"); }
};

template <class Real>
std::string written(Real number, Notation notation) {
    char text[longest_number_text];
    const std::string ours(text, real_text::write(text, number, notation));
    const std::string chosen(text, write_real(text, number, notation));
    return ours == chosen ? ours : ours + " differs from " + chosen;
}

TEST_CASE_METHOD(UsersLocale, "The locale has another decimal point", "[.other_point]") {
    CHECK(std::string(std::localeconv()->decimal_point) != ".");
}

TEST_CASE_METHOD(UsersLocale, "A real number is written with the fewest digits", "[numbers]") {
    const std::pair<std::string, std::string_view> cases[] = {
        {written(0.1F, Notation::Shorter), "0.1"},
        {written(-0.0, Notation::Shorter), "-0"},
        {written(0.0, Notation::Scientific), "0e+00"},
        {written(10000.0, Notation::Shorter), "10000"},
        {written(100000.0, Notation::Shorter), "1e+05"},
        {written(0.001, Notation::Shorter), "0.001"},
        {written(0.0001, Notation::Shorter), "1e-04"},
        {written(0.0001, Notation::Fixed), "0.0001"},
        {written(314.15926F, Notation::Fixed), "314.15927"},
        {written(1e15F, Notation::Fixed), "999999986991104"},
        {written(1e23, Notation::Scientific), "1e+23"},
        {written(0x1p-44, Notation::Shorter), "5.684341886080802e-14"},
        {written(5e-324, Notation::Shorter), "5e-324"},
        {written(-std::numeric_limits<double>::max(), Notation::Shorter), "-1.7976931348623157e+308"},
        {written(-std::numeric_limits<float>::infinity(), Notation::Shorter), "-inf"},
        {written(std::numeric_limits<float>::quiet_NaN(), Notation::Shorter), "nan"},
    };
    for (const auto& [text, expected] : cases) {
        CHECK(text == expected);
    }
}

TEST_CASE_METHOD(UsersLocale, "A real number is rounded to some decimals", "[numbers]") {
    const auto rounded = [](double number, int decimals) {
        char text[longest_number_text];
        return std::string(text, write_rounded(text, number, decimals));
    };
    CHECK(rounded(1234.56789, 4) == "1234.5679");
    CHECK(rounded(-0.25, 1) == "-0.2");
    CHECK(rounded(99.5, 0) == "100");
}

TEST_CASE_METHOD(UsersLocale, "A real number is read as in the C locale", "[numbers]") {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const std::string zeros(1000, '0');
    const std::pair<std::string, double> cases[] = {
        {"3.5", 3.5},
        {"-.5", -0.5},
        {"+5.", 5},
        {"000.00", 0},
        {"1.25E+2", 125},
        {"0x1.8p1", 3},
        {"-0X.Cp-1", -0.375},
        {"1.5e999", infinity},
        {"1.5e-999", 0},
        {"1e99999999999999999999999", infinity},
        {"-Infinity", -infinity},
        {"INF", infinity},
        {"0." + zeros + "25e1001", 2.5},
        {"25" + zeros + "e-1001", 2.5},
        {"9007199254740993." + zeros, 9007199254740992},
        {"9007199254740993." + zeros + "1", 9007199254740994},
    };
    for (const auto& [text, expected] : cases) {
        double ours = -1;
        double chosen = -1;
        CAPTURE(text);
        CHECK((real_text::read(text, ours) && read_number(text, chosen)));
        CHECK(ours == expected);
        CHECK(chosen == expected);
    }
    double number = 0;
    for (const char* text : {"NaN", "-nan(ind)"}) {
        CHECK((real_text::read(text, number) && std::isnan(number)));
    }
    for (const char* text :
         {"", "-", ".", "3,5", "1.2.3", "1e", "1e+", "1e1.5", "e5", "0x", "+-1", "1 ", "info", "nan("}) {
        CAPTURE(text);
        CHECK_FALSE(read_number(text, number));
    }
}

/// Where the standard library has to_chars, `written` also compares with it.
template <class Real>
bool reads_back(Real number, Notation notation) {
    double read = 0;
    return !std::isfinite(number) ||
           (real_text::read(written(number, notation), read) && static_cast<Real>(read) == number);
}

TEST_CASE_METHOD(UsersLocale, "Any real number reads back from its text", "[numbers]") {
    std::mt19937_64 engine(1);
    for (int i = 0; i < 4200; ++i) {
        const uint64_t bits = engine();
        const double power = std::ldexp(1.0, i % 2098 - 1074);
        const double ordinary = static_cast<double>(bits >> i % 64) / std::pow(10.0, i % 13);
        CAPTURE(i);
        REQUIRE(reads_back(std::bit_cast<double>(bits), Notation::Shorter));
        REQUIRE(reads_back(std::bit_cast<float>(static_cast<uint32_t>(bits)), Notation::Shorter));
        REQUIRE(reads_back(power, Notation::Scientific));
        REQUIRE(reads_back(std::ldexp(1.0F, i % 277 - 149), Notation::Scientific));
        for (const Notation notation : {Notation::Fixed, Notation::Shorter}) {
            REQUIRE((reads_back(ordinary, notation) && reads_back(static_cast<float>(ordinary), notation)));
        }
    }
}

}  // namespace
}  // namespace onnxlite::detail

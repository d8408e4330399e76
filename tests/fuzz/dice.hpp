// Random choices, weighted towards the values at which code tends to break.
#pragma once

#include <limits>
#include <random>

#include "onnxlite/core/tensor_view.hpp"

namespace onnxlite::fuzz {

class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}

    size_t below(size_t bound) { return bound == 0 ? 0 : engine_() % bound; }
    int between(int low, int high) { return low + static_cast<int>(below(static_cast<size_t>(high - low) + 1)); }
    bool one_in(size_t odds) { return below(odds) == 0; }

    /// A default item if there is none.
    template <class Item>
    Item pick(const std::vector<Item>& items) {
        return items.empty() ? Item() : items[below(items.size())];
    }

    template <class Item>
    Item pick(std::initializer_list<Item> items) {
        return items.begin()[below(items.size())];
    }

    /// Small, or near a multiple of a vector's length.
    int64_t size() { return one_in(3) ? pick({8, 16, 24, 32, 48, 64, 128, 256}) + between(-1, 1) : between(0, 5); }

    /// Near a power of two at which something overflows.
    int64_t extreme() {
        const uint64_t power = uint64_t{1}
                               << pick({12, 15, 16, 20, 24, 30, 31, 31, 32, 32, 40, 47, 48, 61, 62, 63, 63});
        const uint64_t near = power + static_cast<uint64_t>(between(-1, 1));
        return static_cast<int64_t>(one_in(4) ? 0 - near : near);
    }

    int64_t integer() { return one_in(3) ? extreme() : (one_in(2) ? between(-4, 4) : size()); }

    float real() {
        using Float = std::numeric_limits<float>;
        if (one_in(2)) {
            return static_cast<float>(integer()) / pick({1.0F, 2.0F, 3.0F, 10.0F});
        }
        const float special =
            pick({0.0F, 1e-9F, 1e30F, Float::max(), Float::denorm_min(), Float::infinity(), Float::quiet_NaN()});
        return one_in(3) ? -special : special;
    }

    DataType type() {
        using enum DataType;
        return one_in(2) ? pick({Float, Double, Float16, Int64, Int32, UInt8, Int8, Bool, String})
                         : static_cast<DataType>(between(1, detail::last_tensor_type));
    }

    Shape shape() {
        Shape sizes;
        for (int rank = between(0, one_in(2) ? 1 : 4); rank > 0; --rank) {
            sizes.push_back(between(one_in(8) ? 0 : 1, 4));
        }
        return sizes;
    }

    /// The words that attributes take, and texts that are hard to parse.
    std::string_view text() {
        // clang-format off
        return pick<std::string_view>({
            "", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", "constant", "reflect", "edge", "wrap", "nearest",
            "linear", "cubic", "bilinear", "bicubic", "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
            "align_corners", "asymmetric", "tf_crop_and_resize", "output_half_pixel", "round_prefer_ceil", "floor",
            "ceil", "not_larger", "not_smaller", "zeros", "border", "reflection", "none", "add", "mul", "max", "min",
            "sum", "mean", "avg", "forward", "reverse", "bidirectional", "DCR", "CRD", "LEFT", "RIGHT", "circular",
            "tanh", "Relu", "Affine", "HardSigmoid", "LEAF", "BRANCH_LEQ", "BRANCH_GT", "BRANCH_EQ", "BRANCH_MEMBER",
            "NONE", "SOFTMAX", "SOFTMAX_ZERO", "LOGISTIC", "PROBIT", "AVERAGE", "MAX", "L1", "RBF", "POLY", "TF",
            "TFIDF", "UPPER", "LOWER", "DENSE", "SPARSE", "TO_STRING", "up", "down", "delta", "gated", "silu",
            "...ij,...jk->...ik", "ii->i", "a,b,a", "...->", "abcdefghijklm", "(a*)*b", "[a-z]+|\\d{2,}", "a{999}",
            " ", "a", "-1", "1e999", "nan", "-INF", "99999999999999999999", "\xff\xc3", "\xe2\x82\xac"});
        // clang-format on
    }

private:
    std::minstd_rand engine_;
};

}  // namespace onnxlite::fuzz

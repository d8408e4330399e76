// A struct of any type on the heap, also in constant evaluation: the `Params` of a step, or the `Spec` of a node.
#pragma once

#include "onnxlite/core/config.hpp"

namespace onnxlite::detail {

/// A step keeps its box when it is planned again.
struct ParamsBox {
    const char* tag = nullptr;  ///< Identifies the type.
    const void* params = nullptr;
    void (*destroy)(ParamsBox* box) = nullptr;
    bool (*equals)(const ParamsBox* a, const ParamsBox* b) = nullptr;  ///< Only for a `Spec` that has `==`.
};

/// Either may be null. Two boxes that cannot be compared count as different.
constexpr bool are_equal(const ParamsBox* a, const ParamsBox* b) {
    return a == b || (a != nullptr && b != nullptr && a->tag == b->tag && a->equals != nullptr && a->equals(a, b));
}

class OwnedParams {
public:
    constexpr OwnedParams() = default;
    OwnedParams(const OwnedParams&) = delete;
    OwnedParams& operator=(const OwnedParams&) = delete;
    constexpr ~OwnedParams() { reset(nullptr); }

    constexpr ParamsBox* get() const { return box_; }

    constexpr void reset(ParamsBox* box) {
        if (box_ != nullptr) {
            box_->destroy(box_);
        }
        box_ = box;
    }

private:
    ParamsBox* box_ = nullptr;
};

/// Operators that differ only in their kernels share their `Params`, and with it this code.
template <class Params>
struct BoxOf : ParamsBox {
    Params value{};

    static constexpr void destroy_box(ParamsBox* box) { delete static_cast<BoxOf*>(box); }

    static constexpr bool hold_equal(const ParamsBox* a, const ParamsBox* b) {
        return static_cast<const BoxOf*>(a)->value == static_cast<const BoxOf*>(b)->value;
    }

    ONNXLITE_COLD static constexpr Params& fresh(OwnedParams& owned) {
        // A tag, since a linker may merge identical functions.
        if (owned.get() != nullptr && owned.get()->tag == &tag_of_type) {
            return static_cast<BoxOf*>(owned.get())->value = Params{};
        }
        auto* box = new BoxOf();
        box->tag = &tag_of_type;
        box->params = &box->value;
        box->destroy = destroy_box;
        owned.reset(box);
        return box->value;
    }

    static inline char tag_of_type = 0;
};

}  // namespace onnxlite::detail

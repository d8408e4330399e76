// From an operator set to a registry for one back end, with all that the operators and the rules may add.
#pragma once

#include "onnxlite/ops/api/registry.hpp"

namespace onnxlite::detail {

template <class Op, class OtherLoops>
struct WithLoops : Op {
    using Loops = OtherLoops;
};

template <class Backend, class Op>
struct VersionFor : std::type_identity<Op> {};

template <class Backend, HasLoops Op>
struct VersionFor<Backend, Op>
    : std::type_identity<WithLoops<Op, typename Backend::template Loops<typename Op::Loops>>> {};

/// The operator as the back end runs it.
template <class Backend, class Op>
using OnBackend = typename VersionFor<Backend, Op>::type;

template <class Backend, class Op>
using IntroducedFor = decltype(Backend::introduced_for(static_cast<const Op*>(nullptr)));

/// `Entries::of<Op>` is the RegisteredOp that stands for an operator.
template <class Backend, class Entries, class Op>
struct Closure {
    static constexpr void add(OpRegistry& registry) {
        if (!registry.add(Entries::template of<Op>)) {
            return;
        }
        if constexpr (requires { typename Op::Companions; }) {
            Closure<Backend, Entries, typename Op::Companions>::add(registry);
        }
        Closure<Backend, Entries, IntroducedFor<Backend, Op>>::add(registry);
    }
};

template <class Backend, class Entries, class... Ops>
struct Closure<Backend, Entries, OpSet<Ops...>> {
    static constexpr void add([[maybe_unused]] OpRegistry& registry) {
        (Closure<Backend, Entries, Ops>::add(registry), ...);
    }
};

template <class Backend>
struct EntriesWithoutKernels {
    template <class Op>
    static constexpr RegisteredOp of{&definition_of<OnBackend<Backend, Op>>};
};

/// Without kernels, and without a target.
template <class Backend, class Set>
constexpr OpRegistry registry_of() {
    OpRegistry registry;
    Closure<Backend, EntriesWithoutKernels<Backend>, Set>::add(registry);
    return registry;
}

/// Those of a back end's rules that can apply to some operators. A program links no others.
template <class Backend>
class RuleSelection {
public:
    constexpr explicit RuleSelection(const OpRegistry& registry) {
        for (const ListedRule& listed : Backend::target.rules) {
            if (registry.find(listed.needs.op_type, listed.needs.kind) != nullptr) {
                rules_[count_++] = listed;
            }
        }
        constexpr OpName cached = "onnxlite.CachedAttention";
        pages_caches_ = registry.find(cached.op_type, cached.kind) != nullptr;
    }

    constexpr Target target() const {
        Target selected = Backend::target;
        selected.rules = {rules_, count_};
        selected.page_caches = pages_caches_ ? selected.page_caches : nullptr;
        return selected;
    }

private:
    ListedRule rules_[Backend::target.rules.size()];
    size_t count_ = 0;
    bool pages_caches_ = false;
};

}  // namespace onnxlite::detail

// Checks a tree ensemble and packs it for Forest. This happens during `expand`, so that a faulty ensemble is refused
// by the compiler too, and so that firmware has the packed form in flash.
#pragma once

#include "onnxlite/ops/ml/domain.hpp"
#include "onnxlite/ops/ml/forest.hpp"

namespace onnxlite::detail {

/// An ensemble, whichever operator it comes from. A *link* is the index of a branch, or `~leaf`.
struct ForestDraft {
    /// Numbered as TreeEnsemble numbers them.
    enum class Mode : uint8_t { AtMost, Below, AtLeast, Above, Equal, NotEqual, Member };

    struct Branch {
        int64_t feature = 0;
        double threshold = 0;
        Mode mode = Mode::AtMost;
        bool is_nan_true = false;
        int64_t if_true = 0;
        int64_t if_false = 0;
    };

    struct Vote {
        int64_t leaf = 0;
        int64_t target = 0;
        double weight = 0;
    };

    DataType type = DataType::Float;  ///< Float or Double: it holds every threshold and weight.
    ForestAggregate aggregate = ForestAggregate::Sum;
    int64_t targets = 0;
    int64_t leaves = 0;
    Vector<Branch> branches;
    Vector<Vote> votes;
    Vector<int64_t> roots;
    Vector<double> members;  ///< The sets of the Member branches in their order, each ended by NaN.
};

/// The draft's links and the leaves of its votes are in range; all else is checked here.
class ForestPacker {
    using Mode = ForestDraft::Mode;

public:
    constexpr ForestPacker(Rewriter& rewriter, const ForestDraft& draft)
        : rewriter_(rewriter), draft_(draft), record_words_(draft.type == DataType::Float ? 1 : 2) {}

    /// Adds the Forest, and returns its scores; `none` after refusing the node.
    ONNXLITE_COLD constexpr ValueId add(ValueId base) {
        if (!check_sizes() || !check_for_cycles() || !pack_leaves() || !pack_branches()) {
            return none;
        }
        const ValueId rows = feature_rows(rewriter_, draft_.type);
        if (rows == none) {
            return none;
        }
        return rewriter_.add("onnxlite.Forest",
                             {rows, list(DataType::UInt64, nodes_), list(DataType::UInt64, rules_),
                              list(draft_.type, members_), list(DataType::UInt64, votes_), pack_roots(), base},
                             {{"features", features_},
                              {"targets", draft_.targets},
                              {"trees", draft_.roots.size()},
                              {"aggregate", static_cast<int>(draft_.aggregate)}});
    }

private:
    /// Keeps every position within 31 bits.
    static constexpr int64_t most = int64_t{1} << 28;

    static constexpr bool is_nan(double number) {
        return (std::bit_cast<uint64_t>(number) << 1) > (uint64_t{0x7ff} << 53);
    }

    constexpr ValueId list(DataType type, Vector<uint64_t>& words) {
        const Shape shape{words.size()};
        return rewriter_.literal(type, shape, std::move(words));
    }

    constexpr uint64_t bits_of(double number) const {
        return record_words_ == 1 ? std::bit_cast<uint32_t>(static_cast<float>(number))
                                  : std::bit_cast<uint64_t>(number);
    }

    constexpr void push_record(Vector<uint64_t>& words, int64_t tag, uint64_t number_bits) const {
        words.push_back(static_cast<uint64_t>(tag) | (record_words_ == 1 ? number_bits << 32 : 0));
        if (record_words_ == 2) {
            words.push_back(number_bits);
        }
    }

    /// Leaves lie in reverse order, so that both kinds of link are simply multiplied.
    constexpr uint64_t position(int64_t link) const { return static_cast<uint32_t>(link * (record_words_ + 1)); }

    constexpr bool check_sizes() const {
        if (draft_.targets < 1 || draft_.targets > most) {
            return rewriter_.invalid("it has ", draft_.targets, " targets");
        }
        const size_t parts = draft_.branches.size() + draft_.votes.size() + draft_.members.size();
        return draft_.leaves + static_cast<int64_t>(parts) <= most ||
               rewriter_.report(
                   Error(ErrorCode::LimitExceeded, "its trees have more than ", most, " nodes and weights"));
    }

    /// Removes branches that nothing leads to; a cycle is what remains.
    ONNXLITE_COLD constexpr bool check_for_cycles() const {
        Vector<int> parents(draft_.branches.size(), 0);
        for (const ForestDraft::Branch& branch : draft_.branches) {
            for (const int64_t link : {branch.if_true, branch.if_false}) {
                if (link >= 0) {
                    ++parents[link];
                }
            }
        }
        Vector<int64_t> removed;
        removed.reserve(parents.size());
        for (size_t i = 0; i < parents.size(); ++i) {
            if (parents[i] == 0) {
                removed.push_back(static_cast<int64_t>(i));
            }
        }
        for (size_t i = 0; i < removed.size(); ++i) {
            const ForestDraft::Branch& branch = draft_.branches[removed[i]];
            for (const int64_t link : {branch.if_true, branch.if_false}) {
                if (link >= 0 && --parents[link] == 0) {
                    removed.push_back(link);
                }
            }
        }
        return removed.size() == parents.size() || rewriter_.invalid("one of its trees has a cycle");
    }

    /// The leaf after the draft's last has no votes, and pads the roots.
    constexpr bool pack_leaves() {
        Vector<int> first(static_cast<size_t>(draft_.leaves + 1), none);
        Vector<int> next(draft_.votes.size(), none);
        for (int i = static_cast<int>(next.size()) - 1; i >= 0; --i) {
            const ForestDraft::Vote& vote = draft_.votes[i];
            if (vote.target < 0 || vote.target >= draft_.targets) {
                return rewriter_.invalid("a leaf has a weight for target ", vote.target, " of ", draft_.targets);
            }
            if (vote.weight != 0 || draft_.aggregate > ForestAggregate::Sum) {
                next[i] = std::exchange(first[vote.leaf], i);
            }
        }
        nodes_.reserve((first.size() + draft_.branches.size()) * static_cast<size_t>(record_words_ + 1));
        for (int64_t leaf = draft_.leaves; leaf >= 0; --leaf) {
            push_record(nodes_, 0, bits_of(std::numeric_limits<double>::infinity()));
            nodes_.push_back(position(~leaf) | uint64_t{votes_.size()} << 32);
            if (first[leaf] == none) {
                push_record(votes_, 2 * draft_.targets + 1, 0);
            }
            for (int i = first[leaf]; i != none; i = next[i]) {
                push_record(votes_, 2 * draft_.votes[i].target + (next[i] == none ? 1 : 0),
                            bits_of(draft_.votes[i].weight));
            }
        }
        return true;
    }

    constexpr bool pack_branches() {
        rules_.reserve(draft_.branches.size());
        for (const ForestDraft::Branch& branch : draft_.branches) {
            if (branch.feature < 0 || branch.feature >= most) {
                return rewriter_.invalid("a tree reads feature ", branch.feature);
            }
            if (branch.mode == Mode::Member && next_member_ >= draft_.members.size()) {
                return rewriter_.invalid("membership_values has fewer sets than there are membership tests");
            }
            features_ = branch.feature < features_ ? features_ : branch.feature + 1;
            pack_branch(branch);
        }
        return true;
    }

    constexpr void pack_branch(const ForestDraft::Branch& branch) {
        const Mode mode = branch.mode;
        const bool is_strict = mode == Mode::Below || mode == Mode::AtLeast;
        const bool is_unordered = is_nan(branch.threshold);
        const bool is_high_true =
            mode == Mode::NotEqual || (!is_unordered && (mode == Mode::AtLeast || mode == Mode::Above));
        const bool needs_rule = mode >= Mode::Equal || is_unordered ||
                                (is_strict && branch.threshold == -std::numeric_limits<double>::infinity());
        const size_t first_member = members_.size();
        add_members(branch);
        const uint64_t threshold = is_strict ? bits_below(branch.threshold) : bits_of(branch.threshold);
        push_record(nodes_, branch.feature, needs_rule ? bits_of(std::numeric_limits<double>::quiet_NaN()) : threshold);
        nodes_.push_back(position(is_high_true ? branch.if_false : branch.if_true) |
                         position(is_high_true ? branch.if_true : branch.if_false) << 32);
        const ForestRule rule{static_cast<uint32_t>(first_member),
                              static_cast<uint32_t>(members_.size() - first_member),
                              branch.is_nan_true == is_high_true};
        rules_.push_back(rule.word());
    }

    constexpr void add_members(const ForestDraft::Branch& branch) {
        if (branch.mode == Mode::Equal || branch.mode == Mode::NotEqual) {
            members_.push_back(bits_of(branch.threshold));
        } else if (branch.mode == Mode::Member) {
            for (; next_member_ < draft_.members.size() && !is_nan(draft_.members[next_member_]); ++next_member_) {
                members_.push_back(bits_of(draft_.members[next_member_]));
            }
            ++next_member_;
        }
    }

    /// `x < t` is `x <= bits_below(t)`.
    constexpr uint64_t bits_below(double number) const {
        const uint64_t bits = bits_of(number);
        if (bits == bits_of(0.0) || bits == bits_of(-0.0)) {
            const double normal = record_words_ == 1 ? static_cast<double>(std::numeric_limits<float>::min())
                                                     : std::numeric_limits<double>::min();
            return can_keep_denormals ? bits_of(-0.0) + 1 : bits_of(-normal);
        }
        return (bits & bits_of(-0.0)) != 0 ? bits + 1 : bits - 1;
    }

    /// One or two trees that are left over are quicker alone than in a group.
    constexpr ValueId pack_roots() {
        Vector<uint64_t> words;
        for (const int64_t root : draft_.roots) {
            words.push_back(position(root));
        }
        while (words.size() % forest_lanes > 2) {
            words.push_back(position(~draft_.leaves));
        }
        return list(DataType::Int32, words);
    }

    Rewriter& rewriter_;
    const ForestDraft& draft_;
    int64_t record_words_;
    int64_t features_ = 1;  // Leaves read the first.
    size_t next_member_ = 0;
    Vector<uint64_t> nodes_;
    Vector<uint64_t> rules_;
    Vector<uint64_t> members_;
    Vector<uint64_t> votes_;
};

}  // namespace onnxlite::detail

// Reads the two encodings of tree ensembles into a ForestDraft.
#pragma once

#include "onnxlite/ops/ml/forest_packer.hpp"

namespace onnxlite::detail {

class ForestAttributes : public NodeContext {
public:
    constexpr explicit ForestAttributes(const NodeContext& context) : NodeContext(context) {}

    ForestDraft draft;

    /// The elements of a tensor attribute, or else of a list of floats. A tensor of doubles widens the draft.
    ONNXLITE_COLD constexpr Vector<double> numbers(std::string_view tensor_name, std::string_view floats_name = {}) {
        Vector<double> list;
        const TensorInfo& info = tensor_attribute(tensor_name);
        if ((!is_real(info.type) && !is_integer(info.type)) || info.count() == 0) {
            for (const float item : attributes().reals(floats_name)) {
                list.push_back(static_cast<double>(item));
            }
            return list;
        }
        const size_t size = element_size(info.type);
        Vector<unsigned char> bytes(static_cast<size_t>(info.count().value()) * size);
        write_constant(cursor_.infos->graph().constant_of(attributes().find(tensor_name)->tensor), info, bytes.data());
        for (size_t at = 0; at < bytes.size(); at += size) {
            const uint64_t bits = load_little_endian(&bytes[at], size);
            const Dim number = carried_from_bits(info.type, bits);
            list.push_back(info.type == DataType::Double ? std::bit_cast<double>(bits)
                           : is_real(info.type)          ? number.real()
                                                         : static_cast<double>(number.value()));
        }
        draft.type = info.type == DataType::Double ? info.type : draft.type;
        return list;
    }

protected:
    /// Refuses the node unless the lists have one length.
    ONNXLITE_COLD constexpr bool are_parallel(const char* names, std::initializer_list<size_t> lengths) const {
        for (const size_t length : lengths) {
            if (length != *lengths.begin()) {
                return invalid("its ", names, " attributes have the lengths ", *lengths.begin(), " and ", length);
            }
        }
        return true;
    }
};

/// TreeEnsemble: branches and leaves are listed apart, and linked by position.
class IndexedForestReader : public ForestAttributes {
public:
    using ForestAttributes::ForestAttributes;

    ONNXLITE_COLD constexpr bool read() {
        draft.members = numbers("membership_values");
        if (!read_leaves() || !read_branches()) {
            return false;
        }
        for (const int64_t root : attributes().ints("tree_roots")) {
            if (!check_link(root, false, draft.branches.size())) {
                return false;
            }
            draft.roots.push_back(root);
        }
        return true;
    }

private:
    constexpr bool check_link(int64_t index, bool is_leaf, size_t branches) const {
        const int64_t count = is_leaf ? draft.leaves : static_cast<int64_t>(branches);
        return (index >= 0 && index < count) ||
               invalid("a tree leads to ", is_leaf ? "leaf " : "node ", index, ", and there are ", count);
    }

    constexpr bool read_leaves() {
        const std::span<const int64_t> targets = attributes().ints("leaf_targetids");
        const Vector<double> weights = numbers("leaf_weights");
        if (!are_parallel("leaf_*", {targets.size(), weights.size()})) {
            return false;
        }
        int64_t highest = 0;
        for (size_t i = 0; i < targets.size(); ++i) {
            draft.votes.push_back({draft.leaves++, targets[i], weights[i]});
            highest = targets[i] > highest && targets[i] < max_elements ? targets[i] : highest;
        }
        draft.targets = attributes().integer("n_targets", highest + 1);
        return true;
    }

    constexpr bool read_branches() {
        const std::span<const int64_t> features = attributes().ints("nodes_featureids");
        const std::span<const int64_t> if_true = attributes().ints("nodes_truenodeids");
        const std::span<const int64_t> if_false = attributes().ints("nodes_falsenodeids");
        const std::span<const int64_t> true_leafs = attributes().ints("nodes_trueleafs");
        const std::span<const int64_t> false_leafs = attributes().ints("nodes_falseleafs");
        const std::span<const int64_t> missing = attributes().ints("nodes_missing_value_tracks_true");
        const Vector<double> modes = numbers("nodes_modes");
        const Vector<double> splits = numbers("nodes_splits");
        const size_t count = features.size();
        if (!are_parallel("nodes_*", {count, if_true.size(), if_false.size(), true_leafs.size(), false_leafs.size(),
                                      modes.size(), splits.size(), missing.empty() ? count : missing.size()})) {
            return false;
        }
        for (size_t i = 0; i < count; ++i) {
            if (!(modes[i] >= 0 && modes[i] <= static_cast<int>(ForestDraft::Mode::Member))) {
                return invalid("node ", i, " has the mode ", modes[i]);
            }
            if (!check_link(if_true[i], true_leafs[i] != 0, count) ||
                !check_link(if_false[i], false_leafs[i] != 0, count)) {
                return false;
            }
            draft.branches.push_back(
                {features[i], splits[i], static_cast<ForestDraft::Mode>(static_cast<int>(modes[i])),
                 !missing.empty() && missing[i] != 0, true_leafs[i] != 0 ? ~if_true[i] : if_true[i],
                 false_leafs[i] != 0 ? ~if_false[i] : if_false[i]});
        }
        return true;
    }
};

/// The attributes that give the leaves their weights, which the classifier and the regressor name differently.
struct ForestVoteNames {
    std::string_view trees;
    std::string_view nodes;
    std::string_view targets;
    std::string_view weights;
    std::string_view weights_as_tensor;
};

/// TreeEnsembleClassifier and TreeEnsembleRegressor: one list of nodes, linked by the ids of a tree and a node.
class LabelledForestReader : public ForestAttributes {
public:
    ONNXLITE_COLD constexpr explicit LabelledForestReader(const NodeContext& context)
        : ForestAttributes(context),
          trees_(attributes().ints("nodes_treeids")),
          ids_(attributes().ints("nodes_nodeids")),
          buckets_(std::bit_ceil(ids_.size() * 2 + 1), none),
          has_parent_(ids_.size(), false) {}

    ONNXLITE_COLD constexpr bool read(const ForestVoteNames& names) {
        if (!number_nodes() || !read_branches() || !read_votes(names)) {
            return false;
        }
        find_roots();
        return true;
    }

private:
    /// Holds the node's position, or `none`.
    constexpr int& bucket(int64_t tree, int64_t id) {
        const uint64_t hash =
            (static_cast<uint64_t>(tree) * 0x10001f3 + static_cast<uint64_t>(id)) * 0x9e3779b97f4a7c15;
        for (auto at = static_cast<size_t>(hash >> 32);; ++at) {
            int& found = buckets_[at & (buckets_.size() - 1)];
            if (found == none || (trees_.data()[found] == tree && ids_.data()[found] == id)) {
                return found;
            }
        }
    }

    constexpr bool find(int64_t tree, int64_t id, int& node) {
        node = bucket(tree, id);
        return node != none || invalid("tree ", tree, " has no node ", id);
    }

    constexpr bool number_nodes() {
        const std::span<const std::string_view> modes = attributes().texts("nodes_modes");
        if (!are_parallel("nodes_*", {ids_.size(), trees_.size(), modes.size()})) {
            return false;
        }
        int64_t branches = 0;
        for (size_t i = 0; i < ids_.size(); ++i) {
            if (std::exchange(bucket(trees_[i], ids_[i]), static_cast<int>(i)) != none) {
                return invalid("tree ", trees_[i], " has node ", ids_[i], " twice");
            }
            links_.push_back(same_text(modes[i], "LEAF") ? ~draft.leaves++ : branches++);
        }
        return true;
    }

    ONNXLITE_COLD constexpr bool read_mode(std::string_view text, ForestDraft::Mode& mode) const {
        int number = 0;
        for (const char* name : {"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"}) {
            mode = static_cast<ForestDraft::Mode>(number++);
            if (same_text(text, name)) {
                return true;
            }
        }
        return invalid("a node has the mode ", Quoted{text});
    }

    constexpr bool read_branches() {
        const std::span<const std::string_view> modes = attributes().texts("nodes_modes");
        const std::span<const int64_t> features = attributes().ints("nodes_featureids");
        const std::span<const int64_t> if_true = attributes().ints("nodes_truenodeids");
        const std::span<const int64_t> if_false = attributes().ints("nodes_falsenodeids");
        const std::span<const int64_t> missing = attributes().ints("nodes_missing_value_tracks_true");
        const Vector<double> values = numbers("nodes_values_as_tensor", "nodes_values");
        const size_t count = ids_.size();
        if (!are_parallel("nodes_*", {count, features.size(), if_true.size(), if_false.size(), values.size(),
                                      missing.empty() ? count : missing.size()})) {
            return false;
        }
        for (size_t i = 0; i < count; ++i) {
            if (links_[i] < 0) {
                continue;
            }
            ForestDraft::Mode mode{};
            int yes = 0;
            int no = 0;
            if (!read_mode(modes[i], mode) || !find(trees_[i], if_true[i], yes) || !find(trees_[i], if_false[i], no)) {
                return false;
            }
            has_parent_[yes] = true;
            has_parent_[no] = true;
            draft.branches.push_back(
                {features[i], values[i], mode, !missing.empty() && missing[i] != 0, links_[yes], links_[no]});
        }
        return true;
    }

    /// Some exporters give branches weights too, which mean nothing.
    constexpr bool read_votes(const ForestVoteNames& names) {
        const std::span<const int64_t> trees = attributes().ints(names.trees);
        const std::span<const int64_t> nodes = attributes().ints(names.nodes);
        const std::span<const int64_t> targets = attributes().ints(names.targets);
        const Vector<double> weights = numbers(names.weights_as_tensor, names.weights);
        if (!are_parallel("weight", {trees.size(), nodes.size(), targets.size(), weights.size()})) {
            return false;
        }
        draft.votes.reserve(trees.size());
        for (size_t i = 0; i < trees.size(); ++i) {
            int node = 0;
            if (!find(trees[i], nodes[i], node)) {
                return false;
            }
            if (links_[node] < 0) {
                draft.votes.push_back({~links_[node], targets[i], weights[i]});
            }
        }
        return true;
    }

    /// A tree's root is the first of its nodes that has no parent. The buckets now hold those, by tree alone.
    ONNXLITE_COLD constexpr void find_roots() {
        buckets_ = Vector<int>(buckets_.size(), none);
        for (size_t i = 0; i < ids_.size(); ++i) {
            if (has_parent_[i]) {
                continue;
            }
            auto at = static_cast<size_t>(static_cast<uint64_t>(trees_[i]) * 0x9e3779b97f4a7c15 >> 32);
            const size_t mask = buckets_.size() - 1;
            while (buckets_[at & mask] != none && trees_.data()[buckets_[at & mask]] != trees_[i]) {
                ++at;
            }
            if (std::exchange(buckets_[at & mask], static_cast<int>(i)) == none) {
                draft.roots.push_back(links_[i]);
            }
        }
    }

    std::span<const int64_t> trees_;
    std::span<const int64_t> ids_;
    Vector<int> buckets_;
    Vector<bool> has_parent_;
    Vector<int64_t> links_;
};

}  // namespace onnxlite::detail

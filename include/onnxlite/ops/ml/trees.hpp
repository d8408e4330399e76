// The tree ensembles. Each becomes a Forest.
#pragma once

#include "onnxlite/ops/ml/forest_readers.hpp"
#include "onnxlite/ops/ml/scores.hpp"

namespace onnxlite::detail {

using tree_companions = OpSet<ops::Cast, ops::Flatten, Forest, FinishScores>;

/// The raw scores, or `none` after refusing the node. `base` is empty, or has a number for each target.
ONNXLITE_COLD constexpr ValueId add_forest(Rewriter& rewriter, ForestDraft& draft, const Vector<double>& base) {
    draft.type = rewriter.input().type == DataType::Double ? DataType::Double : draft.type;
    if (!base.empty() && static_cast<int64_t>(base.size()) != draft.targets) {
        rewriter.invalid("it has ", base.size(), " base values for ", draft.targets, " targets");
        return none;
    }
    Vector<uint64_t> words;
    for (const double number : base) {
        words.push_back(bits_of_real(draft.type, number));
    }
    return ForestPacker(rewriter, draft).add(base.empty() ? none : rewriter.literal(draft.type, {base.size()}, words));
}

}  // namespace onnxlite::detail

namespace onnxlite::detail::builtin {

struct TreeEnsemble {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "TreeEnsemble",
        .since = 5,
        .inputs = "X:T",
        .outputs = "Y:T",
        .attributes =
            "aggregate_function:int leaf_targetids:ints! leaf_weights:tensor! membership_values:tensor "
            "n_targets:int nodes_falseleafs:ints! nodes_falsenodeids:ints! nodes_featureids:ints! "
            "nodes_hitrates:tensor nodes_missing_value_tracks_true:ints nodes_modes:tensor! nodes_splits:tensor! "
            "nodes_trueleafs:ints! nodes_truenodeids:ints! post_transform:int tree_roots:ints!",
        .types = {DataType::Float16 | DataType::Float | DataType::Double},
        .family = OpFamily::Layer,
    };

    using Companions = tree_companions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const int64_t aggregate = rewriter.attributes().integer("aggregate_function", 1);
        const int64_t transform = rewriter.attributes().integer("post_transform");
        if (aggregate < 0 || aggregate > static_cast<int>(ForestAggregate::Max)) {
            return rewriter.invalid("its aggregate_function cannot be ", aggregate);
        }
        if (transform < 0 || transform > static_cast<int>(PostTransform::Probit)) {
            return rewriter.invalid("its post_transform cannot be ", transform);
        }
        IndexedForestReader reader(rewriter);
        reader.draft.aggregate = static_cast<ForestAggregate>(aggregate);
        const ValueId raw = reader.read() ? add_forest(rewriter, reader.draft, {}) : none;
        return raw != none &&
               finish_regressor(rewriter, raw, static_cast<PostTransform>(transform), rewriter.input().type);
    }
};

struct TreeEnsembleRegressor {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "TreeEnsembleRegressor",
        .inputs = "X:T",
        .outputs = "Y:float",
        .attributes =
            "aggregate_function:string base_values:floats base_values_as_tensor:tensor@3- n_targets:int "
            "nodes_falsenodeids:ints nodes_featureids:ints nodes_hitrates:floats nodes_hitrates_as_tensor:tensor@3- "
            "nodes_missing_value_tracks_true:ints nodes_modes:strings nodes_nodeids:ints nodes_treeids:ints "
            "nodes_truenodeids:ints nodes_values:floats nodes_values_as_tensor:tensor@3- post_transform:string "
            "target_ids:ints target_nodeids:ints target_treeids:ints target_weights:floats "
            "target_weights_as_tensor:tensor@3-",
        .types = {ml_features},
        .family = OpFamily::Layer,
    };

    using Companions = tree_companions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        constexpr ForestAggregate aggregates[] = {ForestAggregate::Sum, ForestAggregate::Average, ForestAggregate::Min,
                                                  ForestAggregate::Max};
        const int choice = attribute_choice(rewriter, "aggregate_function", {"SUM", "AVERAGE", "MIN", "MAX"});
        LabelledForestReader reader(rewriter);
        if (choice < 0 || !reader.read({"target_treeids", "target_nodeids", "target_ids", "target_weights",
                                        "target_weights_as_tensor"})) {
            return false;
        }
        reader.draft.aggregate = aggregates[choice];
        reader.draft.targets = rewriter.attributes().integer("n_targets", 1);
        const ValueId raw = add_forest(rewriter, reader.draft, reader.numbers("base_values_as_tensor", "base_values"));
        return raw != none && finish_regressor(rewriter, raw, read_post_transform(rewriter), DataType::Float);
    }
};

struct TreeEnsembleClassifier {
    static constexpr Schema schema{
        .domain = ml_domain,
        .name = "TreeEnsembleClassifier",
        .inputs = "X:T",
        .outputs = "Y:U Z:float",
        .attributes =
            "base_values:floats base_values_as_tensor:tensor@3- class_ids:ints class_nodeids:ints class_treeids:ints "
            "class_weights:floats class_weights_as_tensor:tensor@3- classlabels_int64s:ints "
            "classlabels_strings:strings nodes_falsenodeids:ints nodes_featureids:ints nodes_hitrates:floats "
            "nodes_hitrates_as_tensor:tensor@3- nodes_missing_value_tracks_true:ints nodes_modes:strings "
            "nodes_nodeids:ints nodes_treeids:ints nodes_truenodeids:ints nodes_values:floats "
            "nodes_values_as_tensor:tensor@3- post_transform:string",
        .types = {ml_features, ml_labels},
        .family = OpFamily::Layer,
    };

    using Companions = tree_companions;

    ONNXLITE_COLD static constexpr bool expand(Rewriter& rewriter) {
        const ValueId labels = read_class_labels(rewriter, "classlabels_int64s");
        LabelledForestReader reader(rewriter);
        if (labels == none ||
            !reader.read({"class_treeids", "class_nodeids", "class_ids", "class_weights", "class_weights_as_tensor"})) {
            return false;
        }
        ForestDraft& draft = reader.draft;
        draft.targets = constant_length(rewriter, labels);
        Vector<double> base = reader.numbers("base_values_as_tensor", "base_values");
        const FirstScore first = first_score(draft, read_post_transform(rewriter));
        if (first != FirstScore::Given) {
            keep_one_score(draft, base);
        } else if (base.size() == 1) {
            base.resize(static_cast<size_t>(draft.targets), double{base[0]});
        }
        const ValueId raw = add_forest(rewriter, draft, base);
        return raw != none && finish_classifier(rewriter, raw, labels, first);
    }

private:
    /// The specification is silent on this, but exporters rely on it: when all the weights of two classes name one
    /// of them, they are the second class's, and are a probability or else a margin.
    static constexpr FirstScore first_score(const ForestDraft& draft, PostTransform transform) {
        bool is_probability = transform == PostTransform::None || transform == PostTransform::Probit;
        for (const ForestDraft::Vote& vote : draft.votes) {
            if (vote.target != draft.votes[0].target || vote.target < 0 || vote.target > 1) {
                return FirstScore::Given;
            }
            is_probability = is_probability && vote.weight >= 0;
        }
        return draft.targets != 2 ? FirstScore::Given : is_probability ? FirstScore::Complement : FirstScore::Negated;
    }

    static constexpr void keep_one_score(ForestDraft& draft, Vector<double>& base) {
        draft.targets = 1;
        for (ForestDraft::Vote& vote : draft.votes) {
            vote.target = 0;
        }
        if (base.size() == 2) {
            base.erase(0);
        }
    }
};

}  // namespace onnxlite::detail::builtin

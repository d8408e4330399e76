"""Generators for the operators of ai.onnx.ml."""

import numpy as np
from case import generates

ML = "ai.onnx.ml"


def rows(c, features):
    return c.array([c.size(), features], c.pick("float32", "float32", "float64", "int64"))


def labels(c, count, kind="ints"):
    if c.chance():
        return {"classlabels_strings": [f"class {index}" for index in range(count)]}
    return {f"classlabels_{kind}": list(range(count))}


@generates("Scaler Normalizer Binarizer Imputer", ML)
def preprocess(c):
    x = c.array([c.size(), c.int(1, 9)])
    width = c.pick(1, x.shape[1])
    if c.op == "Imputer":
        x[x > 1] = np.nan
    named = {"scale": c.array([width]), "offset": c.array([width]), "threshold": c.maybe(c.real())}
    named |= {"imputed_value_floats": c.array([width]), "replaced_value_float": np.nan}
    return c.node(np.abs(x) if c.op == "Normalizer" else x, norm=c.pick("MAX", "L1", "L2"), **named)


@generates("ArrayFeatureExtractor", ML)
def extract_features(c):
    return c.node(rows(c, 6), c.ints(c.int(1, 4), 0, 5))


@generates("LabelEncoder OneHotEncoder", ML)
def encode(c):
    keys = c.random.sample(range(-3, 4), 4)
    x = c.array(c.shape(1, 2, 0), "int64")
    return c.node(x, keys_int64s=keys, cats_int64s=keys, values_floats=c.array([4]), default_float=c.maybe(9.0))


@generates("LinearRegressor LinearClassifier", ML)
def linear(c):
    features, count = c.size(), c.int(2, 5)
    named = {"coefficients": c.array([count * features], "float32", -0.3, 0.3), "intercepts": c.array([count])}
    if c.op == "LinearRegressor":
        return c.node(c.array([c.size(), features]), targets=count, **named)
    transform = c.pick(None, "SOFTMAX", "LOGISTIC")
    return c.node(rows(c, features), post_transform=transform, outputs=2, **labels(c, count), **named)


@generates("SVMRegressor SVMClassifier", ML)
def svm(c):
    features, per_class = c.int(1, 9), c.ints(c.int(3, 4), 1, 3)
    vectors, classes = sum(per_class), len(per_class)
    named = {"kernel_type": c.pick("LINEAR", "POLY", "RBF", "SIGMOID"), "kernel_params": [0.2, 0.5, 2.0]}
    named["support_vectors"] = c.array([vectors * features], "float32", -1, 1)
    x = c.array([c.size(), features])
    if c.op == "SVMRegressor":
        return c.node(x, coefficients=c.array([vectors]), n_supports=vectors, rho=c.array([1]), **named)
    named |= {"coefficients": c.array([vectors * (classes - 1)]), "rho": c.array([classes * (classes - 1) // 2])}
    return c.node(x, vectors_per_class=per_class, outputs=2, **labels(c, classes), **named)


@generates("TreeEnsembleRegressor TreeEnsembleClassifier", ML)
def trees(c):
    is_classifier = c.op == "TreeEnsembleClassifier"
    targets, leaf = (c.int(3, 4), "class") if is_classifier else (c.int(1, 3), "target")
    modes = c.pick(["LEQ"], ["LT"], ["LEQ", "LT", "GTE", "GT", "EQ", "NEQ"])
    named = {}

    def append(prefix, **columns):
        for column, value in columns.items():
            named.setdefault(f"{prefix}_{column}", []).append(value)

    for tree in range(c.int(1, 9)):
        branches = c.int(0, 9)
        for node in range(2 * branches + 1):
            is_branch = node < branches
            append("nodes", treeids=tree, nodeids=node, featureids=c.int(0, 3), values=float(c.int(-2, 2)))
            append("nodes", modes="BRANCH_" + c.pick(*modes) if is_branch else "LEAF")
            append("nodes", truenodeids=(2 * node + 1) * is_branch, falsenodeids=(2 * node + 2) * is_branch)
            append("nodes", missing_value_tracks_true=c.int(0, 1))
            for target in range(0 if is_branch else targets):
                append(leaf, treeids=tree, nodeids=node, ids=target, weights=c.random.random())
    x = np.round(c.array([c.size(), 4]))
    x[x > 2] = np.nan
    named["base_values"] = c.maybe(c.array([targets]))
    if is_classifier:
        return c.node(x, post_transform=c.pick(None, "SOFTMAX"), outputs=2, **labels(c, targets, "int64s"), **named)
    return c.node(x, n_targets=targets, aggregate_function=c.pick(None, "AVERAGE", "MIN", "MAX"), **named)

// The classical models of the domain ai.onnx.ml.
#pragma once

#include "onnxlite/ops/ml/encoders.hpp"
#include "onnxlite/ops/ml/features.hpp"
#include "onnxlite/ops/ml/linear.hpp"
#include "onnxlite/ops/ml/maps.hpp"
#include "onnxlite/ops/ml/svm.hpp"
#include "onnxlite/ops/ml/trees.hpp"

namespace onnxlite::detail {

using ml_ops =
    OpSet<ops::ArrayFeatureExtractor, ops::Binarizer, ops::CastMap, ops::CategoryMapper, ops::DictVectorizer,
          ops::FeatureVectorizer, ops::Imputer, ops::LabelEncoder, ops::LinearClassifier, ops::LinearRegressor,
          ops::Normalizer, ops::OneHotEncoder, ops::SVMClassifier, ops::SVMRegressor, ops::Scaler, ops::TreeEnsemble,
          ops::TreeEnsembleClassifier, ops::TreeEnsembleRegressor, ops::ZipMap, FinishScores, Forest, IndexKeys,
          JoinFeatures, MapKeys, OneHotKeys, OrderMap, SvmDecide, SvmKernel, SvmProbabilities, VectorizeMap, ZipScores>;

}  // namespace onnxlite::detail

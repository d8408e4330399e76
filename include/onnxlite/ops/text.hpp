// Operators on strings.
#pragma once

#include "onnxlite/ops/text/regex_full_match.hpp"
#include "onnxlite/ops/text/string_normalizer.hpp"
#include "onnxlite/ops/text/strings.hpp"
#include "onnxlite/ops/text/tf_idf_vectorizer.hpp"
#include "onnxlite/ops/text/tokenizer.hpp"

namespace onnxlite::detail {

using text_ops =
    OpSet<ops::RegexFullMatch, ops::StringConcat, ops::StringNormalizer, ops::StringSplit, ops::TfIdfVectorizer,
          ops::Tokenizer, ChangeCase, CountNgrams, DropStopWords, FindTokens, IndexNgrams, MatchRegex, SplitStrings>;

}  // namespace onnxlite::detail

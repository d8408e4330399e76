// Splits text into the words that byte-pair encoding works on, as a tokenizer.json says.
#pragma once

#include <unicode/normalizer2.h>
#include <unicode/regex.h>
#include <nlohmann/json.hpp>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace chat {

class WordSplitter {
public:
    explicit WordSplitter(const nlohmann::json& file) {
        const nlohmann::json& normalizer = file.at("normalizer");
        composes_ = !normalizer.is_null();
        if (composes_ && normalizer.at("type") != "NFC") {
            throw std::runtime_error("its normalizer is " + normalizer.at("type").dump() + ", and only NFC is known");
        }
        const nlohmann::json& steps = file.at("pre_tokenizer");
        for (const auto& step :
             steps.at("type") == "Sequence" ? steps.at("pretokenizers") : nlohmann::json::array({steps})) {
            add_step(step);
        }
        if (!has_bytes_) {
            throw std::runtime_error("it has no ByteLevel pre-tokenizer");
        }
    }

    std::vector<std::string> split(std::string_view text) const {
        UErrorCode status = U_ZERO_ERROR;
        std::vector<icu::UnicodeString> parts = {icu::UnicodeString::fromUTF8(text)};
        if (composes_) {
            const icu::Normalizer2* composer = icu::Normalizer2::getNFCInstance(status);
            check(status);
            parts[0] = composer->normalize(parts[0], status);
        }
        for (const auto& matcher : matchers_) {
            parts = isolate_matches(*matcher, parts);
        }
        std::vector<std::string> words;
        for (const icu::UnicodeString& part : parts) {
            part.toUTF8String(words.emplace_back());
        }
        return words;
    }

private:
    static void check(UErrorCode status) {
        if (U_FAILURE(status) != 0) {
            throw std::runtime_error(std::string("ICU reports ") + u_errorName(status));
        }
    }

    /// Each kind of step comes down to a regular expression, whose matches are words of their own.
    void add_step(const nlohmann::json& step) {
        const std::string type = step.at("type");
        if (type == "Digits") {
            add_pattern(step.at("individual_digits").get<bool>() ? R"(\p{N})" : R"(\p{N}+)");
        } else if (type == "Split" && step.at("behavior") == "Isolated") {
            add_pattern(step.at("pattern").at("Regex").get<std::string>());
        } else if (type == "ByteLevel" && step.at("add_prefix_space") == false) {
            has_bytes_ = true;
            if (step.value("use_regex", true)) {  // The format fixes this one, which is GPT-2's.
                add_pattern(R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)");
            }
        } else {
            throw std::runtime_error("its pre-tokenizer " + step.dump() + " is not known");
        }
    }

    void add_pattern(const std::string& pattern) {
        UErrorCode status = U_ZERO_ERROR;
        matchers_.push_back(std::make_unique<icu::RegexMatcher>(icu::UnicodeString::fromUTF8(pattern), 0, status));
        matchers_.back()->setStackLimit(0, status);  // A word may be of any length.
        check(status);
    }

    static std::vector<icu::UnicodeString> isolate_matches(icu::RegexMatcher& matcher,
                                                           const std::vector<icu::UnicodeString>& wholes) {
        UErrorCode status = U_ZERO_ERROR;
        std::vector<icu::UnicodeString> parts;
        for (const icu::UnicodeString& whole : wholes) {
            int32_t done = 0;
            const auto cut_at = [&](int32_t end) {
                if (end > done) {
                    parts.emplace_back(whole, done, end - done);
                    done = end;
                }
            };
            for (matcher.reset(whole); matcher.find(status) != 0;) {
                cut_at(matcher.start(status));
                cut_at(matcher.end(status));
            }
            cut_at(whole.length());
        }
        check(status);
        return parts;
    }

    std::vector<std::unique_ptr<icu::RegexMatcher>> matchers_;
    bool composes_ = false;
    bool has_bytes_ = false;
};

}  // namespace chat

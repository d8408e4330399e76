// Turns text into token ids and back, by the tokenizer.json of Hugging Face: byte-level byte-pair encoding.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "words.hpp"

namespace chat {

using Ids = std::vector<int64_t>;

class Tokenizer {
public:
    static Tokenizer parse(const std::string& text) try {
        return Tokenizer(nlohmann::json::parse(text));
    } catch (const nlohmann::json::exception& error) {
        throw std::runtime_error(std::string("it is not a tokenizer.json: ") + error.what());
    }

    /// Without `finds_special`, the name of a special token is plain text. So a user cannot speak for the system.
    Ids encode(std::string_view text, bool finds_special = false) const {
        Ids ids;
        size_t done = 0;
        const auto encode_up_to = [&](size_t end) {
            for (const std::string& word : splitter_.split(text.substr(done, end - done))) {
                encode_word(word, ids);
            }
        };
        for (size_t at = 0; at < text.size(); at = std::max(at + 1, done)) {
            const auto added = std::ranges::find_if(added_, [&](const Added& token) {
                return (finds_special || !token.is_special) && text.substr(at).starts_with(token.text);
            });
            if (added != added_.end()) {
                encode_up_to(at);
                ids.push_back(added->id);
                done = at + added->text.size();
            }
        }
        encode_up_to(text.size());
        return ids;
    }

    /// They may be part of a character. Models have spare ids, which stand for nothing.
    std::string bytes_of(int64_t id) const { return bytes_.contains(id) ? bytes_.at(id) : ""; }

    int64_t added_token(std::string_view text) const {
        const auto found = std::ranges::find(added_, text, &Added::text);
        if (found == added_.end()) {
            throw std::runtime_error("the tokenizer has no token " + std::string(text));
        }
        return found->id;
    }

private:
    struct Added {
        std::string text;
        int64_t id = 0;
        bool is_special = false;
    };

    struct Merge {
        size_t rank = 0;
        int64_t id = 0;
    };

    explicit Tokenizer(const nlohmann::json& file) : splitter_(file) {
        const nlohmann::json& model = file.at("model");
        if (model.value("type", "BPE") != "BPE") {
            throw std::runtime_error("its model is " + model.at("type").dump() + ", and only BPE is known");
        }
        prefers_whole_words_ = model.value("ignore_merges", false);
        for (const auto& [spelling, id] : model.at("vocab").items()) {
            ids_[bytes_[id] = unspell(spelling)] = id;
        }
        for (const nlohmann::json& merge : model.at("merges")) {
            // Older files write a pair as one string, with a space between.
            const std::string pair = merge.is_string()
                                         ? merge.get<std::string>()
                                         : merge.at(0).get<std::string>() + ' ' + merge.at(1).get<std::string>();
            const std::string left = unspell(pair.substr(0, pair.find(' ')));
            const std::string right = unspell(pair.substr(pair.find(' ') + 1));
            merges_.emplace(std::pair(id_of(left), id_of(right)), Merge{merges_.size(), id_of(left + right)});
        }
        for (const nlohmann::json& token : file.at("added_tokens")) {
            const Added& added = added_.emplace_back(Added{token.at("content"), token.at("id"), token.at("special")});
            if (added.text.empty() || token.at("lstrip") == true || token.at("rstrip") == true ||
                token.at("single_word") == true) {
                throw std::runtime_error("its added token " + token.at("content").dump() +
                                         " is not matched as plain text");
            }
            bytes_[added.id] = added.text;
        }
        std::ranges::sort(added_, std::greater(), [](const Added& token) { return token.text.size(); });
    }

    /// The file spells every byte as a visible character: most as themselves, and the others, in order, from U+0100 on.
    static std::string unspell(const std::string& spelling) {
        static const std::map<char16_t, char> bytes = [] {
            std::map<char16_t, char> table;
            char16_t next = 0x100;
            for (char16_t byte = 0; byte < 256; ++byte) {
                const bool is_visible = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte != 0xad);
                table[is_visible ? byte : next++] = static_cast<char>(byte);
            }
            return table;
        }();
        const icu::UnicodeString characters = icu::UnicodeString::fromUTF8(spelling);
        std::string text;
        for (int32_t at = 0; at < characters.length(); ++at) {
            if (!bytes.contains(characters[at])) {
                return spelling;  // An added token that the vocabulary lists too.
            }
            text += bytes.at(characters[at]);
        }
        return text;
    }

    int64_t id_of(const std::string& bytes) const {
        if (!ids_.contains(bytes)) {
            throw std::runtime_error("merge " + std::to_string(merges_.size()) +
                                     " names a token that its vocabulary lacks");
        }
        return ids_.at(bytes);
    }

    /// Starts from single bytes, and always joins the neighbours whose merge ranks first.
    void encode_word(const std::string& word, Ids& ids) const {
        if (prefers_whole_words_ && ids_.contains(word)) {
            ids.push_back(ids_.at(word));
            return;
        }
        std::map<size_t, int64_t> parts;  // By where they start. A byte that has no token is dropped.
        for (size_t at = 0; at < word.size(); ++at) {
            if (const auto found = ids_.find({word[at]}); found != ids_.end()) {
                parts[at] = found->second;
            }
        }
        const auto merge_at = [&](size_t start) {
            const auto left = parts.find(start);
            const auto right = parts.upper_bound(start);
            return left == parts.end() || right == parts.end() ? merges_.end()
                                                               : merges_.find({left->second, right->second});
        };
        std::set<std::pair<size_t, size_t>> queue;  // Of ranks and starts. An entry may be out of date.
        const auto offer = [&](size_t start) {
            if (const auto merge = merge_at(start); merge != merges_.end()) {
                queue.emplace(merge->second.rank, start);
            }
        };
        for (const auto& part : parts) {
            offer(part.first);
        }
        while (!queue.empty()) {
            const auto [rank, start] = queue.extract(queue.begin()).value();
            if (const auto merge = merge_at(start); merge != merges_.end() && merge->second.rank == rank) {
                parts[start] = merge->second.id;
                parts.erase(parts.upper_bound(start));
                offer(start);
                offer(start == parts.begin()->first ? start : std::prev(parts.find(start))->first);
            }
        }
        for (const auto& part : parts) {
            ids.push_back(part.second);
        }
    }

    WordSplitter splitter_;
    std::unordered_map<std::string, int64_t> ids_;
    std::unordered_map<int64_t, std::string> bytes_;
    std::map<std::pair<int64_t, int64_t>, Merge> merges_;
    std::vector<Added> added_;  // The longest first.
    bool prefers_whole_words_ = false;
};

}  // namespace chat

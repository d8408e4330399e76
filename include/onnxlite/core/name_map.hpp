// Hashed lookup from a name to an index, usable in constant evaluation.
#pragma once

#include <string_view>
#include <type_traits>

#include "onnxlite/core/vector.hpp"

namespace onnxlite::detail {

/// FNV-1a. `seed` chains several pieces of text into one hash.
constexpr uint64_t hash_text(std::string_view text, uint64_t seed = 0xcbf29ce484222325) {
    const char* const end = text.data() + text.size();
    for (const char* at = text.data(); at != end; ++at) {
        seed = (seed ^ static_cast<unsigned char>(*at)) * 0x100000001b3;
    }
    return seed;
}

/// Like `==`, in a fraction of the constant-evaluation steps.
constexpr bool same_text(std::string_view a, std::string_view b) {
    const size_t size = a.size();
    if (size != b.size() || !std::is_constant_evaluated()) {
        return size == b.size() && a == b;
    }
    const char* const end = a.data() + size;
    for (const char *left = a.data(), *right = b.data(); left != end; ++left, ++right) {
        if (*left != *right) {
            return false;
        }
    }
    return true;
}

/// The names are borrowed.
class NameMap {
public:
    static constexpr int absent = -1;

    constexpr int find(std::string_view name) const { return find(name, hash_text(name)); }

    ONNXLITE_NOINLINE constexpr int find(std::string_view name, uint64_t hash) const {
        return buckets_.empty() ? absent : index_in(buckets_[bucket_for(name, hash)]);
    }

    /// Returns the index that the name already has, or stores `index` and returns `absent`.
    constexpr int insert(std::string_view name, int index) { return insert(name, hash_text(name), index); }

    ONNXLITE_NOINLINE constexpr int insert(std::string_view name, uint64_t hash, int index) {
        if (entries_.size() * 2 >= buckets_.size()) {
            reserve(entries_.size() * 2 + 4);
        }
        int& bucket = buckets_[bucket_for(name, hash)];
        if (bucket != absent) {
            return index_in(bucket);
        }
        bucket = static_cast<int>(entries_.size());
        entries_.push_back({name, hash, index});
        return absent;
    }

    /// Also if the name has an index already.
    constexpr void set(std::string_view name, int index) {
        insert(name, index);
        entries_[buckets_[bucket_for(name, hash_text(name))]].index = index;
    }

    ONNXLITE_NOINLINE constexpr void reserve(size_t count) {
        const size_t size = std::bit_ceil(count * 2 + 2);
        if (size <= buckets_.size()) {
            return;
        }
        entries_.reserve(count);
        buckets_.clear();
        buckets_.resize(size, absent);
        for (size_t i = 0; i < entries_.size(); ++i) {
            buckets_[bucket_for(entries_[i].name, entries_[i].hash)] = static_cast<int>(i);
        }
    }

private:
    struct Entry {
        std::string_view name;
        uint64_t hash;
        int index;
    };

    constexpr int index_in(int bucket) const { return bucket == absent ? absent : entries_[bucket].index; }

    constexpr size_t bucket_for(std::string_view name, uint64_t hash) const {
        const size_t mask = buckets_.size() - 1;
        for (size_t at = static_cast<size_t>(hash ^ (hash >> 32)) & mask;; at = (at + 1) & mask) {
            const int bucket = buckets_[at];
            if (bucket == absent || (entries_[bucket].hash == hash && same_text(entries_[bucket].name, name))) {
                return at;
            }
        }
    }

    Vector<Entry> entries_;
    Vector<int> buckets_;
};

}  // namespace onnxlite::detail

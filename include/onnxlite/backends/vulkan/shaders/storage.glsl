// How an element lies in memory, in the order of `Storage` in storage.hpp.
const uint FLOAT = 0, INT32 = 1, UINT32 = 2, INT64 = 3, UINT64 = 4;

#define IS_WIDE(storage) (storage >= INT64)
#define IS_SIGNED(storage) (storage == INT32 || storage == INT64)

// Any element as two words, the low one first. A 32-bit integer is extended.
uvec2 extended(uint word, uint storage) {
    return uvec2(word, storage == INT32 ? uint(int(word) >> 31) : 0);
}

#define LOAD_ELEMENT(words, at, storage) \
    (IS_WIDE(storage) ? uvec2(words[2 * (at)], words[2 * (at) + 1]) : extended(words[at], storage))

#define STORE_ELEMENT(words, at, storage, value) \
    if (IS_WIDE(storage)) {                      \
        words[2 * (at)] = value.x;               \
        words[2 * (at) + 1] = value.y;           \
    } else {                                     \
        words[at] = value.x;                     \
    }

// Buffers that a thread reads or writes WIDTH words at a time: one, or an aligned vector of four.
layout(constant_id = 3) const uint WIDTH = 1;

// Both views of a buffer share its binding.
#define WORDS(place, access, name)                                                   \
    layout(binding = place) access buffer name##_as_words { uint name##_words[]; }; \
    layout(binding = place) access buffer name##_as_vectors { uvec4 name##_vectors[]; }

// `at` counts words. A single word fills the whole vector, and the driver drops the work on its copies.
#define LOAD(name, at) (WIDTH == 4 ? name##_vectors[(at) / 4] : uvec4(name##_words[at]))
#define LOAD_FLOATS(name, at) uintBitsToFloat(LOAD(name, at))

#define STORE(name, at, value)            \
    if (WIDTH == 4) {                     \
        name##_vectors[(at) / 4] = value; \
    } else {                              \
        name##_words[at] = (value).x;     \
    }
#define STORE_FLOATS(name, at, value) STORE(name, at, floatBitsToUint(value))

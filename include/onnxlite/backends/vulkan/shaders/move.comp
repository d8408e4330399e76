// Copies words from wherever their strides lead, and pads them if that is wanted.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "words.glsl"

// `filler_words` is the size of the element to pad with, or 0 if that is zero.
#define MORE_PARAMETERS uint offset; uint filler_words;
#include "walk.glsl"

// In the order of `PadMode`. With padding, `more_strides` holds an axis's leading pad and the length that it keeps.
const uint CONSTANT = 0, REFLECT = 1, EDGE = 2, WRAP = 3, NO_PADDING = 4;
layout(constant_id = 5) const uint MODE = NO_PADDING;

WORDS(1, readonly, x);
WORDS(2, writeonly, y);
layout(binding = 3) readonly buffer Filler { uint filler[]; };

// The position among the `kept` that stands at one outside them.
uint padding_source(int position, uint kept) {
    if (MODE == EDGE || kept == 1) {
        return position < 0 ? 0 : kept - 1;
    }
    const uint period = MODE == WRAP ? kept : 2 * (kept - 1);
    const uint phase = position < 0 ? period - 1 - uint(-1 - position) % period : uint(position) % period;
    return phase < kept ? phase : period - phase;
}

uvec4 filling_at(uint word) {
    const uint last = p.filler_words / 2;
    return p.filler_words == 0 ? uvec4(0) : uvec2(filler[word & last], filler[last]).xyxy;
}

void main() {
    const uint word = thread_number() * WIDTH;
    if (word >= p.count) {
        return;
    }
    uint source = p.offset;
    uint rest = word;
    bool is_outside = false;
    [[unroll]] for (uint axis = 0; axis < RANK; ++axis) {
        uint position = next_coordinate(rest, axis);
        if (MODE != NO_PADDING) {
            const uint kept = p.axes[axis].more_strides.y;
            position -= p.axes[axis].more_strides.x;
            is_outside = is_outside || position >= kept;
            if (MODE != CONSTANT && position >= kept) {
                position = padding_source(int(position), kept);
            }
        }
        source += position * p.axes[axis].strides.x;
    }
    const uvec4 value = MODE == CONSTANT && is_outside ? filling_at(word) : LOAD(x, source);
    STORE(y, word, value);
}

// Takes a float through up to sixteen links, each a step of an epilogue or arithmetic with one of six inputs.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "words.glsl"

#define MORE_PARAMETERS vec4 numbers[8];  // Two for each link.
#include "walk.glsl"

layout(constant_id = 5) const uint INPUTS = 1;
layout(constant_id = 6) const uint REPEATED = 0;  // A bit for each input that does not move along the innermost axis.
layout(constant_id = 7) const uint USED = 0;      // A bit for each operation, those of two values from bit 24 on.
layout(constant_id = 8) const uint LINKS = 0;

// A byte for each link, as `Chain` in elementwise/chain.hpp writes it.
layout(constant_id = 9) const uint CODES_0 = 0;
layout(constant_id = 10) const uint CODES_1 = 0;
layout(constant_id = 11) const uint CODES_2 = 0;
layout(constant_id = 12) const uint CODES_3 = 0;

WORDS(1, writeonly, y);
WORDS(2, readonly, x0);
WORDS(3, readonly, x1);
WORDS(4, readonly, x2);
WORDS(5, readonly, x3);
WORDS(6, readonly, x4);
WORDS(7, readonly, x5);

#define HAS_STEP(op) ((USED & 1u << op) != 0)
#include "extremes.glsl"
#include "steps.glsl"

const uint ADD = 24, SUB = 25, MUL = 26, DIV = 27, MIN = 28, MAX = 29, PRELU = 30, OVER_DEVIATION = 31;

vec4 combine(uint op, vec4 a, vec4 b, float epsilon) {
    if (IS(ADD)) a += b;
    if (IS(SUB)) a -= b;
    if (IS(MUL)) a *= b;
    if (IS(DIV)) a = divide(a, b);
    if (IS(MIN)) a = lesser_of(a, b);
    if (IS(MAX)) a = greater_of(a, b);
    if (IS(PRELU)) a = mix(a, a * b, lessThan(a, vec4(0)));
    if (IS(OVER_DEVIATION)) a *= inversesqrt(b + epsilon);
    return a;
}

#define LOAD_INPUT(index, name, at) ((REPEATED & 1 << index) != 0 ? uvec4(name##_words[at]) : LOAD(name, at))
#define READ(index, name, at) if (INPUTS > index) inputs[index] = uintBitsToFloat(LOAD_INPUT(index, name, at))

void main() {
    const uint element = thread_number() * WIDTH;
    if (element >= p.count) {
        return;
    }
    const Places at = places_of(element);
    vec4 inputs[6];
    READ(0, x0, at.first.x);
    READ(1, x1, at.first.y);
    READ(2, x2, at.more.x);
    READ(3, x3, at.more.y);
    READ(4, x4, at.more.z);
    READ(5, x5, at.more.w);

    vec4 value = inputs[0];
    [[unroll]] for (uint link = 0; link < LINKS; ++link) {
        const uint codes = link < 4 ? CODES_0 : link < 8 ? CODES_1 : link < 12 ? CODES_2 : CODES_3;
        const uint code = codes >> 8 * (link % 4);
        const vec2 numbers = link % 2 == 0 ? p.numbers[link / 2].xy : p.numbers[link / 2].zw;
        if ((code & 128) == 0) {
            value = apply_step(code & 127, numbers, value, vec4(0));
        } else {
            const vec4 other = inputs[code >> 3 & 7];
            const bool is_swapped = (code & 64) != 0;
            value = combine(ADD + (code & 7), is_swapped ? other : value, is_swapped ? value : other, numbers.x);
        }
    }
    STORE_FLOATS(y, element, value);
}

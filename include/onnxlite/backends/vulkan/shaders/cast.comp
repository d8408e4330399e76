// Converts between any two types that the device holds, but for double.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "storage.glsl"
#include "wide.glsl"

// In the order of `Narrowing`.
const uint NOTHING = 0, TO_BOOL = 1, TO_8_BITS = 2, TO_16_BITS = 3, TO_FLOAT16 = 4, TO_BFLOAT16 = 5;

layout(constant_id = 3) const uint FROM = FLOAT;
layout(constant_id = 4) const uint TO = FLOAT;
layout(constant_id = 5) const uint NARROWING = NOTHING;

PARAMETERS {
    uint count;
} p;

layout(binding = 1) readonly buffer X { uint xs[]; };
layout(binding = 2) writeonly buffer Y { uint ys[]; };

const uint SIGN_BIT = 0x80000000u;
const uint INFINITE = 0x7F800000u;

// Rounds towards zero. NaN gives 0, and what 64 bits cannot hold gives the nearest that they can.
uvec2 integer_of(uint bits) {
    const bool is_below_zero = bits >= SIGN_BIT;
    const int exponent = int(bits >> 23 & 0xFF) - 150;
    const uvec2 digits = uvec2(bits & 0x7FFFFF | 0x800000, 0);
    const bool may_use_top_bit = TO == UINT64 && !is_below_zero;
    if ((bits & ~SIGN_BIT) > INFINITE || exponent < -23) {
        return uvec2(0);
    }
    if (exponent > (may_use_top_bit ? 40 : 39)) {
        return is_below_zero ? uvec2(0, SIGN_BIT) : uvec2(~0u, may_use_top_bit ? ~0u : ~SIGN_BIT);
    }
    const uvec2 size = exponent < 0 ? shifted_right(digits, -exponent) : shifted_left(digits, exponent);
    return is_below_zero ? negated(size) : size;
}

// The lowest of the 32 leading bits stands for all that follow, so that the number is rounded only once.
uint float_of(uvec2 number) {
    const bool is_below_zero = IS_SIGNED(FROM) && is_negative(number);
    const uvec2 size = is_below_zero ? negated(number) : number;
    const uint dropped = findMSB(size.y) + 1;
    const uvec2 leading = shifted_right(size, dropped);
    const float rounded = float(leading.x | uint(shifted_left(leading, dropped) != size));
    return floatBitsToUint(rounded) + (dropped << 23) | (is_below_zero ? SIGN_BIT : 0);
}

uint rounded_to_even(uint bits, uint dropped) {
    return bits + (1 << dropped - 1) - 1 + (bits >> dropped & 1) >> dropped << dropped;
}

// A device may round `packHalf2x16` either way, and flush its small results.
uint narrowed_float(uint bits) {
    const uint size = bits & ~SIGN_BIT;
    uint rounded = rounded_to_even(size, NARROWING == TO_FLOAT16 ? 13 : 16);
    if (NARROWING == TO_FLOAT16) {
        const float steps = 16777216;  // Below 2^-14 they are all 2^-24.
        const uint small = floatBitsToUint(roundEven(uintBitsToFloat(size) * steps) * (1 / steps));
        rounded = size < 0x38800000 ? small : rounded >= 0x47800000 ? INFINITE : rounded;
    }
    return size > INFINITE ? bits : rounded | bits & SIGN_BIT;
}

uint narrowed_integer(uint word) {
    const int bits = NARROWING == TO_8_BITS ? 8 : 16;
    return TO == INT32 ? uint(bitfieldExtract(int(word), 0, bits)) : bitfieldExtract(word, 0, bits);
}

void main() {
    const uint element = thread_number();
    if (element >= p.count) {
        return;
    }
    uvec2 value = LOAD_ELEMENT(xs, element, FROM);
    if (NARROWING == TO_BOOL) {
        value.x = uint((FROM == FLOAT ? value.x & ~SIGN_BIT : value.x | value.y) != 0);
    } else if (TO == FLOAT) {
        value.x = FROM == FLOAT ? value.x : float_of(value);
        value.x = NARROWING == NOTHING ? value.x : narrowed_float(value.x);
    } else {
        value = FROM == FLOAT ? integer_of(value.x) : value;
        value.x = NARROWING == NOTHING ? value.x : narrowed_integer(value.x);
    }
    STORE_ELEMENT(ys, element, TO, value);
}

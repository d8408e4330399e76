// Arithmetic on 64-bit integers as two words, the low one first. Many devices have no such type.

bool is_negative(uvec2 a) {
    return int(a.y) < 0;
}

bool is_less(uvec2 a, uvec2 b, bool are_signed) {
    const uint flip = are_signed ? 0x80000000u : 0;
    return a.y == b.y ? a.x < b.x : (a.y ^ flip) < (b.y ^ flip);
}

uvec2 wide_sum(uvec2 a, uvec2 b) {
    const uint low = a.x + b.x;
    return uvec2(low, a.y + b.y + uint(low < a.x));
}

uvec2 negated(uvec2 a) {
    return wide_sum(~a, uvec2(1, 0));
}

uvec2 wide_product(uvec2 a, uvec2 b) {
    uint high, low;
    umulExtended(a.x, b.x, high, low);
    return uvec2(low, high + a.x * b.y + a.y * b.x);
}

// Shifts are by less than 64 bits.
uvec2 shifted_left(uvec2 a, uint bits) {
    const uint within = bits & 31;
    const uvec2 near = uvec2(a.x << within, a.y << within | a.x >> 1 >> (31 - within));
    return bits < 32 ? near : uvec2(0, near.x);
}

uvec2 shifted_right(uvec2 a, uint bits) {
    const uint within = bits & 31;
    const uvec2 near = uvec2(a.x >> within | a.y << 1 << (31 - within), a.y >> within);
    return bits < 32 ? near : uvec2(near.y, 0);
}

// The quotient in `xy` and the remainder in `zw`.
uvec4 unsigned_division(uvec2 a, uvec2 b) {
    if ((a.y | b.y) == 0) {
        const uint quotient = a.x / max(b.x, 1);
        return uvec4(quotient, 0, a.x - quotient * b.x, 0);
    }
    // The bits of the quotient enter `a` as its own leave it.
    uvec2 rest = uvec2(0);
    [[dont_unroll]] for (uint bit = 0; bit < 64; ++bit) {
        const bool overflows = is_negative(rest);
        rest = shifted_left(rest, 1) | uvec2(a.y >> 31, 0);
        a = shifted_left(a, 1);
        if (overflows || !is_less(rest, b, false)) {
            rest = wide_sum(rest, negated(b));
            a.x |= 1;
        }
    }
    return uvec4(a, rest);
}

// The same, rounded towards zero.
uvec4 wide_division(uvec2 a, uvec2 b, bool are_signed) {
    const bool flips_a = are_signed && is_negative(a);
    const bool flips_b = are_signed && is_negative(b);
    const uvec4 sizes = unsigned_division(flips_a ? negated(a) : a, flips_b ? negated(b) : b);
    return uvec4(flips_a != flips_b ? negated(sizes.xy) : sizes.xy, flips_a ? negated(sizes.zw) : sizes.zw);
}

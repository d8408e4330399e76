// Reads quantised blocks in the layout of blocks/layout.hpp. Include it after parameters `p` that have
// `uvec4 panel`: the words of a panel, where its scales and its zero points start, and the last block.

layout(constant_id = 3) const uint BITS = 4;
layout(constant_id = 4) const uint BLOCK = 32;  // Whole words of codes.
layout(constant_id = 5) const uint SCALE_BITS = 32;
layout(constant_id = 6) const uint ZERO_BITS = 0;  // 0 if all lie at the centre, 8 for codes, and 32 for floats.

layout(binding = 1) readonly buffer AsWords { uint words[]; };
layout(binding = 1) readonly buffer AsPieces { uvec4 pieces[]; };

const uint PANEL_COLUMNS = 32;
const uint WORD_CODES = 32 / BITS;
const uint PIECE_CODES = 4 * WORD_CODES;

// A code in the low bits of this float is added to it. Most GPUs convert an integer far more slowly.
const float CARRIER = 8388608;

struct Factors {
    float scale;
    float carried_zero;  // CARRIER, plus a zero point that is a code.
    float zero;          // One that is a float.
};

uint panel_start(uint column) {
    return column / PANEL_COLUMNS * p.panel.x;
}

uvec4 read_piece(uint column, uint piece) {
    return pieces[panel_start(column) / 4 + piece * PANEL_COLUMNS + column % PANEL_COLUMNS];
}

// The field is in the low bits of the result.
uint read_field(uint start, uint index, uint bits) {
    return words[start + index * bits / 32] >> (index * bits % 32);
}

// Of the block that has this row of the matrix, or of the last.
Factors read_factors(uint column, uint row) {
    const uint index = min(row / BLOCK, p.panel.w) * PANEL_COLUMNS + column % PANEL_COLUMNS;
    const uint scale = read_field(panel_start(column) + p.panel.y, index, SCALE_BITS);
    uint zero = 1 << (BITS - 1);
    if (ZERO_BITS != 0) zero = read_field(panel_start(column) + p.panel.z, index, ZERO_BITS);
    return Factors(SCALE_BITS == 16 ? unpackHalf2x16(scale).x : uintBitsToFloat(scale),
                   ZERO_BITS == 32 ? CARRIER : uintBitsToFloat(floatBitsToUint(CARRIER) | (zero & 255)),
                   uintBitsToFloat(zero));
}

// Four codes of a word, less their zero point.
vec4 centred_codes(uint word, uint first, Factors factors) {
    const uvec4 codes = (uvec4(word) >> (BITS * (first + uvec4(0, 1, 2, 3)))) & ((1 << BITS) - 1);
    // Regrouped with what follows, the carrier would swallow every digit.
    precise vec4 centred = uintBitsToFloat(codes | floatBitsToUint(CARRIER)) - factors.carried_zero;
    return ZERO_BITS == 32 ? centred - factors.zero : centred;
}

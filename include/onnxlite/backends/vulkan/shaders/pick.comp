// Fills each position along one axis from the source and the position that a table names.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "divisor.glsl"
#include "words.glsl"

layout(constant_id = 4) const uint SOURCES = 1;

PARAMETERS {
    uvec4 strides[2];  // The words in a row of each source.
    Divisor inner;
    Divisor positions;
    uint count;
} p;

WORDS(1, writeonly, y);
layout(binding = 2) readonly buffer Table { uint table[]; };  // A position times 8, plus its source.
WORDS(3, readonly, x0);
WORDS(4, readonly, x1);
WORDS(5, readonly, x2);
WORDS(6, readonly, x3);
WORDS(7, readonly, x4);
WORDS(8, readonly, x5);

#define VISIT(index, name) \
    if (SOURCES > index) if (entry % 8 == index) value = LOAD(name, row * p.strides[index / 4][index % 4] + column)

void main() {
    const uint word = thread_number() * WIDTH;
    if (word >= p.count) {
        return;
    }
    uint row = word;
    const uint inner = take_coordinate(row, p.inner);
    const uint entry = table[take_coordinate(row, p.positions)];
    const uint column = entry / 8 * p.inner.size + inner;
    uvec4 value = uvec4(0);
    VISIT(0, x0);
    VISIT(1, x1);
    VISIT(2, x2);
    VISIT(3, x3);
    VISIT(4, x4);
    VISIT(5, x5);
    STORE(y, word, value);
}

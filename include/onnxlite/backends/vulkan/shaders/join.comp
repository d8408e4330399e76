// Copies up to seven parts side by side into the rows of a whole. With SPLIT it copies them out of it.
// Variants: SPLIT
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "divisor.glsl"
#include "words.glsl"

layout(constant_id = 4) const uint PARTS = 1;

PARAMETERS {
    uvec4 parts[7];  // The first column and the number of columns.
    Divisor columns;  // Of these parts together.
    uint count;
    uint offset;  // Of their first word in the whole.
    uint stride;
} p;

#ifdef SPLIT
#define WHOLE_ACCESS readonly
#define PART_ACCESS writeonly
#define MOVE(name, at) STORE(name, at, value)
#else
#define WHOLE_ACCESS writeonly
#define PART_ACCESS readonly
#define MOVE(name, at) value = LOAD(name, at)
#endif

WORDS(1, WHOLE_ACCESS, whole);
WORDS(2, PART_ACCESS, part0);
WORDS(3, PART_ACCESS, part1);
WORDS(4, PART_ACCESS, part2);
WORDS(5, PART_ACCESS, part3);
WORDS(6, PART_ACCESS, part4);
WORDS(7, PART_ACCESS, part5);
WORDS(8, PART_ACCESS, part6);

#define VISIT(index, name)                                             \
    if (PARTS > index) {                                               \
        const uvec2 part = p.parts[index].xy;                          \
        const uint at = row * part.y + column - part.x;                \
        if (column - part.x < part.y) {                                \
            MOVE(name, at);                                            \
        }                                                              \
    }

void main() {
    uint row = thread_number() * WIDTH;
    if (row >= p.count) {
        return;
    }
    const uint column = take_coordinate(row, p.columns);
    const uint in_whole = p.offset + row * p.stride + column;
    uvec4 value = uvec4(0);
#ifdef SPLIT
    value = LOAD(whole, in_whole);
#endif
    VISIT(0, part0)
    VISIT(1, part1)
    VISIT(2, part2)
    VISIT(3, part3)
    VISIT(4, part4)
    VISIT(5, part5)
    VISIT(6, part6)
#ifndef SPLIT
    STORE(whole, in_whole, value);
#endif
}

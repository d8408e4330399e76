// Keeps the words on one side of a diagonal of each matrix, and clears the others.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "divisor.glsl"

PARAMETERS {
    Divisor element;
    Divisor columns;
    Divisor rows;
    uint count;
    bool has_diagonal;
    bool is_upper;
} p;

layout(binding = 1) readonly buffer X { uint xs[]; };
layout(binding = 2) readonly buffer K { ivec2 given; };
layout(binding = 3) writeonly buffer Y { uint ys[]; };

// One that lies outside 32 bits misses every matrix.
int diagonal() {
    const int far = 0x7FFFFFFF;
    return !p.has_diagonal ? 0 : given.y == given.x >> 31 ? given.x : given.y < 0 ? -far : far;
}

void main() {
    const uint word = thread_number();
    if (word >= p.count) {
        return;
    }
    uint rest = word;
    take_coordinate(rest, p.element);
    const int column = int(take_coordinate(rest, p.columns));
    const int above = column - int(take_coordinate(rest, p.rows));
    ys[word] = above == diagonal() || (above > diagonal()) == p.is_upper ? xs[word] : 0;
}

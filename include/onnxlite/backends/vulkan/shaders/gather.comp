// Copies words from places that a tuple of indices helps to decide: Gather, GatherElements and GatherND.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "storage.glsl"
#include "words.glsl"

// The walk leads to the data and to the tuple. `indexed` has the size and the stride of the axis of each index.
#define MORE_PARAMETERS uvec4 indexed[12];
#include "walk.glsl"

layout(constant_id = 5) const uint INDEX = INT64;
layout(constant_id = 6) const uint DEPTH = 1;

WORDS(1, readonly, x);
layout(binding = 2) readonly buffer Indices { uint indices[]; };
WORDS(3, writeonly, y);
layout(binding = 4) writeonly buffer Fault { uint fault; };

void main() {
    const uint word = thread_number() * WIDTH;
    if (word >= p.count) {
        return;
    }
    const uvec2 at = places_of(word).first;
    uint source = at.x;
    bool is_inside = true;
    [[unroll]] for (uint i = 0; i < DEPTH; ++i) {
        const uvec2 given = LOAD_ELEMENT(indices, at.y + i, INDEX);
        const uint index = given.x + (int(given.x) < 0 ? p.indexed[i].x : 0);
        is_inside = is_inside && given == extended(given.x, INT32) && index < p.indexed[i].x;
        source += index * p.indexed[i].y;
    }
    if (is_inside) {
        STORE(y, word, LOAD(x, source));
    } else {
        fault = 1;
    }
}

// Applies an epilogue to a tensor, four elements in each thread.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS {
    vec4 epilogue[3];
    uint vectors;
} p;

layout(binding = 1) readonly buffer X { vec4 x[]; };
layout(binding = 2) writeonly buffer Y { vec4 y[]; };

#include "epilogue.glsl"

void main() {
    const uint i = thread_number();
    if (i < p.vectors) {
        y[i] = apply_epilogue(x[i], vec4(0));
    }
}

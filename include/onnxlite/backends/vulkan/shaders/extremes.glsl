// The greater and the lesser of two floats. GLSL's max and min may drop a NaN, and these keep it.

vec4 greater_of(vec4 a, vec4 b) {
    return mix(mix(b, a, greaterThan(a, b)), a, isnan(a));
}

vec4 lesser_of(vec4 a, vec4 b) {
    return mix(mix(b, a, lessThan(a, b)), a, isnan(a));
}
